package data

import (
	"archive/zip"
	"bytes"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cldkt-gpu/data/internal/source"
)

func (o Options) with(r Rules) Options {
	o.Rules = r
	return o
}

// files takes names and contents in turn, and makes lines of the contents as rows does.
func files(namesAndContents ...string) []string {
	for i := 1; i < len(namesAndContents); i += 2 {
		namesAndContents[i] = strings.ReplaceAll(rows(namesAndContents[i]), "·", " ")
	}
	return namesAndContents
}

type list = []string

// mechanismCases give their histories under their options. A case with a refusal must give that without them.
var mechanismCases = []struct {
	name          string
	files         []string
	o             Options
	want, refusal string
}{
	{"words for right", files("a", "user,skill,label u,x,Good u,x,poor u,x,skip u,x,"),
		Options{}.with(Rules{Right: list{"good"}, NoResponse: list{"skip"}}), "u: x=1 x=0", "Right WORD"},
	{"a number for no response", files("a", "user,skill,correct u,x,1 u,x,9.0 u,x,0"),
		Options{}.with(Rules{NoResponse: list{"9"}}), "u: x=1 x=0", "NoResponse=9"},
	{"-1 beside 0", files("a", "user,skill,correct u,x,1 u,x,-1 u,x,0"), Options{}, "u: x=1 x=0", ""},
	{"-1 for wrong", files("a", "user,skill,correct u,x,1 u,x,-1"), Options{Spelling: Spelling{PassScore: new(1.0)}},
		"u: x=1 x=0", "PassScore 1"},
	{"blanks", files("a", "user,skill,correct u,x,1 u,x,"), Options{}.with(Rules{BlankIsWrong: true}),
		"u: x=1 x=0", ""},
	{"a format's blanks", files("a", "user,place_asked,place_answered u,1,1 u,2,"),
		Options{}.with(Rules{NoResponse: SplitWords("")}), "u: 1/1=1", ""},
	{"two columns", files("a", "user,skill,said,truth u,x,b,B u,x,4.0,4 u,x,a,B u,x,,B u,x,a,"),
		columns("answer", "said", "answer_key", "truth"), "u: x=1 x=1 x=0", "answer=NAME,answer_key=NAME"},
	{"a filter", files("a", "user,skill,kind,n,correct u,x,Quiz,1.0,1 u,x,hint,1,0 u,y,test,1,0 u,z,test,2,0"),
		Options{}.with(Rules{Where: list{"kind=quiz,t*", "n!=2"}}), "u: x=1 y=0", ""},
	{"an encoding", files("a", "\xe9l\xe8ve,skill,correct Zo\xe9,x,1"),
		columns("user", "élève").with(Rules{Encoding: "latin1"}), "Zoé: x=1", "Encoding"},

	{
		"the only dates", files("a", "user,skill,correct,seen,birth u,x,1,1970-01-03,1960-01-01 "+
			"u,y,0,1970-01-02,1960-01-01"), Options{}, "u: y=0@86400 x=1@172800", "",
	},
	{
		"the only Unix times", files("a", "user,skill,correct,card_id,t u,x,1,1700000001,1700000009 "+
			"u,y,0,1700000002,1700000005"), Options{}, "u: y=0@1700000005 x=1@1700000009", "",
	},
	{"a day and a clock", files("a", "user,skill,correct,day,time u,x,1,1970-01-01,00:09 u,y,0,1970-01-01,00:05"),
		Options{}, "u: y=0@300 x=1@540", ""},
	{"dates beside durations", files("a", "user,skill,correct,time,on u,x,1,3,1970-01-03 u,y,0,9,1970-01-02"),
		Options{}, "u: y=0@86400 x=1@172800", ""},
	{"codes like dates", files("a", "user,skill,correct,standard u,x,1,6.1.12 u,y,0,5.1.11"), Options{},
		"u: x=1 y=0", ""},
	{"several dates", files("a", "user,skill,correct,shown,done u,x,1,1970-01-01,1970-01-02"), columns("time", "done"),
		"u: x=1@86400", `"shown", "done"`},

	{"a matrix", files("a", "add,sub,mul 1,0,1 ,, 0,0,NA"), Options{},
		"1: add/add=1 sub/sub=0 mul/mul=1; 3: add/add=0 sub/sub=0", ""},
	{"R's matrix", files("a", "A,B,C ann,1,0,1 bob,0,0,1"), Options{}, "ann: A/A=1 B/B=0 C/C=1; bob: A/A=0 B/B=0 C/C=1",
		""},
	{"a total called score", files("a", "student,Q1,Q2,Q3,score u,1,0,1,2 v,0,0,1,1"), Options{},
		"u: Q1/Q1=1 Q2/Q2=0 Q3/Q3=1; v: Q1/Q1=0 Q2/Q2=0 Q3/Q3=1", ""},
	{"marks in headings", files("a", "id,a·/2,b·(3·pts),c·/1 7,2,2,1"), Options{}, "7: a/a=1 b/b=0 c/c=1", ""},
	{"marks in a row", files("a", "Student,SIS,Section,Login,Q1,Q2,Q3 Points·Possible,,,,2,5,1 u,s,b,l,2,2,1"),
		Options{}, "u: Q1/Q1=1 Q2/Q2=0 Q3/Q3=1", ""},
	{"marks that are not given", files("a", "user,Q1,Q2,Q3 u,1,5,0"), Options{Spelling: Spelling{PassScore: new(3.0)}},
		"u: Q1/Q1=0 Q2/Q2=1 Q3/Q3=0", "PassScore"},
	{"named questions", files("a", "user,note,a,b,c u,hi,1,0,x"), Options{}.with(Rules{Wide: list{"a..b"}}),
		"u: a/a=1 b/b=0", "Wide FIRST..LAST"},
	{"letters and a key", files("a", "user,Q1,Q2 u,a,b", "b", "question,key,topic Q1,A,x Q2,C,y"),
		Options{}.with(Rules{Wide: list{"Q*"}}), "u: Q1/x=1 Q2/y=0", "no column"},
	{"two classes", files("a", "user,Q1,Q2,Q3 u,1,,", "b", "user,Q1,Q2,Q3 v,0,1,1"), Options{},
		"u: Q1/Q1=1; v: Q1/Q1=0 Q2/Q2=1 Q3/Q3=1", ""},
	{"two quizzes", files("a", "user,Q1,Q2,Q3 u,1,,", "b", "user,Q1,Q2,Q3 u,0,,"), Options{},
		"u: a/Q1/a/Q1=1 b/Q1/b/Q1=0", ""},
	{"a long table of flags", files("a", "user,thing,ok,hint,late u,q,1,0,0 u,q,0,1,0"),
		columns("item", "thing", "correct", "ok"), "u: q/q=1 q/q=0", "skill=NAME"},
	{"one with a row each", files("a", "user,card,correct,hint,late,first u,q,1,0,0,1 v,q,0,1,0,1"),
		columns("item", "card"), "u: q/q=1; v: q/q=0", "skill=NAME"},

	{"an answer key", files("a", "user,item,response u,1,b u,2,b u,3,b", "b",
		"id,correct_answer,tags,created_at 1.0,b,x,2020-01-01 2,c,y,2020-01-01"), Options{}, "u: 1/x=1 2/y=0", ""},
	{"a key beside outcomes", files("a", "user,item,response u,1,1", "b", "item,correct_answer,tags 1,3,x"), Options{},
		"u: 1/x=1", ""},
	{"times of answers", files("b", "attempt_id,user,item,timestamp 8,u,q,9 7,u,q,5", "a",
		"attempt_id,user,item,correct 8,u,q,1 7,u,q,0"), Options{}, "u: q/q=0@5 q/q=1@9", ""},
	{"a named key", files("a", "user,item,correct u,q,1", "b", "code,topic q,x q,y"),
		Options{}.with(Rules{Join: list{"item=code"}}), "u: q/x+y=1", "Join"},
	{"a filter on a side table", files("a", "user,item,correct u,q,1 u,r,0", "b", "item,part q,1 r,2"),
		Options{}.with(Rules{Where: list{"part=2"}}), "u: r/r=0", "takes nothing from it"},
	{"Junyi's content", files("a", "timestamp_TW,uuid,ucid,upid,is_correct 1970-01-02,u,c,p,True", "b",
		"ucid,subject,level3_id,level4_id c,math,l3,l4"), Options{}, "u: p/l4=1@86400", ""},

	{"a file for each learner", files("ann.csv", "skill,correct x,1", "bob.csv", "skill,correct y,0"), Options{},
		"ann: x=1; bob: y=0", ""},
	{"a column that may be the learner", files("ann.csv", "skill,correct,who x,1,a"), columns("user", "@file"),
		"ann: x=1", "user=@file"},
	{"a folder for each learner", files("ann/log.csv", "skill,correct x,1", "bob/log.csv", "skill,correct y,0"),
		columns("user", "@folder"), "ann: x=1; bob: y=0", "user=@folder"},

	{
		"nested keys", files("a", `[{"by":{"user":7},"skills":[{"weight":NaN,"id":"NaN·}"},{"id":3}], `+
			`"result":{"correct":true},"x":-Infinity}]`), Options{}, "7: 3+NaN }=1", "",
	},
	{"a named nested key", files("a", `{"who":{"login":"u"},"skill":"x","correct":1}`), columns("user", "who.login"),
		"u: x=1", `"who.login"`},
}

