package store

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	bolt "go.etcd.io/bbolt"

	"cldkt-gpu/bench/sim"
	"cldkt-gpu/internal/table"
)

// writeFormat1 lays entries out as 0.1.0 did. The command's tests have a file that 0.1.0 itself wrote.
func writeFormat1(t *testing.T, path, imported string, entries ...Entry) {
	db, err := bolt.Open(path, 0o600, nil)
	check(t, err)
	check(t, db.Update(func(tx *bolt.Tx) error {
		meta, _ := tx.CreateBucket(metaBucket)
		imports, _ := tx.CreateBucket(importsBucket)
		learners, _ := tx.CreateBucket(learnersBucket)
		err := errors.Join(meta.Put([]byte("version"), []byte("1")), imports.Put([]byte(imported), []byte{1}))
		counts := map[key]uint64{}
		number := binary.BigEndian.AppendUint64
		for i, e := range entries {
			k, id := keyOf(e.Learner), keyOf(e.ID)
			counts[k]++
			place := number(number(append(k[:], answerKey), uint64(e.Time.UnixMilli())^timeBias), uint64(i))
			err = errors.Join(err, learners.Put(place, e.encode()),
				learners.Put(append(k[:], headKey), number(number(nil, counts[k]), 1)))
			if e.ID != "" {
				err = errors.Join(err, learners.Put(slices.Concat(k[:], []byte{idKey}, id[:]), place))
			}
		}
		return err
	}))
	check(t, db.Close())
}

func TestFormat1KeepsItsLearnersRetriesAndImports(t *testing.T) {
	t.Chdir(t.TempDir())
	const importedBefore = sim.Header + "logged,x,s,1600000000,1\ndeleted,x,s,1600000000,1\n"
	writeFormat1(t, "store", logOf(t, importedBefore).Summary.Checksum, entry("a", "1", "y", 5), entry("a", "", "z", 5),
		entry("a", "2", "x", -2*start),
		entry(" old", "1", "v", 0), entry("old", "1", "w", 0), entry("logged", "", "x", 0), entry("silent", "", "x", 0),
		entry("12.0", "", "x", 0))
	s := mustOpen(t, "store")
	if census, err := s.Check(t.Context()); err != nil || s.Migrated != 8 || census != (Census{6, 8, 6}) {
		t.Fatalf("migrated %d: %v (%v)", s.Migrated, census, err)
	}
	if !add(t, s, entry("a", "1", "y", 5)).Duplicate || !add(t, s, entry("a", "", "z", 5)).Duplicate {
		t.Error("a retry is new")
	}
	expectImport(t, s, importedBefore, Imported{})
	for learner, want := range map[string]string{"a": "xyz", " old": "v", "old": "w", "old ": "w", "deleted": "",
		"12.0 ": "x", "12": ""} {
		expectItems(t, s, learner, want)
	}
	file := exported(t, s, table.CSV, true)
	for _, id := range []string{"a", "old", "logged", keyOf(" old").alias(), keyOf("silent").alias()} {
		if !strings.Contains(file, "\n"+id+",") {
			t.Errorf("%s is not in\n%s", id, file)
		}
	}
	elsewhere := mustOpen(t, "elsewhere")
	expectImport(t, elsewhere, file, Imported{Added: 8})
	expectItems(t, elsewhere, "silent", "x")
	expectItems(t, elsewhere, " old", "v")

	for range 2 {
		check(t, s.Erase(t.Context(), " old"))
	}
	add(t, s, entry(" old", "1", "v", 0))
	expectItems(t, s, " old", "")
	expectItems(t, s, "old", "w")
}

func someEntries() (entries []Entry) {
	for i := range 600 {
		entries = append(entries, entry(fmt.Sprint(i%20), fmt.Sprint(i), "x", int64(i)))
	}
	return entries
}

func TestAMigrationThatIsCutShortStartsAgain(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFormat1(t, "store", "none", someEntries()...)
	before, _ := os.ReadFile("store")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := (&sqliteFile{path: "store"}).migrateAndRelease(ctx)
	if after, _ := os.ReadFile("store"); !errors.Is(err, context.Canceled) || !bytes.Equal(before, after) {
		t.Fatalf("the old file was changed, or the error is %v", err)
	}
	for _, ending := range sqliteEndings {
		check(t, os.WriteFile("store"+draftEnding+ending, []byte("left by a kill"), 0o600))
	}
	s, err := OpenToRead(t.Context(), "store")
	check(t, err)
	if files, _ := os.ReadDir("."); s.Close() != nil || s.Migrated != 600 ||
		strings.Contains(fmt.Sprint(files), draftEnding) {
		t.Errorf("migrated %d, and left %v", s.Migrated, files)
	}
	if again := mustOpen(t, "store"); again.Migrated != 0 || len(historyOf(t, again, "7")) != 30 {
		t.Errorf("migrated %d again", again.Migrated)
	}
}

func (f *sqliteFile) migrateAndRelease(ctx context.Context) (int, error) {
	defer func() { _ = f.unlock() }()
	return f.migrate(ctx, f.path)
}

// Format 1 has no checksums, so a changed item or outcome cannot be seen.
func TestADamagedFormat1IsRefusedInOneLineAndKept(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFormat1(t, "sound", "none", someEntries()...)
	file, _ := os.ReadFile("sound")
	rng, refused, tries := rand.New(rand.NewPCG(1, 0)), 0, 100
	if testing.Short() {
		tries = 10
	}
	for try := range tries {
		path, spoilt := fmt.Sprint("spoilt", try), spoil(rng, file)
		check(t, os.WriteFile(path, spoilt, 0o600))
		s, err := Open(t.Context(), path)
		if err == nil {
			check(t, s.Close())
			if s.Migrated != 600 {
				t.Errorf("try %d: %d answers were migrated", try, s.Migrated)
			}
			continue
		}
		refused++
		expectError(t, err, "damaged")
		if kept, _ := os.ReadFile(path); !bytes.Equal(kept, spoilt) {
			t.Errorf("try %d: the file was changed", try)
		}
	}
	if refused == 0 {
		t.Error("none was refused")
	}
}
