package study

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"cldkt-gpu/cpu"
	"cldkt-gpu/data"
	"cldkt-gpu/data/encode"
	"cldkt-gpu/device"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
	"cldkt-gpu/train"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func dataOf(log *data.Log, folds ...int) *Data {
	var rules []data.Splitter
	for _, fold := range folds {
		rules = append(rules, data.Splitter{Kind: data.ByFolds, Fold: fold, Seed: 1})
	}
	return must(Split(log, rules...))
}

func demo(folds ...int) *Data { return dataOf(must(data.Demo(data.Options{})), folds...) }

func studyIn(folder string, threads int) *Keeper {
	return &Keeper{
		Path: folder, Runner: &Runner{Device: must(device.Choose("cpu", threads)), Progress: &strings.Builder{}},
	}
}

func comparison(d *Data, models string) Comparison {
	return must(d.Compare(must(ParseSpecs(models, map[string]float64{"epochs": 1, "dim": 8})), Terms{Seeds: 1}))
}

func complete(t *testing.T, s *Keeper, runs []*Run) {
	t.Helper()
	if err := s.Complete(t.Context(), runs); err != nil {
		t.Fatal(err)
	}
}

func TestAStoredRunIsWhatTrainGives(t *testing.T) {
	d, folder := demo(2), t.TempDir()
	complete(t, studyIn(folder, 2), comparison(d, "dkvmn,cldkt").Runs())

	stored := comparison(d, "cldkt").Runs()
	if err := studyIn(folder, 1).Merge(stored); err != nil {
		t.Fatal(err)
	}
	got := stored[0].Result
	want := must(train.Run(t.Context(), train.Job{Log: d.Log, Split: d.Splits[0], Config: stored[0].Config,
		Backend: cpu.New(1)}))
	if !slices.Equal(got.TestScores, want.TestScores) || got.Test.AUC != want.Test.AUC ||
		!slices.Equal(got.Curve, want.Curve) {
		t.Errorf("stored %+v, trained %+v", got.Record, want.Record)
	}
	if scores := must(must(model.Load(got.Out)).Score(cpu.New(1), d.Log, d.Splits[0].Test)); !slices.Equal(scores,
		want.TestScores) {
		t.Error("the stored model scores differently")
	}
}

func TestKeyChangesWithAllThatDecidesAResult(t *testing.T) {
	key := func(d *Data, spec string) string {
		return must(must(d.Enter(must(ParseSpec(spec, nil)), 1)).Runs[0].key())
	}
	d := demo(1)
	if key(d, "cldkt") != key(demo(1, 2), " CLDKT:seed=1") {
		t.Error("the same run has two keys")
	}
	demoWith := func(change func(*data.Answer)) *data.Log {
		b := must(data.NewBuilder(data.Options{}))
		for learner, row := range d.Log.RowsOf(d.Log.Everyone()) {
			answer := d.Log.Answer(row)
			if row == 7 {
				change(&answer)
			}
			if err := b.Add(d.Log.Learners[learner], answer); err != nil {
				t.Fatal(err)
			}
		}
		return must(b.Log())
	}
	d = dataOf(demoWith(func(*data.Answer) {}), 1)
	flipped := demoWith(func(a *data.Answer) { a.Correct = !a.Correct })
	later := demoWith(func(a *data.Answer) { a.Time = a.Time.Add(time.Millisecond) })
	keys := map[string]string{"": key(d, "cldkt"), "model": key(d, "cldkt-f"), "fold": key(demo(2), "cldkt"),
		"outcome": key(dataOf(flipped, 1), "cldkt"), "time": key(dataOf(later, 1), "cldkt"),
		"protocol": key(dataOf(must(data.Demo(data.Options{Protocol: data.Paper})), 1), "cldkt")}
	defaults := must(model.Configure("cldkt", model.SizeOf(d.Log), nil))
	for _, s := range must(model.Lookup("cldkt")).Has() {
		other := s.Max
		if s.Of(defaults) > s.Min {
			other = s.Min
		}
		keys[s.Name] = key(d, fmt.Sprintf("cldkt:%s=%g", s.Name, other))
	}
	original := must(model.Lookup("cldkt"))
	for change, edit := range map[string]func(*model.Definition){
		"graph":    func(d *model.Definition) { d.Forward = must(model.Lookup("cldkt-f")).Forward },
		"windowed": func(d *model.Definition) { d.Windowed = true },
		"stages":   func(d *model.Definition) { d.Stages = []encode.StageKind{} },
		"features": func(d *model.Definition) { d.Features++ },
		"initial weights": func(d *model.Definition) {
			d.Forward = func(n *model.Net) {
				original.Forward(n)
				n.Params[0].Init = ops.Normal(0.2)
			}
		},
	} {
		edited := original
		edit(&edited)
		model.Register(edited)
		keys[change] = key(d, "cldkt")
	}
	model.Register(original)

	seen := map[string]string{}
	for change, key := range keys {
		if other, ok := seen[key]; ok {
			t.Errorf("%q and %q share a key", change, other)
		}
		seen[key] = change
	}
}

type writerFunc func(line string)