func TestMechanisms(t *testing.T) {
	for _, c := range mechanismCases {
		t.Run(c.name, func(t *testing.T) {
			paths := writeFiles(t, c.files...)
			read := func(paths []string, o Options) *Log {
				t.Helper()
				o.MapRows = true
				l, err := Read(paths, o)
				if err != nil {
					t.Fatal(err)
				}
				checkShape(t, l)
				wantHistories(t, l, c.want)
				return l
			}
			read(paths, Options{Trained: stored(t, read(paths, c.o))})
			if c.refusal != "" {
				_, err := Read(paths, Options{})
				wantError(t, err, c.refusal)
			}
			var saved []string
			for file := range slices.Chunk(c.files, 2) {
				saved = append(saved, file[0], strings.ReplaceAll(file[1], "\n", "\r\n\r\n"))
			}
			read(writeFiles(t, "all.zip", zipped(t, saved...)), c.o)
		})
	}
}

func TestRulesThatCannotHoldAreRefused(t *testing.T) {
	const log = "user,item,correct,tag_set u,q,1,s u,r,0,s"
	for want, c := range map[string]struct {
		files []string
		o     Options
	}{
		"COLUMN=VALUE":       {files("a", log), Options{}.with(Rules{Where: list{"n>=2"}})},
		"Where kind=x":       {files("a", log), Options{}.with(Rules{Where: list{"kind=x"}})},
		"Wide Q1..Q9":        {files("a", log), Options{}.with(Rules{Wide: list{"Q1..Q9"}})},
		"no outcome is that": {files("a", log), Options{}.with(Rules{Right: list{"corect"}})},
		"give one": {
			files("a", log), Options{Spelling: Spelling{PassScore: new(1.0)}}.with(Rules{Right: list{"1"}}),
		},
		"windows-1252": {files("a", log), Options{}.with(Rules{Encoding: "ansi"})},
		"keep, drop":   {files("a", log), Options{}.with(Rules{Duplicates: "yes"})},
		"Join item=cod": {files("a", log, "b", "item,code,skill q,r,x"),
			Options{}.with(Rules{Join: list{"item=cod"}})},
		"no row finds":     {files("a", log, "b", "item,skill 1,x"), Options{}},
		`both "a" and "b"`: {files("a", "user,item,answer u,q,a", "b", "item,key q,a q,b"), Options{}},
		"limit of 20000":   {files("a", "Q"+strings.Join(numbered(source.MaxColumns+1), ",Q")), Options{}},
		"before its JSON":  {files("a", `[{"user":1,"skill":1,"correct":1},`), Options{}},
	} {
		_, err := Read(writeFiles(t, c.files...), c.o)
		wantError(t, err, want)
	}
}

