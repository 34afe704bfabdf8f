package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"cldkt-gpu/data"
	"cldkt-gpu/device"
	"cldkt-gpu/internal/texttable"
	"cldkt-gpu/train/study"
)

// studyFlags are what compare and sweep share.
func studyFlags() []cli.Flag {
	const cluster = "Cluster:"
	return []cli.Flag{
		&cli.StringFlag{Name: "out", Value: filepath.Join("runs", "study"),
			Usage: "the `FOLDER` that keeps finished runs, so that none is done twice", TakesFile: true},
		switchFlag("overwrite", "train again the runs that --out already holds"),
		&cli.BoolFlag{Name: "resume", Hidden: true}, // a study always resumes
		&cli.StringFlag{Name: "table", Value: "text", Usage: "the table's `FORMAT`: " + texttable.FormatNames()},
		&cli.StringFlag{Name: "shard", Category: cluster,
			Usage: "do only share `I/N` of the runs; I counts from 0 or from 1"},
		&cli.BoolFlag{Name: "merge", Category: cluster,
			Usage: "gather the shards' runs from --out, or name the shards that are unfinished"},
		jsonFlag(),
	}
}

// studyCommand is a study as the flags describe it.
type studyCommand struct {
	*study.Keeper
	c       *cli.Context
	shard   study.Shard
	format  string
	pending *device.Pending
}

func newStudyCommand(c *cli.Context) (s studyCommand, err error) {
	s = studyCommand{c: c, format: strings.ToLower(c.String("table"))}
	switch {
	case texttable.Formats[s.format] == nil:
		return s, fmt.Errorf("--table must be one of %s, not %q", texttable.FormatNames(), c.String("table"))
	case c.IsSet("table") && c.Bool("json"):
		return s, errors.New("give --table or --json, not both")
	case c.Bool("merge") && (c.IsSet("shard") || c.Bool("overwrite")):
		return s, errors.New("--merge reads what the shards stored, so it does not go with --shard or --overwrite")
	case c.String("out") == "":
		return s, errors.New("--out must name a folder")
	case c.IsSet("shard"):
		if s.shard, err = study.ParseShard(c.String("shard")); err != nil {
			return s, err
		}
	}
	s.pending, err = beginDevice(c, device.LongReadForManyRuns)
	s.Keeper = &study.Keeper{Runner: newRunner(c), Path: c.String("out"), Redo: c.Bool("overwrite")}
	return s, err
}

// do gets the runs' results and then calls finish. A shard does only its share, and says so.
func (s studyCommand) do(runs []*study.Run, finish func() error) (err error) {
	defer func() {
		if errors.Is(err, context.Canceled) {
			err = interruption(
				"interrupted; the same command, without any --overwrite, goes on from the last epochs in " + s.Path)
		}
	}()
	if s.Device, err = chooseDeviceToTrain(s.c, s.pending, runs); err != nil {
		return err
	}
	switch {
	case s.c.IsSet("shard"):
		return s.doShard(runs)
	case s.c.Bool("merge"):
		err = s.Merge(runs)
	default:
		err = s.Complete(s.c.Context, runs)
	}
	if err != nil {
		return err
	}
	return finish()
}

func (s studyCommand) doShard(runs []*study.Run) error {
	if err := s.CompleteShard(s.c.Context, runs, s.shard); err != nil {
		return err
	}
	done := len(s.shard.Of(runs))
	if s.c.Bool("json") {
		return printJSON(s.c, map[string]any{"shard": s.shard.String(), "runs": done, "out": s.Path})
	}
	_, err := fmt.Fprintf(s.c.App.Writer, "shard %v is done: %d of %d runs, in %s. When all are, give --merge in "+
		"place of --shard.\n", s.shard, done, len(runs), s.Path)
	return err
}

func (s studyCommand) printTable(t texttable.Table) error {
	_, err := fmt.Fprint(s.c.App.Writer, texttable.Formats[s.format](t))
	return err
}

// describeSplit names the folds for a table's notes.
func describeSplit(folds []data.Split) string {
	text := fmt.Sprint("fold ", folds[0].By.Fold)
	if len(folds) > 1 {
		text = fmt.Sprint(len(folds), " folds")
	} else if folds[0].By.Fold == 0 {
		text = "the given split"
	}
	switch by := folds[0].By; by.Kind {
	case data.ByPaper:
		text += " of the paper's split"
	case data.ByTime:
		text += fmt.Sprint(" of the split by time at ", by.Cut)
	}
	return text
}
