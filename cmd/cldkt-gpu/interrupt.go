package main

import (
	"context"
	"slices"

	"github.com/urfave/cli/v2"
)

// interruptedStatus is the shells' exit status for Ctrl-C.
const interruptedStatus = 130

// stopsByItself lists the commands that have something to save, and so watch their context.
var stopsByItself = []string{"train", "compare", "sweep", "serve", "store", "predict", "mastery", "review", "items",
	"skills", "folds"}

// abandonOnInterrupt makes any other command end at once on Ctrl-C.
func abandonOnInterrupt(command *cli.Command) {
	if action := command.Action; !slices.Contains(stopsByItself, command.Name) {
		command.Action = func(c *cli.Context) error {
			_, err := untilInterrupted(c.Context, func() (any, error) { return nil, action(c) })
			return err
		}
	}
}

// untilInterrupted waits for work that cannot be cancelled, such as a read from a stalled pipe. On
// Ctrl-C it returns at once, and the work ends with the program.
func untilInterrupted[T any](ctx context.Context, work func() (T, error)) (none T, _ error) {
	var result T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// interruption is the error of a command that was stopped, with what the user can do about it.
type interruption string

func (i interruption) Error() string { return string(i) }

func (interruption) Unwrap() error { return context.Canceled }
