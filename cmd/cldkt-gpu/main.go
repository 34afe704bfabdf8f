// Command cldkt-gpu trains and runs knowledge-tracing models. It holds flags and printing only.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal asks for a clean stop; a second one ends the program at once.
	context.AfterFunc(ctx, stop)
	if err := run(ctx, os.Args[1:], os.Stdout, os.Stderr); err != nil {
		fmt.Fprint(events{os.Stderr, anError}, err)
		if errors.Is(err, context.Canceled) {
			os.Exit(interruptedStatus)
		}
		os.Exit(1)
	}
}

func commands() []*cli.Command {
	return []*cli.Command{
		trainCommand(),
		compareCommand(),
		sweepCommand(),
		foldsCommand(),
		inspectCommand(),
		evalCommand(),
		reportCommand(),
		predictCommand(),
		masteryCommand(),
		reviewCommand(),
		itemsCommand(),
		skillsCommand(),
		serveCommand(),
		storeCommand(),
		verifyCommand(),
	}
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	results := &checkedWriter{Writer: stdout}
	app := &cli.App{
		Name:      "cldkt-gpu",
		HelpName:  "cldkt-gpu",
		Usage:     "knowledge tracing on GPUs and CPUs",
		UsageText: "cldkt-gpu COMMAND [FILES AND FLAGS, in any order]",
		Description: examples(
			"cldkt-gpu train", "train on the built-in demo",
			"cldkt-gpu inspect log.csv", "see how your own log is read",
			"cldkt-gpu train log.csv --out run", "train on it",
			"cldkt-gpu train --help", "list a command's flags"),
		Version:         describeBuild(),
		Commands:        append(commands(), completionCommand()),
		HideHelpCommand: true,
		Writer:          results,
		ErrWriter:       stderr,
		// main prints every error, once.
		ExitErrHandler: func(*cli.Context, error) {},
		OnUsageError:   usageError,
	}
	for _, command := range app.Commands {
		command.OnUsageError = usageError
		command.HideHelpCommand = true
		command.Before = func(c *cli.Context) error { return cmp.Or(applyThreads(c), guardOutputs(c)) }
		abandonOnInterrupt(command)
	}
	args = flagsFirst(app, args)
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") && app.Command(args[0]) == nil {
		return unknownCommand(app, args[0])
	}
	err := app.RunContext(ctx, append([]string{app.Name}, args...))
	switch {
	case errors.Is(err, context.Canceled) && !errors.As(err, new(interruption)):
		return interruption("interrupted")
	case err == nil:
		return results.err
	}
	return err
}

// checkedWriter remembers a failed write, so that results cut short by a full disk are never a success.
type checkedWriter struct {
	io.Writer
	err error
}

func (w *checkedWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	if err != nil {
		w.err = err
	}
	return n, err
}

// examples lays out pairs of a command line and what it does, for a command's help.
func examples(pairs ...string) string {
	text := "Examples:"
	for i := 0; i < len(pairs); i += 2 {
		text += fmt.Sprintf("\n  %s\t# %s", pairs[i], pairs[i+1])
	}
	return text
}
