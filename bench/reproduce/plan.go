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
	"assist2017": "ASSIST2017", "dbe_kt22": "DBE-KT22", "assist2017_part": "ASSIST2017 subset",
	"forget_se": "FORGET-SE"}

func (s set) title() string { return titles[s.file] + ", " + string(s.protocol) }

var (
	assist2009, assist2009Paper = set{"assist2009", data.Answers}, set{"assist2009", data.Paper}
	assist2015, assist2015Paper = set{"assist2015", data.Answers}, set{"assist2015", data.Paper}
	statics, staticsPaper       = set{"statics2011", data.Answers}, set{"statics2011", data.Paper}
	assist2017                  = set{"assist2017", data.Answers}

	paperSets  = []set{assist2009Paper, assist2015Paper, staticsPaper}
	forgetSE   = set{"forget_se", data.Answers}
	timedSets  = []set{{"dbe_kt22", data.Answers}, {"assist2017_part", data.Answers}, forgetSE}
	answerSets = slices.Concat([]set{assist2009, assist2015, statics, assist2017}, timedSets)
	everySet   = slices.Concat([]set{assist2009, assist2009Paper, assist2015, assist2015Paper, statics, staticsPaper,
		assist2017}, timedSets)
)

const (
	plus = "cldkt-plus"
	// asPublished is cldkt trained as its paper says.
	asPublished = "cldkt:rate=0.001:batch=32:epochs=200:patience=10:decay=0:dropout=0:average=0"
)

var everyModel = []string{"bkt", "bkt:forget=1", "logistic", "dkt", "dkt-forget", "dkvmn", "deep-irt", "sakt", "akt",
	"simplekt", "gikt", "cldkt-l", "cldkt-f", "cldkt", plus}

// readsItems holds the models that tell one item from another. The rest are given Statics2011's steps
// as their skills, as in published tables.
var readsItems = map[string]bool{"logistic": true, "akt": true, "simplekt": true, "gikt": true, plus: true}

// grid is the runs behind a table: some models on some sets, as compare would train them.
type grid struct {
	name   string
	sets   []set
	models []string
	terms
	// others has figures from elsewhere, by model.
	others map[string]map[set]float64
}

// terms are how a grid departs from one seed on fold 1.
type terms struct {
	// allFolds runs five folds whatever -folds says.
	allFolds bool
	// single gives every model one network and no refit.
	single, byTime bool
	seeds          int
}

var (
	defaultGrid = grid{"default", everySet, []string{plus}, terms{allFolds: true}, nil}
	everyGrid   = grid{"all", answerSets, everyModel, terms{}, nil}
	singleGrid  = grid{"single", []set{assist2009}, everyModel, terms{single: true}, elsewhere}
	seedsGrid   = grid{"seeds", []set{forgetSE}, everyModel, terms{allFolds: true, seeds: 8}, nil}
	timeGrid    = grid{"time", timedSets, everyModel, terms{byTime: true}, nil}
	paperGrid   = grid{"baselines", paperSets, []string{"dkt", "dkt-forget", "dkvmn", "akt", "gikt", "cldkt",
		asPublished, plus}, terms{}, claims}
	ablationGrid = grid{"ablation", slices.Concat(paperSets, []set{assist2009}, timedSets),
		[]string{"dkvmn", "cldkt-l", "cldkt-f", "cldkt"}, terms{}, claims}

	grids = []grid{defaultGrid, everyGrid, singleGrid, seedsGrid, timeGrid, paperGrid, ablationGrid}
)

func modelOf(spec string) string { return strings.Split(spec, ":")[0] }

// filter holds lists with commas. An empty one allows everything.
type filter struct{ tables, sets, models string }

func items(list string) []string {
	return strings.Fields(strings.ReplaceAll(strings.ToLower(list), ",", " "))
}

func allows(list string, names ...string) bool {
	return len(items(list)) == 0 || slices.ContainsFunc(items(list), func(item string) bool {
		return slices.Contains(names, item)
	})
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
			slices.Sort(kind.known)
			if !slices.Contains(kind.known, item) {
				return fmt.Errorf("there is no %q; choose from %s", item,
					strings.Join(slices.Compact(kind.known), ", "))
			}
		}
	}
	return nil
}
