package store

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"cldkt-gpu/bench/sim"
	"cldkt-gpu/data"
	"cldkt-gpu/internal/table"
	"cldkt-gpu/serve/storetest"
)

const (
	withIDs = "user_id,item_id,skill_id,timestamp,correct,answer_id\n"
	untimed = "user_id,item_id,skill_id,correct\n"
)

func logOf(t testing.TB, text string) *data.Log {
	t.Helper()
	log, err := data.ReadFrom("log", strings.NewReader(text), data.Options{KeepAnswerIDs: true})
	check(t, err)
	return log
}

func expectImport(t testing.TB, s *Store, text string, want Imported) {
	t.Helper()
	if got, err := s.Import(t.Context(), logOf(t, text)); err != nil || got != want {
		t.Fatalf("imported %+v (%v), want %+v", got, err, want)
	}
}

func remember(t *testing.T, s *Store, c Course) data.Schema {
	t.Helper()
	schema, err := s.Remember(c)
	check(t, err)
	return schema
}

func exported(t *testing.T, s *Store, encoding table.Encoding, answerIDs bool) string {
	t.Helper()
	var file bytes.Buffer
	_, err := s.Export(t.Context(), &file, table.Format{Encoding: encoding}, answerIDs)
	check(t, err)
	return file.String()
}

func TestImportAddsOnlyWhatIsMissing(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		const january = sim.Header + "a,x,s,1600000000,1\nb,x,s,1600000000,0\n"
		add(t, s, entry("a", "1", "z", 200))
		expectImport(t, s, january, Imported{Added: 2})
		expectImport(t, s, january, Imported{})
		// The request gave z one skill, and the log gives it two.
		expectImport(t, s, sim.Header+"a,x,s,1600000000,1\na,y,s,1600000100,1\na,z,s~~t,1600000200,1\n",
			Imported{Added: 1})
		expectItems(t, s, "a", "xyz")
		add(t, s, entry("12.0", "", "x", 0))
		expectImport(t, s, sim.Header+"12.0,x,s,1600000000,1\n12,y,s,1600000001,1\n", Imported{Added: 1})
		expectItems(t, s, "12.0", "xy")
	})
}

func TestAnAnswerThatWasPostedAndLoggedCountsOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		byClock := entry("a", "1", "x", 0)
		byClock.Time = time.Time{}
		add(t, s, byClock, entry("a", "", "y", 5), entry("a", "3", "z", 9), entry("a", "4", "w", 20))
		expectImport(t, s, withIDs+"a,x,s,1600000001,1,1\na,y,s,1600000005,1,2\na,z,s,1600000009,1,other\n"+
			"a,z,s,1600000009,1,other\na,w,s,1600000020,0,4\n",
			Imported{Added: 1, Differing: 1})
		expectItems(t, s, "a", "yzzwx")
		if !add(t, s, entry("a", "other", "z", 9)).Duplicate {
			t.Error("an imported id is not known")
		}
	})
}

func TestAnAnswerThatIsLoggedAndThenPostedCountsOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		expectImport(t, s, sim.Header+"a,x,s,1600000010,1\na,y,s,1600000020,1\na,z,s,1600000030,1\n",
			Imported{Added: 3})
		shifted := func(e Entry, milliseconds time.Duration) Entry {
			e.Time, e.Skills = e.Time.Add(milliseconds*time.Millisecond), nil
			return e
		}
		sent := []Entry{shifted(entry("a", "1", "x", 10), 250), shifted(entry("a", "", "y", 20), 0),
			shifted(entry("a", "3", "z", 30), -250)}
		for range 2 {
			for _, e := range sent {
				if receipt := add(t, s, e); !receipt.Duplicate || receipt.Answers != 3 {
					t.Errorf("%v: %+v", e, receipt)
				}
			}
		}
		_, _, err := s.DeleteAnswer(t.Context(), "a", "1")
		check(t, err)
		add(t, s, entry("a", "4", "y", 20), entry("a", "5", "y", 20))
		expectItems(t, s, "a", "yyz")
		_, err = s.Check(t.Context())
		check(t, err)
	})
}

func TestACellOfAGradebookMayBeRegradedButNotMostOfThem(t *testing.T) {
	s := mustOpen(t, t.TempDir()+"/store")
	const header = "user_id,Q1,Q2,Q3,Q4\n"
	expectImport(t, s, header+"a,1,0,1,0\n", Imported{Added: 4})
	expectImport(t, s, header+"a,1,1,1,0\nb,1,1,1,0\n", Imported{Added: 4, Differing: 1})
	_, err := s.Import(t.Context(), logOf(t, header+"a,0,1,1,0\n"))
	expectError(t, err, "its answer 2 is not the stored one")
}

