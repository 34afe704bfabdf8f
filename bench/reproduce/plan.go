package main

import (
	"fmt"
	"slices"
	"strings"

	"cldkt-gpu/data"
)

// set is a benchmark file under one protocol.
type set struct {
	file     string
	protocol data.Protocol
}

func (s set) String() string { return s.file + "/" + string(s.protocol) }

var titles = map[string]string{"assist2009": "ASSIST2009", "assist2015": "ASSIST2015", "statics2011": "Statics2011",
	"assist2017": "ASSIST2017", "dbe_kt22": "DBE-KT22", "assist2017_part": "ASSIST2017 subset", "forget_se": "FORGET-SE"}

func (s set) title() string { return titles[s.file] + ", " + string(s.protocol) }

var (
	assist2009, assist2009Paper = set{"assist2009", data.Answers}, set{"assist2009", data.Paper}
	assist2015, assist2015Paper = set{"assist2015", data.Answers}, set{"assist2015", data.Paper}
	statics, staticsPaper       = set{"statics2011", data.Answers}, set{"statics2011", data.Paper}
	assist2017                  = set{"assist2017", data.Answers}

	paperSets = []set{assist2009, assist2009Paper, assist2015Paper, staticsPaper}
	timedSets = []set{{"dbe_kt22", data.Answers}, {"assist2017_part", data.Answers}, {"forget_se", data.Answers}}
	everySet  = slices.Concat([]set{assist2009, assist2009Paper, assist2015, assist2015Paper, statics, staticsPaper, assist2017}, timedSets)
)

const (
	plus       = "cldkt-plus"
	plusSingle = plus + ":members=1:refit=0"
)

// readsItems holds the models that tell one item from another. The rest are given Statics2011's steps
// as their skills, as in published tables.
var readsItems = map[string]bool{"akt": true, "gikt": true, plus: true}

// grid is the runs behind a table: some models on some sets.
type grid struct {
	name   string
	sets   []set
	models []string
	// allFolds runs five folds whatever -folds says.
	allFolds bool
}

var (
	defaultGrid   = grid{"default", everySet, []string{plus}, true}
	singleGrid    = grid{"single", everySet, []string{plusSingle}, false}
	ablationGrid  = grid{"ablation", slices.Concat(paperSets, timedSets), []string{"dkvmn", "cldkt-l", "cldkt-f", "cldkt", plusSingle}, false}
	baselinesGrid = grid{"baselines", paperSets, []string{"dkt", "dkt-forget", "dkvmn", "akt", "gikt", "cldkt", plusSingle, plus}, false}

	grids = []grid{defaultGrid, singleGrid, ablationGrid, baselinesGrid}
)

func modelOf(spec string) string { return strings.Split(spec, ":")[0] }

// filter holds lists with commas. An empty one allows everything.
type filter struct{ tables, sets, models string }

func items(list string) []string {
	return strings.Fields(strings.ReplaceAll(strings.ToLower(list), ",", " "))
}

func allows(list string, names ...string) bool {
	return len(items(list)) == 0 || slices.ContainsFunc(items(list), func(item string) bool { return slices.Contains(names, item) })
}

func (f filter) allows(g grid, s set, spec string) bool {
	return allows(f.tables, g.name) && allows(f.sets, s.file, s.String()) && allows(f.models, modelOf(spec))
}

// check refuses a name that chooses nothing.
func (f filter) check() error {
	var tables, sets, models []string
	for _, g := range grids {
		tables = append(tables, g.name)
		for _, s := range g.sets {
			sets = append(sets, s.file, s.String())
		}
		for _, spec := range g.models {
			models = append(models, modelOf(spec))
		}
	}
	for _, kind := range []struct {
		list  string
		known []string
	}{{f.tables, tables}, {f.sets, sets}, {f.models, models}} {
		for _, item := range items(kind.list) {
			if slices.Sort(kind.known); !slices.Contains(kind.known, item) {
				return fmt.Errorf("there is no %q; choose from %s", item, strings.Join(slices.Compact(kind.known), ", "))
			}
		}
	}
	return nil
}
