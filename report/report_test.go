package report

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"cldkt-gpu/data"
	"cldkt-gpu/live"
	"cldkt-gpu/metrics"
	"cldkt-gpu/model"
	"cldkt-gpu/report/chart"
)

func TestTheTrainingLogShowsHeldOutFiguresOnly(t *testing.T) {
	r := trainedReport(t, model.Default, smallClass.log(t))
	r.Backend = nil // scoring the training log would panic
	test := r.Model.Training.Test
	_, page := written(t, r)
	expectText(t, page, fmt.Sprintf("test learners, AUC %v<", test.AUC), "<td>test learners<td>144<td>", ">"+r.Log.Summary.ProtocolLabel()+"</text>")
	if parts := learnerParts(t, page); len(parts) != smallClass.learners || strings.Contains(page, "This page holds") {
		t.Errorf("the page holds %d of a small class's %d learners", len(parts), smallClass.learners)
	}
	if _, again := written(t, r); !utf8.ValidString(page) || again != page {
		t.Error("the page is not UTF-8, or differs from one writing to the next")
	}
}

func TestAnotherLogIsScoredBesideTheTestLearners(t *testing.T) {
	r := trainedReport(t, model.Default, smallClass.log(t))
	r.Log = shape{learners: 2, skills: 12, answers: 90, timed: true, seed: 1}.log(t)
	scores := must(r.Model.Score(r.Backend, r.Log, []int32{0, 1}))(t)
	_, page := written(t, r)
	expectText(t, page, fmt.Sprintf("this log, AUC %v<", metrics.AUC(scores, r.Log.Outcome)), "test learners, AUC", "fitted on none of them", "never met 3 of")
}

func TestHeatMapIsTheMasteryAfterEachAnswer(t *testing.T) {
	r := trainedReport(t, model.Default, smallClass.log(t))
	for _, test := range []struct{ answers, skills, stride int }{{1, 9, 1}, {80, 9, 1}, {81, 9, 2}, {401, 40, 6}} {
		r.Log = shape{learners: 2, skills: test.skills, answers: test.answers, timed: true}.log(t)
		c := class{r, must(live.New(r.Model))(t)}
		l := c.trace(1)
		heat, _ := c.heatMap(l)
		if len(heat.Rows) != min(heatRows, len(l.standings)) || !slices.Contains(heat.Rows, l.standings[0].Skill) {
			t.Fatalf("%+v: the rows are %q, and the weakest skill is %q", test, heat.Rows, l.standings[0].Skill)
		}
		state := c.tracer.NewLearner()
		for step := range test.answers {
			answer := r.Log.Answer(int(r.Log.Start[1]) + step)
			if err := state.Observe(answer); err != nil {
				t.Fatal(err)
			}
			cells := heat.Cells[step/test.stride]
			mark := map[bool]chart.Mark{true: chart.Right, false: chart.Wrong}[answer.Correct]
			if i := slices.Index(heat.Rows, answer.Skills[0]); i >= 0 && cells[i].Mark != mark && (test.stride == 1 || cells[i].Mark != chart.Mixed) {
				t.Errorf("%+v: answer %d has mark %d", test, step, cells[i].Mark)
			}
			if (step+1)%test.stride != 0 && step+1 < test.answers {
				continue
			}
			for i, want := range state.Mastery(time.Time{}, heat.Rows...) {
				if !(math.Abs(cells[i].Value-float64(want)) < 1e-5) {
					t.Fatalf("%+v: after answer %d, row %d is %v, want %v", test, step, i, cells[i].Value, want)
				}
			}
		}
	}
}

func TestRankingsPassOverWhatFewAnswered(t *testing.T) {
	tallies := []*tally{{id: "easy", answers: 50, rights: 45}, {id: "rare", answers: 2}, {id: "hard", answers: 40, rights: 10}, {id: "unmet"}}
	answers := func(t *tally) int { return t.answers }
	shown, which := lowest(tallies, (*tally).shareRight, answers, enoughAnswers, "item", "answer")
	if !slices.Equal(shown, []*tally{tallies[2], tallies[0]}) || which != "2 of the 2 items with at least 30 answers" {
		t.Errorf("ranked %v as %q", shown, which)
	}
	if shown, which := lowest(tallies[1:2], (*tally).shareRight, answers, enoughAnswers, "item", "answer"); len(shown) != 1 || which != "Every item" {
		t.Errorf("a tiny log ranked %v as %q", shown, which)
	}
}

