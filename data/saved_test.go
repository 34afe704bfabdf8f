package data

import (
	"bytes"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"

	"cldkt-gpu/data/internal/source"
)

const (
	cleanHeader = "user_id,item_id,skill_id,timestamp,correct\n"
	cleanRows   = "007,q1,Addition_Whole,2024-03-01 10:00:00,1\n" +
		"José,q1,Addition_Whole,2024-03-02 09:00:00,0.5\n" +
		"007,q2,skill_1,2024-03-14 16:05:00,0\n"
	clean          = cleanHeader + cleanRows
	cleanHistories = "007: q1/Addition_Whole=1@1709287200 q2/skill_1=0@1710432300; José: q1/Addition_Whole=0@1709370000"
)

func replaced(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }

func withDates(layout string) string {
	return regexp.MustCompile(`2024[^,]+`).ReplaceAllStringFunc(clean, func(text string) string {
		when, _ := time.Parse(time.DateTime, text)
		return `"` + when.In(time.UTC).Format(layout) + `"`
	})
}

func withTimes(a, b, c string) string {
	return replaced("2024-03-01 10:00:00", a, "2024-03-02 09:00:00", b, "2024-03-14 16:05:00", c)
}

func utf16(order unicode.Endianness) string {
	text, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(replaced(",", "\t", "\n", "\r\n"))
	return text
}

type parquetAnswer struct {
	User    string    `parquet:"user_id"`
	Item    string    `parquet:"item_id,dict"`
	Skills  []string  `parquet:"skills,list"`
	Time    time.Time `parquet:"timestamp,timestamp(microsecond)"`
	Correct *float64  `parquet:"correct,optional"`
}

var cleanAnswers = []parquetAnswer{
	{"007", "q1", []string{"Addition_Whole"}, time.Unix(1709287200, 0).UTC(), new(1.0)},
	{"José", "q1", []string{"Addition_Whole"}, time.Unix(1709370000, 0).UTC(), new(0.5)},
	{"007", "q2", []string{"skill_1"}, time.Unix(1710432300, 0).UTC(), new(0.0)},
	{"007", "q3", nil, time.Unix(1710432400, 0).UTC(), nil},
}

func asParquet(t testing.TB) string {
	var file bytes.Buffer
	if err := parquet.Write(&file, cleanAnswers, parquet.MaxRowsPerRowGroup(2)); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

// asWorkbook puts the log on the named sheets, after an empty one.
func asWorkbook(t testing.TB, from1904 bool, sheets ...string) string {
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	book := excelize.NewFile()
	defer book.Close()
	must(book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904}))
	for _, sheet := range sheets {
		_, err := book.NewSheet(sheet)
		must(err)
		must(book.SetCellStr(sheet, "A1", "Term 1"))
		must(book.SetSheetRow(sheet, "B3", &[]string{"Student", "Question", "Topic", "Date", "Correct"}))
		for i, a := range cleanAnswers[:3] {
			must(book.SetSheetRow(sheet, "B"+string(rune('4'+i)),
				&[]any{a.User, a.Item, a.Skills[0], a.Time, *a.Correct == 1}))
		}
	}
	file, err := book.WriteToBuffer()
	must(err)
	return file.String()
}

