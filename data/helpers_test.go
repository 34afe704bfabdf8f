package data

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func readText(text string, o Options) (*Log, error) {
	return ReadFrom("log.csv", strings.NewReader(text), o)
}

func mustRead(t testing.TB, text string, o Options) *Log {
	t.Helper()
	l, err := readText(text, o)
	if err != nil {
		t.Fatal(err)
	}
	checkShape(t, l)
	return l
}

// histories writes a log as "ann: q1/add+sub=1 q2/=0; bob: ...", with "@seconds" where it has times.
func histories(l *Log) string {
	var learners []string
	for learner, text := range l.Learners {
		text += ":"
		for a := int(l.Start[learner]); a < int(l.Start[learner+1]); a++ {
			text += " "
			if l.Item != nil && l.Item[a] != None {
				text += l.Items[l.Item[a]] + "/"
			}
			skills := pick(l.Skills, l.SkillsOf(a))
			slices.Sort(skills)
			text += strings.Join(skills, "+") + "=" + string("01?"[l.Outcome[a]])
			if l.Time != nil {
				text += fmt.Sprintf("@%d", l.Time[a]/1000)
			}
		}
		learners = append(learners, text)
	}
	return strings.Join(learners, "; ")
}

func wantHistories(t *testing.T, l *Log, want string) {
	t.Helper()
	if got := histories(l); got != want {
		t.Errorf("read\n  %s\nwant\n  %s", got, want)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want one with %q", parts)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("error %q lacks %q", err, part)
		}
	}
}

// checkShape holds a log to everything that Log and Summary promise.
func checkShape(t testing.TB, l *Log) {
	t.Helper()
	n, s := l.Len(), l.Summary
	accounted := s.Answers
	for reason := range reasonTexts {
		accounted += s.Merged[reason] + s.LeftOut[reason]
	}
	if accounted != s.Rows || s.Answers != n {
		t.Fatalf("%d of %d rows are accounted for; %d answers, summary says %d", accounted, s.Rows, n, s.Answers)
	}
	if len(l.Start) != len(l.Learners)+1 || int(l.Start[len(l.Learners)]) != n || len(l.SkillSet) != n ||
		len(l.Order) != n ||
		l.Item != nil && len(l.Item) != n || l.Time != nil && len(l.Time) != n ||
		l.Fold != nil && len(l.Fold) != len(l.Learners) {
		t.Fatal("the columns' lengths disagree")
	}
	if mapped := slices.DeleteFunc(slices.Clone(l.RowAnswer),
		func(a int32) bool { return a == None }); l.RowAnswer != nil &&
		(len(mapped) != n+s.Merged[SkillRow]+s.Merged[Duplicate] ||
			len(slices.Compact(slices.Sorted(slices.Values(mapped)))) != n) {
		t.Fatalf("%d rows are mapped to the %d answers", len(mapped), n)
	}
	for learner := range l.Learners {
		from, to := l.Start[learner], l.Start[learner+1]
		if from >= to || l.Time != nil && !slices.IsSorted(l.Time[from:to]) ||
			l.Fold != nil && l.Fold[learner] > Folds {
			t.Fatalf("learner %d is empty, out of order or in no fold", learner)
		}
	}
	for i, rank := range slices.Sorted(slices.Values(l.Order)) {
		skills := l.SkillsOf(i)
		if int(rank) != i || !slices.IsSorted(skills) ||
			len(skills) > 0 && int(skills[len(skills)-1]) >= len(l.Skills) ||
			l.Item != nil && int(l.Item[i]) >= len(l.Items) {
			t.Fatalf("answer %d has a bad rank, skill or item", i)
		}
	}
}

// writeFiles takes names and contents in turn, and returns the paths.
func writeFiles(t *testing.T, namesAndContents ...string) (paths []string) {
	t.Helper()
	dir := t.TempDir()
	for file := range slices.Chunk(namesAndContents, 2) {
		paths = append(paths, filepath.Join(dir, file[0]))
		if err := errors.Join(os.MkdirAll(filepath.Dir(paths[len(paths)-1]), 0o700),
			os.WriteFile(paths[len(paths)-1], []byte(file[1]), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return paths
}

func gzipped(text string) string {
	var packed bytes.Buffer
	z := gzip.NewWriter(&packed)
	_, _ = z.Write([]byte(text)) // a buffer cannot fail
	z.Close()
	return packed.String()
}

// zipped takes names and contents in turn.
func zipped(t testing.TB, namesAndContents ...string) string {
	var packed bytes.Buffer
	z := zip.NewWriter(&packed)
	for file := range slices.Chunk(namesAndContents, 2) {
		w, err := z.Create(file[0])
		if err != nil {
			t.Fatal(err)
		}
		_, _ = io.WriteString(w, file[1]) // a buffer cannot fail
	}
	z.Close()
	return packed.String()
}

// stored is a log's summary as a model's file gives it back.
func stored(t *testing.T, l *Log) *Summary {
	t.Helper()
	text, err := json.Marshal(l.Summary)
	var trained Summary
	if err != nil || json.Unmarshal(text, &trained) != nil {
		t.Fatal("the summary does not survive JSON")
	}
	return &trained
}

func columns(pairs ...string) Options {
	o := Options{Columns: map[string]string{}}
	for pair := range slices.Chunk(pairs, 2) {
		o.Columns[pair[0]] = pair[1]
	}
	return o
}

// said is all that a command would say of a log.
func said(s Summary) string { return strings.Join(append([]string{s.Counts()}, s.Caveats()...), "\n") }
