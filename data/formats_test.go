package data

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func tabs(text string) string { return strings.ReplaceAll(text, "|", "\t") }

var formatCases = []struct{ format, text, want string }{
	{"dkvmn", "3\n4,4,5\n0,1,1\n0\n\n\n1\n5,\n0,\n", "1: 4=0 4=1 5=1; 3: 5=0"},
	{"dkvmn", "1\n4\n1\n2\n4;5\n0;1\n", "1: 4=1; 2: 4=0 5=1"},
	{"dkvmn4", "2\n7,8\n4,5\n0,1\n", "1: 7/4=0 8/5=1"},
	{"akt3", "0,70\n1,1\n1,0\n1,71\n1,1\n0,0\n2,70\n6\n1\n", "70: 1=1 1=0 6=1; 71: 1=0 1=0"},
	{"akt3", "Split 1\n\n0,70\n8,9\n1,0\n", "70: 8=1 9=0"},
	{"akt4", "0,70\n7,7,8\n1,2,1\n1,1,0\n", "70: 7/1+2=1 8/1=0"},
	{"akt4", "0,70\n7,8\n1,1\n1,0\n1,71\n7,8\n1,1\n0,0\n", "70: 7/1=1 8/1=0; 71: 7/1=0 8/1=0"},
	{"pykt", "ann,2\n7,8\n3_4,3_5\n1,0\n1700000000000,1700000060000\nNA\n",
		"ann: 7/3+4=1@1700000000 8/3+5=0@1700000060"},
	{"pykt", "9,2\nNA\n3,4\n1,0\nNA,NA\nNA\n", "9: 3=1 4=0"},
	{
		"pykt-csv", // the second row is a window that overlaps the first
		"fold,uid,questions,concepts,responses,selectmasks\n" +
			`-1,9,"7,7,8","3,4,3","1,1,0","1,1,1"` + "\n" + `-1,9,"7,8,6","4,3,5","1,0,1","-1,-1,1"` + "\n" +
			`-1,2,"8,-1,-1","3,-1,-1","1,-1,-1","1,-1,-1"`,
		"9: 7/3+4=1 8/3=0 6/5=1; 2: 8/3=1",
	},
	{"edudata", "[[4, 1], [5, 0]]\n[]\n\n[[\"x\", 1]]\n", "1: 4=1 5=0; 3: x=1"},
	{
		"assistments2009",
		"order_id,user_id,assistment_id,problem_id,correct,skill_id,skill_name\n" +
			"30,1,0,7,1,3,Area\n10,1,0,7,0,3,Area\n20,1,0,8,1,,\n10,1,0,7,0,4,Ratio\n10,1,0,7,0,4,Ratio\n",
		"1: 7/3+4=0 8/=1 7/3=1",
	},
	{
		"assistments2012",
		"problem_log_id,skill,problem_id,user_id,start_time,end_time,correct,skill_id\n" +
			"2,Area,7,1,1970-01-01 00:00:20,1970-01-01 00:00:25.5,0.5,3\n1,,8,1,1970-01-01 00:00:10,1970-01-01 " +
			"00:00:30,1.0,\n",
		"1: 8/=1@10 7/3=0@20",
	},
	{"assistments2015", "user_id,log_id,sequence_id,correct\n1,167000002,7,0.9\n1,167000001,7,1\n1,167000003,7,1\n",
		"1: 7=1 7=0 7=1"},
	{
		"assistments2017", // two attempts within a second
		"studentId,action_num,skill,problemId,startTime,correct\n8,1,area,7,1096470301,0\n8,2,area,7,1096470301,0\n",
		"8: 7/area=0@1096470301 7/area=0@1096470301",
	},
	{"forget-se", "user_id,qid,sequence_id,log_id,correct\n1,3,2,50,0.6\n1,2,1,40,1\n", "1: 2/1=1@40 3/2=0@50"},
	{
		"kddcup2010",
		tabs("Anon Student Id|Problem Name|Step Name|First Transaction Time|Correct First Attempt|KC(Default)\n" +
			"a|P|1|1970-01-01 00:00:09.0|1|x; y, z~~w\na|P|2||0|\n"),
		"a: P/1/w+x; y, z=1@9 P/2/=0@9",
	},
	{
		"datashop-steps",
		tabs("Anon Student Id|Problem Name|Step Name|First Attempt|KC (Single-KC)|KC (Mine)|KC (Unique-step)\n" +
			"a|P|1|hint|Single-KC|x_y~~z|KC1\na|P|2|correct|Single-KC|.|KC2\n"),
		"a: P/1/x_y+z=0 P/2/=1",
	},
	{
		"datashop-transactions",
		tabs("Anon Student Id|Problem Name|Step Name|Attempt At Step|Outcome|Input|KC (M)|KC Category " +
			"(M)|KC (M)|School\n" +
			"a|P||||page||||s\na|P|1|1.0|INCORRECT|\"12|x|c|y|s\na|P|1|2|CORRECT|12\"|x|c|y|s\n" +
			"a|P|2|1|CORRECT|\"a\" b|x|c||s\n"),
		"a: P/1/x+y=0 P/2/x=1",
	},
	{
		"riiid",
		"timestamp,user_id,content_id,content_type_id,answered_correctly\n0,1,7,0,1\n9000,1,7,1,-1\n50000,1,8,0,0\n",
		"1: 7/7=1@0 8/8=0@50",
	},
	{
		"slepemapy", // no answer is "I don't know"
		"id;user;place_asked;place_answered;type;inserted\n1;7;53;53.0;1;1970-01-01 00:00:05\n" +
			"2;7;54;;2;1970-01-01 00:00:09\n",
		"7: 53/53=1@5 54/54=0@9",
	},
	{"anki", rows("card_id,review_time,review_rating 5,1700000002000,1 5,1700000001000,2 6,1700000003000,0"),
		"log: 5/5=1@1700000001 5/5=0@1700000002"},
	{"anki", rows("id,cid,usn,ease,ivl,lastIvl,factor,time,type 1700000001000,5,-1,4,3,0,2500,8000,0"),
		"log: 5/5=1@1700000001"},
	{
		"junyi2019", // times are rounded, so the first two rows are two attempts
		"timestamp_TW,uuid,ucid,upid,problem_number,is_correct\n1970-01-01 00:15:00 UTC,u,c,p,2,False\n" +
			"1970-01-01 00:15:00 UTC,u,c,p,2,False\n1970-01-01 00:15:00 UTC,u,c,o,1,True\n",
		"u: o/c=1@900 p/c=0@900 p/c=0@900",
	},
	{
		"progsnap2",
		rows("EventID,SubjectID,EventType,AssignmentID,ProblemID,Score 1,s,Run.Program,a,p,0.5 2,s,Compile,a,p, " +
			"3,s,Run.Program,a,p,1"),
		"s: p/p=0 p/p=1",
	},
	{
		"progsnap2", rows("EventID,SubjectID,EventType,AssignmentID,Score 1,s,Run.Program,a,1 2,s,Submit,a,1 " +
			"3,s,File.Edit,a,0"), "s: a/a=1",
	},
	{
		"xapi",
		`{"statements": [
			{"actor": {"mbox": "m"}, "verb": {"id": "v/answered"}, "object": {"id": "q"},
				"result": {"score": {"scaled": 1}},
				"stored": "1970-01-01T00:00:07Z"},
			{"actor": {"mbox": "m"}, "verb": {"id": "v/passed"}, "object": {"id": "course"},
				"result": {"success": true}},
			{"actor": {"account": {"name": "n"}}, "verb": {"id": "v/answered"}, "object": {"id": "q"},
				"result": {"success": false, "score": {"scaled": 1}},
				"timestamp": "1970-01-01T00:00:05Z", "stored": "1970-01-01T00:00:09Z"}], "more": ""}`,
		"m: q/q=1@7; n: q/q=0@5",
	},
	{
		"moodle",
		"Surname;Email address;Status;Started;Completed;Grade/3,00;Q. 1 /2,00;Q. 2 /1,00\nSum;m;Finished;1 January " +
			"1970  12:01 AM;-;1;1,00;1,00\n" +
			"B;n;Finished;1 January 1970  12:02 AM;-;1;2,00;Requires grading\nC;o;In progress;1 January 1970  " +
			"12:02 AM;-;-;-;-\nOverall average;;;;;1;1,50;1,00\n",
		"m: Q. 1/Q. 1=0@60 Q. 2/Q. 2=1@60; n: Q. 1/Q. 1=1@120",
	},
	{
		"google-forms",
		"Timestamp,Total score,Class,Class [Score],Class [Feedback],Why?,Why? [Score],Why? [Feedback],Why?,Why? " +
			"[Score],Why? [Feedback]\n" +
			"1970/01/01 5:31:00 AM GMT+5:30,2.00 / 4,7b,-- / 0,,a,2.00 / 2,,b,1.00 / 2,\n1970/01/01 1:00:00 AM " +
			"EST,0.00 / 4,7b,0.00 / 0,,a,0.00 / 2,,,-- / 2,\n",
		"1: Why?/Why?=1@60 Why? (2)/Why? (2)=0@60; 2: Why?/Why?=0@21600",
	},
	{"wide", rows("Name,gender,Q1,Q2,Q3,Total Ann,1,1,0,NA,1 Bob,0,0,1,1,2 Mean,,0.5,0.5,1,1.5"),
		"Ann: Q1/Q1=1 Q2/Q2=0; Bob: Q1/Q1=0 Q2/Q2=1 Q3/Q3=1"},
	{"table", `{"user":7,"skills":["a,b","c"],"correct":true}` + "\n" + `{"user":7,"skills":null,"correct":0}`,
		"7: a,b+c=1 =0"},
}

