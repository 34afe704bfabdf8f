package main

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// benchmarks makes a folder in which the demo stands in for one benchmark file, and moves into it.
func benchmarks(t *testing.T, file string) {
	demo, err := os.ReadFile(filepath.Join("..", "..", "data", "demo", "forget_se.csv.gz"))
	t.Chdir(t.TempDir())
	if err == nil {
		err = os.WriteFile(file+".csv.gz", demo, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func reproduce(t *testing.T, flags string) (page string, trained int) {
	t.Helper()
	var progress strings.Builder
	if err := run(t.Context(), strings.Fields("-data . -out results.md -epochs 1 -device cpu "+flags),
		&progress); err != nil {
		t.Fatal(err)
	}
	text, err := os.ReadFile("results.md")
	if err != nil {
		t.Fatal(err)
	}
	return string(text), strings.Count(progress.String(), "finished after")
}

func TestPiecesAddUpToThePage(t *testing.T) {
	benchmarks(t, "forget_se")
	interval := regexp.MustCompile(`\| FORGET-SE, answers \| [-+]0\.\d{4} \[\S+, \S+\] \|`)
	if page, trained := reproduce(t, "-render"); trained != 0 ||
		!strings.Contains(page, "| FORGET-SE, answers | not run |") {
		t.Fatalf("trained %d:\n%s", trained, page)
	}
	if page, trained := reproduce(t, "-sets forget_se -tables ablation -models dkvmn"); trained != 1 ||
		interval.MatchString(page) {
		t.Fatalf("trained %d:\n%s", trained, page)
	}
	page, trained := reproduce(t, "-sets forget_se/answers -tables ablation -models dkvmn,cldkt-l")
	if trained != 1 || !interval.MatchString(page) || !strings.Contains(page, "cut short") {
		t.Fatalf("trained %d:\n%s", trained, page)
	}
	if rendered, _ := reproduce(t, "-render"); rendered != page {
		t.Errorf("the stored runs give another page:\n%s", rendered)
	}
	if page, trained := reproduce(t, "-sets forget_se -tables ablation -models dkvmn -folds all"); trained != 4 ||
		!regexp.MustCompile(`\| dkvmn \|.* 0\.\d{4} ± 0\.\d{4} \|\n`).MatchString(page) {
		t.Errorf("trained %d:\n%s", trained, page)
	}
}

func TestEveryCellCanBePlanned(t *testing.T) {
	benchmarks(t, statics.file)
	b := newBench(io.Discard)
	for _, g := range grids {
		for _, spec := range g.models {
			if _, err := b.entry(g, staticsPaper, spec); err != nil {
				t.Error(err)
			}
		}
	}
	items, steps := b.logs[reading{staticsPaper, false}], b.logs[reading{staticsPaper, true}]
	if !slices.Equal(steps.Skills, items.Items) || !slices.Equal(steps.Outcome, items.Outcome) {
		t.Errorf("with steps as skills there are %d skills, for %d items", len(steps.Skills), len(items.Items))
	}
}

func TestRefusals(t *testing.T) {
	benchmarks(t, "forget_se")
	for flags, want := range map[string]string{
		"": "DATA must be", "-data absent -render": "DATA must be", "-data . -folds 2": "1 or all",
		"-data . -sets assist":                   "choose from",
		"-data . -tables default -models dkt":    "no table has",
		"-data . -sets assist2009 -models dkvmn": "assist2009.csv.gz",
	} {
		if err := run(t.Context(), strings.Fields(flags), io.Discard); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", flags, err, want)
		}
	}
}
