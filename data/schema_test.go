package data

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestReadObeysWhatSniffFound(t *testing.T) {
	t.Chdir("testdata/cases")
	table, err := os.ReadFile("cases.tsv")
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		files, _, _ := strings.Cut(line, "\t")
		if strings.Contains(files, "--") {
			continue
		}
		paths := strings.Fields(files)
		want, err := Read(paths, Options{})
		if err != nil {
			t.Fatal(err)
		}
		sniffed, err := Sniff(paths, Options{})
		text, _ := json.Marshal(sniffed)
		var schema Schema
		if err != nil || json.Unmarshal(text, &schema) != nil {
			t.Fatal(files, err)
		}
		got, err := Read(paths, Options{Schema: &schema})
		if err != nil || got.Summary.Checksum != want.Summary.Checksum {
			t.Errorf("%s is read otherwise under %s: %v", files, text, err)
		}
	}
}

func TestASchemaLeavesNothingToGuess(t *testing.T) {
	schema := Schema{Format: "table", Columns: map[string]string{"user": "a", "skill": "b", "correct": "c"}}
	const text = "a,b,c,item_id,timestamp\nann,x~~y,1,q,2024-01-02\nann,x,0,r,2024-01-01\n"
	schema.Spelling.SkillSeparator = "none"
	wantHistories(t, mustRead(t, text, Options{Schema: &schema}), "ann: x~~y=1 x=0")
	_, err := readText("user,skill,correct\nann,x,1\n", Options{Schema: &schema})
	wantError(t, err, "user=a", "no such column")
}

func TestARememberedGradeBelongsToItsColumn(t *testing.T) {
	trained := stored(t, mustRead(t, "user,skill,score\nann,x,75\nann,y,40\n",
		Options{Spelling: Spelling{PassScore: new(60.0)}}))
	wantHistories(t, mustRead(t, "user,skill,Score\nbob,x,1\nbob,y,60\n", Options{Trained: trained}), "bob: x=0 y=1")
	wantHistories(t, mustRead(t, "user,skill,correct\nbob,x,1\nbob,y,0\n", Options{Trained: trained}), "bob: x=1 y=0")
}

func TestALeftoverColumnIsNoLearnerAndNoQuestion(t *testing.T) {
	for text, named := range map[string]string{
		"Q1,Q2,Q3,freq\n0,0,1,2\n0,1,1,1\n1,1,1,1\n1,0,1,1\n":                  `"freq"`,
		"Q1,Q2,Q3,Anzahl\n0,0,1,2\n0,1,1,7\n1,1,1,4\n1,0,1,9\n":                `"Anzahl"`,
		"minutes,Q1,Q2,Q3\n12,0,0,1\n17,0,1,1\n14,1,1,1\n19,1,0,1\n":           `"minutes"`,
		"student,Q1,Q2,Q3,Boarder\na,0,0,1,0\nb,0,1,1,1\nc,1,1,1,0\n":          `"Boarder"`,
		"student,Free lunch,i1,i2,i3\na,no,0,1,0\nb,yes,1,1,1\nc,no,1,1,0\n":   `"Free lunch"`,
		"student,Q1,Q2,Q3,Q4,ELL,IEP\na,0,0,1,0,0,0\nb,0,1,1,1,0,0\n":          `"ELL", "IEP"`,
		"Item.1,Item.2,Item.3,Frequency\n0,0,1,20\n0,1,1,31\n1,1,1,4\n1,0,1,9": `"Frequency"`,
	} {
		_, err := readText(text, Options{})
		wantError(t, err, named)
	}
	wantHistories(t, mustRead(t, "Schüler,Q1,Q2,Q3\nann,0,0,1\nbob,0,1,1\n", Options{}),
		"ann: Q1/Q1=0 Q2/Q2=0 Q3/Q3=1; bob: Q1/Q1=0 Q2/Q2=1 Q3/Q3=1")
}

