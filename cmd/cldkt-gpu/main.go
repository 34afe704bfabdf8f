// Command cldkt-gpu trains and runs knowledge-tracing models. It holds flags and printing only.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/urfave/cli/v2"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal asks for a clean stop; a second one ends the program at once.
	context.AfterFunc(ctx, stop)
	if err := run(ctx, os.Args[1:], os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "cldkt-gpu:", err)
		os.Exit(1)
	}
}

func commands() []*cli.Command {
	return []*cli.Command{
		trainCommand(),
		inspectCommand(),
		evalCommand(),
	}
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	app := &cli.App{
		Name:      "cldkt-gpu",
		Usage:     "knowledge tracing on GPUs and CPUs",
		Commands:  commands(),
		Writer:    stdout,
		ErrWriter: stderr,
		// main prints every error, once.
		ExitErrHandler: func(*cli.Context, error) {},
		OnUsageError:   usageError,
	}
	for _, command := range app.Commands {
		command.OnUsageError = usageError
		command.HideHelpCommand = true
	}
	return app.RunContext(ctx, append([]string{app.Name}, flagsFirst(app, args)...))
}
