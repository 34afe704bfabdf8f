package store

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"

	"cldkt-gpu/data"
	"cldkt-gpu/serve/storetest"
	"cldkt-gpu/train/traintest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func mustOpen(t testing.TB, address string) *Store {
	t.Helper()
	s, err := Open(t.Context(), address)
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	return s
}

// onBoth runs a test on an empty store of each kind.
func onBoth(t *testing.T, test func(t *testing.T, s *Store)) {
	storetest.OnBoth(t, func(t *testing.T, fresh func() string) { test(t, mustOpen(t, fresh())) })
}

const start = 1_600_000_000

// entry is a right answer, so many seconds after the start.
func entry(learner, id, item string, seconds int64) Entry {
	return Entry{
		learner, Record{
			ID: id, Answer: data.Answer{Question: data.Question{Skills: []string{"s"}, Item: item,
				Time: time.Unix(start+seconds, 0)}, Correct: true},
		},
	}
}

func add(t testing.TB, s *Store, entries ...Entry) Receipt {
	t.Helper()
	receipts, err := s.Add(entries, func(time.Time) time.Time { return time.Unix(start+1000, 0) })
	check(t, err)
	return receipts[len(receipts)-1]
}

func historyOf(t testing.TB, s *Store, learner string) []Record {
	t.Helper()
	all, err := s.Since(learner, Version{})
	check(t, err)
	return all.Records
}

func expectItems(t *testing.T, s *Store, learner, want string) {
	t.Helper()
	got := ""
	for _, r := range historyOf(t, s, learner) {
		got += r.Item
	}
	if got != want {
		t.Errorf("%q answered %q, want %q", learner, got, want)
	}
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got %v, want one line with %q", err, want)
	}
}

func TestAReaderGoesBackOnlyAfterALateAnswerOrADeletion(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		var known Version
		expect := func(diverged bool, records int) {
			t.Helper()
			changes, err := s.Since("a", known)
			if changes.Diverged != diverged {
				t.Errorf("diverged: %t", changes.Diverged)
			} else if diverged {
				changes, err = s.Since("a", Version{})
			}
			known = changes.Version
			if err != nil || len(changes.Records) != records {
				t.Errorf("%+v (%v)", changes, err)
			}
		}
		expect(false, 0)
		add(t, s, entry("a", "1", "b", 10))
		expect(false, 1)
		add(t, s, entry("a", "2", "\xff\x00", 10))
		expect(false, 1)
		expect(false, 0)
		add(t, s, entry("a", "3", "a", -2*start))
		expect(true, 3)
		expectItems(t, s, "a", "ab\xff\x00")
		_, _, err := s.DeleteAnswer(t.Context(), "a", "1")
		check(t, err)
		add(t, s, entry("a", "4", "b", 10))
		expect(true, 3)
		check(t, s.Erase(t.Context(), "a"))
		expect(true, 0)
	})
}

func TestRetriesAreFoundAmongAnswersOfOneMoment(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		sent := []Entry{entry("a", "1", "v", 5), entry("a", "", "w", 5), entry("a", "", "x", 9),
			entry("a", "2", "y", 5), entry("a", "", "z", 1)}
		for _, e := range sent {
			if add(t, s, e).Duplicate {
				t.Errorf("%v is new", e)
			}
		}
		for _, e := range sent {
			e.ID = ""
			if !add(t, s, e).Duplicate {
				t.Errorf("%v is a retry", e)
			}
		}
		if !add(t, s, entry("b", "1", "v", 5), entry("b", "1", "v", 5), entry("b", "", "v", 5)).Duplicate {
			t.Error("a retry within one call is new")
		}
		expectItems(t, s, "a", "zvwyx")
		expectItems(t, s, "b", "v")
	})
}

func TestARefusalDropsItsOwnCallAndNoOther(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		var calls sync.WaitGroup
		for i := range 40 {
			calls.Go(func() {
				entries := []Entry{entry("a", fmt.Sprint(i), "x", 0), entry("a", fmt.Sprint(i), "xy"[i%2:][:1], 0)}
				_, err := s.Add(entries, nil)
				if refusal, _ := errors.AsType[*Refusal](err); i%2 == 0 && err != nil ||
					i%2 == 1 && (!errors.Is(err, ErrConflict) || refusal.Entry != 1) {
					t.Errorf("call %d: %v", i, err)
				}
			})
		}
		calls.Wait()
		expectItems(t, s, "a", strings.Repeat("x", 20))
	})
}