func (f writerFunc) Write(p []byte) (int, error) { f(string(p)); return len(p), nil }

func TestAnInterruptedStudyGoesOn(t *testing.T) {
	d, s := demo(1, 2, 3, 4, 5), studyIn(t.TempDir(), 1)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	s.Progress = writerFunc(func(line string) {
		if strings.Contains(line, "finished") {
			interrupt()
		}
	})
	// More runs than go side by side, on any machine.
	models := "dkvmn"
	for seed := range 1 + runtime.GOMAXPROCS(0)/16 {
		models += fmt.Sprint(",dkvmn:seed=", seed+2)
	}
	first := comparison(d, models).Runs()
	if err := s.Complete(ctx, first); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	left := len(Missing(first))
	if left == 0 || left == len(first) {
		t.Fatalf("%d of %d runs are left", left, len(first))
	}
	// A file cut short costs that run alone.
	kept := first[slices.IndexFunc(first, func(r *Run) bool { return r.Result != nil })]
	if err := os.Truncate(filepath.Join(kept.Result.Out, resultFile), 100); err != nil {
		t.Fatal(err)
	}
	for _, want := range []int{left + 1, 0} {
		s = studyIn(s.Path, 1)
		complete(t, s, comparison(d, models).Runs())
		if got := strings.Count(fmt.Sprint(s.Progress), "finished"); got != want {
			t.Errorf("trained %d runs, want %d", got, want)
		}
	}
}

func TestMergeNamesUnfinishedShards(t *testing.T) {
	d, s := demo(1), studyIn(t.TempDir(), 1)
	runs := func() []*Run { return comparison(d, "dkvmn,dkvmn:rate=1000:batch=2,cldkt-l").Runs() }
	if err := s.Merge(runs()); err == nil || !strings.Contains(err.Error(), "no shard") {
		t.Errorf("before any shard: %v", err)
	}
	if err := s.CompleteShard(t.Context(), runs(), Shard{3, 3}); err != nil {
		t.Fatal(err)
	}
	if err := s.CompleteShard(t.Context(), runs(), Shard{1, 3}); !errors.Is(err, train.ErrDiverged) {
		t.Fatalf("got %v", err)
	}
	text := fmt.Sprint(s.Merge(runs()))
	if !strings.Contains(text, "shard 1/3 failed: dkvmn:rate=1000") ||
		!strings.Contains(text, "shard 2/3 has not started") || strings.Contains(text, "3/3") {
		t.Error(text)
	}
}

func TestShardsCoverEveryRunOnce(t *testing.T) {
	runs := make([]*Run, 11)
	for i := range runs {
		runs[i] = &Run{}
	}
	for count := 1; count < 15; count++ {
		for first := range 2 {
			var all []*Run
			for i := range count {
				all = append(all, must(ParseShard(fmt.Sprint(first+i, "/", count))).Of(runs)...)
			}
			if len(all) != len(runs) || slices.ContainsFunc(runs, func(r *Run) bool {
				return !slices.Contains(all, r)
			}) {
				t.Errorf("%d shards counted from %d", count, first)
			}
		}
	}
	for _, text := range []string{"", "1", "3/2", "-1/2", "0/0", "a/b", "1/2/3", "1/99999999"} {
		if _, err := ParseShard(text); err == nil {
			t.Errorf("%q passed", text)
		}
	}
}

func TestClockSharesTime(t *testing.T) {
	var c clock
	one, other := cpu.New(1), cpu.New(1)
	at := func(backend ops.Backend, runs int, second int64) float64 {
		return c.change(backend, runs, func() time.Time { return time.Unix(second, 0) })
	}
	a, elsewhere, b := at(one, +1, 0), at(other, +1, 1), at(one, +1, 2)
	a, b, elsewhere = at(one, -1, 6)-a, at(one, -1, 7)-b, at(other, -1, 9)-elsewhere
	if a != 4 || b != 3 || elsewhere != 8 {
		t.Errorf("got %v, %v and %v seconds", a, b, elsewhere)
	}
}

func TestARunOfAStudyGoesOnFromItsLastEpoch(t *testing.T) {
	runs := func() []*Run { return comparison(demo(1), "dkvmn:epochs=4:members=1:refit=0").Runs() }
	whole, stopped, s := runs(), runs(), studyIn(t.TempDir(), 1)
	complete(t, studyIn(t.TempDir(), 1), whole)
	// Every attempt gains one epoch, and the last is the test. One that started afresh would never end.
	for attempts := 1; stopped[0].Result == nil; attempts++ {
		ctx, interrupt := context.WithCancel(t.Context())
		s.Watch = func(_ *Run, p train.Progress) {
			if p.EpochEnded {
				interrupt()
			}
		}
		if err := s.Complete(ctx, stopped); (err == nil) != (attempts == 5) {
			t.Fatalf("attempt %d: %v", attempts, err)
		}
		interrupt()
	}
	if _, err := os.Stat(stopped[0].checkpointPath()); err == nil ||
		!slices.Equal(stopped[0].Result.TestScores, whole[0].Result.TestScores) {
		t.Error("the checkpoint is left, or the run differs from an unbroken one")
	}
}
