package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"cldkt-gpu/model"
)

// epochWatcher is a standard error that calls a function with the count of epochs reported so far.
type epochWatcher struct {
	epochs  int
	onEpoch func(int)
	// only is what the line of an epoch must say to count.
	only string
}

func (w *epochWatcher) Write(line []byte) (int, error) {
	if bytes.Contains(line, []byte("  loss ")) && bytes.Contains(line, []byte(w.only)) {
		w.epochs++
		w.onEpoch(w.epochs)
	}
	return len(line), nil
}

// interruptAfter presses Ctrl-C at the end of an epoch. It reports false if the run was over by then.
func interruptAfter(t *testing.T, epochs int, args []string) bool {
	t.Helper()
	return interruptAfterThose(t, "", epochs, args)
}

func interruptAfterThose(t *testing.T, saying string, epochs int, args []string) bool {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := run(ctx, args, io.Discard, &epochWatcher{only: saying, onEpoch: func(done int) {
		if done == epochs {
			cancel()
		}
	}})
	if err != nil && (!errors.Is(err, context.Canceled) || !strings.Contains(err.Error(), "--resume")) {
		t.Fatal(err)
	}
	return err != nil
}

// runFiles lists the names in a run's folder, with the content of each tensor file.
func runFiles(t *testing.T, folder string) (files []string) {
	t.Helper()
	top, _ := filepath.Glob(folder + "/*")
	inFolds, _ := filepath.Glob(folder + "/*/*")
	for _, path := range append(top, inFolds...) {
		files = append(files, strings.TrimPrefix(path, folder))
		if filepath.Ext(path) == ".safetensors" {
			files = append(files, fileText(t, path))
		}
	}
	return files
}

// seedThatLearns is a flag under which the best epoch is not the first, so that a run can be stopped
// within one of its final networks.
func seedThatLearns(t *testing.T) string {
	for seed := range 30 {
		flag := fmt.Sprint(" --seed ", seed)
		r := printedBy(t, quickRun(flag+" --out probe")...)
		os.RemoveAll(r.Out)
		if r.BestEpoch > 1 {
			return flag
		}
	}
	t.Fatal("the first epoch is always the best")
	return ""
}

func TestCtrlCAfterEveryEpochKeepsTheBestModelAndResumes(t *testing.T) {
	besideTinyLog(t)
	seed := seedThatLearns(t)
	for _, flags := range []string{seed, seed + " --refit 0", "--model cldkt --members 1 --refit 0"} {
		whole := printedBy(t, quickRun(flags)...).Out
		// Every attempt gains one epoch, so a resume that started afresh would never end.
		stops := 0
		for ; interruptAfter(t, 1, quickRun(flags+" --out stopped --resume")); stops++ {
			if stops > 9 {
				t.Fatal("it does not advance")
			}
			if !(printedBy(t, "eval", "stopped", "log.csv").AUC > 0) {
				t.Error("the model that was kept does not predict")
			}
		}
		stdoutOf(t, quickRun(flags+" --out stopped --resume")...) // the last Ctrl-C cut the report short
		if stops < 2 || !slices.Equal(runFiles(t, "stopped"), runFiles(t, whole)) {
			t.Errorf("%q: after %d stops the run differs from an unbroken one", flags, stops)
		}
		os.RemoveAll("stopped")
	}
}

func TestTheModelKeptAtCtrlCIsTheBestEpoch(t *testing.T) {
	besideTinyLog(t)
	// The member trains alongside, so only the epochs that were validated count.
	interruptAfterThose(t, "valid AUC", 2, quickRun("--out stopped --members 1"))
	stdoutOf(t, quickRun("--out short --epochs 2 --members 1 --refit 0")...)
	if stdoutOf(t, "predict", "stopped", "log.csv") != stdoutOf(t, "predict", "short", "log.csv") {
		t.Error("it differs from a run of two epochs")
	}
}