func TestAnExportThatIsCutShortIsRefused(t *testing.T) {
	s := mustOpen(t, t.TempDir()+"/store")
	add(t, s, entry("a", "1", "x", 0))
	check(t, s.Erase(t.Context(), "b"))
	cut, _, _ := strings.Cut(exported(t, s, table.CSV, true), ",,,,")
	_, err := mustOpen(t, t.TempDir()+"/store").Import(t.Context(), logOf(t, cut))
	expectError(t, err, "lacks the deletions")
}

func TestARowThatALaterLogRegradesIsOneAnswer(t *testing.T) {
	s := mustOpen(t, t.TempDir()+"/store")
	expectImport(t, s, sim.Header+"a,x,s,1600000000,1\nb,x,s,1600000000,1\n", Imported{Added: 2})
	expectImport(t, s, sim.Header+"a,x,s,1600000000,0\na,x,s,1600000009,1\n", Imported{Added: 1, Differing: 1})
	var right, wrong string
	for learner := range 40 {
		right += fmt.Sprint(learner, ",x,s,1600000000,1\n")
		wrong += fmt.Sprint(learner, ",x,s,1600000000,0\n")
	}
	expectImport(t, s, sim.Header+right, Imported{Added: 40})
	_, err := s.Import(t.Context(), logOf(t, sim.Header+wrong))
	expectError(t, err, "40 of the log's 40 answers are stored with another outcome")
	// A log of only the rest of a day holds a further attempt.
	expectImport(t, s, sim.Header+"c,x,s,2020-01-02,0\n", Imported{Added: 1})
	expectImport(t, s, sim.Header+"c,x,s,2020-01-02,1\n", Imported{Added: 1})
}

func acceptAny(*data.Log, bool) error { return nil }

func importFile(t *testing.T, s *Store, text string, o data.Options) Imported {
	t.Helper()
	check(t, os.WriteFile("log.csv", []byte(text), 0o600))
	imported, err := s.ImportFiles(t.Context(), []string{"log.csv"}, o, acceptAny)
	check(t, err)
	return imported
}

func TestNoModelChangesWhatAKindOfFileMeans(t *testing.T) {
	t.Chdir(t.TempDir())
	s, other := mustOpen(t, "store"), data.Options{Trained: &logOf(t, sim.Header+"a,x,s,5,1\n").Summary}
	const first, second = "who,item,time_taken,when,points,class\na,x,9,2,70,A\nb,x,9,2,70,B\n", "user,item,correct\n"
	flags := data.Options{Columns: map[string]string{"user": "who", "correct": "points", "time": "when"},
		Spelling: data.Spelling{PassScore: new(60.0), TimeUnit: "days"}, Rules: data.Rules{Where: []string{"class=A"}}}
	for i, c := range []struct {
		text    string
		options data.Options
		want    Imported
	}{
		{first, flags, Imported{Added: 1}},
		{first, flags, Imported{Before: true}},
		{second + "c,x,1\n", data.Options{}, Imported{Added: 1}},
		{first, other, Imported{}},
		{second, other, Imported{}},
		{first + "a,y,9,3,50,A\n", other, Imported{Added: 1}},
		{first, data.Options{Rules: data.Rules{Where: []string{"class=B"}}}, Imported{Added: 1}},
	} {
		if got := importFile(t, s, c.text, c.options); got != c.want {
			t.Errorf("import %d: %+v, want %+v", i, got, c.want)
		}
	}
	importFile(t, s, "user,item,correct,skill\nc,x,1,s\nc,y,1,t\n", other)
	if got := historyOf(t, s, "c"); len(got) != 2 || !slices.Equal(got[1].Skills, []string{"t"}) {
		t.Errorf("a log that has gained skills gave %v", got)
	}
	if got := historyOf(t, s, "a"); !got[0].Correct || got[1].Correct || got[1].Time.Sub(got[0].Time) != 24*time.Hour {
		t.Error(got)
	}
}

func TestAnExportAndALogAreEachReadTheirOwnWay(t *testing.T) {
	t.Chdir(t.TempDir())
	from, to := mustOpen(t, "from"), mustOpen(t, "to")
	add(t, from, entry("a", "NA", "x", 0))
	check(t, os.WriteFile("export.csv", []byte(exported(t, from, table.CSV, true)), 0o600))
	log, o := sim.Header+"a,y,s,1600000001,0.75\n", data.Options{Spelling: data.Spelling{PassScore: new(0.5)}}
	check(t, os.WriteFile("log.csv", []byte(log), 0o600))
	_, err := to.ImportFiles(t.Context(), []string{"export.csv", "log.csv"}, o, acceptAny)
	check(t, err)
	importFile(t, to, log+"a,z,s,1600000002,0.75\n", data.Options{})
	if got := historyOf(t, to, "a"); len(got) != 3 || got[0].ID != "NA" || !got[1].Correct || !got[2].Correct {
		t.Error(got)
	}
}

