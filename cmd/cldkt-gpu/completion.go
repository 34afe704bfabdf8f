package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"cldkt-gpu/model"
)

func completionCommand() *cli.Command {
	return &cli.Command{
		Name:      "completion",
		Usage:     "print a script that completes commands and flags",
		ArgsUsage: "bash|zsh|fish",
		Description: examples(
			`eval "$(cldkt-gpu completion bash)"`, "in ~/.bashrc",
			`eval "$(cldkt-gpu completion zsh)"`, "in ~/.zshrc, after compinit",
			"cldkt-gpu completion fish | source", "in config.fish"),
		Action: func(c *cli.Context) (err error) {
			var script string
			switch strings.ToLower(strings.Join(c.Args().Slice(), " ")) {
			case "bash":
				script = bashCompletion(c.App)
			case "zsh":
				script = "autoload -U +X bashcompinit && bashcompinit\n" + bashCompletion(c.App)
			case "fish":
				script, err = c.App.ToFishCompletion()
			default:
				err = fmt.Errorf("name one shell: %s %s", c.Command.HelpName, c.Command.ArgsUsage)
			}
			if err == nil {
				_, err = fmt.Fprint(c.App.Writer, script)
			}
			return err
		},
	}
}

// bashCompletion holds every word, so that a Tab runs no program. Anything else completes as a file.
func bashCompletion(app *cli.App) string {
	after := map[string][]string{
		"--model":    model.Names(),
		"--device":   {"auto", "cpu", "cuda"},
		"--protocol": {"answers", "paper"},
		"--split":    {"folds", "paper"},
		"completion": {"bash", "zsh", "fish"},
		"help":       commandNames(app),
	}
	var cases strings.Builder
	offer := func(pattern string, words ...string) {
		fmt.Fprintf(&cases, "\t%s) words='%s' ;;\n", pattern, strings.Join(words, " "))
	}
	offer(`1\ *`, append(commandNames(app), "help", "--help", "--version")...)
	for _, previous := range slices.Sorted(maps.Keys(after)) {
		offer(`*\ `+previous, after[previous]...)
	}
	for _, command := range app.VisibleCommands() {
		offer(`*\ `+command.Name+`\ -*`, "--"+strings.Join(append(flagNames(command.Flags), "help"), " --"))
	}
	return fmt.Sprintf(`_cldkt_gpu() {
	local word=${COMP_WORDS[COMP_CWORD]} words=
	case "$COMP_CWORD ${COMP_WORDS[1]} $word. ${COMP_WORDS[COMP_CWORD-1]}" in
%s	esac
	COMPREPLY=($(compgen -W "$words" -- "$word"))
}
complete -o default -F _cldkt_gpu %s
`, &cases, app.Name)
}
