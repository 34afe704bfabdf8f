package model_test

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"cldkt-gpu/cpu"
	"cldkt-gpu/data"
	"cldkt-gpu/data/encode"
	"cldkt-gpu/data/features"
	"cldkt-gpu/live"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
	"cldkt-gpu/train/traintest"
)

// own registers a definition as a user would, with small defaults.
func own(d model.Definition) string {
	d.Defaults = func(model.Size) model.Config {
		return model.Config{Dim: 8, Slots: 2, Window: 16, Batch: 8, Rate: 0.01, Epochs: 2, Patience: 2}
	}
	model.Register(d)
	return d.Name
}

func question(n *model.Net) *ops.Node { return n.Embed("question", n.Skills, n.Dim, model.SkillColumn) }

func answer(n *model.Net) *ops.Node {
	return n.EmbedAnswer("answer", n.Skills, n.Dim, model.SkillColumn)
}

// through gives the logit of what a recipe makes of the question and the answer.
func through(recipe func(n *model.Net, q, a *ops.Node) *ops.Node) func(*model.Net) {
	return func(n *model.Net) { n.Dense("output", 1, ops.Identity, recipe(n, question(n), answer(n))) }
}

func scan(n *model.Net, attention, written *ops.Node) *ops.Node {
	return n.MemoryScan(ops.MemoryScan{Initial: n.Weights("memory", n.Slots, n.Dim)},
		n.Softmax(n.Project("attention", n.Slots, attention)),
		n.Dense("erase", n.Dim, ops.Sigmoid, written), written, nil)
}

// The verdict of the graph is held against what an outcome really does to its own row's logit.
func TestTheGraphKnowsWhatSeesItsOwnOutcomeAndWhatNeedsAWindow(t *testing.T) {
	type N = *ops.Node
	before := ops.Attention{Heads: 1, Before: true}
	for name, c := range map[string]struct {
		recipe          func(n *model.Net, q, a N) N
		leaks, windowed bool
	}{
		"straight":    {func(_ *model.Net, _, a N) N { return a }, true, false},
		"added":       {func(n *model.Net, q, a N) N { return n.Norm("norm", n.Add(q, a)) }, true, false},
		"lstm":        {func(n *model.Net, _, a N) N { return n.Recur("lstm", false, a) }, true, false},
		"lstm-before": {func(n *model.Net, _, a N) N { return n.Recur("lstm", true, a) }, false, false},
		"attention": {func(n *model.Net, q, a N) N {
			return n.Attention(ops.Attention{Heads: 1}, q, q, a)
		}, true, true},
		"query":          {func(n *model.Net, q, a N) N { return n.Attention(before, a, q, q) }, true, true},
		"key-and-value":  {func(n *model.Net, q, a N) N { return n.Attention(before, q, a, a) }, false, true},
		"pooled":         {func(n *model.Net, q, a N) N { return n.Pool(ops.Pool{}, q, a) }, true, false},
		"recalled":       {func(n *model.Net, q, a N) N { return n.Pool(ops.Pool{Recall: 2}, q, a) }, false, true},
		"memory-address": {func(n *model.Net, q, a N) N { return scan(n, a, q) }, true, false},
		"memory-write":   {func(n *model.Net, q, a N) N { return scan(n, q, a) }, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			log := traintest.Read(t, traintest.Course.CSV(), data.Answers)
			m, err := model.New(must(model.Configure(own(model.Definition{Name: name, Forward: through(c.recipe)}),
				model.Size{}, nil)), log, log.Everyone())
			if refused := err != nil; refused != c.leaks ||
				refused && !regexp.MustCompile(name+`.*"answer" ->.* "output"`).MatchString(err.Error()) {
				t.Errorf("got %v", err)
			}
			if _, err := live.New(m); m.Windowed() != c.windowed || (err != nil) != c.windowed {
				t.Errorf("windowed is %t, and live use gives %v", m.Windowed(), err)
			}
			const row = 9
			m.Members = [][]float32{m.Graph().InitialWeights(1)}
			p := must(m.Score(cpu.New(1), log, []int32{0}))
			log.Outcome[row] ^= 1
			if moved := must(m.Score(cpu.New(1), log, []int32{0}))[row] != p[row]; moved != c.leaks {
				t.Errorf("an outcome moves its own prediction: %t", moved)
			}
		})
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func reading(count int) func(*model.Net) {
	return through(func(n *model.Net, _, a *ops.Node) *ops.Node {
		return n.Recur("lstm", true, a, n.Features(0, count))
	})
}

func TestAnyCountOfFeaturesAndNeighboursWorkSavedAndLive(t *testing.T) {
	definitions := []model.Definition{{Name: "Placed", Neighbours: true,
		Forward: through(func(n *model.Net, q, _ *ops.Node) *ops.Node {
			_, items := model.PlaceColumns(n.Places - 1)
			return n.Add(q, n.Embed("items", n.Items, n.Dim, items))
		})}}
	for _, count := range []int{1, features.Forgetting + 1, 9, features.All - 1, features.All} {
		definitions = append(definitions, model.Definition{Name: fmt.Sprint("Reads", count), Features: count,
			Forward: reading(count)})
	}
	log := traintest.Read(t, traintest.Course.CSV(), data.Answers)
	for _, d := range definitions {
		trained, path := traintest.Train(t, strings.ToUpper(own(d)), log, 1), filepath.Join(t.TempDir(), model.FileName)
		if err := trained.Save(path); err != nil {
			t.Fatal(err)
		}
		l := must(live.Load(path)).NewLearner()
		l.ObserveRows(log, 0, 30)
		traintest.Agree(t, d.Name, l.Predict(log.Answer(30).Question),
			must(trained.Score(cpu.New(1), log, []int32{0}))[30:31])
	}
}

func TestAFaultyDefinitionIsRefusedByName(t *testing.T) {
	log := traintest.Read(t, traintest.Course.CSV(), data.Answers)
	logit := func(column, ids int) func(*model.Net) { return func(n *model.Net) { n.Embed("logit", ids, 1, column) } }
	for want, d := range map[string]model.Definition{
		"reads 9 features":       {Features: 3, Forward: reading(9)},
		"there are 34":           {Features: 35, Forward: reading(35)},
		"needs Features: 34":     {Features: 9, Stages: []encode.StageKind{encode.Expectation}, Forward: reading(9)},
		"one column wide":        {Forward: func(n *model.Net) { question(n) }},
		"last node is the logit": {Forward: func(*model.Net) {}},
		"declared twice":         {Forward: func(n *model.Net) { n.Add(question(n), question(n)) }},
		"room for 2 ids":         {Forward: logit(model.ItemColumn, 2)},
		"need Neighbours":        {Forward: logit(model.AnswerColumn+1, 99)},
		"Defaults and Forward":   {},
		"only letters":           {Name: "mine:2", Forward: logit(model.AnswerColumn, 1)},
	} {
		d.Name = cmp.Or(d.Name, "mine")
		config, err := model.Configure(own(d), model.Size{}, nil)
		if err == nil {
			_, err = model.New(config, log, log.Everyone())
		}
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), `"`+d.Name+`"`) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
