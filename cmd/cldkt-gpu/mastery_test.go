package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"cldkt-gpu/bench/sim"
	"cldkt-gpu/data"
	"cldkt-gpu/live"
	"cldkt-gpu/train/traintest"
)

// standingsOf runs mastery or review, and reads its rows back.
func standingsOf(t *testing.T, args ...string) (standings []live.Standing) {
	for line := range strings.Lines(stdoutOf(t, append(args, "--jsonl")...)) {
		var row struct {
			live.Standing
			DueAt float64 `json:"due_at"`
		}
		succeed(t, json.Unmarshal([]byte(line), &row))
		standings = append(standings, row.Standing)
		if row.DueAt > 0 {
			standings[len(standings)-1].DueAt = time.Unix(int64(row.DueAt), 0).UTC()
		}
	}
	return standings
}

func TestMasteryKeepsItsPromisesOnTheCommandLine(t *testing.T) {
	inTrainedFolder(t)
	traintest.Promises(t, func(history []data.Answer, at time.Time) map[string]live.Standing {
		text := sim.Header
		for _, a := range history {
			text += fmt.Sprintf("a,%s,%s,%d,%t\n", a.Item, strings.Join(a.Skills, "~~"), a.Time.Unix(), a.Correct)
		}
		putFile(t, "history.csv", text)
		standings := map[string]live.Standing{}
		for _, s := range standingsOf(t, "mastery", "run", "history.csv", "--at", fmt.Sprint(at.Unix()),
			"--target", "0.6") {
			standings[s.Skill] = s
		}
		return standings
	}, true)
}

func TestReviewIsTheAPIs(t *testing.T) {
	l := inTrainedFolder(t).Replay(traintest.Read(t, traintest.Course.CSV(), data.Answers), 3)
	want := l.WithTarget(0.5).Review(time.Time{}, 3)
	for i := range want {
		want[i].Last = time.Time{}
	}
	if got := standingsOf(t, "review", "run", "course.csv", "--learner", "u3", "--limit", "3", "--target",
		"0.5"); !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

// No real learner of the demo is like these, so the model has never seen the case.
func TestOnTheDemoAFailedSkillIsTheWeakest(t *testing.T) {
	t.Chdir(t.TempDir())
	stdoutOf(t, "train", "--out", "run", "--epochs", "1", "--members", "1")
	demo, err := data.Demo(data.Options{})
	succeed(t, err)
	text := sim.Header
	for _, failed := range demo.Skills[:5] { // the others have only two questions
		for _, row := range demo.RowsOf([]int32{0}) {
			a := demo.Answer(row)
			text += fmt.Sprintf("%s,%s,%s,%d,%t\n", failed, a.Item, a.Skills[0], a.Time.Unix(), a.Skills[0] != failed)
		}
	}
	putFile(t, "failing.csv", text)
	for i, s := range standingsOf(t, "review", "run", "failing.csv", "--limit", "1") {
		if s.Skill != demo.Skills[i] || !(s.Mastery < 0.5) {
			t.Errorf("failing %s, the first to review is %+v", demo.Skills[i], s)
		}
	}
}
