// Command reproduce trains what docs/results.md reports, and writes that page from results.md.tmpl.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"cldkt-gpu/device"
	"cldkt-gpu/train/study"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	if err := run(ctx, os.Args[1:], os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "reproduce:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, progress io.Writer) error {
	b, only := newBench(progress), filter{}
	flags := flag.NewFlagSet("reproduce", flag.ExitOnError)
	flags.StringVar(&b.dataFolder, "data", "", "the folder of benchmark files, such as assist2009.csv.gz")
	flags.StringVar(&b.Path, "store", "runs/reproduce", "the folder that keeps finished runs")
	flags.StringVar(&only.tables, "tables", "", "train only for these tables")
	flags.StringVar(&only.sets, "sets", "", "train only on these data sets, each NAME or NAME/PROTOCOL")
	flags.StringVar(&only.models, "models", "", "train only these models")
	flags.BoolVar(&b.Redo, "redo", false, "train again the chosen runs that are already stored")
	flags.IntVar(&b.epochs, "epochs", 0, "cut every run short, to try this program out")
	folds := flags.String("folds", "1", "1 or all: the folds of every table but the default model's")
	render := flags.Bool("render", false, "train nothing, and write the page from the stored runs")
	spec := flags.String("device", "auto", "auto, cpu or cuda[:N]")
	page := flags.String("out", "docs/results.md", "the page to write")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if *folds != "1" && *folds != "all" {
		return fmt.Errorf("folds must be 1 or all, not %q", *folds)
	}
	b.allFolds = *folds == "all"
	if err := errors.Join(b.checkDataFolder(), only.check()); err != nil {
		return err
	}
	if !*render {
		var err error
		if b.Device, err = device.Choose(*spec, 0); err != nil {
			return err
		}
		if err := b.train(ctx, only); err != nil {
			return err
		}
	}
	if err := b.writePage(*page); err != nil {
		return err
	}
	runs := b.runs()
	fmt.Fprintf(progress, "wrote %s from %d runs; %d are not run\n", *page, len(runs)-len(study.Missing(runs)),
		len(study.Missing(runs)))
	return nil
}