// killAfter kills the program a moment after it has printed some lines of progress.
func killAfter(t *testing.T, lines int, moment time.Duration, args []string) {
	t.Helper()
	cmd := asProcess(t, args...)
	stderr, err := cmd.StderrPipe()
	if err = errors.Join(err, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	for progress := bufio.NewScanner(stderr); lines > 0 && progress.Scan(); {
		lines--
	}
	time.Sleep(moment)
	_ = cmd.Process.Kill() // it may have finished
	_ = cmd.Wait()
}

func TestThirtyRandomKillsEachResumeToTheSameBits(t *testing.T) {
	besideTinyLog(t)
	rng := rand.New(rand.NewPCG(1, 1))
	for _, c := range []struct {
		flags string
		kills int
	}{{"--epochs 6" + seedThatLearns(t), 20}, {"--cv", 10}} {
		whole := &epochWatcher{onEpoch: func(int) {}}
		if err := run(t.Context(), quickRun(c.flags+" --out whole --overwrite"), io.Discard, whole); err != nil {
			t.Fatal(err)
		}
		want, resumed := runFiles(t, "whole"), 0
		for kill := range c.kills {
			out := fmt.Sprint("killed", c.kills, "-", kill)
			killAfter(t, rng.IntN(whole.epochs+4), time.Duration(rng.IntN(3000))*time.Microsecond,
				quickRun(c.flags+" --out "+out))
			if slices.ContainsFunc(runFiles(t, out), func(name string) bool {
				return strings.HasSuffix(name, "checkpoint.safetensors")
			}) {
				resumed++
			}
			stdoutOf(t, quickRun(c.flags+" --resume --out "+out)...)
			if !slices.Equal(runFiles(t, out), want) {
				t.Errorf("%s, kill %d: the folder differs from an unbroken run's", c.flags, kill)
			}
		}
		t.Logf("%s: %d of %d kills left a checkpoint", c.flags, resumed, c.kills)
		if resumed == 0 {
			t.Error("no kill fell within training")
		}
	}
}

func TestResumeRefusesAnotherRunAndSaysWhatDiffers(t *testing.T) {
	besideTinyLog(t)
	log := fileText(t, "log.csv")
	interruptAfter(t, 2, quickRun("--out stopped"))
	stdoutOf(t, quickRun("--out finished")...)
	expectRefusal(t, "unfinished run; add --resume", quickRun("--out stopped")...)
	for _, out := range []string{"stopped", "finished"} {
		before, resume := runFiles(t, out), " --resume --out "+out
		for flags, want := range map[string]string{
			"--dim 8 --seed 2": "--dim was 4 and is now 8; --seed was 1 and is now 2",
			"--model dkvmn":    "--model was " + model.Default + " and is now dkvmn",
			"--fold 2":         "the split was fold 1 and is now fold 2",
			"--protocol paper": "--protocol was answers and is now paper",
			"--cv":             "begun without --cv",
			"--overwrite":      "choose one",
		} {
			expectRefusal(t, want, quickRun(flags+resume)...)
		}
		_, first, _ := strings.Cut(tinyLog(0, 1), "\n")
		for want, other := range map[string]string{
			"the data differs (600 answers then, 620 now)": tinyLog(0, 31),
			"the rows are in another order":                tinyLog(1, 29) + first,
		} {
			putFile(t, "log.csv", other)
			expectRefusal(t, want, quickRun(resume)...)
		}
		putFile(t, "log.csv", log)
		if !slices.Equal(runFiles(t, out), before) {
			t.Errorf("a refusal changed %s", out)
		}
	}
	putFile(t, "stopped/checkpoint.safetensors", fileText(t, "stopped/checkpoint.safetensors")[:999])
	expectRefusal(t, "cut short", quickRun("--resume --out stopped")...)
}

func TestResumeFindsTheLatestRunAndOutlivesAnOverwrite(t *testing.T) {
	besideTinyLog(t)
	want := runFiles(t, printedBy(t, quickRun("")...).Out)
	interruptAfter(t, 2, quickRun(""))
	if out := printedBy(t, quickRun("--resume")...).Out; !strings.HasSuffix(out, "-2") ||
		!slices.Equal(runFiles(t, out), want) {
		t.Errorf("it resumed %s, or to other bits", out)
	}
	stdoutOf(t, quickRun("--out run --cv --seed 2")...)
	interruptAfter(t, 2, quickRun("--out run --overwrite"))
	stdoutOf(t, quickRun("--out run --resume")...)
	if !slices.Equal(runFiles(t, "run"), want) {
		t.Error("something of the overwritten run is left")
	}
}

func TestTwoRunsCannotShareAFolder(t *testing.T) {
	besideTinyLog(t)
	second := &epochWatcher{onEpoch: func(done int) {
		if done == 1 {
			for _, flags := range []string{"--out run", "--out run --overwrite", "--out run --cv --resume",
				"--out run/fold5 --overwrite"} {
				expectRefusal(t, "another run is using run", quickRun(flags)...)
			}
		}
	}}
	if err := run(t.Context(), quickRun("--cv --out run"), io.Discard, second); err != nil || second.epochs == 0 {
		t.Fatal(err)
	}
}

func TestOnlyAFinishedRunReplacesAFinishedModel(t *testing.T) {
	besideTinyLog(t)
	for flags, epochs := range map[string]int{"--out one": 2, "--out five --cv": 15} {
		out := printedBy(t, quickRun(flags+" --seed 2")...).Out
		models := func() (contents []string) {
			paths, _ := filepath.Glob(out + "/fold?/" + model.FileName)
			for _, path := range append(paths, filepath.Join(out, model.FileName)) {
				content, _ := os.ReadFile(path)
				contents = append(contents, string(content))
			}
			return contents
		}
		before := models()
		for _, how := range []string{" --overwrite", " --resume"} {
			if !interruptAfter(t, epochs, quickRun(flags+how)) || !slices.Equal(models(), before) {
				t.Errorf("%s%s: the run was not stopped, or changed a model", flags, how)
			}
			epochs = 1
		}
		stdoutOf(t, quickRun(flags+" --resume")...)
		if slices.Equal(models(), before) {
			t.Errorf("%s: the finished run replaced nothing", flags)
		}
	}
}

func TestEveryCommandSaysThatAModelWasInterrupted(t *testing.T) {
	besideTinyLog(t)
	interruptAfter(t, 1, quickRun("--out run"))
	for _, command := range []string{"eval", "predict", "mastery", "report"} {
		if text := outputsOf(t, command+" run log.csv"); !strings.Contains(text, model.InterruptedNote()) {
			t.Errorf("%s printed %.300s", command, text)
		}
	}
	expectPage(t, "report.html", "training was interrupted")
	var said bytes.Buffer
	if err := run(t.Context(), strings.Fields("serve run --listen 127.0.0.1:0 --store absent/store"), &said,
		&said); err == nil || !strings.Contains(said.String(), model.InterruptedNote()) {
		t.Errorf("serve printed %q (%v)", &said, err)
	}
}
