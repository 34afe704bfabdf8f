package data

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// logRow is a row of an invented log. Rows of one answer have the same number, which counts the learner's from 0.
type logRow struct {
	learner, number, item, skill, correct, delay int
}

// logKind is a way to keep a log.
type logKind struct {
	items        int // in the course, or 0 for a log with no column of them
	timed, fixed bool
}

const fittedEach, laterEach, learnersEach = 40, 15, 60

// invent gives a third of the items a second row, with another skill.
func (k logKind) invent(seed uint64) (rows []logRow) {
	random := rand.New(rand.NewPCG(seed, 0))
	for learner := range learnersEach {
		item := -1
		for number := range fittedEach + laterEach {
			if k.fixed {
				item = number
			} else {
				item = (item + 1 + random.IntN(max(k.items, 30)-1)) % max(k.items, 30)
			}
			row := logRow{learner, number, item, item % 7, random.IntN(2), 0}
			rows = append(rows, row)
			if k.items > 0 && item%3 == 0 {
				row.skill = 7
				rows = append(rows, row)
			}
		}
	}
	return rows
}

// read also returns the number of each of the log's answers.
func (k logKind) read(t *testing.T, rows []logRow, o Options) (*Log, []int) {
	var text strings.Builder
	text.WriteString("user,item,skill,correct,timestamp\n")
	for _, r := range rows {
		item, at := "", ""
		if k.items > 0 {
			item = fmt.Sprint("q", r.item)
		}
		if k.timed {
			at = fmt.Sprint(1_700_000_000 + 97*r.number + 10_007*r.learner + r.delay)
		}
		fmt.Fprintf(&text, "u%d,%s,s%d,%d,%s\n", r.learner, item, r.skill, r.correct, at)
	}
	o.MapRows, o.Rules.Duplicates = true, "keep"
	l := mustRead(t, text.String(), o)
	numbers := make([]int, l.Len())
	for row, answer := range slices.Backward(l.RowAnswer) {
		if answer != None {
			numbers[answer] = rows[row].number
		}
	}
	return l, numbers
}

func keeping(rows []logRow, keep func(logRow) bool) []logRow {
	return slices.DeleteFunc(slices.Clone(rows), func(r logRow) bool { return !keep(r) })
}

func changed(rows []logRow, change func(*logRow)) []logRow {
	rows = slices.Clone(rows)
	for i := range rows {
		change(&rows[i])
	}
	return rows
}

func seenIn(t *testing.T, l *Log) Seen {
	seen, err := l.See(l.Everyone()).Stored().Seen()
	if err != nil {
		t.Fatal(err)
	}
	return seen
}

var logKinds = []logKind{{items: 500}, {items: 30}, {}, {items: 55, fixed: true}, {items: 30, timed: true},
	{timed: true}}

func isFitted(r logRow) bool { return r.number < fittedEach }

func TestNoFittedAnswerIsScoredHoweverTheLogIsCut(t *testing.T) {
	for seed, kind := range logKinds {
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		all := kind.invent(uint64(seed))
		trained, _ := kind.read(t, keeping(all, isFitted), Options{})
		seen := seenIn(t, trained)
		for name, cut := range map[string]struct {
			keep func(logRow) bool
			o    Options
		}{
			"whole":           {keep: func(logRow) bool { return true }},
			"a tenth dropped": {keep: func(logRow) bool { return random.IntN(10) > 0 }},
			"a fifth kept":    {keep: func(logRow) bool { return random.IntN(5) == 0 }},
			"cut short":       {keep: func(r logRow) bool { return r.number <= r.learner%9 }},
			"with no start":   {keep: func(r logRow) bool { return r.number >= r.learner%45 }},
			"right answers":   {keep: func(r logRow) bool { return r.correct == 1 }},
			"one skill":       {func(logRow) bool { return true }, Options{Rules: Rules{Where: []string{"skill=s3"}}}},
			"no skills":       {func(logRow) bool { return true }, columns("skill", "none")},
			"no items":        {func(logRow) bool { return true }, columns("item", "none")},
			"no times":        {func(logRow) bool { return true }, columns("time", "none")},
		} {
			if name == "no skills" && kind.items == 0 {
				continue
			}
			for _, rows := range [][]logRow{all, keeping(all, isFitted)} {
				cut.o.Trained = stored(t, trained)
				l, numbers := kind.read(t, keeping(rows, cut.keep), cut.o)
				for learner, fitted := range seen.In(l, cut.o.Trained).Fitted {
					from, to := l.Rows(int32(learner))
					if from+fitted < to && numbers[from+fitted] < fittedEach {
						t.Fatalf("%+v, %s: answer %d of %s is scored", kind, name, numbers[from+fitted],
							l.Learners[learner])
					}
				}
			}
		}
	}
}

func TestAModelOfAFilteredLogKnowsItsAnswersInTheWholeLog(t *testing.T) {
	for seed, kind := range logKinds {
		all := kind.invent(uint64(seed))
		wasFitted := func(r logRow) bool { return r.skill < 3 && r.item%3 > 0 }
		trained, _ := kind.read(t, keeping(all, wasFitted), Options{})
		l, numbers := kind.read(t, all, Options{Trained: &trained.Summary})
		counts := seenIn(t, trained).In(l, &trained.Summary).Fitted
		for _, r := range keeping(all, wasFitted) {
			if from, _ := l.Rows(int32(r.learner)); counts[r.learner] == 0 ||
				numbers[from+counts[r.learner]-1] < r.number {
				t.Fatalf("%+v: answer %d of learner %d is scored", kind, r.number, r.learner)
			}
		}
	}
}

