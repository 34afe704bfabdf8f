package data

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestNoRuleOfAModelTouchesATableOfOurOwn(t *testing.T) {
	trained := mustRead(t, "user_id,skill_id,correct,item_id\na,x,80,q\nb,x,20,q\nc,x,20,r\n", Options{
		Spelling: Spelling{PassScore: new(60.0)}, Rules: Rules{Where: []string{"item_id=q"}}}).Summary.ForModel()
	for _, header := range []string{"user_id,item_id,skill_id,correct,p",
		"user_id,item_id,skill_id,correct," + ExportColumn,
		"user_id,item_id,skill_id,correct,position,role_3"} {
		rest := strings.Repeat(",", strings.Count(header, ",")-3) + "\n"
		l := mustRead(t, header+"\na,q,x,1"+rest+"a,r,x,0"+rest, Options{Trained: &trained})
		if l.Len() != 2 || l.Summary.ShareCorrect != 0.5 || len(l.Summary.Notes) > 0 {
			t.Errorf("%s: %s", header, l.Summary.Long())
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
