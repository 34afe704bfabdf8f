//go:build unix

package main

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func TestAnUnwritableFolderIsFoundBeforeTheDataIsRead(t *testing.T) {
	besideTinyLog(t)
	expectRefusal(t, "cannot write to log.csv/run: not a directory", "train", "absent.csv", "--out", "log.csv/run")
	putFile(t, "runs", "")
	expectRefusal(t, "cannot write to runs/", "train", "absent.csv")
	if os.Geteuid() != 0 { // root may write anywhere
		if err := os.Mkdir("locked", 0o555); err != nil {
			t.Fatal(err)
		}
		expectRefusal(t, "cannot write to locked: permission denied", "train", "absent.csv", "--out", "locked")
	}
}

// A limit on the size of files fails writes as a full disk does, and needs no privileges.
func TestAFullDiskStopsTheRunAndLosesNothing(t *testing.T) {
	besideTinyLog(t)
	fill := func(blocks, want string) {
		t.Helper()
		program := asProcess(t, quickRun("--out run --resume")...)
		cmd := exec.Command("sh", append([]string{"-c", "ulimit -f " + blocks + `; exec "$@"`, "sh"},
			program.Args...)...)
		cmd.Env = program.Env
		if output, err := cmd.CombinedOutput(); err == nil || !strings.HasSuffix(string(output), want+"\n") {
			t.Errorf("got %v and %s", err, output)
		}
	}
	fill("0", "cannot write to run: file too large")
	expectFiles(t, ".", "log.csv")

	interruptAfter(t, 1, quickRun("--out run"))
	before := runFiles(t, "run")
	fill("16",
		"cannot write run/checkpoint.safetensors: file too large; --resume goes on from the last checkpoint in run")
	if !slices.Equal(runFiles(t, "run"), before) {
		t.Error("the failed run changed the folder")
	}
	stdoutOf(t, quickRun("--out run --resume")...)
	if !slices.Equal(runFiles(t, "run"), runFiles(t, printedBy(t, quickRun("")...).Out)) {
		t.Error("the resumed run differs from an unbroken one")
	}
}

func expectInterrupted(t *testing.T, cmd *exec.Cmd, signal os.Signal, stderr io.Reader, want string) {
	t.Helper()
	signalErr := cmd.Process.Signal(signal)
	rest, _ := io.ReadAll(stderr)
	if err := cmd.Wait(); signalErr != nil || cmd.ProcessState.ExitCode() != interruptedStatus ||
		!bytes.Contains(rest, []byte(want)) {
		t.Errorf("%v: got %v and %q", cmd.Args[1:], err, rest)
	}
}

func TestASignalStopsTraining(t *testing.T) {
	besideTinyLog(t)
	cmd := asProcess(t, quickRun("--out run --epochs 100000 --patience 100000")...)
	stderr, err := cmd.StderrPipe()
	if err = errors.Join(err, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	for lines := bufio.NewScanner(stderr); lines.Scan() && !strings.HasPrefix(lines.Text(), "epoch"); {
	}
	expectInterrupted(t, cmd, syscall.SIGTERM, stderr, "run holds the best model so far")
	expectFiles(t, "run", "checkpoint.safetensors", "model.safetensors")
}

func TestCtrlCEndsAStalledReadAndLeavesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := syscall.Mkfifo("pipe", 0o600); err != nil {
		t.Fatal(err)
	}
	for _, command := range []string{"train", "inspect"} {
		cmd := asProcess(t, command, "pipe")
		stderr, err := cmd.StderrPipe()
		if err = errors.Join(err, cmd.Start()); err != nil {
			t.Fatal(err)
		}
		pipe, err := os.OpenFile("pipe", os.O_WRONLY, 0) // returns once the program reads
		if err != nil {
			t.Fatal(err)
		}
		expectInterrupted(t, cmd, os.Interrupt, stderr, "cldkt-gpu: interrupted\n")
		pipe.Close()
		expectFiles(t, ".", "pipe")
	}
}