func TestALogThatHasGainedTimesDoesNotDoubleItsUndatedStart(t *testing.T) {
	s := mustOpen(t, t.TempDir()+"/store")
	expectImport(t, s, untimed+"a,x,s,1\n", Imported{Added: 1})
	expectImport(t, s, sim.Header+"a,x,s,,1\na,y,s,1600000000,1\n", Imported{Added: 1})
}

func TestStoredAnswersFixTheRulesForLearnersAndTheUnitOfTimes(t *testing.T) {
	var exact, tidy Course
	exact.RelativeTimes, exact.Spelling.TimeUnit = true, "ms"
	tidy.IDs, tidy.RelativeTimes, tidy.Spelling.TimeUnit = data.TidyIDs, true, "s"
	storetest.OnBoth(t, func(t *testing.T, fresh func() string) {
		address := fresh()
		s := mustOpen(t, address)
		remember(t, s, tidy)
		remember(t, s, exact)
		add(t, s, entry("1.0", "", "x", 5-start), entry("1", "", "y", 5-start))
		if schema := remember(t, s, tidy); schema.IDs != data.ExactIDs || schema.Spelling.TimeUnit != "ms" {
			t.Errorf("%+v", schema)
		}
		check(t, s.Close())
		s = mustOpen(t, address)
		add(t, s, entry("2.0", "", "x", 0), entry("2", "", "y", 0))
		for learner, items := range map[string]string{"1.0": "x", "1": "y", "2.0": "x", "2": "y"} {
			expectItems(t, s, learner, items)
		}
	})
}

func TestABadLogIsRefusedBeforeAnythingIsWritten(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		const first = untimed + "a,x,s,1\na,y,s,0\n"
		expectImport(t, s, first, Imported{Added: 2})
		expectImport(t, s, first+"a,x,s,1\n", Imported{Added: 1})
		for text, want := range map[string]string{
			untimed + "b,x,s,1\na,z,s,0\n":                           "whole histories",
			sim.Header + "b,x,s,2020-01-01,1\nc,x,s,2099-01-01,1\n":  "more than a day ahead",
			withIDs + "b,x,s,1600000000,1,A\nb,y,s,1600000100,0,A\n": "Columns answer_id=none",
			untimed + "b,x,s,1\n" + keyOf("b").alias() + ",x,s,1\n":  "are one learner",
		} {
			_, err := s.Import(t.Context(), logOf(t, text))
			expectError(t, err, want)
		}
		expectItems(t, s, "a", "xyx")
		expectItems(t, s, "b", "")
	})
}

func TestALogCannotOverfillAHistory(t *testing.T) {
	if testing.Short() {
		t.Skip("it reads a long log")
	}
	_, err := mustOpen(t, t.TempDir()+"/store").Import(t.Context(),
		logOf(t, sim.Header+strings.Repeat("a,x,s,2020-01-01,1\n", MaxHistory+1)))
	expectError(t, err, ErrFull.Error())
}

// awkwardEntries share moments, items and outcomes, which a log's reader would merge.
func awkwardEntries(rng *rand.Rand, ids []string) (entries []Entry) {
	pick := func() string { return ids[rng.IntN(len(ids))] }
	for i := range 300 {
		e := entry([]string{pick(), "=1+1", "\xe9", " "}[rng.IntN(4)], []string{"", fmt.Sprint(pick(), i)}[rng.IntN(2)],
			[]string{"", pick()}[rng.IntN(2)], 0)
		e.Time = e.Time.Add(time.Duration(rng.IntN(5)) * 1001 * time.Millisecond)
		e.Correct = rng.IntN(2) == 0
		e.Skills = []string{}
		for _, skill := range rng.Perm(len(ids))[:rng.IntN(3)] {
			e.Skills = append(e.Skills, ids[skill])
		}
		entries = append(entries, e)
	}
	return entries
}

func plain(records []Record) []Record {
	for i := range records {
		records[i].number, records[i].checksum = 0, 0
	}
	return records
}

