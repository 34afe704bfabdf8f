package data

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"cldkt-gpu/data/internal/read"
)

// rows makes a file of lines that are written with spaces between them.
func rows(text string) string { return strings.Join(strings.Fields(text), "\n") + "\n" }

func numbered(n int) (names []string) {
	for i := range n {
		names = append(names, strconv.Itoa(i))
	}
	return names
}

func TestWhatIsOneAnswer(t *testing.T) {
	const plain, timed = "user,item,skill,correct ", "user,item,skill,time,correct "
	for _, c := range []struct {
		name, text, want string
		leak             Leak
	}{
		{"a row for each skill", plain + "a,q,x,1 b,q,x,0 a,q,y,1 a,r,x,1", "a: q/x+y=1 r/x=1; b: q/x=0", LeakUndone},
		{"further attempts", plain + "a,q,x,0 a,q,x,0 a,q,x,1", "a: q/x=0 q/x=0 q/x=1", LeakUndone},
		{"another attempt at two skills", plain + "a,q,x,0 a,q,y,0 a,q,x,1 a,q,y,1", "a: q/x+y=0 q/x+y=1", LeakUndone},
		{"the item again, later", plain + "a,q,x,1 a,r,x,1 a,q,y,1", "a: q/x=1 r/x=1 q/y=1", LeakUndone},
		{"no items", "user,skill,time,correct a,x,5,1 a,x,5,1 a,y,5,1", "a: x=1@5 x=1@5 y=1@5", LeakUnknown},
		{"no items, but ids", "user,skill,order_id,correct a,x,2,1 a,x,1,0 a,y,2,1", "a: x=0 x+y=1", LeakUnknown},
		{"no skills", "user,item,correct a,q,1 a,q,1", "a: q/q=1 q/q=1", LeakUnknown},
		{"no skill in a row", plain + "a,q,,1 a,q,NA,1 a,r,x,0", "a: q/=1 q/=1 r/x=0", LeakUndone},
		{"duplicates", timed + "a,q,x,5,1 a,r,x,5,0 a,q,x,5,1 a,r,y,5,0 a,q,x,6,1", "a: q/x=1@5 r/x+y=0@5 q/x=1@6",
			LeakUndone},
		{"skills at other times", timed + "a,q,x,5,1 a,q,y,6,1", "a: q/x=1@5 q/y=1@6", LeakUnknown},
		{
			"two attempts in a day", timed +
				"a,q,x,1970-01-02,0 a,q,y,1970-01-02,0 a,q,x,1970-01-02,0 a,q,y,1970-01-02,0",
			"a: q/x+y=0@86400 q/x+y=0@86400", LeakUndone,
		},
		{"two attempts in a minute", timed + "a,q,x,1970-01-01T00:01,0 a,q,x,1970-01-01T00:01,0",
			"a: q/x=0@60 q/x=0@60", LeakUndone},
		{"ties keep their order", timed + "a,q,x,9,1 a,s,x,5,1 a,r,x,5,1", "a: s/x=1@5 r/x=1@5 q/x=1@9", LeakUndone},
		{"missing times", timed + "a,p,x,,1 a,q,x,9,0 a,q,x,,0 a,r,x,5,1 b,q,x,,1",
			"a: r/x=1@5 p/x=1@9 q/x=0@9 q/x=0@9; b: q/x=1@5", LeakUndone},
		{"zero among dates", timed + "a,q,x,1700000000,1 a,r,x,0,1", "a: q/x=1@1700000000 r/x=1@1700000000",
			LeakUndone},
		{"all times zero", timed + "a,q,x,0,0 a,q,x,0,0", "a: q/x=0 q/x=0", LeakUndone},
		{"an order that is no number", "user,item,skill,log_id,correct a,q,x,f3,1 a,r,x,a1,0", "a: q/x=1 r/x=0",
			LeakUndone},
		{"ids stay as written", plain + "0,0,0,1 00,007,\xe9,1 0,7,é,0 0,8,e\u0301,0",
			"0: 0/0=1 7/é=0 8/é=0; 00: 007/\xe9=1", LeakUndone},
	} {
		t.Run(c.name, func(t *testing.T) {
			l := mustRead(t, rows(c.text), Options{})
			wantHistories(t, l, c.want)
			doubts := strings.Contains(l.Summary.ProtocolLabel(), "cannot be ruled out")
			if l.Summary.Leak != c.leak || doubts != (c.leak == LeakUnknown) {
				t.Errorf("leak %s (%s), want %s", l.Summary.Leak, l.Summary.ProtocolLabel(), c.leak)
			}
		})
	}
}

func TestPaperProtocol(t *testing.T) {
	l := mustRead(t, rows("user,item,skill,correct b,z,w,1 a,q,x,1 a,q,y,1 a,r,x,0 b,z,w,1 a,r,x,0 a,s,x,1"),
		Options{Protocol: Paper})
	wantHistories(t, l, "a: q/x=1 q/y=1 r/x=0 r/x=0 s/x=1")
	if s := l.Summary; s.LeftOut[ShortHistory] != 2 || s.Skills != 2 || s.Items != 3 || s.Leak != LeakKept {
		t.Error(s.Long())
	}
}