func TestSavedAnotherWayReadsTheSame(t *testing.T) {
	want := mustRead(t, clean, Options{}).Summary.Checksum
	for name, text := range map[string]string{
		"semicolons and decimal commas": replaced(",", ";", "0.5", "0,5"),
		"tabs":                          replaced(",", "\t"),
		"bars":                          replaced(",", "|"),
		"CRLF":                          replaced("\n", "\r\n"),
		"CR":                            replaced("\n", "\r"),
		"no final newline":              strings.TrimSpace(clean),
		"BOM":                           "\ufeff" + clean,
		"UTF-16 LE":                     utf16(unicode.LittleEndian),
		"UTF-16 BE":                     utf16(unicode.BigEndian),
		"title rows":                    "sep=,\nClass 7b, spring\nStudent,Ann\n\n" + clean,
		"empty rows":                    replaced("\n", "\n\n,,,,\n  \n"),
		"spaces":                        replaced(",", " , "),
		"quotes":                        `"` + strings.TrimSuffix(replaced(",", `", "`, "\n", "\"\n\""), `"`),
		"trailing separators":           replaced("\n", ",\n"),
		"a cell of several lines":       replaced("correct\n", "correct,note\n", ",1\n", ",1,\"a,\n\"\"b\"\"\"\n"),
		"other column names":            "Student ID,QUESTION,Skill Name,Answered At,Is Correct\n" + cleanRows,
		"words for outcomes":            replaced(",1\n", ",TRUE\n", ",0.5\n", ",Incorrect\n", ",0\n", ",fAlse\n"),
		"percentages":                   replaced(",1\n", ",100%\n", ",0.5\n", ",50 %\n"),
		"concatenated":                  replaced("José,", cleanHeader+"José,"),
		"totals":                        clean + "Total,,,,1.5\n",
		"date and time apart":           replaced("timestamp", "Date,Time", " ", ","),
		"ISO":                           withDates(time.RFC3339),
		"zones": withTimes("2024-03-01T11:00:00+01:00", "2024-03-02 04:00:00.000 -0500",
			"2024-03-14 16:05:00+00"),
		"day first":         withDates("02/01/2006 15:04"),
		"month first":       withDates("1/2/06 3:04:05 pm"),
		"dots":              withDates("02.01.2006 15:04:05"),
		"month names":       withDates("Jan 2, 2006, 3:04 PM"),
		"digits":            withDates("20060102150405"),
		"Unix seconds":      withTimes("1709287200", "1709370000.0", "1.7104323e9"),
		"Unix milliseconds": withTimes("1709287200000", "1709370000000", "1710432300000"),
		"Unix nanoseconds":  withTimes("1709287200000000000", "1709370000000000000", "1710432300000000000"),
		"mixed Unix units":  withTimes("1709287200", "1709370000000", "1710432300"),
		"serial dates":      withTimes("45352.416667", "45353.375", "45365.670139"),
		"serial date and time apart": strings.Replace(withTimes("45352,0.416667", "45353,0.375", "45365,0.670139"),
			"timestamp", "date,time", 1),
		"gzip":            gzipped(clean),
		"Parquet":         asParquet(t),
		"gzipped Parquet": gzipped(asParquet(t)),
		"xlsx":            asWorkbook(t, false, "Answers"),
		"xlsx from 1904":  asWorkbook(t, true, "Answers"),
	} {
		t.Run(name, func(t *testing.T) {
			l, err := Read(writeFiles(t, "log", text), Options{})
			if err != nil {
				t.Fatal(err)
			}
			checkShape(t, l)
			wantHistories(t, l, cleanHistories)
			if l.Summary.Checksum != want {
				t.Errorf("checksum %s, want %s", l.Summary.Checksum, want)
			}
		})
	}
}

func TestSheetChoice(t *testing.T) {
	book := asWorkbook(t, false, "Autumn", "Spring")
	_, err := readText(book, Options{})
	wantError(t, err, `"Autumn", "Spring"`, "Sheet")
	_, err = readText(book, Options{Sheet: "Summer"})
	wantError(t, err, "Summer", `"Spring"`)
	wantHistories(t, mustRead(t, book, Options{Sheet: "spring"}), cleanHistories)
}

