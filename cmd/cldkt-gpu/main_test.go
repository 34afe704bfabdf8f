package main

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"
)

const asProgram = "CLDKT_TEST_AS_PROGRAM"

// TestMain lets the test binary stand in for the program, for tests of signals and exit statuses.
func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

// asProcess prepares the program as a process of its own.
func asProcess(t *testing.T, args ...string) *exec.Cmd {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), self, args...)
	cmd.Env = append(os.Environ(), asProgram+"=1")
	return cmd
}

// stdoutOf runs a command line that must succeed.
func stdoutOf(t *testing.T, args ...string) string {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if err := run(t.Context(), args, &stdout, &stderr); err != nil {
		t.Fatalf("%v: %v\n%s", args, err, &stderr)
	}
	return stdout.String()
}

// expectRefusal runs a command line that must fail with one line that holds want, and no result.
func expectRefusal(t *testing.T, want string, args ...string) {
	t.Helper()
	var stdout, stderr bytes.Buffer
	err := run(t.Context(), args, &stdout, &stderr)
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") || stdout.Len() > 0 {
		t.Errorf("%v: got error %q and output %q, want %q", args, err, &stdout, want)
	}
}

func TestMistakesGetOneLineAndLeaveNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	for line, want := range map[string]string{
		"trian":                      `no command "trian"; did you mean 'cldkt-gpu train'?`,
		"TRAIN":                      "did you mean 'cldkt-gpu train'?",
		"version":                    "did you mean 'cldkt-gpu --version'?",
		"help evl":                   "did you mean 'cldkt-gpu eval'?",
		"log.csv":                    "choose from train, ",
		"--json train":               "--json needs a command before it",
		"train --epocs 3":            "train has no flag --epocs; did you mean --epochs?",
		"train log.csv --zzz":        "train has no flag --zzz; see 'cldkt-gpu train --help'",
		"train --out":                "--out needs a value",
		"train --out --json":         "--out needs a value",
		"train --epochs many":        `--epochs cannot be "many"`,
		"train --cv=maybe":           `--cv cannot be "maybe"`,
		"train --epochs 1.5":         "epochs must be a whole number from 1",
		"train --rate NaN":           "rate must be a number from",
		"train --dim -4":             "dim must be a whole number from 1",
		"train --threads -1":         "--threads must be from 1",
		"train --model cldtk":        `no model "cldtk"`,
		"train --fold 6":             "--fold must be from 1 to 5",
		"train --cv --fold 2":        "does not go with --fold",
		"train --split random":       "--split must be folds, paper or time",
		"train --test test.csv":      "need a training file",
		"train absent.csv":           "absent.csv",
		"train absent.csv --cv":      "absent.csv",
		"train absent.csv --out a/b": "absent.csv",
		"eval":                       "name the run's folder",
		"eval absent":                "cannot open the model",
		"completion":                 "name one shell",
	} {
		expectRefusal(t, want, strings.Fields(line)...)
		if left, _ := os.ReadDir("."); len(left) > 0 {
			t.Fatalf("%q left %v behind", line, left)
		}
	}
}

func TestAFailureIsOneLineAndANonZeroStatus(t *testing.T) {
	stdout, err := asProcess(t, "train", "--epocs").Output()
	exit, _ := errors.AsType[*exec.ExitError](err)
	if exit == nil || exit.ExitCode() != 1 || len(stdout) > 0 || bytes.Count(exit.Stderr, []byte("\n")) != 1 {
		t.Errorf("got %#v and output %q", exit, stdout)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space") }

func TestAResultThatCannotBePrintedIsAFailure(t *testing.T) {
	if err := run(t.Context(), []string{"--version"}, fullDisk{}, os.Stderr); err == nil {
		t.Error("it succeeded")
	}
}

func TestHelpAndVersion(t *testing.T) {
	for line, want := range map[string]string{
		"":                     "COMMANDS",
		"help":                 "COMMANDS",
		"help train":           "--epochs",
		"train log.csv --help": "--epochs",
		"eval -h":              "--predictions",
		"--version":            "cldkt-gpu version " + version + " (",
		"completion fish":      "-l epochs",
	} {
		if got := stdoutOf(t, strings.Fields(line)...); !strings.Contains(got, want) {
			t.Errorf("%q printed no %q:\n%s", line, want, got)
		}
	}
}

func TestBashCompletes(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("there is no bash")
	}
	script := stdoutOf(t, "completion", "bash")
	for typed, want := range map[string]string{
		"tr":                    "train",
		"train log.csv --epo":   "--epochs",
		"eval --epo":            "",
		"train --model cldkt-p": "cldkt-plus",
		"train --device cu":     "cuda",
		"train --out c":         "",
		"help ev":               "eval",
	} {
		tab := "COMP_WORDS=(cldkt-gpu " + typed +
			`); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _cldkt_gpu; printf %s "${COMPREPLY[*]}"`
		if got, err := exec.Command("bash", "-c", script+tab).CombinedOutput(); err != nil || string(got) != want {
			t.Errorf("%q completes to %q (%v), want %q", typed, got, err, want)
		}
	}
}
