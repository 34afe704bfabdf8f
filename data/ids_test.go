package data

import (
	"bytes"
	"encoding/csv"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
)

// everyWay gives a question to a file, a builder and a live learner, and demands one reading.
func everyWay(t *testing.T, trained *Summary, item, skills string) string {
	t.Helper()
	var text strings.Builder
	// a builder cannot fail
	_ = csv.NewWriter(&text).WriteAll([][]string{{"user", "item", "skill", "correct"}, {"u", item, skills, "0"}})
	q, o := Question{Item: item, Skills: []string{skills}}, Options{Trained: trained}
	b, _ := NewBuilder(o)
	if err := b.Add("u", Answer{Question: q}); err != nil {
		t.Fatal(err)
	}
	built, err := b.Log()
	if err != nil {
		t.Fatal(err)
	}
	spelled := trained.Spell(q, func(string) bool { return false })
	want := spelled.Item + "/" + strings.Join(slices.Sorted(slices.Values(spelled.Skills)), "+")
	wantHistories(t, mustRead(t, text.String(), o), "u: "+want+"=0")
	wantHistories(t, built, "u: "+want+"=0")
	return want
}

func TestIDsAndListsAreSpelledOneWay(t *testing.T) {
	const text = "user,item,skill,correct\nu,q,a b_c,1\n"
	tidy, old := stored(t, mustRead(t, text, Options{})), stored(t, mustRead(t, text, Options{}))
	old.IDs = false // as in a file of 0.1.0, which lacks the key
	for written, want := range map[string]string{
		"12.0": "12", "12.00": "12", "-3.0": "-3", "1e+05": "100000", "1.5E+01": "15", "a\u00a0b": "a b",
		"\u200ba\ufeff": "a",
		"007.0":         "007.0", "1.10": "1.10", "12e3": "12e3", "1.5e+00": "1.5e+00", "a\u200db": "a\u200db",
		"(3)": "(3)", "f(x)": "f(x)",
	} {
		if got := everyWay(t, tidy, written, written); got != want+"/"+want {
			t.Errorf("%q is read as %q, want %q", written, got, want)
		}
		if got := everyWay(t, old, written, written); got != written+"/"+written {
			t.Errorf("an old model reads %q as %q", written, got)
		}
	}
	for want, cells := range map[string][]string{
		"3+7": {"(3, 7)", "{3,7}", "{3, 7}", "frozenset({3, 7})", "c(3, 7)", "array([3, 7])",
			"[np.int64(3), np.int64(7)]", "[3, None, 7]", "{3,NULL,7}"},
		"3":     {"(3,)", "[ 3. nan]", "{3}"},
		"a+b c": {`{a,"b c"}`, `('a', "b c")`, `array(['a', 'b c'], dtype='<U3')`, `[np.str_('a'), np.str_('b c')]`},
		"":      {"{}", "()", "set()", "-1"},
	} {
		for _, cell := range cells {
			if got, before := everyWay(t, tidy, "q", cell), everyWay(t, old, "q", cell); got != "q/"+want ||
				before != "q/"+cell {
				t.Errorf("%q is read as %q, and by an old model as %q", cell, got, before)
			}
		}
	}
}

func TestFloatIDsKeepTheirChecksumAndFolds(t *testing.T) {
	text := "user,item,skill,correct\n"
	for _, n := range numbered(10) {
		text += n + ".0,3.0,12.0,1\n"
	}
	tidy, exact := mustRead(t, text, Options{}), mustRead(t, text, Options{}.with(Rules{ExactIDs: true}))
	const in010 = "615afbee85853b3c"
	if tidy.Skills[0] != "12" || exact.Skills[0] != "12.0" || tidy.Summary.Checksum != in010 || tidy.Find("3.0") != 3 ||
		!slices.Equal(tidy.shuffled(tidy.Everyone(), 1), exact.shuffled(exact.Everyone(), 1)) {
		t.Error(tidy.Summary.Long())
	}
}

func TestIDsThatLostDigitsAreRefused(t *testing.T) {
	type row struct {
		User    float64 `parquet:"user"`
		Skill   string  `parquet:"skill"`
		Correct bool    `parquet:"correct"`
	}
	var file bytes.Buffer
	if err := parquet.Write(&file, []row{{7100000000000000001, "x", true}}); err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{file.String(), rows("user,skill,correct 1.23457E+11,x,1"),
		rows("user,skill,correct 7100000000000000000.0,x,1")} {
		_, err := readText(text, Options{})
		wantError(t, err, `"user"`, "lost digits", "ExactIDs")
		mustRead(t, text, Options{}.with(Rules{ExactIDs: true}))
	}
}