func TestUnansweredAndOrder(t *testing.T) {
	text := rows("user,item,skill,time,correct a,q,x,9,1 b,q,x,1,0 a,r,x,5,0 a,r,y,5,0 a,s,x,, ,q,x,3,1")
	l := mustRead(t, text, Options{KeepUnanswered: true})
	wantHistories(t, l, "a: r/x+y=0@5 q/x=1@9 s/x=?@9; b: q/x=0@1")
	if want := []int32{2, 0, 3, 1}; !slices.Equal(l.Order, want) {
		t.Errorf("order %v, want %v", l.Order, want)
	}
	if s := mustRead(t, text, Options{}).Summary; s.Answers != 3 || s.LeftOut[read.NoOutcome] != 1 ||
		s.LeftOut[read.NoLearner] != 1 {
		t.Error(s.Long())
	}
	o := columns("correct", "none")
	o.KeepUnanswered = true
	wantHistories(t, mustRead(t, rows("user,skill a,x"), o), "a: x=?")
}

func TestSkillCells(t *testing.T) {
	for _, c := range []struct {
		cells     []string
		separator string
		want      string
		doubt     bool
	}{
		{[]string{"Addition_Whole", "Addition_Fractions", "skill_1"}, "", "Addition_Whole Addition_Fractions skill_1",
			false},
		{[]string{"Order, of ops", "Area"}, "", "Order, of ops Area", false},
		{[]string{"add", "sub", "add_sub"}, "", "add sub add_sub", true},
		{[]string{"add", "sub", "add_sub"}, "_", "add sub add+sub", false},
		{[]string{"3_7", "3", "9_10_3"}, "", "3+7 3 10+3+9", false},
		{[]string{"3_7", "3"}, "none", "3_7 3", false},
		{[]string{"1_2", "1_3", "2_1"}, "", "1_2 1_3 2_1", true},
		{[]string{"1", "1_1", "1_2"}, "", "1 1_1 1_2", true},
		{[]string{"1, 13", "2"}, "", "1+13 2", false},
		{[]string{"add; sub", "add"}, "", "add+sub add", false},
		{[]string{"a_b~~c"}, "", "a_b+c", false},
		{[]string{"[3, 7]", "['a, b', 'c']", "[Rule: x]"}, "", "3+7 a, b+c [Rule: x]", false},
	} {
		text := "user,skill,correct\n"
		for _, cell := range c.cells {
			text += `u,"` + cell + "\",1\n"
		}
		l := mustRead(t, text, Options{Spelling: Spelling{SkillSeparator: c.separator}})
		got := strings.ReplaceAll(strings.TrimPrefix(histories(l), "u: "), "=1", "")
		if doubt := strings.Contains(said(l.Summary), "SkillSeparator"); got != c.want || doubt != c.doubt {
			t.Errorf("%q: read as %q with doubt %v, want %q with %v", c.cells, got, doubt, c.want, c.doubt)
		}
	}
}

func TestSkillNamesAreKept(t *testing.T) {
	s := mustRead(t, rows("user,skill_id,skill_name,correct a,1,,1 a,1,Area,1 a,2,,0"), Options{}).Summary
	if s.SkillName("1") != "Area" || s.SkillName("2") != "2" {
		t.Errorf("names %v", s.SkillNames)
	}
}

func TestLookAlikeIDsAreReported(t *testing.T) {
	for _, other := range []string{"ANN", "ann.", "ａｎｎ"} {
		s := mustRead(t, rows("user,skill,correct ann,x,1 "+other+",x,1"), Options{}).Summary
		if s.Learners != 2 || !strings.Contains(said(s), "look alike") {
			t.Error(said(s))
		}
	}
}