func TestLaterAnswersAndOtherPeopleAreScored(t *testing.T) {
	for seed, kind := range logKinds {
		all := kind.invent(uint64(seed))
		trained, _ := kind.read(t, keeping(all, isFitted), Options{})
		leftOut := func(rows []logRow) (share float64) {
			l, _ := kind.read(t, rows, Options{Trained: &trained.Summary})
			total := 0
			for _, n := range seenIn(t, trained).In(l, &trained.Summary).Fitted {
				total += n
			}
			return float64(total) / float64(l.Len())
		}
		const fittedShare = float64(fittedEach) / (fittedEach + laterEach)
		expect := func(name string, got, least, most float64) {
			if !(got >= least && got <= most) {
				t.Errorf("%+v, %s: %.3f of the answers are left out, want %.3f to %.3f", kind, name, got, least, most)
			}
		}
		rename := func(r *logRow) { r.learner += 1000 }
		expect("grown", leftOut(all), fittedShare, fittedShare)
		expect("under other ids", leftOut(changed(all, rename)), fittedShare, fittedShare)
		expect("under each other's ids", leftOut(changed(all, func(r *logRow) { r.learner++ })), fittedShare, 1)
		expect("new learners", leftOut(changed(kind.invent(99), rename)), 0, 0)
		if kind.fixed {
			expect("the next class, with the same ids and questions", leftOut(kind.invent(99)), 0, 0)
		}
		if kind.timed || kind.fixed || kind.items > 100 { // otherwise it cannot tell
			expect("only later answers", leftOut(keeping(all, func(r logRow) bool { return !isFitted(r) })), 0, 0.02)
		}
	}
}

func TestRecordsWithNoIDsAreNotTakenForThoseOfAnotherFile(t *testing.T) {
	file := func(seed uint64, skip int) (text string) {
		for _, rows := range slices.Collect(slices.Chunk(logKind{}.invent(seed), fittedEach+laterEach))[skip:] {
			var skills, outcomes []string
			for _, r := range rows {
				skills, outcomes = append(skills, fmt.Sprint(r.skill)), append(outcomes, fmt.Sprint(r.correct))
			}
			text += fmt.Sprintf("%d\n%s\n%s\n", len(rows), strings.Join(skills, ","), strings.Join(outcomes, ","))
		}
		return text
	}
	trained := mustRead(t, file(1, 0), Options{})
	for text, want := range map[string]int{file(2, 0): 0, file(1, 5): fittedEach + laterEach} {
		l := mustRead(t, text, Options{Trained: &trained.Summary})
		if got := seenIn(t, trained).In(l, &trained.Summary).Fitted; slices.Min(got) != want ||
			slices.Max(got) != want {
			t.Errorf("%d to %d answers of a learner are left out, want %d", slices.Min(got), slices.Max(got), want)
		}
	}
}

func TestALastAnswerThatFallsApartWithoutItsSkillsIsAllLeftOut(t *testing.T) {
	text := untimedHeader + rows("u,q,x,1 u,r,x,0 u,r,y,0")
	trained := mustRead(t, text, Options{})
	l := mustRead(t, text+rows("u,s,x,1"),
		Options{Trained: &trained.Summary, Columns: map[string]string{"skill": "none"}})
	if got := seenIn(t, trained).In(l, &trained.Summary).Fitted[0]; got != 3 || l.Summary.Leak != LeakUnknown {
		t.Errorf("%d answers are left out, and the leak is %s", got, l.Summary.Leak)
	}
}

func TestFittedAnswersAreKnownInALogThatWasSavedOtherwise(t *testing.T) {
	for seed, kind := range logKinds {
		random := rand.New(rand.NewPCG(uint64(seed), 4))
		fitted := keeping(kind.invent(uint64(seed)), isFitted)
		trained, _ := kind.read(t, fitted, Options{})
		reversed, thinned := slices.Clone(fitted), keeping(fitted, func(logRow) bool { return random.IntN(5) > 0 })
		slices.Reverse(reversed)
		for name, rows := range map[string][]logRow{
			"reversed": reversed,
			"sorted": slices.SortedStableFunc(slices.Values(fitted), func(a, b logRow) int {
				return a.item - b.item
			}),
			"regraded":      changed(fitted, func(r *logRow) { r.correct ^= random.IntN(10) / 9 }),
			"in a new zone": changed(thinned, func(r *logRow) { r.delay = 1800 }),
			"rounded": changed(thinned, func(r *logRow) {
				r.delay = 30 - (1_700_000_030+97*r.number+10_007*r.learner)%60
			}),
		} {
			l, _ := kind.read(t, rows, Options{Trained: &trained.Summary})
			for learner, count := range seenIn(t, trained).In(l, &trained.Summary).Fitted {
				if count != l.Length(int32(learner)) {
					t.Fatalf("%+v, %s: %d of %d are left out", kind, name, count, l.Length(int32(learner)))
				}
			}
		}
	}
}

func TestAFilterOnOneSkillOfAnswersWithNoItemHidesNone(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 6))
	whole, filtered := "user,skill,correct,timestamp,order_id\n", "user,skill,correct,timestamp,order_id\n"
	for i := range 2000 {
		row := fmt.Sprintf("u%d,%%s,%d,%d,%d\n", i/40, random.IntN(2), 1_700_000_000+97*i, i)
		whole += fmt.Sprintf(row, "a") + fmt.Sprintf(row, fmt.Sprint("b", i%3))
		if i%40 < 30 {
			filtered += fmt.Sprintf(row, "a")
		}
	}
	trained := mustRead(t, whole, Options{})
	l := mustRead(t, filtered, Options{Trained: &trained.Summary})
	if got := seenIn(t, trained).In(l, &trained.Summary).Fitted; slices.Min(got) != 30 {
		t.Errorf("of 30 answers each, %v are left out", got)
	}
}
