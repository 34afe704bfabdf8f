package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"cldkt-gpu/data"
)

func inspected(t *testing.T, args ...string) (s data.Summary) {
	t.Helper()
	if err := json.Unmarshal([]byte(stdoutOf(t, append([]string{"inspect", "--json"}, args...)...)), &s); err != nil {
		t.Fatal(err)
	}
	return s
}

// Each case is a small invented log in a layout that people have, with the counts that it must give.
func TestLayoutsThatPeopleHave(t *testing.T) {
	t.Chdir("../../data/testdata/cases")
	table, err := os.ReadFile("cases.tsv")
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		args, want, _ := strings.Cut(line, "\t")
		t.Run(args, func(t *testing.T) {
			s := inspected(t, strings.Fields(args)...)
			times := map[bool]string{true: "yes", false: "no"}[s.HasTime]
			if got := fmt.Sprintf("%d\t%d\t%.0f\t%d\t%s", s.Learners, s.Answers, s.ShareCorrect*float64(s.Answers),
				s.Skills, times); got != want {
				t.Errorf("learners, answers, right, skills, times: %s, want %s", got, want)
			}
		})
	}
}

func TestInspectListsWhatItDidNotUse(t *testing.T) {
	t.Chdir("../../data/testdata/cases")
	for args, want := range map[string]string{
		"slepemapy.csv":         `unused    "id", "type", "response_time", "place_map", "options"`,
		"pg_arrays.csv":         "unused    no column",
		"windows1252_names.csv": "--encoding",
		"junyi2015.csv --where exercise!=ex_1,ex_2 --right TRUE --no-response x,y " +
			"--blank-is-wrong": "8 rows that --where does not keep",
		"irt_matrix.csv --wide Q1,Q4..Q6": "skills    4",
	} {
		if out := stdoutOf(t, strings.Fields("inspect "+args)...); !strings.Contains(out, want) {
			t.Errorf("%s: no %s in\n%s", args, want, out)
		}
	}
	if s := inspected(t, "windows1252_names.csv", "--encoding", "windows-1252"); s.SkillName("11") != "Géométrie 11" ||
		s.Notes != nil {
		t.Error(s.SkillNames, s.Notes)
	}
}
