package data

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// learnersIn makes a log of one learner for each fold cell, named by its place.
func learnersIn(t *testing.T, folds ...string) *Log {
	t.Helper()
	text := "user,skill,correct,fold\n"
	for i, fold := range folds {
		text += fmt.Sprintf("%d,x,1,%s\n", i, fold)
	}
	return mustRead(t, text, Options{})
}

func oneRowEach(users []string) string {
	return "user,skill,correct\n" + strings.Join(users, ",x,1\n") + ",x,1\n"
}

func names(l *Log, learners []int32) string {
	return strings.Join(slices.Sorted(slices.Values(pick(l.Learners, learners))), " ")
}

func checkPartition(t *testing.T, l *Log, s Split, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	if all := slices.Sorted(slices.Values(slices.Concat(s.Train, s.Valid, s.Test))); !slices.Equal(all, l.Everyone()) {
		t.Fatalf("%+v does not hold each of %d learners once", s, len(l.Learners))
	}
}

func TestFoldColumn(t *testing.T) {
	for _, c := range []struct {
		folds string
		want  []uint8
	}{
		{"1 2 3 4 5", []uint8{1, 2, 3, 4, 5}},
		{"0 1 2 3 4 -1", []uint8{1, 2, 3, 4, 5, 0}},
		{"0 1 2 3 4 5.0 NA", []uint8{0, 1, 2, 3, 4, 5, 0}},
		{"0 0 0 0 0", nil},
		{"1 2 3 4 5 6", nil},
		{"train train test valid train", nil},
	} {
		l := learnersIn(t, strings.Fields(c.folds)...)
		if told := strings.Contains(said(l.Summary), "drawn from the seed"); !slices.Equal(l.Fold, c.want) ||
			told != (c.want == nil) {
			t.Errorf("folds %s: read as %v, want %v\n%s", c.folds, l.Fold, c.want, said(l.Summary))
		}
	}
	if l := mustRead(t, rows("user,skill,correct,fold a,x,1,1 a,x,1,2 b,x,1,3 c,x,1,4"), Options{}); l.Fold != nil {
		t.Error("folds that divide a learner were used")
	}
}

func TestFoldSplit(t *testing.T) {
	l := learnersIn(t, "1", "2", "3", "4", "5", "")
	s, err := l.FoldSplit(5, 0)
	checkPartition(t, l, s, err)
	if names(l, s.Test) != "4" || names(l, s.Valid) != "0" {
		t.Errorf("%+v", s)
	}
	_, err = l.FoldSplit(6, 0)
	wantError(t, err, "no fold 6")
	_, err = learnersIn(t, "1", "2", "3").FoldSplit(3, 0)
	wantError(t, err, "0 to validate on", "fold=none")
	_, err = mustRead(t, clean, Options{}).FoldSplit(1, 0)
	wantError(t, err, "at least 5 learners")
}

func TestDrawnSplits(t *testing.T) {
	users := numbered(100)
	l := mustRead(t, oneRowEach(users), Options{})
	slices.Reverse(users)
	reversed := mustRead(t, oneRowEach(users), Options{})
	var tested, validated []int32
	for k := 1; k <= Folds; k++ {
		s, err := l.FoldSplit(k, 7)
		checkPartition(t, l, s, err)
		same, _ := reversed.FoldSplit(k, 7)
		other, _ := l.FoldSplit(k, 8)
		if len(s.Test) != 20 || names(l, s.Test) != names(reversed, same.Test) || slices.Equal(s.Test, other.Test) {
			t.Errorf("fold %d depends on the order of rows, or not on the seed", k)
		}
		paper, err := l.PaperSplit(k, 7)
		checkPartition(t, l, paper, err)
		if first, _ := l.PaperSplit(1, 7); len(paper.Test) != 20 || !slices.Equal(paper.Test, first.Test) {
			t.Errorf("the paper's test learners change with fold %d", k)
		}
		tested, validated = append(tested, s.Test...), append(validated, paper.Valid...)
	}
	slices.Sort(tested)
	slices.Sort(validated)
	if !slices.Equal(tested, l.Everyone()) || len(slices.Compact(validated)) != 80 {
		t.Error("the folds overlap")
	}
}

func TestReadSplit(t *testing.T) {
	paths := writeFiles(t, "train", oneRowEach(numbered(25)), "valid", oneRowEach([]string{"v"}),
		"test", oneRowEach([]string{"s", "t"}), "overlap", oneRowEach([]string{"w", "3"}))
	train, valid, test := paths[:1], paths[1:2], paths[2:3]
	for _, c := range []struct {
		valid, test []string
		want        [3]int
	}{{valid, test, [3]int{25, 1, 2}}, {nil, test, [3]int{20, 5, 2}}, {valid, nil, [3]int{20, 1, 5}},
		{nil, nil, [3]int{16, 4, 5}}} {
		l, s, err := ReadSplit(train, c.valid, c.test, 1, Options{})
		checkPartition(t, l, s, err)
		if got := [3]int{len(s.Train), len(s.Valid), len(s.Test)}; got != c.want ||
			c.test != nil && names(l, s.Test) != "s t" {
			t.Errorf("groups of %v learners, want %v", got, c.want)
		}
	}
	_, _, err := ReadSplit(train, valid, paths[3:], 1, Options{})
	wantError(t, err, "overlap: line 3", `"3"`, "training and the test")
}

func TestReadSplitOfLineFiles(t *testing.T) {
	const record = "2\n4,5\n1,0\n"
	paths := writeFiles(t, "train", record+record, "valid", record, "test", record)
	l, s, err := ReadSplit(paths[:1], paths[1:2], paths[2:], 1, Options{})
	checkPartition(t, l, s, err)
	if len(l.Learners) != 4 {
		t.Errorf("learners %q", l.Learners)
	}
	_, _, err = ReadSplit(paths[:1], nil, paths[:1], 1, Options{})
	wantError(t, err, "given twice")
}