func TestAFullHistoryTakesOnlyRetries(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		add(t, s, entry("a", "1", "x", 0))
		_, err := s.db.Exec("update cldkt_learners set answers = $1", MaxHistory-1)
		check(t, err)
		add(t, s, entry("a", "2", "x", 0), entry("a", "1", "x", 0))
		if _, err := s.Add([]Entry{entry("a", "3", "x", 0)}, nil); !errors.Is(err, ErrFull) {
			t.Errorf("got %v", err)
		}
	})
}

// A scan of a learner's answers would make their writes take quadratic time.
func TestSQLiteFindsEveryRowByItsWholeKey(t *testing.T) {
	s := mustOpen(t, t.TempDir()+"/store")
	for st, searches := range map[*statement][]string{
		lookUpAnswer: {"cldkt_answers_by_id (id_key=?)", "cldkt_answers_by_tie (tie_key=?)",
			"(learner=? AND moment=?)"},
		getHistory:  {"(learner=? AND (moment,number)>(?,?))"},
		dropAnswer:  {"(learner=? AND moment=? AND number=?)"},
		mayHaveTwin: {"(learner=? AND moment>? AND moment<?)"},
		getNearby:   {"(learner=? AND moment>? AND moment<?)"},
		mendLatest:  {"SEARCH l USING PRIMARY KEY (learner=?)", "SEARCH a USING PRIMARY KEY (learner=?)"},
		putName:     {"(learner=?)"},
	} {
		rows, err := s.db.Query("explain query plan "+st.sql(s.engine), make([]any, len(strings.Fields(st.types)))...)
		check(t, err)
		var plan, line string
		for rows.Next() {
			check(t, rows.Scan(new(int), new(int), new(int), &line))
			plan += line + "\n"
		}
		for _, search := range searches {
			if !strings.Contains(plan, search) || strings.Contains(plan, "TEMP B-TREE") {
				t.Errorf("no search by %s in\n%s", search, plan)
			}
		}
	}
}

func TestReplicasStartTogetherAndShareEveryAnswer(t *testing.T) {
	address := storetest.Shared(t).Fresh(t)
	var replicas sync.WaitGroup
	for range 4 {
		replicas.Go(func() {
			s, err := Open(t.Context(), address)
			if err != nil {
				t.Error(err)
				return
			}
			defer s.Close()
			for i := range 50 {
				if _, err := s.Add([]Entry{entry(fmt.Sprint(i%3), fmt.Sprint(i), "x", int64(i%7)),
					entry(fmt.Sprint((i+1)%3), "", fmt.Sprint("y", i), 0)}, nil); err != nil {
					t.Error(err)
				}
			}
		})
	}
	replicas.Wait()
	if census, err := mustOpen(t, address).Check(t.Context()); err != nil ||
		census != (Census{Learners: 3, Answers: 100}) {
		t.Errorf("%v (%v)", census, err)
	}
}

func TestOpenRefusesAndSparesWhatIsNotItsOwn(t *testing.T) {
	t.Chdir(t.TempDir())
	mustOpen(t, "busy")
	check(t, errors.Join(os.WriteFile("log.csv", []byte(traintest.Course.CSV()), 0o600),
		os.WriteFile("byte", []byte("x"), 0o600)))
	check(t, mustOpen(t, "newer").Close())
	for path, change := range map[string]string{"newer": "update cldkt_settings set value = '3'",
		"foreign": "create table theirs (x)"} {
		db, err := sql.Open("sqlite", path)
		check(t, err)
		_, err = db.Exec(change)
		check(t, errors.Join(err, db.Close()))
	}
	db, err := bolt.Open("bolt", 0o600, nil)
	check(t, err)
	check(t, db.Close())
	for path, want := range map[string]string{"busy": "another server", "log.csv": "not a store", "byte": "not a store",
		"newer":   `format "3"`,
		"foreign": "another program", "bolt": "another program", "absent/store": "cannot open the store absent/store",
		".": "cannot open"} {
		before, _ := os.ReadFile(path)
		_, err := Open(t.Context(), path)
		expectError(t, err, want)
		if after, _ := os.ReadFile(path); string(after) != string(before) {
			t.Errorf("%s was changed", path)
		}
	}
	if _, err := OpenToRead(t.Context(), "absent"); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("reading a store that is not there: %v", err)
	}
}

