package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"cldkt-gpu/bench/sim"
	"cldkt-gpu/internal/table"
	"cldkt-gpu/serve/storetest"
)

func TestNoRetryAndNoLogBringsAnErasedLearnerBack(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		byClock := entry("a", "3", "z", 0)
		byClock.Time = time.Time{}
		sent := []Entry{entry("a", "1", "x", 0), entry("a", "", "y", 5), byClock, entry("b", "1", "x", 0)}
		add(t, s, sent...)
		plain, withIDs := exported(t, s, table.CSV, false), exported(t, s, table.JSONLines, true)
		check(t, s.Erase(t.Context(), " a"))
		for _, e := range append(sent[:3:3], entry("a", "", "x", 0)) {
			if receipt := add(t, s, e); !receipt.Deleted || !receipt.Duplicate || receipt.Answers != 0 {
				t.Errorf("%v: %+v", e, receipt)
			}
		}
		expectImport(t, s, plain, Imported{Deleted: 3})
		expectImport(t, s, withIDs+`{"user_id":"a","item_id":"never `+
			`stored","timestamp":"2021-01-01T00:00:00Z","correct":1}`, Imported{Deleted: 4})
		expectImport(t, s, untimed+"a,x,s,1\n", Imported{Deleted: 1})
		expectItems(t, s, "a", "")
		expectItems(t, s, "b", "x")

		add(t, s, entry("a", "1", "v", 0))
		expectImport(t, s, sim.Header+fmt.Sprintf("a,w,s,%d,1\n", time.Now().Unix()+60), Imported{Added: 1})
		expectItems(t, s, "a", "vw")
	})
}

func TestADeletedAnswerStaysDeletedAndCanBePutRight(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		add(t, s, entry("a", "1", "x", 0), entry("a", "2", "y", 5), entry("b", "2", "y", 5))
		plain, withIDs := exported(t, s, table.CSV, false), exported(t, s, table.CSV, true)
		for _, wantFound := range []bool{true, false} {
			if found, left, err := s.DeleteAnswer(t.Context(), "a", "2"); err != nil || found != wantFound ||
				left != 1 {
				t.Errorf("found: %t, with %d left (%v)", found, left, err)
			}
		}
		if !add(t, s, entry("a", "2", "y", 5)).Deleted {
			t.Error("a retry was stored")
		}
		expectImport(t, s, plain, Imported{Deleted: 1})
		expectImport(t, s, withIDs+"c,x,s,2020-01-01T00:00:00Z,1,9\n", Imported{Added: 1, Deleted: 1})
		expectImport(t, s, "user_id,item_id,timestamp,correct,answer_id\na,y,1600000005,0,2\n", Imported{Deleted: 1})
		remarked := entry("a", "2", "y", 5)
		remarked.Correct = false
		add(t, s, remarked)
		if !add(t, s, entry("a", "2", "y", 5)).Deleted || historyOf(t, s, "a")[1].Correct {
			t.Error("a retry undid the new mark")
		}
		expectItems(t, s, "b", "y")
		_, err := s.Check(t.Context())
		check(t, err)
	})
}

func TestAGradeCanBePutBackUnderTheSameID(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		right, wrong := entry("a", "1", "x", 0), entry("a", "1", "x", 0)
		wrong.Correct = false
		for round, e := range []Entry{right, wrong, right, wrong} {
			if round > 0 {
				_, _, err := s.DeleteAnswer(t.Context(), "a", "1")
				check(t, err)
				if last := []Entry{wrong, right}[round%2]; !add(t, s, last).Deleted {
					t.Errorf("round %d: a retry of the answer just deleted was stored", round)
				}
			}
			add(t, s, e)
			if got := historyOf(t, s, "a"); len(got) != 1 || got[0].Correct != e.Correct {
				t.Fatalf("round %d: %v", round, got)
			}
		}
		check(t, s.Erase(t.Context(), "a"))
		add(t, s, right, wrong)
		expectItems(t, s, "a", "")
	})
}

func TestTheHighestRevisionStandsInAnyOrder(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		rng := rand.New(rand.NewPCG(1, 0))
		for n := range 10 {
			learner, last := fmt.Sprint(n), n%2 == 0
			sent := []Entry{entry(learner, "1", "x", 0), entry(learner, "2", "y", 0)}
			add(t, s, sent...)
			for _, revision := range rng.Perm(8) {
				result, err := s.Regrade(learner, "1", last == (revision/2 == 3), int64(1+revision/2))
				if err != nil || !result.Found || !add(t, s, sent[0]).Duplicate {
					t.Fatalf("%+v (%v)", result, err)
				}
			}
			expectItems(t, s, learner, "xy")
			if historyOf(t, s, learner)[0].Correct != last {
				t.Errorf("learner %d has another revision's grade", n)
			}
		}
		if result, err := s.Regrade("0", "absent", true, 1); err != nil || result != (Regraded{Answers: 2}) {
			t.Errorf("%+v (%v)", result, err)
		}
		_, err := s.Check(t.Context())
		check(t, err)
	})
}