func TestFormatsAreRecognised(t *testing.T) {
	for _, c := range formatCases {
		t.Run(c.format, func(t *testing.T) {
			for _, o := range []Options{{}, {Format: c.format}} {
				l := mustRead(t, c.text, o)
				wantHistories(t, l, c.want)
				if l.Summary.Format != c.format {
					t.Errorf("format %s", l.Summary.Format)
				}
				wantHistories(t, mustRead(t, c.text, Options{Trained: &l.Summary}), c.want)
			}
		})
	}
}

func TestQuestionsFileGivesSkills(t *testing.T) {
	paths := writeFiles(t,
		"questions.csv", "question_id,correct_answer,tags\n7,0,51 131\n8,1,51\n9,1,\n10,1,99\n",
		"train.csv",
		"timestamp,user_id,content_id,content_type_id,answered_correctly\n0,1,7,0,1\n2000,1,8,0,0\n3000,1,9,0,0\n")
	for range 2 {
		l, err := Read(paths, Options{})
		if err != nil {
			t.Fatal(err)
		}
		wantHistories(t, l, "1: 7/131+51=1@0 8/51=0@2 9/=0@3")
		if len(l.Skills) != 2 {
			t.Errorf("skills %q include those of questions that nobody answered", l.Skills)
		}
		slices.Reverse(paths)
	}
}

