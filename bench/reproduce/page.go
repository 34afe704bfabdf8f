package main

import (
	"bytes"
	"cmp"
	_ "embed" // the page's prose
	"fmt"
	"slices"
	"strings"
	"text/template"

	"cldkt-gpu/internal/atomicfile"
	"cldkt-gpu/internal/texttable"
	"cldkt-gpu/metrics"
	"cldkt-gpu/train/study"
)

//go:embed results.md.tmpl
var prose string

const notRun = "not run"

func (b *bench) writePage(path string) error {
	page, err := template.New("results").Funcs(template.FuncMap{
		"defaultTable":   func() string { return b.overview(defaultGrid) },
		"singleTable":    func() string { return b.overview(singleGrid) },
		"ablationTable":  func() string { return b.byModel(ablationGrid) },
		"baselinesTable": func() string { return b.byModel(baselinesGrid) },
		"effectsTable":   b.effects,
		"auc":            b.auc,
		"hardware":       func() string { return cmp.Or(study.Hardware(b.runs()), notRun) },
	}).Parse(prose)
	if err != nil {
		return err
	}
	var text bytes.Buffer
	if err := page.Execute(&text, nil); err != nil {
		return err
	}
	return atomicfile.Write(path, text.Bytes())
}

// auc gives the prose one cell of a table.
func (b *bench) auc(tableName, setName, spec string) (string, error) {
	for _, g := range grids {
		i := slices.IndexFunc(g.sets, func(s set) bool { return s.String() == setName })
		if g.name != tableName || i < 0 || !slices.Contains(g.models, spec) {
			continue
		}
		if entry := b.stored(g, g.sets[i], spec); entry != nil {
			return entry.Summary().Test.AUC.String(), nil
		}
		return notRun, nil
	}
	return "", fmt.Errorf("table %s has no %s on %s", tableName, spec, setName)
}

func (b *bench) finish(g grid, t texttable.Table, notes ...string) string {
	t.Notes = []string{"Test AUC on fold 1."}
	if b.folds(g) > 1 {
		t.Notes = []string{"Test AUC over five folds; ± is their standard deviation."}
	}
	t.Notes = append(t.Notes, notes...)
	if b.epochs > 0 {
		t.Notes = append(t.Notes, fmt.Sprintf("Every run was cut short at %d epochs.", b.epochs))
	}
	return strings.TrimSpace(t.Markdown())
}

// overview has a row for each set.
func (b *bench) overview(g grid) string {
	t := texttable.Table{Header: []string{"Data, protocol", "Test AUC", "Within a skill", "First 10 answers", "Calibration error", "Seconds", "Training"}}
	if g.allFolds {
		t.Header = slices.Insert(t.Header, 2, "Fold 1", "Published")
	}
	for _, s := range g.sets {
		row, first := []string{s.title(), notRun, "", "", "", "", ""}, ""
		if entry := b.stored(g, s, g.models[0]); entry != nil {
			sum := entry.Summary()
			row = []string{s.title(), sum.Test.String(), sum.Test.SkillAUC.String(), sum.Test.FirstAUC.String(), sum.Test.ECE.String(),
				fmt.Sprintf("%.0f", sum.Seconds), entry.Training()}
			first = entry.Runs[0].Result.Test.AUC.String()
		}
		if g.allFolds {
			row = slices.Insert(row, 2, first, published[s])
		}
		t.Add(row...)
	}
	return b.finish(g, t)
}

func header(first string, sets []set) texttable.Table {
	t := texttable.Table{Header: []string{first}}
	for _, s := range sets {
		t.Header = append(t.Header, s.title())
	}
	return t
}

// byModel has a row for each model and a column for each set.
func (b *bench) byModel(g grid) string {
	t := header("Model", g.sets)
	for _, spec := range g.models {
		row := []string{cmp.Or(map[string]string{plus: plus + " (with its default ensemble and refit)", plusSingle: plus + " (one network, no refit)"}[spec], spec)}
		for _, s := range g.sets {
			text := notRun
			if entry := b.stored(g, s, spec); entry != nil {
				text = entry.Summary().Test.String()
			}
			if claim, ok := claims[spec][s]; ok {
				text += fmt.Sprintf(" (%.3f)", claim)
			}
			row = append(row, text)
		}
		t.Add(row...)
	}
	return b.finish(g, t, "The paper's claim is in parentheses.")
}

// components are what the ablation isolates: each is the difference between two of its models.
var components = []struct{ name, with, without string }{
	{"LSTM", "cldkt-l", "dkvmn"},
	{"Time features", "cldkt-f", "cldkt-l"},
	{"ResNet", "cldkt", "cldkt-f"},
	{"Time features and ResNet", "cldkt", "cldkt-l"},
}

func (b *bench) effects() string {
	g, t := ablationGrid, texttable.Table{Header: []string{"Data, protocol"}}
	for _, component := range components {
		t.Header = append(t.Header, fmt.Sprintf("%s: %s less %s", component.name, component.with, component.without))
	}
	for _, s := range g.sets {
		row := []string{s.title()}
		for _, component := range components {
			text := notRun
			if with, without := b.stored(g, s, component.with), b.stored(g, s, component.without); with != nil && without != nil {
				both := study.Comparison{with, without}.Bootstrap()
				text = both[0].Less(&both[1]).String()
			}
			if claim, ok := claims[component.with][s]; ok {
				text += fmt.Sprintf(" (%+.3f)", claim-claims[component.without][s])
			}
			row = append(row, text)
		}
		t.Add(row...)
	}
	return b.finish(g, t, fmt.Sprintf("Brackets hold the paired 95%% interval, from %d resamples of the test learners.", metrics.Resamples),
		"The difference in the paper's Table 3 is in parentheses.")
}
