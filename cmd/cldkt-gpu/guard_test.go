package main

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"

	"cldkt-gpu/model"
)

// fileFlags lists the flags of a command that name a file or a folder.
func fileFlags(command *cli.Command) (names []string) {
	for _, flag := range command.Flags {
		text, isText := flag.(*cli.StringFlag)
		list, isList := flag.(*cli.GenericFlag)
		if isText && text.TakesFile || isList && list.TakesFile {
			names = append(names, flag.Names()[0])
		}
	}
	return names
}

// withInputs starts a command on log.csv, and gives it other.csv by each flag for an input.
func withInputs(command *cli.Command) (args, inputs []string) {
	args = []string{command.Name}
	if strings.HasPrefix(command.ArgsUsage, "DIR") {
		args, inputs = append(args, "run"), []string{filepath.Join("run", model.FileName)}
	}
	if strings.Contains(command.ArgsUsage, "DATA") {
		args, inputs = append(args, "log.csv"), append(inputs, "log.csv", "./run/../log.csv", "link.csv")
	}
	for _, flag := range fileFlags(command) {
		if slices.Contains(inputFlags, flag) {
			args, inputs = append(args, "--"+flag, flag+".csv"), append(inputs, flag+".csv")
		}
	}
	return args, inputs
}

func TestNoOutputOfAnyCommandReplacesAnInput(t *testing.T) {
	besideTinyLog(t)
	stdoutOf(t, quickRun("--out run")...)
	succeed(t, os.Link("log.csv", "link.csv"))
	for _, flag := range inputFlags {
		putFile(t, flag+".csv", "mine")
	}
	tried := 0
	for _, command := range commands() {
		args, inputs := withInputs(command)
		for _, flag := range fileFlags(command) {
			_, outIsFolder := filesInFolder[command.Name]
			if slices.Contains(inputFlags, flag) || flag == "out" && outIsFolder {
				continue
			}
			for _, input := range inputs {
				before := fileText(t, input)
				expectRefusal(t, "write to another file", append(slices.Clone(args), "--"+flag, input)...)
				if fileText(t, input) != before {
					t.Fatalf("%s --%s replaced %s", command.Name, flag, input)
				}
				tried++
			}
		}
	}
	if tried < 50 {
		t.Errorf("only %d were tried", tried)
	}
}

func TestOutputsKeepOutOfInputFoldersAndOfEachOther(t *testing.T) {
	besideTinyLog(t)
	stdoutOf(t, quickRun("--out run")...)
	succeed(t, os.Mkdir("logs", 0o700))
	putFile(t, "logs/a.csv", tinyLog(0, 30))
	putFile(t, "run/report.html", tinyLog(0, 30))
	succeed(t, os.Symlink("../log.csv", "logs/b.csv"))
	for line, want := range map[string]string{
		"predict run logs --out log.csv":                     "by a link",
		"compare logs --report logs/page.html":               "write to another folder",
		"folds logs --pykt logs/pykt":                        "write to another folder",
		"predict run log.csv --out p.csv --origins ./p.csv":  "two outputs",
		"predict run log.csv --out other/" + model.FileName:  "a model's own file",
		"train run/report.html --out run --overwrite":        "is an input",
		"compare log.csv --outside a=p.csv --report ./p.csv": "is an input",
	} {
		expectRefusal(t, want, strings.Fields(line)...)
	}
	stdoutOf(t, "predict", "run", "logs", "--out", "run/p.csv")
}

func TestFilesAboutLearnersAreTheirOwnersAlone(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files have no such permissions")
	}
	besideTinyLog(t)
	stdoutOf(t, quickRun("--out run")...)
	succeed(t, os.Mkdir("out", 0o700))
	putFile(t, "out/replaced.csv", "anyone may read this")
	for _, line := range []string{
		"predict run log.csv --out out/replaced.csv --origins out/origins.json",
		"mastery run log.csv --out out/m.parquet",
		"review run log.csv --out out/r.jsonl.gz", "eval run log.csv --predictions out/e.csv",
		"folds log.csv --out out/f.csv --pykt out/pykt", "report run log.csv --out out/r.html",
	} {
		stdoutOf(t, strings.Fields(line)...)
	}
	files := 0
	succeed(t, filepath.Walk("out", func(path string, info os.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			files++
			if info.Mode().Perm() != 0o600 {
				t.Errorf("%s has the mode %v", path, info.Mode())
			}
		}
		return err
	}))
	if files < 9 {
		t.Errorf("there are only %d files", files)
	}
}

func TestAModelNamesNoLearner(t *testing.T) {
	besideTinyLog(t)
	var log strings.Builder
	log.WriteString("user_id,item_id,skill_id,timestamp,correct,fold,seen by secret4\n")
	for i, row := range strings.Fields(rowsOf(tinyLog(0, 30))) {
		row = strings.NewReplacer("u1,", "SECRET2,", "u3,", "secret\xff,").Replace(row)
		log.WriteString(strings.Replace(row, "u", "secret", 1) + "," + "12345"[i%5:][:1] + ",\n")
	}
	putFile(t, "log.csv", log.String())
	putFile(t, "groups.csv", "user_id,group\nsecret5,a\n")
	said := outputsOf(t, strings.Join(quickRun("--out run groups.csv --where group!=b --where User_ID!=secret7"), " "))
	for _, note := range []string{"look alike", "not UTF-8", "in several folds", "lacks the user_id"} {
		if !strings.Contains(said, note) {
			t.Errorf("no note has %q in\n%s", note, said)
		}
	}
	if strings.Contains(strings.ToLower(fileText(t, filepath.Join("run", model.FileName))), "secret") {
		t.Error("the model holds an id")
	}
}
