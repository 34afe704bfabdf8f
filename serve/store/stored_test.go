package store

import (
	"os"
	"testing"

	"cldkt-gpu/data"
	"cldkt-gpu/internal/table"
)

// Each store of testdata imported log.csv, took the answers 1 and 2 of learner a, deleted 1, and erased learner b.
// Release 0.3.0 wrote one. In the other, which the export is of, answer 2 was also regraded. None may be written again.
func TestStoresAndExportsThatUsersKeptOpenWhole(t *testing.T) {
	folder := t.TempDir()
	check(t, os.CopyFS(folder, os.DirFS("testdata")))
	t.Chdir(folder)
	read := func(name string) string {
		text, err := os.ReadFile(name)
		check(t, err)
		return string(text)
	}
	original, export := read("log.csv"), read("customs-export.csv")
	released, current := mustOpen(t, "0.3.0.db"), mustOpen(t, "customs.db")
	releasedMoved, currentMoved := mustOpen(t, "first"), mustOpen(t, "second")
	expectImport(t, releasedMoved, exported(t, released, table.CSV, true), Imported{Added: 16})
	expectImport(t, currentMoved, export, Imported{Added: 16})
	flags := data.Options{Columns: map[string]string{"user": "who", "correct": "points"},
		Spelling: data.Spelling{PassScore: new(60.0), TimeUnit: "ms"}}
	// A model of the released store cannot know how its log was read.
	inherited, err := released.Log(t.Context(), data.Options{})
	check(t, err)
	check(t, os.WriteFile("other.csv", []byte("user_id,item_id,correct\nz,x,1\n"), 0o600))
	_, err = released.ImportFiles(t.Context(), []string{"other.csv"},
		data.Options{Trained: new(inherited.Summary.ForModel())}, acceptAny)
	expectError(t, err, "give its reading flags once more")
	for s, options := range map[*Store]data.Options{released: flags, releasedMoved: flags, current: {},
		currentMoved: {}} {
		if got := importFile(t, s, original, options); got.Added > 0 || got.Deleted > 0 && s != currentMoved {
			t.Errorf("%s: its own log gave %+v", s, got)
		}
		longer := original + "a,v,s,4000,80\na,u,s,6000,80\nb,u,s,6000,80\n"
		if got := importFile(t, s, longer, data.Options{}); got != (Imported{Added: 1, Deleted: 5}) {
			t.Errorf("%s: a longer log gave %+v", s, got)
		}
		expectItems(t, s, "a", "xyzwu")
		expectItems(t, s, "b", "")
		log, err := s.Log(t.Context(), data.Options{})
		check(t, err)
		if was := log.Summary.Reading(); log.Len() != 17 || !was.RelativeTimes || was.Spelling.TimeUnit != "ms" {
			t.Errorf("%s gives\n%s", s, log.Summary.Long())
		}
		regraded := s == current || s == currentMoved
		if result, err := s.Regrade("a", "2", true, 5); err != nil || result.Stale != regraded {
			t.Errorf("%s: %+v (%v)", s, result, err)
		}
	}
}
