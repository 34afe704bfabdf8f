package main

import (
	"bytes"
	"cmp"
	_ "embed" // the page's prose
	"fmt"
	"slices"
	"strings"
	"text/template"

	"cldkt-gpu/assess"
	"cldkt-gpu/internal/atomicfile"
	"cldkt-gpu/internal/texttable"
	"cldkt-gpu/train/study"
)

//go:embed results.md.tmpl
var prose string

const notRun, claimNote = "not run", "The paper's claim is in parentheses."

func (b *bench) writePage(path string) error {
	page, err := template.New("results").Funcs(template.FuncMap{
		"defaultTable": func() string { return b.overview(defaultGrid) },
		"allTable":     func() string { return b.ranked(everyGrid) },
		"marginsTable": func() string { return b.margins(everyGrid) },
		"singleTable": func() string {
			return b.finish(singleGrid, b.cells(singleGrid), "Others' figures are in parentheses.")
		},
		"seedsTable":     func() string { return b.seeds(seedsGrid) },
		"timeTable":      func() string { return b.ranked(timeGrid) },
		"ablationTable":  func() string { return b.finish(ablationGrid, b.cells(ablationGrid), claimNote) },
		"baselinesTable": func() string { return b.finish(paperGrid, b.cells(paperGrid), claimNote) },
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
	if b.terms(g).allFolds {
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
	t := texttable.Table{Header: []string{"Data, protocol", "Test AUC", "Published", "Within a skill",
		"First 10 answers", "Unseen items (share)", "Calibration error", "Seconds"}}
	for _, s := range g.sets {
		entry := b.stored(g, s, g.models[0])
		if entry == nil {
			t.Add(s.title(), notRun, published[s], "", "", "", "", "")
			continue
		}
		sum, unseen := entry.Summary(), ""
		if sum.Test.UnseenShare >= 0.001 {
			unseen = fmt.Sprintf("%v (%.1f%%)", sum.Test.UnseenAUC, 100*sum.Test.UnseenShare)
		}
		t.Add(s.title(), sum.Test.String(), published[s], sum.Test.SkillAUC.String(), sum.Test.FirstAUC.String(),
			unseen, sum.Test.ECE.String(), fmt.Sprintf("%.0f", sum.Seconds))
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

// cells has a row for each model and a column for each set.
func (b *bench) cells(g grid) texttable.Table {
	t := header("Model", g.sets)
	for _, spec := range g.models {
		row := []string{cmp.Or(map[string]string{asPublished: "cldkt, trained as its paper says"}[spec], spec)}
		for _, s := range g.sets {
			text := notRun
			if entry := b.stored(g, s, spec); entry != nil {
				text = entry.Summary().Test.String()
			}
			if claim, ok := g.others[spec][s]; ok {
				text += fmt.Sprintf(" (%.3f)", claim)
			}
			row = append(row, text)
		}
		t.Add(row...)
	}
	return t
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
			if with, without := b.stored(g, s, component.with), b.stored(g, s, component.without); with != nil &&
				without != nil {
				both := assess.Bootstrap(with.Contestant(), without.Contestant())
				text = both[0].Less(both[1], len(components)).String()
			}
			if claim, ok := claims[component.with][s]; ok {
				text += fmt.Sprintf(" (%+.3f)", claim-claims[component.without][s])
			}
			row = append(row, text)
		}
		t.Add(row...)
	}
	return b.finish(g, t, fmt.Sprintf("Brackets hold paired 95%% intervals that allow for the %d comparisons of a row.",
		len(components)),
		"The difference in the paper's Table 3 is in parentheses.")
}