func TestOwnTableOfQuestions(t *testing.T) {
	paths := writeFiles(t, "answers", rows("user,item,correct a,q,1"), "questions", rows("item,about q,x q,y"),
		"more", rows("user,item,correct b,q,0"), "tagged", rows("user,item,about,correct b,q,x,0"))
	l, err := Read(paths[:2], columns("skill", "about"))
	if err != nil {
		t.Fatal(err)
	}
	wantHistories(t, l, "a: q/x+y=1")
	if again, err := Read(paths[:2], Options{Trained: &l.Summary}); err != nil ||
		again.Summary.Checksum != l.Summary.Checksum {
		t.Errorf("not read as in training: %v", err)
	}
	_, err = Read([]string{paths[0], paths[2]}, columns("skill", "about"))
	wantError(t, err, "skill=about", "no such column")
	_, err = Read([]string{paths[3], paths[1]}, columns("skill", "about"))
	wantError(t, err, "questions: no column for the learner")
}

func TestSkillModelChoice(t *testing.T) {
	text := "Anon Student Id,Problem Name,Step Name,First Attempt,KC (Coarse),KC (Fine)\na,P,1,correct,c,f\n"
	_, err := readText(text, Options{})
	wantError(t, err, `"Coarse", "Fine"`, "Columns skill=")
	for _, name := range []string{"fine", "KC (Fine)"} {
		wantHistories(t, mustRead(t, text, columns("skill", name)), "a: P/1/f=1")
	}
	l := mustRead(t, strings.Replace(text, "KC (Fine)", "KC..Default.", 1), Options{})
	wantHistories(t, l, "a: P/1/f=1")
	if !strings.Contains(said(l.Summary), `"Coarse"`) {
		t.Errorf("the other model is not named in %q", said(l.Summary))
	}
}

