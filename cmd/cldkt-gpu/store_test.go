package main

import (
	"os"
	"strings"
	"testing"

	"cldkt-gpu/data"
)

func TestTheStoreCommandOnAStoreOfFormat1(t *testing.T) {
	released, copied := "testdata/stored/0.1.0", t.TempDir()
	succeed(t, os.CopyFS(copied, os.DirFS(released)))
	t.Chdir(copied)
	log, err := data.Read([]string{"new.csv"}, data.Options{})
	succeed(t, err)
	if got := stdoutOf(t, "store", "check"); !strings.Contains(got, "is sound") ||
		!strings.Contains(got, "1 are known only by a hash") {
		t.Error(got)
	}
	stdoutOf(t, "store", "backup", "--out", "copy.db")
	stdoutOf(t, "store", "export", "--store", "copy.db", "--answer-ids", "--out", "all.parquet")
	exported, err := data.Read([]string{"all.parquet"}, data.Options{})
	succeed(t, err)
	if exported.Len() != log.Len() || !strings.HasPrefix(exported.Learners[0], "sha256:") ||
		strings.Count(stdoutOf(t, "store", "export", "--jsonl"), "\n") != log.Len() {
		t.Errorf("exported %d answers of %q, want %d", exported.Len(), exported.Learners, log.Len())
	}

	putFile(t, "cut.db", fileText(t, "copy.db")[:5000])
	for line, want := range map[string]string{
		"store":                              "name one action",
		"store check copy.db":                "the store with --store",
		"store check --out x":                "store check has no flag --out",
		"store backup":                       "with --out",
		"store backup --out learners.db":     "is an input",
		"store export --out ./learners.db":   "is an input",
		"store export --out all.xlsx":        "cannot write all.xlsx",
		"store export --store absent.db":     "cannot open the store absent.db",
		"store check --store cut.db":         "cut short",
		"serve cldkt-plus --store cut.db":    "cut short",
		"store export --store log.csv":       "not a store",
		"store export --store mysql://db/kt": "postgres://USER",
	} {
		expectRefusal(t, want, strings.Fields(line)...)
	}
}

func TestHelpDoesNotShowTheStoresPassword(t *testing.T) {
	t.Setenv("CLDKT_GPU_STORE", "postgres://user:hush@db/kt")
	if help := stdoutOf(t, "serve", "--help") + stdoutOf(t, "store", "--help"); strings.Contains(help, "hush") {
		t.Error(help)
	}
}
