package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"cldkt-gpu/data"
	"cldkt-gpu/train/study"
)

// bench plans each cell of the tables once, and holds its runs.
type bench struct {
	study.Keeper
	dataFolder string
	allFolds   bool
	epochs     int

	logs    map[reading]*data.Log
	entries map[cell]*study.Entry
}

// reading is one way to read a set.
type reading struct {
	set
	stepsAsSkills bool
}

type cell struct {
	set
	spec string
	terms
}

func newBench(progress io.Writer) *bench {
	return &bench{Keeper: study.Keeper{Runner: &study.Runner{Progress: progress}}, logs: map[reading]*data.Log{},
		entries: map[cell]*study.Entry{}}
}

func (b *bench) path(s set) string { return filepath.Join(b.dataFolder, s.file+".csv.gz") }

func (b *bench) checkDataFolder() error {
	for _, s := range everySet {
		if _, err := os.Stat(b.path(s)); err == nil && b.dataFolder != "" {
			return nil
		}
	}
	return fmt.Errorf("DATA must be a folder with benchmark files such as assist2009.csv.gz, not %q", b.dataFolder)
}

func (b *bench) terms(g grid) terms {
	g.allFolds = g.allFolds || b.allFolds
	return g.terms
}

func (b *bench) read(r reading) (log *data.Log, err error) {
	options := data.Options{Protocol: r.protocol}
	if r.stepsAsSkills {
		options.Columns = map[string]string{"skill": "item_id", "item": "none"}
	}
	if b.logs[r] == nil {
		b.logs[r], err = data.Read([]string{b.path(r.set)}, options)
	}
	return b.logs[r], err
}

func (b *bench) entry(g grid, s set, text string) (*study.Entry, error) {
	at := cell{s, text, b.terms(g)}
	if entry := b.entries[at]; entry != nil {
		return entry, nil
	}
	changes := map[string]float64{}
	if at.single {
		changes["members"], changes["refit"] = 1, 0
	}
	spec, err := study.ParseSpec(text, changes)
	if err != nil {
		return nil, err
	}
	if b.epochs > 0 {
		spec.Changes["epochs"] = float64(b.epochs)
	}
	log, err := b.read(reading{s, s.file == statics.file && !readsItems[spec.Model]})
	if err != nil {
		return nil, err
	}
	by := data.Splitter{Kind: data.ByFolds, Seed: 1}
	if at.byTime {
		by.Kind, by.Cut.Share = data.ByTime, data.DefaultCut
	}
	rules := by.EveryFold()
	if !at.allFolds {
		rules = rules[:1]
	}
	d, err := study.Split(log, rules...)
	if err != nil {
		return nil, err
	}
	alone, err := d.Compare([]study.Spec{spec}, study.Terms{Seeds: max(at.seeds, 1)})
	if err != nil {
		return nil, err
	}
	b.entries[at] = alone[0]
	return alone[0], nil
}

// train completes the cells that the filter allows. All are planned first, so a missing file shows at once.
func (b *bench) train(ctx context.Context, only filter) error {
	var sets []set
	runs, planned := map[set][]*study.Run{}, map[*study.Entry]bool{}
	for _, g := range grids {
		for _, s := range g.sets {
			for _, spec := range g.models {
				if !only.allows(g, s, spec) {
					continue
				}
				entry, err := b.entry(g, s, spec)
				if err != nil {
					return err
				}
				if runs[s] == nil {
					sets = append(sets, s)
				}
				if !planned[entry] {
					planned[entry] = true
					runs[s] = append(runs[s], entry.Runs...)
				}
			}
		}
	}
	if len(sets) == 0 {
		return errors.New("no table has those models on those data sets")
	}
	for _, s := range sets {
		fmt.Fprintf(b.Progress, "== %v\n", s)
		if err := b.Complete(ctx, runs[s]); err != nil {
			return err
		}
	}
	return nil
}

// stored returns a cell's entry if all its runs are done, or else nil.
func (b *bench) stored(g grid, s set, spec string) *study.Entry {
	if _, err := os.Stat(b.path(s)); err != nil {
		return nil
	}
	entry, err := b.entry(g, s, spec)
	if err == nil {
		err = b.Load(entry.Runs)
	}
	if err != nil {
		fmt.Fprintf(b.Progress, "%s on %v counts as not run: %v\n", spec, s, err)
		return nil
	}
	if !entry.Done() {
		return nil
	}
	return entry
}

func (b *bench) runs() (runs []*study.Run) {
	for _, entry := range b.entries {
		runs = append(runs, entry.Runs...)
	}
	return runs
}
