package main

import (
	"os"
	"strings"
	"testing"

	"cldkt-gpu/bench/sim"
)

func TestALogThatTheModelBarelyKnows(t *testing.T) {
	t.Chdir(t.TempDir())
	class := sim.Class{Learners: 20, Answers: 20, Skills: 4, Items: 10}
	trained := sim.Style{Name: sim.Numbers}.CSV(class)
	later := sim.Class{Seed: 1, Learners: 20, Answers: 20, Skills: 4, Items: 10}
	spelled := func(prefixes map[string]string, ending string) string {
		return sim.Style{Name: func(kind string, n int) string {
			return prefixes[kind] + sim.Numbers(kind, n) + ending
		}}.CSV(later)
	}
	for name, text := range map[string]string{
		"log.csv": trained, "plain.csv": spelled(nil, ""), "floats.csv": spelled(nil, ".0"),
		"items.csv": spelled(map[string]string{"q": "new"}, ""),
		"other.csv": spelled(map[string]string{"q": "new", "s": "new"}, ""),
		"bare.csv":  strings.Replace(spelled(nil, ""), "skill_id", "note", 1),
	} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	stdoutOf(t, "train", "log.csv", "--out", "run", "--epochs", "1", "--members", "1")
	if stdoutOf(t, "predict", "run", "floats.csv") != stdoutOf(t, "predict", "run", "plain.csv") {
		t.Error("12.0 is not predicted as 12")
	}
	for _, command := range []string{"eval run", "predict run", "mastery run", "report run", "serve run --import"} {
		expectRefusal(t, "--allow-unknown", strings.Fields(command+" other.csv")...)
	}
	for args, want := range map[string]string{
		"other.csv --allow-unknown": "4 of the log's 4 skills (100%)", "items.csv": "10 of the log's 10 items (100%)",
		"bare.csv": "",
	} {
		out, err := asProcess(t, strings.Fields("eval run "+args)...).CombinedOutput()
		if err != nil || !strings.Contains(string(out), want) ||
			strings.Contains(string(out), "does not know") != (want != "") {
			t.Errorf("%s: %v\n%s", args, err, out)
		}
	}
	expectRefusal(t, "whose files this command reads", "predict", "run", ".", "--out", "p.csv")
}
