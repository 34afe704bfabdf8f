package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cldkt-gpu/data"
)

func TestInspectShowsTheDemo(t *testing.T) {
	out := stdoutOf(t, "inspect")
	if !strings.Contains(out, "learners  186") || !strings.Contains(out, "10,873") {
		t.Error(out)
	}
}

func TestInspectTakesTheDataFlags(t *testing.T) {
	path := filepath.Join(t.TempDir(), "class.csv")
	text := "Who;What, exactly;When;Marks\nann;a/b;01/02/2024;4\nann;a;02/02/2024;2\nbob;b;02/02/2024;\n"
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	out := stdoutOf(t, "inspect", path, "--json", "--columns", "user=who,skill=what, exactly", "--columns",
		"time=when,correct=marks",
		"--skill-separator", "/", "--date-order", "dmy", "--pass-score", "3")
	var s data.Summary
	if err := json.Unmarshal([]byte(out), &s); err != nil {
		t.Fatal(err)
	}
	if s.Learners != 1 || s.Skills != 2 || s.Answers != 2 || !s.HasTime || s.ShareCorrect != 0.5 ||
		s.LeftOut["no_outcome"] != 1 {
		t.Error(out)
	}
}

func TestInspectRefusesBadFlags(t *testing.T) {
	for args, want := range map[string]string{
		"--columns user":          "ROLE=NAME",
		"--columns user=a,user=b": "twice",
		"--protocol rows":         "answers, paper",
		"--time-unit weeks":       "s, ms",
		"--pass-score NaN":        "finite",
		"missing.csv":             "missing.csv",
	} {
		expectRefusal(t, want, strings.Fields("inspect "+args)...)
	}
}