func TestALogMayWriteTheTimeOfAnAnswerMoreOrLessFinely(t *testing.T) {
	s := mustOpen(t, t.TempDir()+"/store")
	for n, c := range []struct {
		posted, logged string
		same           bool
	}{
		{"10:00:20.25", "2020-01-02 10:00:20", true}, {"10:00:20.75", "2020-01-02 10:00:21", true},
		{"10:00:20", "2020-01-02 10:00:20.75", true}, {"10:00:20.25", "2020-01-02 10:00", true},
		{"10:00:20.25", "2020-01-02", true}, {"10:00:20.25", "2020-01-02 10:00:21", false},
		{"10:00:20.25", "2020-01-02 10:00:00", false}, {"10:00:20.25", "2020-01-02 10:01", false},
	} {
		e := entry(fmt.Sprint(n), "1", "x", 0)
		e.Time, _ = time.Parse(time.DateTime, "2020-01-02 "+c.posted)
		add(t, s, e)
		log := sim.Header + e.Learner + ",x,s," + c.logged + ",1\n"
		if !c.same {
			expectImport(t, s, log, Imported{Added: 1})
			continue
		}
		expectImport(t, s, log, Imported{})
		_, _, err := s.DeleteAnswer(t.Context(), e.Learner, "1")
		check(t, err)
		expectImport(t, s, log+e.Learner+",y,s,"+c.logged+",1\n", Imported{Added: 1, Deleted: 1})
	}
}

func TestOneDeletionLeavesOutOneOfADaysAttempts(t *testing.T) {
	s := mustOpen(t, t.TempDir()+"/store")
	add(t, s, entry("a", "1", "x", 0))
	_, _, err := s.DeleteAnswer(t.Context(), "a", "1")
	check(t, err)
	log := sim.Header + strings.Repeat("a,x,s,2020-09-13,1\n", 3)
	expectImport(t, s, log, Imported{Added: 2, Deleted: 1})
	expectImport(t, s, log+"a,x,s,2020-09-13,1\n", Imported{Added: 1, Deleted: 1})
}

func TestASecondMoveBringsTheDeletionsAndGradesSinceTheFirst(t *testing.T) {
	storetest.OnBoth(t, func(t *testing.T, fresh func() string) {
		from, to := mustOpen(t, fresh()), mustOpen(t, fresh())
		add(t, from, entry("a", "1", "x", 0), entry("a", "2", "y", 5), entry("b", "", "x", 0))
		expectImport(t, to, exported(t, from, table.CSV, true), Imported{Added: 3})
		add(t, to, entry("a", "3", "z", 9))
		_, _, err := from.DeleteAnswer(t.Context(), "a", "1")
		check(t, err)
		_, err = from.Regrade("a", "2", false, 1)
		check(t, errors.Join(err, from.Erase(t.Context(), "b")))
		expectImport(t, to, exported(t, from, table.Parquet, true), Imported{Added: 1})
		expectItems(t, to, "a", "yz")
		expectItems(t, to, "b", "")
		if historyOf(t, to, "a")[0].Correct {
			t.Error("the new grade stayed behind")
		}

		// Marks that came over must not keep out what the first store has taken since.
		add(t, from, entry("a", "1", "x", 1), entry("b", "new", "v", 0))
		for revision, correct := range []bool{true, false} {
			_, err = from.Regrade("a", "2", correct, int64(2+revision))
			check(t, err)
			expectImport(t, to, exported(t, from, table.CSV, true), Imported{Added: 3 - 2*revision})
			if historyOf(t, to, "a")[1].Correct != correct {
				t.Errorf("revision %d stayed behind", 2+revision)
			}
		}
		expectItems(t, to, "a", "xyz")
		expectItems(t, to, "b", "v")

		check(t, errors.Join(from.Erase(t.Context(), "a"), from.Erase(t.Context(), "b")))
		for _, encoding := range []table.Encoding{table.CSV, table.JSONLines, table.Parquet} {
			onlyMarks := mustOpen(t, fresh())
			expectImport(t, onlyMarks, exported(t, from, encoding, true), Imported{})
			expectImport(t, onlyMarks, sim.Header+"b,x,s,5,1\n", Imported{Deleted: 1})
		}
	})
}