func TestTrainedRulesLeaveAPlainLogAlone(t *testing.T) {
	for _, c := range mechanismCases {
		l, err := Read(writeFiles(t, c.files...), c.o)
		if err != nil || l.Summary.Spelling.PassScore != nil {
			continue // a pass score holds for any later file
		}
		later := mustRead(t, rows("user_id,item_id,skill_id,correct z,q,s,1 z,r,s,0"), Options{Trained: stored(t, l)})
		if !slices.Equal(later.Learners, list{"z"}) || !slices.Equal(later.Outcome, []Outcome{Right, Wrong}) {
			t.Errorf("%s: %s", c.name, histories(later))
		}
	}
}

func TestFolders(t *testing.T) {
	const header = "item,correct\n"
	members := list{
		"user=ann/part-10.csv", header + "r,0\n", "user=ann/part-2.csv.gz", gzipped(header + "q,1\n"),
		"user=ann/part-0.csv", header,
		"user=b%20b/part-0.csv", header + "q,0\n", "items.csv", "item,skill,about\nq,x,\nr,y,\n", "names.csv",
		"skill,name\nx,Area\n",
		"README.txt", "About \"this\n", "plot.png", "\x00", "_SUCCESS", "", "__MACOSX/items.csv", "\x00",
		".git/HEAD", "\x00",
	}
	folder := filepath.Dir(writeFiles(t, members...)[4])
	for _, path := range append(writeFiles(t, "log.zip", zipped(t, members...)), folder) {
		l, err := Read(list{path}, Options{})
		if err != nil {
			t.Fatal(err)
		}
		wantHistories(t, l, "ann: q/x=1 r/y=0; b b: q/x=0")
		if s := l.Summary; !strings.Contains(said(s), "README.txt") || !slices.Equal(s.Unused, list{"about"}) ||
			s.SkillName("x") != "Area" {
			t.Error(s.Long())
		}
	}
	_, err := Read(list{folder, filepath.Join(folder, "items.csv")}, Options{})
	wantError(t, err, "given twice")
	for want, members := range map[string]list{
		"add a header":    {"a.csv", clean, "b.csv", "1,2,3,4,1\n"},
		"the outcome":     {"a.csv", clean, "b.csv", rows("user,item,ok u,q,1")},
		"damaged Parquet": {"a.csv", clean, "b.parquet", "PAR1"},
		"holds no file":   {"a.pdf", ""},
	} {
		_, err := readText(zipped(t, members...), Options{})
		wantError(t, err, want)
	}
}