func TestPublicFiles(t *testing.T) {
	const shared = "../../shared/data"
	if _, err := os.Stat(shared); err != nil {
		t.Skip("the public data sets are not in " + shared)
	}
	for _, c := range []struct {
		files             string
		learners, answers int
		hasTime           bool
		leak              Leak
	}{
		{"benchmarks/assist2009.csv.gz", 4150, 274556, false, LeakUndone},
		{"benchmarks/assist2015.csv.gz", 19840, 683801, false, LeakUnknown},
		{"benchmarks/assist2017.csv.gz", 1705, 941502 - 5, false, LeakUndone}, // five rows add a skill
		{"benchmarks/assist2017_part.csv.gz", 342, 90586, true, LeakUndone},
		{"benchmarks/statics2011.csv.gz", 330, 186642, false, LeakUndone},
		{"benchmarks/dbe_kt22.csv.gz", 1214, 158342 - 118, true, LeakUndone},
		{"benchmarks/forget_se.csv.gz", 186, 10873, true, LeakUndone},
		{"formats/dkvmn_3line.csv", 100, 32362, false, LeakUnknown},
		{"formats/akt_3line.csv", 100, 4122, false, LeakUnknown},
		{"formats/akt_4line.csv", 100, 6876, false, LeakUndone},
		{"formats/pykt_data.txt", 186, 10144, true, LeakUndone},
		{"formats/pykt_train_valid.csv", 200, 6523, false, LeakUnknown},
		{"formats/pykt_train_valid_sequences.csv", 149, 8050, true, LeakUndone},
		{"formats/gervet.tsv", 24, 5000, true, LeakUndone},
		{"formats/forget_se_original.csv", 186, 10873, true, LeakUndone},
		{"formats/assistments2009_skill_builder.csv", 15, 1548, false, LeakUndone},
		{"formats/assistments2015.csv", 10, 99, false, LeakUnknown},
		{"formats/assistments2017_rebuilt.csv", 1, 5, true, LeakUndone},
		{"formats/kddcup2010.tsv", 5, 4000, true, LeakUndone},
		{"formats/datashop_student_step.txt", 7, 951, true, LeakUndone},
		{"formats/datashop_transactions.txt", 7, 1012, true, LeakUndone},
		{"formats/statics2011_step_rebuilt.csv", 1, 2, true, LeakUndone},
		{"formats/statics2011_transactions_rebuilt.csv", 1, 4, true, LeakUndone},
		{"formats/riiid_*.csv", 1, 2, true, LeakUndone},
	} {
		t.Run(c.files, func(t *testing.T) {
			paths, _ := filepath.Glob(filepath.Join(shared, c.files))
			l, err := Read(paths, Options{})
			if err != nil {
				t.Fatal(err)
			}
			checkShape(t, l)
			if s := l.Summary; s.Learners != c.learners || s.Answers != c.answers || s.HasTime != c.hasTime ||
				s.Leak != c.leak {
				t.Errorf("want %+v, got\n%s", c, s.Long())
			}
		})
	}
	_, err := Read([]string{shared + "/formats/kddcup2010_no_answers.tsv"}, Options{})
	wantError(t, err, "nothing to train on", "200 rows with no outcome")
}

func TestDemo(t *testing.T) {
	l, err := Demo(Options{})
	if err != nil {
		t.Fatal(err)
	}
	if s := l.Summary; s.Learners != 186 || s.Answers != 10873 || !s.HasTime || !s.HasFolds || s.Notes != nil {
		t.Error(s.Long())
	}
}