func TestAnExportImportsElsewhereWithoutLoss(t *testing.T) {
	ids := []string{"007", "7", "a,b", "a;b", `q"r`, "1_2", "x~~y", "é 😀", `back\slash`, "it's", "[1]",
		"12345678901234567890", "1e+20", "12.0", "NA", "null", "total", "nul\x00"}
	storetest.OnBoth(t, func(t *testing.T, fresh func() string) {
		for encoding, further := range map[table.Encoding]string{table.CSV: "caf\xe9", table.TSV: "two\nlines",
			table.JSONLines: "-Xy3", table.Parquet: "@home"} {
			from, to := mustOpen(t, fresh()), mustOpen(t, fresh())
			entries := awkwardEntries(rand.New(rand.NewPCG(uint64(encoding), 0)), append(ids, further))
			expectImport(t, from, untimed+"old,x,s,1\nold,x,s,1\n", Imported{Added: 2})
			add(t, from, append(entries, entry("old", "NA", "y", 0))...)
			census, err := from.Check(t.Context())
			check(t, err)
			file := exported(t, from, encoding, true)
			expectImport(t, to, file, Imported{Added: census.Answers})
			for _, learner := range append(ids, further, "=1+1", "\xe9", " ") {
				if got, want := plain(historyOf(t, to, learner)), plain(historyOf(t, from,
					learner)); !reflect.DeepEqual(got, want) {
					t.Fatalf("encoding %d, learner %q:\n got %v\nwant %v", encoding, learner, got, want)
				}
			}
			if got := historyOf(t, to, "old"); len(got) != 3 || !got[1].IsUndated() || got[2].ID != "NA" {
				t.Errorf("encoding %d: %v", encoding, got)
			}
			if log, err := from.Log(t.Context(), data.Options{}); err != nil || log.Summary.Rows != census.Answers ||
				len(log.Summary.LeftOut) > 0 {
				t.Errorf("its log is not whole (%v)", err)
			}
			expectImport(t, from, file, Imported{})
			expectImport(t, from, exported(t, from, encoding, false), Imported{})
		}
	})
}

func TestAnExportRefusesAnIDThatItsFormatWouldChange(t *testing.T) {
	s := mustOpen(t, t.TempDir()+"/store")
	add(t, s, entry("a", "1", "-Xy3", 0), entry("a", "2", "caf\xe9", 0))
	for encoding, want := range map[table.Encoding]string{table.CSV: "JSONL", table.JSONLines: "only CSV",
		table.Parquet: "only CSV"} {
		_, err := s.Export(t.Context(), &bytes.Buffer{}, table.Format{Encoding: encoding}, false)
		expectError(t, err, want)
	}
}

func TestAnExportIsALogOfTheKindThatWasImported(t *testing.T) {
	for _, text := range []string{untimed + "a,x,s,1\na,x,s,1\n", "user_id,item_id,correct\na,x,1\n",
		"user_id,skill_id,skill_name,correct\na,1,Area,1\n",
		sim.Header + "a,x,s,0,1\na,x,s,4500.5,1\n", sim.Header + "a,x,s,1600000000,1\n",
		strings.Replace(sim.Header, "timestamp", "timestamp_ms", 1) + "a,x,s,0,1\na,x,s,1500,1\n"} {
		s, log := mustOpen(t, t.TempDir()+"/store"), logOf(t, text)
		_, err := s.Import(t.Context(), log)
		check(t, err)
		remember(t, s, Course{Reading: log.Summary.Reading(), SkillNames: log.Summary.SkillNames})
		was, is := log.Summary, logOf(t, exported(t, s, table.CSV, false)).Summary
		if is.Checksum != was.Checksum || !maps.Equal(is.SkillNames, was.SkillNames) ||
			is.ItemsAsSkills != was.ItemsAsSkills || is.RelativeTimes != was.RelativeTimes ||
			was.RelativeTimes && is.Spelling.TimeUnit != was.Spelling.TimeUnit {
			t.Errorf("%s became\n%s", text, exported(t, s, table.CSV, false))
		}
	}
}

func TestAnExportGivesItemsTheSkillsThatAnyModelKnew(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		sent := []Entry{entry("a", "1", "x", 0), entry("a", "2", "x", 1), entry("a", "3", "y", 2),
			entry("a", "4", "z", 3)}
		sent[1].Skills, sent[2].Skills, sent[3].Skills = nil, nil, nil
		add(t, s, sent...)
		remember(t, s, Course{Skills: map[string][]string{"x": {"old"}, "y": {"t", "u"}}})
		remember(t, s, Course{Skills: map[string][]string{"x": {"new"}}})
		for answerIDs, want := range map[bool]string{false: "[s][new][t u][]", true: "[s][][][]"} {
			log, got := logOf(t, exported(t, s, table.CSV, answerIDs)), ""
			for row := range log.Len() {
				got += fmt.Sprint(log.Answer(row).Skills)
			}
			if got != want {
				t.Errorf("with ids %t: %s, want %s", answerIDs, got, want)
			}
		}
		expectImport(t, s, exported(t, s, table.CSV, false), Imported{})
	})
}

func TestTheOptionChosenInASSISTmentsIsNoAnswerID(t *testing.T) {
	const log = "order_id,assistment_id,problem_id,user_id,skill_id,correct,answer_id\n1,5,x,a,s,0,77\n2,5,x,a,s,0,77\n"
	expectImport(t, mustOpen(t, t.TempDir()+"/store"), log, Imported{Added: 2})
}
