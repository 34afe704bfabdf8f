package store

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"cldkt-gpu/internal/table"
	"cldkt-gpu/serve/storetest"
	"cldkt-gpu/train/traintest"
)

func TestChangedRowsAreNeverServed(t *testing.T) {
	storetest.OnBoth(t, func(t *testing.T, fresh func() string) {
		for _, change := range []string{
			"delete from cldkt_answers where number = 2",
			"delete from cldkt_learners",
			"update cldkt_answers set moment = moment + 1 where number = 1",
			"update cldkt_answers set body = (select body from cldkt_answers where number = 1) where number = 2",
			"update cldkt_answers set body = learner",
		} {
			s := mustOpen(t, fresh())
			add(t, s, entry("a", "1", "x", 0), entry("a", "2", "y", 5))
			_, err := s.db.Exec(change)
			check(t, err)
			_, readErr := s.Since("a", Version{})
			_, checkErr := s.Check(t.Context())
			_, exportErr := s.Export(t.Context(), io.Discard, table.Format{}, false)
			for _, err := range []error{readErr, checkErr, exportErr} {
				expectError(t, err, ErrDamaged.Error())
			}
			check(t, s.Erase(t.Context(), "a"))
			_, err = s.Check(t.Context())
			check(t, err)
		}
	})
}

// spoil cuts a file, or overwrites a byte or a stretch of it.
func spoil(rng *rand.Rand, file []byte) []byte {
	file, at := slices.Clone(file), 1+rng.IntN(len(file)-1)
	stretch := file[at:min(at+1<<rng.IntN(13), len(file))]
	switch rng.IntN(4) {
	case 0:
		return file[:at]
	case 1:
		clear(stretch)
	default:
		for i := range stretch {
			stretch[i] ^= byte(1 + rng.IntN(255))
		}
	}
	return file
}

func TestADamagedFileGivesOneLineOrTheTrueAnswers(t *testing.T) {
	t.Chdir(t.TempDir())
	s, want := mustOpen(t, "sound"), map[string][]Record{}
	log := logOf(t, traintest.Course.CSV())
	_, err := s.Import(t.Context(), log)
	check(t, err)
	for _, learner := range log.Learners {
		want[learner] = historyOf(t, s, learner)
	}
	check(t, s.Close())
	file, err := os.ReadFile("sound")
	check(t, err)
	rng, refused, tries := rand.New(rand.NewPCG(1, 0)), 0, 200
	if testing.Short() {
		tries = 20
	}
	for try := range tries {
		path := fmt.Sprint("spoilt", try)
		check(t, os.WriteFile(path, spoil(rng, file), 0o600))
		s, err := Open(t.Context(), path)
		if err == nil {
			for _, learner := range log.Learners {
				got, readErr := s.Since(learner, Version{})
				if readErr != nil {
					err = readErr
				} else if !reflect.DeepEqual(got.Records, want[learner]) {
					t.Errorf("try %d: %s has other answers", try, learner)
				}
			}
			if _, checkErr := s.Check(t.Context()); err != nil && checkErr == nil {
				t.Errorf("try %d: the check missed that %v", try, err)
			}
			check(t, s.Close())
		}
		if err != nil {
			refused++
			expectError(t, err, "damaged")
		}
	}
	if refused < tries/2 {
		t.Errorf("only %d of %d were refused", refused, tries)
	}
}

func TestABackupIsWholeWhileAnswersArrive(t *testing.T) {
	t.Chdir(t.TempDir())
	s, written := mustOpen(t, "store"), make(chan int, 200)
	go func() {
		defer close(written)
		for i := range cap(written) {
			if _, err := s.Add([]Entry{entry("a", fmt.Sprint(i), "x", 0), entry("b", fmt.Sprint(i), "x", 0)},
				nil); err != nil {
				t.Error(err)
			}
			written <- i + 1
		}
	}()
	reader, err := OpenToRead(t.Context(), "store")
	check(t, err)
	defer reader.Close()
	for acknowledged := range written {
		if acknowledged%40 == 1 {
			check(t, reader.Backup(t.Context(), "copy"))
			restored := mustOpen(t, "copy")
			if a, b := len(historyOf(t, restored, "a")), len(historyOf(t, restored, "b")); a != b || a < acknowledged {
				t.Errorf("the copy has %d and %d answers, after %d each", a, b, acknowledged)
			}
			expectError(t, reader.Backup(t.Context(), "copy"), "in use")
			check(t, restored.Close())
		}
	}

	good, _ := os.ReadFile("copy")
	_, err = s.db.Exec("delete from cldkt_answers where number = 7")
	check(t, err)
	err = reader.Backup(t.Context(), "copy")
	if kept, _ := os.ReadFile("copy"); !errors.Is(err, ErrDamaged) || !bytes.Equal(kept, good) {
		t.Errorf("a damaged store replaced a good copy: %v", err)
	}
	if files, _ := os.ReadDir("."); slices.ContainsFunc(files, func(f os.DirEntry) bool {
		return strings.Contains(f.Name(), "draft")
	}) {
		t.Errorf("a draft is left among %v", files)
	}
}
