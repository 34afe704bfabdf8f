package data

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func TestNoRuleOfAModelTouchesATableOfOurOwn(t *testing.T) {
	trained := mustRead(t, "user_id,skill_id,correct\na,x,80\nb,x,20\n",
		Options{Spelling: Spelling{PassScore: new(60.0)}}).Summary.ForModel()
	for _, text := range []string{"user_id,skill_id,correct,p a,x,1,0.5 a,y,0,0.5",
		"user_id,skill_id,correct," + ExportColumn + " a,x,1, a,y,0,",
		"user_id,position,skill_id,correct,role_3 a,1,x,1,test a,2,y,0,test",
		"user_id,skill_id,correct,p a,x,80,0.5 a,y,20,0.5", // not ours
	} {
		if l := mustRead(t, rows(text), Options{Trained: &trained}); l.Len() != 2 || l.Summary.ShareCorrect != 0.5 {
			t.Errorf("%s: %s", text, l.Summary.Long())
		}
	}
}

func TestAModelOfAnExportReadsTheCoursesOwnFiles(t *testing.T) {
	const own = "who,topic,day,points\n1.0,x,2,80\n1,x,3,20\n"
	first := mustRead(t, own, Options{Columns: map[string]string{"user": "who", "time": "day", "correct": "points"},
		Spelling: Spelling{PassScore: new(60.0), TimeUnit: "days"}, Rules: Rules{ExactIDs: true}})
	course, _ := json.Marshal(first.Summary.Reading())
	// The second row is as someone would add it by hand.
	export := mustRead(t, "user_id,item_id,skill_id,timestamp,correct,"+ExportColumn+"\n"+
		`1.0,,x,1900-01-01T00:00:00Z,1,"`+strings.ReplaceAll(string(course), `"`, `""`)+"\"\n"+
		"1,,x,1900-01-02T00:00:00Z,0\n", Options{Spelling: Spelling{PassScore: new(60.0)}})
	retrained := export.Summary.ForModel()
	again := mustRead(t, own, Options{Trained: &retrained})
	if want := first.Summary.Checksum; export.Summary.Checksum != want || again.Summary.Checksum != want {
		t.Errorf("the export is\n%s\nand its model reads\n%s", export.Summary.Long(), again.Summary.Long())
	}
}

func TestRightAndWrongUnderAHighPassScoreIsRefused(t *testing.T) {
	text := "user,skill,correct\n" + strings.Repeat("a,x,1\na,y,0\n", 5)
	_, err := ReadFrom("log", strings.NewReader(text), Options{Spelling: Spelling{PassScore: new(60.0)}})
	if err == nil || !strings.Contains(err.Error(), "all would be wrong") {
		t.Error(err)
	}
}

func TestAnExportKeepsItsCourseInAnyRowOrSaysThatItIsLost(t *testing.T) {
	text := "user_id,item_id,skill_id,correct," + ExportColumn + "\n" + strings.Repeat("a,q,,1,\n", 200)
	if notes := mustRead(t, text, Options{}).Summary.Notes; len(notes) != 1 ||
		!strings.Contains(notes[0], "first row") {
		t.Error(notes)
	}
	l := mustRead(t, text+`a,q,,0,"{""format"":""table"",""spelling"":{""pass_score"":60}}"`, Options{})
	if pass := l.Summary.ForModel().Spelling.PassScore; pass == nil || *pass != 60 || l.Summary.Notes != nil {
		t.Error(l.Summary.Long())
	}
	// Where items are skills, a request may have named either.
	if got := mustRead(t, text+`a,,["r"],0,`, Options{Trained: &l.Summary}).
		Items; !slices.Equal(got, []string{"q", "r"}) {
		t.Error(got)
	}
}

func TestAnExportTeachesTimesOnceMostAnswersHaveOne(t *testing.T) {
	const header, undated, dated = "user_id,skill_id,timestamp,correct," + ExportColumn + "\n", "a,x,,1,\n",
		"a,x,2020-01-02T10:00:05Z,0,\n"
	for _, datedRows := range []int{0, 20, 21} {
		l := mustRead(t, header+strings.Repeat(undated, 20)+strings.Repeat(dated, datedRows), Options{})
		if l.Summary.HasTime != (datedRows > 20) || l.Len() != 20+datedRows {
			t.Errorf("with %d dated rows: %s", datedRows, l.Summary.Long())
		}
	}
}