func TestAFileMayHaveAnyNameAndIsPrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has other rules for both")
	}
	t.Chdir(t.TempDir())
	const name = "a b?c=1#d%20é.db"
	add(t, mustOpen(t, name), entry("a", "1", "x", 0))
	files, _ := os.ReadDir(".")
	for _, file := range files {
		if info, _ := file.Info(); !strings.HasPrefix(file.Name(), name) || info.Mode().Perm() != 0o600 {
			t.Errorf("%s has mode %v", file.Name(), info.Mode())
		}
	}
}

func TestNoErrorShowsAPassword(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, address := range []string{"postgres://u:top@secret@db/kt", "postgres://u:12/secret@db/kt",
		"postgres://u:secret%zz@db/kt",
		"postgres://u:1?secret@db/kt", "postgres://u:secret@db:port/kt",
		"postgres://db/kt?password=secret&sslmode=maybe",
		"mysql://u:secret@db/kt", "postgres:/u:secret@db/kt", "host=db password=secret",
		"Host=db;Username=u;Password=secret", "Server=db;Uid=u;Pwd=secret;", "u:secret@db/kt", "u:secret@tcp(db)/kt",
		"jdbc:postgresql://db/kt?password=secret", "POSTGRES://u:secret@db/kt", "host=db dbname=secret"} {
		if _, err := engineFor(address); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: %v", address, err)
		}
	}
	address := storetest.Shared(t).Fresh(t)
	_, err := Open(t.Context(), strings.NewReplacer(storetest.Password, "secret", "sslmode=disable", "sslmode=prefer").
		Replace(address))
	expectError(t, err, "password authentication failed")
	s := mustOpen(t, address)
	if text := fmt.Sprint(err, s, s.Backup(t.Context(), "copy")); strings.Contains(text, "secret") ||
		strings.Contains(text, storetest.Password) {
		t.Error(text)
	}
}

func TestWritesGoOnOnceTheDatabaseTakesThemAgain(t *testing.T) {
	s := mustOpen(t, storetest.Shared(t).Fresh(t))
	check(t, s.transact(nil, func(w *session) error {
		return w.exec(&statement{text: "set default_transaction_read_only = on"})
	}))
	expectError(t, s.Writable(), "read-only")
	check(t, s.Writable())
}

func TestOnANetworkFileSystemThereIsNoWriteAheadLog(t *testing.T) {
	folder := t.TempDir()
	local := mustOpen(t, folder+"/store")
	add(t, local, entry("<pupil>", "1", "x", 0))
	check(t, local.Close())
	defer func(was func(string) bool) { isRemote = was }(isRemote)
	isRemote = func(string) bool { return true }
	s := mustOpen(t, folder+"/store")
	add(t, s, entry("b", "1", "x", 0))
	check(t, errors.Join(s.Erase(t.Context(), "<pupil>"), s.Writable(), s.Backup(t.Context(), t.TempDir()+"/copy")))
	expectItems(t, s, "b", "x")
	if _, err := os.Stat(folder + "/store-wal"); err == nil || bytes.Contains(filesOf(t, folder), []byte("<pupil>")) {
		t.Errorf("there is a log (%v), or the erased learner's id", err)
	}
}

func TestAnotherProgramsUpkeepIsNoReplacement(t *testing.T) {
	path := t.TempDir() + "/store"
	s := mustOpen(t, path)
	add(t, s, entry("a", "1", "x", 0))
	other, err := sql.Open("sqlite", path)
	check(t, err)
	_, err = other.Exec("analyze; pragma wal_checkpoint(truncate)")
	check(t, errors.Join(err, other.Close()))
	add(t, s, entry("a", "2", "y", 1))
}

func TestWritesFailWhileAStoresFileIsAway(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be moved there")
	}
	for _, name := range []string{"store", "store-wal"} {
		t.Chdir(t.TempDir())
		s := mustOpen(t, "store")
		add(t, s, entry("a", "1", "x", 0))
		check(t, os.Rename(name, "away"))
		_, err := s.Add([]Entry{entry("a", "2", "y", 1)}, nil)
		for _, err := range []error{err, s.Writable(), s.Readable()} {
			expectError(t, err, "removed or replaced")
		}
		check(t, os.Rename("away", name))
		add(t, s, entry("a", "3", "z", 2))
		expectItems(t, s, "a", "xz")
		check(t, s.Close())
	}
}