func TestSmallFileIsReadAsTheTrainingFileWas(t *testing.T) {
	for _, c := range []struct {
		name, trained string
		o             Options
		small, want   string
	}{
		{"lists", "user,skill,correct a,3_7,1 a,3,1", Options{}, "user,skill,correct b,3_7,1", "b: 3+7=1"},
		{"codes", "user,skill,correct a,3_7,1 a,3,1 a,3_3,1", Options{}, "user,skill,correct b,3_7,1 b,3,0",
			"b: 3_7=1 3=0"},
		{"day first", "user,skill,date,correct a,x,13/01/1970,1", Options{}, "user,skill,date,correct b,x,02/01/1970,1",
			"b: x=1@86400"},
		{"offsets", "user,skill,ts,correct a,x,7,1 a,x,9000000000,1", Options{},
			"user,skill,ts,correct b,x,700000000,1", "b: x=1@700000"},
		{"a first answer at zero", "user,skill,ts,correct a,x,7,1", Options{}, "user,skill,ts,correct b,x,0,1",
			"b: x=1@0"},
		{"another unit", "user,skill,ts,correct a,x,1700000000,1", Options{},
			"user,skill,ts,correct b,x,1700000001000,1", "b: x=1@1700000001"},
		{"columns", "who,what,ok,time a,x,1,9", columns("user", "who", "skill", "what", "correct", "ok", "time",
			"none"), "ok,what,who,time 0,x,b,3", "b: x=0"},
		{"scores", "user,skill,score a,x,5", Options{Spelling: Spelling{PassScore: new(3.0)}},
			"user,skill,score b,x,1 b,x,3", "b: x=0 x=1"},
		{"a short quiz", "user,Q1,Q2,Q3 a,1,0,1", Options{}, "user,Q2 b,1", "b: Q2/Q2=1"},
		{"items as skills", "user,item,correct a,q,1", Options{}, "user,item,skill,correct b,q,x,1", "b: q/q=1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			wantHistories(t, mustRead(t, rows(c.small), Options{Trained: stored(t, mustRead(t, rows(c.trained), c.o))}),
				c.want)
		})
	}
	trained := mustRead(t, clean, Options{}).Summary
	wantHistories(t, mustRead(t, rows("user,item,correct a,q1,1"), Options{Trained: &trained}), "a: q1/=1")
}

func TestDurationsAreNotTimes(t *testing.T) {
	text, random := "user,skill,time,correct\n", rand.New(rand.NewPCG(1, 1))
	for range 100 {
		text += fmt.Sprintf("a,x,%d,1\n", 1+random.IntN(90))
	}
	_, err := readText(text, Options{})
	wantError(t, err, "durations", "time=none", "time=time")
	if !mustRead(t, text, columns("time", "time")).Summary.HasTime {
		t.Error("the column was asked for and not used")
	}
}

func TestParseTime(t *testing.T) {
	for text, want := range map[string]int64{
		"2024-03-01T10:00:00Z": 1709287200000, " 1709287200 ": 1709287200000, "1709287200123": 1709287200123,
		"1 March 2024": 1709251200000, "13/03/2024": 1710288000000, "4184209": 4184209000, "0": 0,
	} {
		if got, err := new(Summary).ParseTime(text); got != want || err != nil {
			t.Errorf("ParseTime(%q) = %d, %v; want %d", text, got, err, want)
		}
	}
	for _, text := range []string{"", "NaN", "inf", "soon", "01/02/2024", "38,976", "2024-03-01 10:00:00 IST"} {
		if got, err := new(Summary).ParseTime(text); err == nil {
			t.Errorf("ParseTime(%q) = %d, want an error", text, got)
		}
	}
	offsets := Summary{Schema: Schema{RelativeTimes: true, Spelling: Spelling{TimeUnit: "ms"}}}
	if got, err := offsets.ParseTime("56943"); got != 56943 || err != nil {
		t.Errorf("in a log of milliseconds: %d, %v", got, err)
	}
}

// However a timed log's rows are shuffled, split by skill or repeated, its answers are the same.
func TestRowsOfTheSameAnswers(t *testing.T) {
	const header = "user,item,skill,timestamp,correct\n"
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		var tidy, messy []string
		for i := range 1 + random.IntN(200) {
			item := random.IntN(6)
			skills := numbered(5)[item%3 : item%3+1+item/2]
			format := fmt.Sprintf("u%d,q%d,%%s,%d,%d", random.IntN(8), item, 1_700_000_001+i, random.IntN(2))
			tidy = append(tidy, fmt.Sprintf(format, strings.Join(skills, "~~")))
			for _, skill := range skills {
				messy = append(messy, slices.Repeat([]string{fmt.Sprintf(format, skill)}, 1+random.IntN(2))...)
			}
		}
		random.Shuffle(len(messy), func(i, j int) { messy[i], messy[j] = messy[j], messy[i] })
		want := mustRead(t, header+strings.Join(tidy, "\n"), Options{})
		got := mustRead(t, header+strings.Join(messy, "\n"), Options{})
		sorted := func(l *Log) []string { return slices.Sorted(strings.SplitSeq(histories(l), "; ")) }
		if want.Len() != len(tidy) || !slices.Equal(sorted(got), sorted(want)) ||
			got.Summary.Checksum != want.Summary.Checksum {
			t.Fatalf("seed %d: read\n%s\nwant\n%s", seed, histories(got), histories(want))
		}
	}
}

func TestChecksumSeesEveryChange(t *testing.T) {
	seen := map[string]bool{}
	for _, text := range []string{
		clean, replaced("007", "7"), replaced("q2", "q3"), replaced("skill_1", "skill_2"), replaced("16:05", "16:06"),
		replaced("0.5", "1"),
	} {
		sum := mustRead(t, text, Options{}).Summary.Checksum
		if seen[sum] {
			t.Errorf("checksum %s again for\n%s", sum, text)
		}
		seen[sum] = true
	}
}