func TestSkillTableCountsTheLog(t *testing.T) {
	log := must(data.ReadFrom("log", strings.NewReader("user_id,skill_id,skill_name,correct\na,1,Sums,1\na,2,Roots,0\nb,2,Roots,1\nb,2,Roots,0\nb,,,0\n"), data.Options{}))(t)
	skills, _ := tallyAnswers(log)
	got := Report{Model: trainedReport(t, "dkt", smallClass.log(t)).Model, Log: log}.skillTable(skills).Rows
	if want := [][]string{{"Roots (2)", "3", "33%", "–"}, {"Sums (1)", "1", "100%", "–"}}; !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestALargeLogMakesASmallPageThatSaysWhatItLeftOut(t *testing.T) {
	r := trainedReport(t, model.Default, shape{learners: 20_000, skills: 1200, answers: 3}.log(t))
	r.Limits, r.Learners = Brief, []string{"learner 19999", "Lovelace, Ada", "learner 19999"}
	_, page := written(t, r)
	expectText(t, page, "random sample of 1,000 of the 20,000 learners", "holds 10 of the 20,000 learners", "--learner ID", "1,000 most answered of 1,200 skills")
	expectText(t, page, `<option value="19999" selected`)
	expectText(t, strings.Join(learnerParts(t, page), ""), "learner 19999<", "Lovelace, Ada<", "This log has no times")
	if len(page) > 500_000 {
		t.Errorf("the page takes %d bytes", len(page))
	}
}

func TestTheSampleStopsAtItsAnswers(t *testing.T) {
	c := class{Report: Report{Model: &model.Model{}, Log: smallClass.log(t), Limits: Limits{Learners: 100, Answers: 5 * smallClass.answers}}}
	if sample := c.sample(); len(sample) != 5 {
		t.Errorf("sampled %v", sample)
	}
}

func TestAModelWithoutStateSaysSo(t *testing.T) {
	_, page := written(t, trainedReport(t, "akt", smallClass.log(t)))
	expectText(t, page, "keeps no running state", "ROC curve", "Hardest skills<")
	if strings.Contains(page, "Mean mastery") || strings.Contains(page, "<select") {
		t.Error("the page offers mastery")
	}
}

func TestOddLearnersStillGetAPage(t *testing.T) {
	r := trainedReport(t, model.Default, shape{learners: 10, skills: 3, answers: 5}.log(t))
	r.Log = must(data.ReadFrom("log", strings.NewReader("user_id,item_id,skill_id,correct\nnone,q,,1\none,r,s,1\n"), data.Options{}))(t)
	r.Learners = []string{"none"}
	_, page := written(t, r)
	parts := learnerParts(t, page)
	expectText(t, page, "this log, AUC undefined")
	expectText(t, parts[0], "no mastery to show")
	expectText(t, parts[1], "1 answer, 1 skill")
	if drawn := page[strings.Index(page, `id="hardest"`):] + parts[1]; strings.Contains(drawn, "NaN") {
		t.Error("a figure holds NaN")
	}
}

func TestARefusalKeepsTheOldPage(t *testing.T) {
	r := trainedReport(t, model.Default, smallClass.log(t))
	path := filepath.Join(t.TempDir(), FileName)
	if err := os.WriteFile(path, []byte("old"), 0o644); err != nil {
		t.Fatal(err)
	}
	unknown, untimed := r, r
	unknown.Learners, untimed.Log = []string{"nobody"}, shape{learners: 1, skills: 1, answers: 1}.log(t)
	for want, r := range map[string]Report{`no learner "nobody"`: unknown, "times": untimed} {
		if err := r.Write(t.Context(), path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := r.Write(ctx, path); !errors.Is(err, context.Canceled) {
		t.Errorf("an interrupted report gave %v", err)
	}
	if text := must(os.ReadFile(path))(t); string(text) != "old" {
		t.Error("the old page was replaced")
	}
}

func BenchmarkWrite(b *testing.B) {
	for name, log := range map[string]*data.Log{
		"demo":       must(data.Demo(data.Options{}))(b),
		"20000x1000": shape{learners: 20_000, skills: 1000, answers: 50, timed: true}.log(b),
	} {
		r := trainedReport(b, model.Default, log)
		for kind, limits := range map[string]Limits{"brief": Brief, "thorough": Thorough} {
			b.Run(name+"/"+kind, func(b *testing.B) {
				r.Limits = limits
				for b.Loop() {
					_, page := written(b, r)
					b.ReportMetric(float64(len(page))/1e6, "MB")
				}
			})
		}
	}
}
