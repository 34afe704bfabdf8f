package data

import (
	"bytes"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go"
)

func TestAnswerIDsAreKeptOnRequest(t *testing.T) {
	text := rows("user,item,skill,time,correct,answer_id a,q,x,9,1,late b,q,x,1,0,NA a,r,x,5,0,early " +
		"a,r,y,5,0,early a,r,y,5,0,twin a,r,z,5,0, a,s,x,7,,none")
	if l := mustRead(t, text, Options{KeepAnswerIDs: true}); !slices.Equal(l.AnswerID,
		[]string{"early", "twin", "", "late", ""}) {
		t.Errorf("ids %q", l.AnswerID)
	}
	if mustRead(t, text, Options{}).AnswerID != nil || mustRead(t, clean, Options{KeepAnswerIDs: true}).
		AnswerID != nil {
		t.Error("ids that were not asked for, or not there")
	}
}

func TestRowsAreMappedToAnswers(t *testing.T) {
	type row struct {
		User    *string `parquet:"user,optional"`
		Skill   *string `parquet:"skill,optional"`
		Correct *int32  `parquet:"correct,optional"`
	}
	var file bytes.Buffer
	if err := parquet.Write(&file, []row{{}, {new("a"), new("x"), new(int32(1))}, {}}); err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		text     string
		protocol Protocol
		want     []int32
	}{
		"CSV": {"user,item,skill,time,correct\na,q,x,9,1\nb,q,x,1,0\n\n,,,,\na,r,x,5,0\na,s,x,7,\na,r,y,5,0\n",
			Answers, []int32{1, 2, None, 0, None, 0}},
		"JSON": {"{\"user\":null}\n{}\n\n" + `{"user":"a","skill":"x","correct":1}`, Answers,
			[]int32{None, None, 0}},
		"Parquet": {file.String(), Answers, []int32{None, 0, None}},
		"paper": {rows("user,skill,correct b,x,1 a,x,1 a,x,0 a,y,1 a,y,0 a,x,1"), Paper,
			[]int32{None, 0, 1, 2, 3, 4}},
	} {
		if l := mustRead(t, c.text, Options{MapRows: true, Protocol: c.protocol}); !slices.Equal(l.RowAnswer, c.want) {
			t.Errorf("%s: %v, want %v", name, l.RowAnswer, c.want)
		}
	}
	b, _ := NewBuilder(Options{MapRows: true})
	for _, learner := range []string{"a", "b", "a"} {
		if err := b.Add(learner, Answer{Question: Question{Item: "q"}}); err != nil {
			t.Fatal(err)
		}
	}
	if l, err := b.Log(); err != nil || !slices.Equal(l.RowAnswer, []int32{0, 2, 1}) {
		t.Errorf("built: %v, %v", l, err)
	}
}
