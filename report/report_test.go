package report

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"cldkt-gpu/metrics"
	"cldkt-gpu/model"
)

func TestTheTrainingLogShowsHeldOutFiguresOnly(t *testing.T) {
	r := trainedReport(t, model.Default, smallClass.log(t))
	r.Backend = nil // scoring the training log would panic
	test := r.Model.Training.Test
	_, page := written(t, r)
	expectText(t, page, fmt.Sprintf("test learners, AUC %v<", test.AUC), `>test learners<td data-label="Answers">144<`,
		">"+r.Log.Summary.ProtocolLabel()+"</text>")
	if _, again := written(t, r); !utf8.ValidString(page) || again != page {
		t.Error("the page is not UTF-8, or differs from one writing to the next")
	}
}

func TestAnotherLogIsScoredBesideTheTestLearners(t *testing.T) {
	r := trainedReport(t, model.Default, smallClass.log(t))
	r.Log = shape{learners: 2, skills: 17, answers: 190, timed: true, seed: 1}.log(t)
	scores := must(r.Model.Score(r.Backend, r.Log, []int32{0, 1}))(t)
	_, page := written(t, r)
	expectText(t, page, fmt.Sprintf("this log, AUC %v<", metrics.AUC(scores, r.Log.Outcome)), "test learners, AUC",
		"fitted on none of them", "never met 3 of")
}

func TestAModelWithoutStateSaysSo(t *testing.T) {
	_, page := written(t, trainedReport(t, "akt", smallClass.log(t)))
	expectText(t, page, "keeps no running state", "ROC curve", "Hardest skills<")
	if n := numbersIn(t, page); len(n.Learners) > 0 || len(n.Skills) != smallClass.skills ||
		strings.Contains(page, "Mastery by skill") {
		t.Error("the page offers mastery")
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

func TestOnlyItsOwnerMayReadThePage(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no such permissions")
	}
	path, _ := written(t, trainedReport(t, model.Default, smallClass.log(t)))
	if mode := must(os.Stat(path))(t).Mode(); mode != 0o600 {
		t.Errorf("the page has the mode %v", mode)
	}
}

func TestRankingsPassOverWhatFewAnswered(t *testing.T) {
	easy := contender{0, 50, 0.9}
	rare := contender{1, 2, 0}
	hard := contender{2, 40, 0.25}
	unmet := contender{3, 0, math.NaN()}
	shown, which := lowest([]contender{easy, rare, hard, unmet}, enoughAnswers, "item", "answer")
	if !slices.Equal(shown, []contender{hard, easy}) || which != "2 of the 2 items with at least 30 answers" {
		t.Errorf("ranked %v as %q", shown, which)
	}
	if shown, which := lowest([]contender{rare}, enoughAnswers, "item", "answer"); len(shown) != 1 ||
		which != "Every item" {
		t.Errorf("a tiny log ranked %v as %q", shown, which)
	}
}

func TestSkillsGoByTheirNamesAndCountTheLog(t *testing.T) {
	r := trainedReport(t, "dkt", shape{learners: 10, skills: 3, answers: 5}.log(t))
	r.Log = logOf(t, "user_id,skill_id,skill_name,correct\na,1,Sums,1\na,2,Roots,0\nb,2,Roots,1\nb,2,Roots,0\n"+
		"b,,,0\nb,3,Roots,1\nb,4,,0\n")
	var got []string
	for i, skills := 0, numbersOf(t, r).Skills; i < len(skills); i++ {
		got = append(got, fmt.Sprint(skills[i].Key, " ", skills[i].Name, skills[i].tally))
	}
	if want := []string{"1 Sums{1 1}", "2 Roots (2){3 1}", "3 Roots (3){1 1}", "4 Skill 4{1 0}"}; !slices.Equal(
		got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
