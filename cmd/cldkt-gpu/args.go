package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// flagsFirst moves a command's flags ahead of its file names, where the parser looks for them.
func flagsFirst(app *cli.App, args []string) []string {
	if len(args) == 0 || app.Command(args[0]) == nil {
		return args
	}
	command := app.Command(args[0])
	flags, names := []string{args[0]}, []string{"--"}
	for i := 1; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			return slices.Concat(flags, names, args[i+1:])
		case arg == "-" || !strings.HasPrefix(arg, "-"):
			names = append(names, arg)
		case !takesValue(command, strings.TrimLeft(arg, "-")):
			flags = append(flags, arg)
		case i+1 == len(args):
			return append(flags, arg) // the parser reports the missing value
		default:
			flags = append(flags, arg, args[i+1])
			i++
		}
	}
	if len(names) == 1 {
		return flags
	}
	return append(flags, names...)
}

func takesValue(command *cli.Command, name string) bool {
	return slices.ContainsFunc(command.Flags, func(flag cli.Flag) bool {
		documented, ok := flag.(cli.DocGenerationFlag)
		return ok && documented.TakesValue() && slices.Contains(flag.Names(), name)
	})
}

// usageError keeps a flag's error to one line, in place of the whole help text.
func usageError(c *cli.Context, err error, _ bool) error {
	return fmt.Errorf("%w; see '%s --help'", err, c.Command.HelpName)
}