func TestXAPIStatements(t *testing.T) {
	statement := func(id, site, verb, object, rest string) string {
		return fmt.Sprintf(`{"id":%q,"actor":{"account":{"homePage":"https://%s.example","name":"1"}},`+
			`"verb":{"id":"http://verbs.example/%s"},"object":{"id":%s},%s}`+"\n", id, site, verb, object, rest)
	}
	const right, wrong = `"result":{"success":true}`, `"result":{"success":false}`
	oneSite := statement("v", "a", "voided", `"B"`, `"version":"1"`) + // before what it voids
		statement("a", "a", "graded", `"q1"`, right) +
		statement("b", "a", "answered", `"q2"`, right) +
		statement("c", "a", "passed", `"course"`, right) +
		statement("d", "a", "scored", `"quiz","definition":{"type":"http://types.example/assessment"}`, right) +
		statement("e", "a", "failed", `"q3","definition":{"type":"http://types.example/cmi.interaction"}`, wrong) +
		statement("f", "a", "completed", `"q4","definition":{"interactionType":"choice"}`, right) +
		statement("g", "a", "experienced", `"q5"`, `"version":"1"`) +
		statement("h", "a", "answered", `"q6"`, `"result":{"score":{"scaled":1,"raw":4,"max":4}}`) +
		statement("l", "a", "completed", `"q6","definition":{"interactionType":"choice"}`, right) +
		statement("o", "a", "graded", `"q6"`, wrong) +
		statement("i", "a", "answered", `"q7"`, `"result":{"score":{"raw":1,"max":4}}`) +
		statement("m", "a", "answered", `"set","definition":{"interactionType":"compound"}`, right) +
		statement("j", "a", "answered", `"q8"`, `"result":{"score":{"scaled":-0.5}}`)
	const want = ": q1/q1=1 q3/q3=0 q4/q4=1 q6/q6=1 q6/q6=0 q7/q7=0 q8/q8=0"
	wantHistories(t, mustRead(t, oneSite, Options{MapRows: true, KeepUnanswered: true}), "1"+want)

	both := mustRead(t, oneSite+statement("k", "b", "answered", `"q1"`, wrong), Options{})
	wantHistories(t, both, "https://a.example/1"+want+"; https://b.example/1: q1/q1=0")
	wantHistories(t, mustRead(t, oneSite, Options{Trained: stored(t, both)}), "https://a.example/1"+want)
	later := statement("k", "b", "answered", `"q1"`, wrong) + oneSite +
		statement("n", "a", "answered", `"poll"`, `"result":{"score":{"raw":0,"max":0}}`)
	wantHistories(t, mustRead(t, later, Options{Trained: stored(t, mustRead(t, oneSite, Options{}))}),
		"https://b.example/1: q1/q1=0; 1"+want)
}

func TestCanvasQuestionsHaveTheirOwnMarks(t *testing.T) {
	const text = "name,id,71: Add,2.0,72: Survey,0.0,73: Halve,0.5,n correct,n incorrect,score\n" +
		"Ann,5,True,2.0,yes,0.0,1,0.0,1,1,2\nAnn,6,False,1.0,no,0.0,0,0.5,1,1,1.5\n"
	wantHistories(t, mustRead(t, text, Options{}),
		"5: 71: Add/71: Add=1 73: Halve/73: Halve=0; 6: 71: Add/71: Add=0 73: Halve/73: Halve=1")
}

func TestPyEdmineNamesItsLinesInAnyOrder(t *testing.T) {
	const text = "school_id,user_id,seq_len;correctness_seq,concept_seq,question_seq,mask_seq\n" +
		"3\n70\n3\n1,0,0\n4,5,0\n8,9,0\n1,1,0\n3\n71\n1\n1\n5\n9\n1\n"
	wantHistories(t, mustRead(t, text, Options{}), "70: 8/4=1 9/5=0; 71: 9/5=1")
}

func TestKeysOfOneRowEachCostNoMoreThanTheirBytes(t *testing.T) {
	var long, wide strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&long, `{"a%d":1,"user":"u%d","skill":"s%d","correct":%d}`+"\n", i, i%50, i%7, i/3%2)
		fmt.Fprintf(&wide, `{"user":"u%d","q%d":%d}`+"\n", i, i, i%2)
	}
	if l := mustRead(t, long.String(), Options{}.with(Rules{Duplicates: "keep"})); l.Len() != 3000 {
		t.Errorf("%d answers", l.Len())
	}
	_, err := readText(wide.String(), Options{})
	wantError(t, err, "an object for each answer")
}

func TestARememberedFilterKeepsTheSameRowsAndShowsNoValue(t *testing.T) {
	const text = "user,skill,correct,kind\nann,x,1,Quiz\nbob,x,1,quiz\nann,y,0,2.0\nann,z,0,\nann,v,1,\"a,b\"\n" +
		"ann,w,1,hint 1\n"
	for _, where := range []string{"user!=bob", "kind=QUIZ,2", "kind!=", `kind="a,b",hint*`} {
		want := mustRead(t, text, Options{}.with(Rules{Where: []string{where}}))
		remembered := want.Summary.ForModel().ForModel()
		wantHistories(t, mustRead(t, text, Options{Trained: &remembered}), histories(want))
		if shown := strings.ToLower(remembered.Rules.Where[0]); strings.Contains(shown, "bob") ||
			strings.Contains(shown, "quiz") {
			t.Errorf("%s is remembered as %s", where, shown)
		}
	}
}
