//go:build gpu

package gpu

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gorgonia.org/cu"

	"cldkt-gpu/gpu/emulator"
	"cldkt-gpu/ops"
	"cldkt-gpu/ops/conformance"
)

func expectError(t *testing.T, err error, phrase string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), phrase) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got %v, want one line with %q", err, phrase)
	}
}

// useOnce makes every kind of call, and returns the first error.
func useOnce(f *conformance.Fixture) (err error) {
	backend, err := New(0)
	if err != nil {
		return err
	}
	backend.card.least, backend.host.least = 0, 0 // the emulator takes time to fill a large slab
	defer func() { err = cmp.Or(err, releaseIdle(backend)) }()
	f.Capacity.Training = true
	s, err := backend.Open(f.Graph, f.Inputs, f.Capacity)
	if err != nil {
		return err
	}
	weights := f.Graph.InitialWeights(1)
	err = cmp.Or(s.Write(ops.Weights, weights), s.Step(f.Second, someUpdate), s.Blend(0.5),
		s.Differentiate(f.Second, someUpdate),
		s.Predict([]ops.Batch{f.Second}, make([]float32, len(f.Inputs.Outcomes))), s.Read(ops.Weights, weights))
	_, lossErr := s.TakeLoss()
	return cmp.Or(err, lossErr, s.Close())
}

// Each use of each driver call fails in turn. The error must come out, and nothing may leak
// unless the call is one that releasing needs.
func TestEveryDriverErrorIsReported(t *testing.T) {
	emulator.Require(t)
	f := caseNamed(t, "loss/saturated").Fixture()
	f.Capacity.WindowLen = 3
	const releasing = `cuMemFree_v2 cuMemFreeHost cuEventDestroy_v2 cuStreamDestroy_v2 cuGraphDestroy cuGraphExecDestroy
		cuCtxSetCurrent cuEventRecord cuEventSynchronize`
	for call := range strings.FieldsSeq(
		releasing + ` cuInit cuDeviceGetCount cuDeviceGet cuDeviceGetName cuDeviceGetAttribute
		cuDevicePrimaryCtxRetain cuModuleLoadData cuModuleGetFunction cuStreamCreate cuEventCreate
		cuMemGetInfo_v2 cuMemAlloc_v2 cuMemHostAlloc cuMemHostGetDevicePointer_v2 cuMemsetD8Async
		cuMemcpyHtoDAsync_v2 cuMemcpyDtoHAsync_v2 cuGraphCreate
		cuGraphAddKernelNode_v2 cuGraphInstantiateWithFlags cuGraphLaunch`) {
		t.Run(call, func(t *testing.T) {
			before := emulator.Get(call)
			must(t, useOnce(f))
			uses := emulator.Get(call) - before
			if uses == 0 {
				t.Fatal("never called")
			}
			noLeak := map[string]int{"allocated": 0, "pinned": 0, "handles": 0}
			if strings.Contains(releasing, call) {
				noLeak = nil
			}
			for nth := 1; nth <= uses; nth++ {
				emulator.Fail(t, call, nth, int(cu.Unknown))
				expectCounts(t, noLeak, func() { expectError(t, useOnce(f), "the NVIDIA driver failed") })
			}
		})
	}
}

func TestOutOfMemorySaysWhatToLower(t *testing.T) {
	emulator.Set(t, "memory", emulator.Get("allocated")+3<<20)
	f := conformance.Quick().Fixture()
	f.Capacity.Windows, f.Capacity.WindowLen = 32, 200
	expectCounts(t, map[string]int{"allocated": 0}, func() {
		err := useOnce(f)
		expectError(t, err, "cuda:0: out of GPU memory: this run needs ")
		expectError(t, err, "has 2 MB free; lower batch, window, dim or slots")
	})
}

func TestBufferTooLargeToIndexIsRefused(t *testing.T) {
	emulator.Set(t, "memory", 1<<50)
	f := conformance.Quick().Fixture()
	f.Capacity.Windows, f.Capacity.WindowLen = 1, 1<<31
	expectCounts(t, map[string]int{"cuMemAlloc_v2": 0}, func() {
		expectError(t, useOnce(f), "more than the kernels can index")
	})
}

func TestFailedKernelSpoilsTheSession(t *testing.T) {
	f := conformance.Quick().Fixture()
	emulator.Fail(t, "", 0, 0)
	s := training(t, card(t), f)
	emulator.Set(t, "failing kernel", emulator.Get("kernels")+10)
	must(t, s.Step(f.First, someUpdate))
	_, err := s.TakeLoss()
	expectError(t, err, "cuda:0: a kernel failed")
	expectError(t, s.Read(ops.Weights, make([]float32, f.Graph.Size)), "a kernel failed")
	expectError(t, s.Step(f.First, someUpdate), "a kernel failed")
}

func TestMisuseIsRefused(t *testing.T) {
	backend, f := card(t), conformance.Quick().Fixture()
	s, err := backend.Open(f.Graph, f.Inputs, f.Capacity)
	must(t, err)
	expectError(t, s.Step(f.First, someUpdate), "not opened for training")
	expectError(t, s.Read(ops.Weights, nil), "floats, not 0")
	expectError(t, s.Predict([]ops.Batch{{{Start: 1 << 20, Len: 1}}}, make([]float32, len(f.Inputs.Outcomes))),
		"does not fit")
	must(t, cmp.Or(s.Close(), s.Close()))
	expectError(t, s.Read(ops.Weights, make([]float32, f.Graph.Size)), "closed")

	f.Inputs.Columns[2].Members[0] = 1000
	expectError(t, useOnce(f), "the data has id 1000")
}

// The conformance test runs again on emulators built from a kernel with a fault (gpu.mk).
func TestPlantedFaultsAreCaught(t *testing.T) {
	emulator.Require(t)
	for fault, sign := range map[string]string{"barrier": "relative error", "warp": "relative error",
		"overrun": "heap-buffer-overflow"} {
		test := exec.Command(os.Args[0], "-test.run=TestConformance/(scan-lstm|rowwise)/full-batch")
		test.Env = append(os.Environ(),
			fmt.Sprint("LD_LIBRARY_PATH=", filepath.Join(os.Getenv("PLANTED_EMULATORS"), fault)))
		if output, err := test.CombinedOutput(); err == nil || !strings.Contains(string(output), sign) {
			t.Errorf("the planted %s gave %v, with no %q in:\n%s", fault, err, sign, output)
		}
	}
}