func TestAnErasureThatIsImportedLeavesNoByte(t *testing.T) {
	folder := t.TempDir()
	from, to := mustOpen(t, t.TempDir()+"/store"), mustOpen(t, folder+"/store")
	add(t, from, entry("<pupil>", "1", "x", 0))
	expectImport(t, to, exported(t, from, table.CSV, true), Imported{Added: 1})
	check(t, from.Erase(t.Context(), "<pupil>"))
	expectImport(t, to, exported(t, from, table.CSV, true), Imported{})
	if bytes.Contains(filesOf(t, folder), []byte("<pupil>")) {
		t.Error("the id is still in the files")
	}
}

func TestWithNoTimesADeletionHoldsOnlyAtItsPlace(t *testing.T) {
	s := mustOpen(t, t.TempDir()+"/store")
	expectImport(t, s, untimed+"a,v,s,1\nb,v,s,1\n", Imported{Added: 2})
	for _, learner := range []string{"a", "b"} {
		add(t, s, entry(learner, "1", "x", 0))
		_, _, err := s.DeleteAnswer(t.Context(), learner, "1")
		check(t, err)
	}
	expectImport(t, s, untimed+"a,v,s,1\na,x,s,1\na,x,s,1\nb,v,s,1\nb,y,s,1\nb,x,s,1\n", Imported{Added: 3, Deleted: 1})
	expectItems(t, s, "a", "vx")
	expectItems(t, s, "b", "vyx")
}

func filesOf(t *testing.T, folder string) (all []byte) {
	paths, _ := filepath.Glob(folder + "/*")
	for _, path := range paths {
		content, err := os.ReadFile(path)
		check(t, err)
		all = append(all, content...)
	}
	return all
}

func litteredPages(t *testing.T, s *Store) (count int) {
	var page []byte
	check(t, s.reader.query(getPages, nil, []any{new(int), &page}, func() error {
		if isLittered(page) {
			count++
		}
		return nil
	}))
	return count
}

// The answers are of many sizes and come in no order, so that SQLite moves them between pages.
func TestErasureLeavesNoByteInSQLitesFiles(t *testing.T) {
	if testing.Short() {
		t.Skip("it writes many pages")
	}
	const learners = 30
	folder, rng := t.TempDir(), rand.New(rand.NewPCG(1, 0))
	s, name := mustOpen(t, folder+"/store"), func(n int) string { return fmt.Sprintf("<pupil %d>", n) }
	write := func(first, answers int) {
		var entries []Entry
		for range answers {
			who := name(first + rng.IntN(learners-first))
			entries = append(entries, entry(who, fmt.Sprint(who, rng.Int()),
				strings.Repeat(who, 1+rng.IntN(1<<rng.IntN(10))), rng.Int64N(1000)))
		}
		add(t, s, entries...)
	}
	write(0, 1000)
	check(t, s.Close()) // what an earlier server left counts too
	s = mustOpen(t, folder+"/store")
	before := litteredPages(t, s)
	check(t, s.Erase(t.Context(), "nobody"))
	if before == 0 || litteredPages(t, s) > 0 {
		t.Errorf("%d of %d pages are still littered", litteredPages(t, s), before)
	}
	for n := range learners - 1 {
		write(n, 60)
		k := keyOf(name(n))
		if files := filesOf(t, folder); !bytes.Contains(files, []byte(name(n))) || !bytes.Contains(files, k[:]) {
			t.Fatal("the search cannot find a learner who is there")
		}
		check(t, s.Erase(t.Context(), name(n)))
		if files := filesOf(t, folder); bytes.Contains(files, []byte(name(n))) || bytes.Contains(files, k[:]) {
			t.Errorf("%s is still in the files", name(n))
		}
	}
	_, err := s.Check(t.Context())
	check(t, err)
}

func TestErasureSaysWhenAReaderHoldsTheBytes(t *testing.T) {
	folder := t.TempDir()
	s := mustOpen(t, folder+"/store")
	add(t, s, entry("<pupil>", "1", "x", 0))
	reading, err := s.db.Query("select * from cldkt_answers")
	check(t, err)
	reading.Next()
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if err := s.Erase(ctx, "<pupil>"); !errors.Is(err, ErrNotWiped) {
		t.Errorf("got %v", err)
	}
	expectItems(t, s, "<pupil>", "")
	check(t, reading.Close())
	check(t, s.Erase(t.Context(), "<pupil>"))
	if bytes.Contains(filesOf(t, folder), []byte("<pupil>")) {
		t.Error("the second try left them too")
	}
}
