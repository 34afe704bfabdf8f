package store

import (
	"errors"
	"os"
	"strings"
	"testing"

	"time"

	bolt "go.etcd.io/bbolt"

	"cldkt-gpu/bench/sim"
	"cldkt-gpu/data"
	"cldkt-gpu/live"
	"cldkt-gpu/train/traintest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, path string) *Store {
	s, err := Open(path)
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	return s
}

func expectImport(t *testing.T, s *Store, text string, want int) {
	t.Helper()
	if added, err := s.Import(t.Context(), traintest.Read(t, text, data.Answers)); err != nil || added != want {
		t.Fatalf("added %d answers (%v), want %d", added, err, want)
	}
}

func expectItems(t *testing.T, s *Store, learner, want string) {
	t.Helper()
	all, err := s.Since(learner, Version{})
	check(t, err)
	got := ""
	for _, r := range all.Records {
		got += r.Item
	}
	if got != want || all.Version.Answers != len(all.Records) {
		t.Errorf("%s has %d answers, to items %q; want %q", learner, all.Version.Answers, got, want)
	}
}

func add(t *testing.T, s *Store, item string, seconds int64) {
	answer := live.Answer{Question: live.Question{Skills: []string{"s"}, Item: item, Time: time.Unix(seconds, 0)}, Correct: true}
	_, err := s.Add("a", Record{"id " + item, answer}, nil)
	check(t, err)
}

func TestImportAddsOnlyWhatIsMissing(t *testing.T) {
	s := open(t, t.TempDir()+"/store")
	const january = sim.Header + "a,x,s,1600000000,1\nb,x,s,1600000000,0\n"
	add(t, s, "z", 1600000200)
	expectImport(t, s, january, 2)
	check(t, s.Delete("b"))
	expectImport(t, s, january, 0)
	expectItems(t, s, "b", "")
	expectImport(t, s, sim.Header+"a,x,s,1600000000,1\na,y,s,1600000100,1\na,z,s,1600000200,1\n", 1)
	expectItems(t, s, "a", "xyz")
}

func TestALogWithoutTimesMustHoldWholeHistories(t *testing.T) {
	s := open(t, t.TempDir()+"/store")
	const first = "user_id,item_id,skill_id,correct\na,x,s,1\na,y,s,0\n"
	expectImport(t, s, first, 2)
	expectImport(t, s, first+"a,x,s,1\n", 1)
	_, err := s.Import(t.Context(), traintest.Read(t, "user_id,item_id,skill_id,correct\nb,x,s,1\na,z,s,0\n", data.Answers))
	if err == nil || !strings.Contains(err.Error(), "whole histories") {
		t.Errorf("got %v", err)
	}
	expectItems(t, s, "a", "xyx")
	expectItems(t, s, "b", "")
}

func TestAReaderRestartsOnlyAfterALateAnswerOrADeletion(t *testing.T) {
	s := open(t, t.TempDir()+"/store")
	var known Version
	expect := func(restart bool, records int) {
		t.Helper()
		changes, err := s.Since("a", known)
		if err != nil || changes.Restart != restart || len(changes.Records) != records {
			t.Errorf("%+v (%v)", changes, err)
		}
		known = changes.Version
	}
	add(t, s, "b", 10)
	expect(true, 1)
	add(t, s, "\xff", 10)
	expect(false, 1)
	expect(false, 0)
	add(t, s, "a", -10)
	expect(true, 3)
	expectItems(t, s, "a", "ab\xff")
	check(t, s.Delete("a"))
	add(t, s, "d", 20)
	expect(true, 1)
}

func TestOpenRefusesAndSparesWhatIsNotItsOwn(t *testing.T) {
	t.Chdir(t.TempDir())
	open(t, "busy")
	check(t, os.WriteFile("log.csv", []byte(traintest.Course.CSV()), 0o600))
	for path, bucket := range map[string][]byte{"newer": metaBucket, "foreign": []byte("theirs")} {
		db, err := bolt.Open(path, 0o600, nil)
		check(t, err)
		check(t, db.Update(func(tx *bolt.Tx) error {
			b, _ := tx.CreateBucket(bucket)
			return b.Put(versionKey, []byte("2"))
		}))
		check(t, db.Close())
	}
	for path, want := range map[string]string{"busy": "another server", "log.csv": "invalid", "newer": "format 2", "foreign": "another program"} {
		before, _ := os.ReadFile(path)
		_, err := Open(path)
		if after, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), want) || string(after) != string(before) {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestSpacesAroundALearnersIDDoNotHideWhatFormat1Stored(t *testing.T) {
	s, err := Open(t.TempDir() + "/store")
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	err = s.commit(func(tx *bolt.Tx) error {
		return errors.Join(history{tx.Bucket(learnersBucket), hashOf(" old")}.put(Record{ID: "1"}), historyOf(tx, " new").put(Record{ID: "2"}))
	})
	for learner, want := range map[string]int{" old": 1, "old": 0, " new": 1, "new": 1} {
		if changes, readErr := s.Since(learner, Version{}); err != nil || readErr != nil || len(changes.Records) != want {
			t.Errorf("%q has %d answers (%v, %v)", learner, len(changes.Records), err, readErr)
		}
	}
}