func TestSeveralFilesAndStandardInput(t *testing.T) {
	first, rest, _ := strings.Cut(cleanRows, "\n")
	paths := writeFiles(t, "a.csv", cleanHeader+first, "b.csv.gz", gzipped(cleanHeader+rest), "c.csv",
		"user,item,skill,correct\nx,q,s,1\n")
	piped, err := os.Open(paths[1])
	if err != nil {
		t.Fatal(err)
	}
	defer piped.Close()
	defer func(stdin *os.File) { os.Stdin = stdin }(os.Stdin)
	os.Stdin = piped
	l, err := Read([]string{paths[0], "-"}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	wantHistories(t, l, cleanHistories)
	_, err = Read(paths, Options{})
	wantError(t, err, "c.csv", "a.csv", "time=none")
	_, err = Read([]string{paths[0], paths[0]}, Options{})
	wantError(t, err, "given twice")
}

func TestBadInputIsNamed(t *testing.T) {
	packed := gzipped(cleanHeader + strings.Repeat(cleanRows, 500))
	manySkills := `"[` + strings.Join(numbered(MaxSkillsPerAnswer+1), ",") + `]"`
	for _, c := range []struct {
		text string
		o    Options
		want []string
	}{
		{"", Options{}, []string{"log.csv", "empty"}},
		{cleanHeader, Options{}, []string{"nothing to train on"}},
		{"who;skill;correct\na;b;1\n", Options{}, []string{"line 1", `"who"`, "Columns user=NAME"}},
		{"1,5,1\n1,6,0\n", Options{}, []string{"line 1", "add a header"}},
		{clean, columns("time", "when"), []string{"time=when", `"timestamp"`}},
		{clean, columns("colour", "x"), []string{`"colour"`, "roles"}},
		{clean, Options{Format: "xml"}, []string{"Format", "dkvmn"}},
		{clean, Options{Protocol: "rows"}, []string{"Protocol", "answers, paper"}},
		{"user,skill,correct,correct\na,b,1,0\n", Options{}, []string{"two columns", `"correct"`}},
		{replaced("0.5", "maybe"), Options{}, []string{"log.csv: line 3", `"correct"`, `"maybe"`}},
		{replaced("0.5", "85"), Options{}, []string{"line 3", "PassScore"}},
		{replaced("skill_1", "a, b"), Options{}, []string{"line 4", "6 cells", "quotes"}},
		{replaced("q2,", ""), Options{}, []string{"line 4", "only 4"}},
		{replaced("q1,Add", `"q1,Add`), Options{}, []string{"line 2", "quote"}},
		{replaced("03-14", "02-30"), Options{}, []string{"line 4", "not a time"}},
		{withTimes("01/03/2024", "02/03/2024", "04/03/2024"), Options{}, []string{"log.csv: line 2", "DateOrder dmy"}},
		{withTimes("13/03/2024", "02/03/2024", "03/14/2024"), Options{}, []string{"line 4", "other way round"}},
		{withTimes("45352", "45353", "45365"), Options{}, []string{"line 4", "TimeUnit"}},
		{withTimes("1709287200", "999999999999", "1710432300"), Options{}, []string{"line 3", "Unix ms"}},
		{withTimes("1709287200", "2024-03-02", "1710432300"), Options{}, []string{"line 3", "both as numbers"}},
		{withTimes("1", "2", "1e300"), Options{}, []string{"line 4", "not a time"}},
		{"2\n1,2\n1,0\n3\n1,2\n1,0\n", Options{}, []string{"line 5", "has 3 answers"}},
		{"2\n1,2\n1,0\n2\n1,2\n1,x\n", Options{}, []string{"line 6", `"x"`}},
		{"2\n1,2\n1,0\n2\n1,2\n", Options{}, []string{"line 4", "ends"}},
		{"uid,concepts,responses\n1,\"1,2\",\"1,0,1\"\n", Options{}, []string{"line 2", "2 values"}},
		{"9,900000000\nNA\nNA\nNA\nNA\nNA\n", Options{Format: "pykt"}, []string{"line 4", "900000000 answers"}},
		{"[[1,1]]\n[[1]]\n", Options{}, []string{"line 2", "pairs"}},
		{"\x00\x01\x02", Options{}, []string{"UTF-8", "Parquet"}},
		{packed[:len(packed)/2], Options{}, []string{"incomplete gzip"}},
		{asParquet(t)[:200], Options{}, []string{"damaged Parquet"}},
		{"PK\x03\x04 and no more", Options{}, []string{"xlsx"}},
		{clean + strings.Repeat("x", source.MaxLine+1), Options{}, []string{"line 5", "limit of 16 MiB"}},
		{replaced("q2", strings.Repeat("q", MaxIDBytes+1)), Options{}, []string{"line 4", "limit"}},
		{replaced("skill_1", manySkills), Options{}, []string{"limit of 256"}},
		{gzipped(clean) + strings.Repeat(gzipped(strings.Repeat(" ", 1<<20)+"\n"), 200), Options{},
			[]string{"400 times"}},
	} {
		t.Run(c.want[len(c.want)-1], func(t *testing.T) {
			_, err := readText(c.text, c.o)
			wantError(t, err, c.want...)
		})
	}
}

func TestVocabularyLimit(t *testing.T) {
	v := newVocabulary("skills", 2, true)
	for _, name := range []string{"a", "b", "a"} {
		if _, err := v.number(name); err != nil {
			t.Fatal(err)
		}
	}
	_, err := v.number("c")
	wantError(t, err, "more skills than the limit of 2")
}