func TestAnArchivePastItsLimitIsNotUnpacked(t *testing.T) {
	for want, size := range map[string]uint64{"400 times": 65 << 20, "64 GiB": 1 << 63} {
		var packed bytes.Buffer
		z := zip.NewWriter(&packed)
		if _, err := z.CreateRaw(&zip.FileHeader{Name: "a.csv", Method: zip.Deflate,
			UncompressedSize64: size}); err != nil || z.Close() != nil {
			t.Fatal(err)
		}
		_, err := readText(packed.String(), Options{})
		wantError(t, err, want)
	}
}

func TestStrayTimesDecideNothing(t *testing.T) {
	for _, c := range []struct{ pattern, stray string }{
		{"170000000#", "99999999999"}, {"170000000#", "12345"}, {"170000000#000", "7"}, {"170000000#000",
			"999999999999999999"},
		{"1#", "99999999999"}, {"2024010#", "99999999"}, {"4535#.5", "2958465"}, {"2024-01-0#", "9999-12-31"},
		{"2024-01-0#", "0001-01-01"},
	} {
		text := "user,skill,timestamp,correct "
		for _, n := range numbered(7)[1:] {
			text += "u,x," + strings.Replace(c.pattern, "#", n, 1) + ",1 "
		}
		got, want := mustRead(t, rows(text+"u,y,"+c.stray+",0"), Options{}), mustRead(t, rows(text+"u,y,,0"), Options{})
		wantHistories(t, got, histories(want))
		if !strings.Contains(said(got.Summary), "line 8") {
			t.Errorf("%s is not named in %s", c.stray, said(got.Summary))
		}
	}
}
