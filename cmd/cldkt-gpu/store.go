package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/urfave/cli/v2"

	"cldkt-gpu/data"
	"cldkt-gpu/internal/atomicfile"
	"cldkt-gpu/serve/store"
)

func storeFlag() cli.Flag {
	return &cli.StringFlag{Name: "store", Value: "learners.db", EnvVars: []string{"CLDKT_GPU_STORE"}, TakesFile: true,
		Usage: "learners' answers are in this `FILE`, or at this postgres:// address; with a password, " +
			"prefer the variable"}
}

func openStore(c *cli.Context, open func(context.Context, string) (*store.Store, error)) (*store.Store, error) {
	answers, err := open(c.Context, c.String("store"))
	if err == nil && answers.Migrated > 0 {
		say(c, aboutProgress, "migrated the %d answers of %s from format 1", answers.Migrated, answers)
	}
	return answers, err
}

// readStore reads the answers of the command's --store as a log.
func readStore(c *cli.Context, o data.Options) (_ *data.Log, err error) {
	answers, err := openStore(c, store.OpenToRead)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, answers.Close()) }()
	return answers.Log(c.Context, o)
}

func storeCommand() *cli.Command {
	return &cli.Command{
		Name:      "store",
		Usage:     "export, back up or check the answers that serve keeps, even while it runs",
		ArgsUsage: "export|backup|check|token",
		Description: examples(
			"cldkt-gpu store export --out answers.csv", "a log to train on",
			"cldkt-gpu store export --answer-ids --out all.parquet", "a log for another store to import",
			"cldkt-gpu store backup --out copy.db", "a copy that can be served",
			"cldkt-gpu store check", "look for damage",
			"cldkt-gpu store token", "the secret that serve made for its clients"),
		Flags: append([]cli.Flag{
			storeFlag(),
			switchFlag("answer-ids", "export for another store to import: with each answer's id, and the deletions"),
		}, tableFlags()...),
		Action: runStore,
	}
}

var storeActions = map[string]struct {
	run   func(*cli.Context, *store.Store) error
	flags []string
}{
	"export": {exportStore, []string{"out", "jsonl", "answer-ids"}},
	"backup": {backUpStore, []string{"out"}},
	"check":  {checkStore, []string{"jsonl"}},
	"token":  {printToken, nil},
}

func runStore(c *cli.Context) (err error) {
	action, known := storeActions[c.Args().First()]
	if !known || c.NArg() > 1 {
		return fmt.Errorf("name one action, and the store with --store: %s %s", c.Command.HelpName, c.Command.ArgsUsage)
	}
	for _, flag := range storeActions["export"].flags {
		if c.IsSet(flag) && !slices.Contains(action.flags, flag) {
			return fmt.Errorf("store %s has no flag --%s", c.Args().First(), flag)
		}
	}
	answers, err := openStore(c, store.OpenToRead)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, answers.Close()) }()
	return action.run(c, answers)
}

func exportStore(c *cli.Context, answers *store.Store) error {
	path := c.String("out")
	format, err := tableFormat(c)
	if err != nil {
		return err
	}
	var census store.Census
	export := func(w io.Writer) (err error) {
		census, err = answers.Export(c.Context, w, format, c.Bool("answer-ids"))
		return err
	}
	if path == "" || path == "-" {
		_, err = untilInterrupted(c.Context, func() (any, error) { return nil, export(c.App.Writer) })
	} else {
		err = atomicfile.StreamPrivate(path, export)
	}
	if err == nil {
		say(c, aboutProgress, "exported %v", census)
	}
	return err
}

func backUpStore(c *cli.Context, answers *store.Store) error {
	path := c.String("out")
	if path == "" || path == "-" {
		return errors.New("name the copy's file with --out")
	}
	if err := answers.Backup(c.Context, path); err != nil {
		return err
	}
	say(c, aboutProgress, "copied %s to %s, and checked the copy", answers, path)
	return nil
}

func checkStore(c *cli.Context, answers *store.Store) error {
	census, err := answers.Check(c.Context)
	switch {
	case err != nil:
		return err
	case c.Bool("jsonl"):
		return json.NewEncoder(c.App.Writer).Encode(census)
	}
	_, err = fmt.Fprintf(c.App.Writer, "%s is sound: %s\n", answers, census)
	return err
}

func printToken(c *cli.Context, answers *store.Store) error {
	token, err := answers.KeptToken()
	if err == nil {
		_, err = fmt.Fprintln(c.App.Writer, token)
	}
	return err
}
