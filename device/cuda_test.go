//go:build gpu

package device

import (
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"gorgonia.org/cu"

	"cldkt-gpu/gpu/driver"
	"cldkt-gpu/gpu/emulator"
)

func TestTakesEveryWorkingCard(t *testing.T) {
	emulator.Set(t, "cards", 2)
	expect(t, "auto", "cuda:0 cuda:1", "checked against the CPU")
	expect(t, "cuda:1", "cuda:1", "cuda:1 (emulator")
	expect(t, "cuda:2", "", "the last card is cuda:1")

	emulator.Fail(t, "cuModuleLoadData", 1, int(cu.NoBinaryForGpu))
	if cards, err := Cards("auto"); len(cards) != 1 || err == nil {
		t.Errorf("one of two cards is too old, but got %d cards and %v", len(cards), err)
	}
}

func TestAutoGivesASmallJobToTheCPUWhetherOrNotACardIsReady(t *testing.T) {
	emulator.Require(t)
	choose := func(spec string, wait time.Duration, work float64) string {
		pending, err := Begin(spec, 1, wait)
		if err != nil {
			t.Fatal(err)
		}
		if wait == 0 {
			_, _ = pending.cards()
		}
		choice, err := pending.Choose(work)
		if err != nil {
			t.Fatal(err)
		}
		return choice.Backends[0].Name()
	}
	starts := emulator.Get("cuInit")
	if got := choose("auto", time.Hour, smallJob/2); got != "cpu" || emulator.Get("cuInit") != starts {
		t.Errorf("a small job went to %s, after %d starts of the driver", got, emulator.Get("cuInit")-starts)
	}
	got := []string{choose("auto", 0, smallJob/2), choose("auto", time.Hour, 2*smallJob), choose("cuda", time.Hour, 1)}
	if want := []string{"cpu", "cuda:0", "cuda:0"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTakesOneModelOfCard(t *testing.T) {
	emulator.Set(t, "cards", 3)
	emulator.Set(t, "small cards", 0b101)
	expect(t, "auto", "cuda:1", "left out: cuda:0 (small emulator, not a GPU) is another model")
	expect(t, "cuda:2", "cuda:2", "small emulator")
	if cards, err := Cards("auto"); len(cards) != 3 || err != nil {
		t.Errorf("every card should be there to verify, but got %d and %v", len(cards), err)
	}
}

func TestOnlyAutoFallsBack(t *testing.T) {
	failing := func(call string, code int) func(*testing.T) {
		return func(t *testing.T) { emulator.Fail(t, call, 1, code) }
	}
	for phrase, plant := range map[string]func(*testing.T){
		"sees no card":      func(t *testing.T) { emulator.Set(t, "cards", 0) },
		"release 525":       func(t *testing.T) { emulator.Set(t, "version", 11080) },
		"out of GPU memory": func(t *testing.T) { emulator.Set(t, "memory", 1000) },
		"do not match":      failing("cuInit", int(cu.SystemDriverMismatch)),
		"toolkit's stub":    failing("cuInit", 34),
		"sole use":          failing("cuDevicePrimaryCtxRetain", 46),
		"card is too old":   failing("cuModuleLoadData", int(cu.NoBinaryForGpu)),
		"release 575":       failing("cuModuleLoadData", 222),
		"ptxjitcompiler":    failing("cuModuleLoadData", 221),
		"fabricmanager":     failing("cuInit", 802),
		"a kernel failed":   failing("cuGraphLaunch", int(cu.LaunchFailed)),
		"driver failed":     failing("cuStreamCreate", int(cu.Unknown)),
		"relative error":    func(t *testing.T) { emulator.Set(t, "skipped kernel", emulator.Get("kernels")+5) },
	} {
		t.Run(phrase, func(t *testing.T) {
			plant(t)
			expect(t, "auto", "cpu", phrase)
			plant(t)
			expect(t, "cuda", "", phrase)
		})
	}
}

// The test runs itself again, where the emulator cannot be found.
func TestStartsWithoutADriver(t *testing.T) {
	if emulator.Present() && os.Getenv("LD_LIBRARY_PATH") != "" {
		again := exec.Command(os.Args[0], "-test.run="+t.Name())
		again.Env = append(os.Environ(), "LD_LIBRARY_PATH=")
		if output, err := again.CombinedOutput(); err != nil {
			t.Fatalf("%v:\n%s", err, output)
		}
		return
	}
	if !errors.Is(driver.Start(), driver.ErrMissing) {
		t.Skip("this machine has a driver")
	}
	expect(t, "auto", "cpu", "no NVIDIA driver is installed")
	expect(t, "cuda:0", "", "no NVIDIA driver is installed")
}

func TestAsksForMoreQueuesUnlessTheUserHas(t *testing.T) {
	emulator.Require(t)
	const variable = "CUDA_DEVICE_MAX_CONNECTIONS"
	if want := os.Getenv("WANTED_QUEUES"); want != "" {
		if err := driver.Start(); err != nil || os.Getenv(variable) != want {
			t.Errorf("got %q and %v, want %s", os.Getenv(variable), err, want)
		}
		return
	}
	unset := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, variable) })
	for _, added := range [][]string{{"WANTED_QUEUES=32"}, {"WANTED_QUEUES=4", variable + "=4"}} {
		again := exec.Command(os.Args[0], "-test.run="+t.Name())
		again.Env = slices.Concat(unset, added)
		if output, err := again.CombinedOutput(); err != nil {
			t.Errorf("%v:\n%s", err, output)
		}
	}
}
