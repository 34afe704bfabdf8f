//go:build gpu

package gpu

import (
	"errors"
	"fmt"
	"slices"

	"gorgonia.org/cu"

	"cldkt-gpu/gpu/driver"
	"cldkt-gpu/internal/option"
)

const useLess = "lower {batch}, {window}, {dim} or {slots}, or use {Device} cpu"

var explanations = []struct {
	causes  []error
	message string
}{
	{[]error{cu.NoDevice}, "the NVIDIA driver sees no card"},
	{[]error{driver.ErrStubLibrary},
		"libcuda.so.1 is the CUDA toolkit's stub, not a driver: take its folder off LD_LIBRARY_PATH"},
	{[]error{cu.SystemDriverMismatch, cu.CompatNotSupportedOnDevice},
		"the NVIDIA driver's library and kernel module do not match: restart the machine, or reinstall the driver"},
	{[]error{driver.ErrUnavailable}, "another program has sole use of the card"},
	{[]error{cu.NoBinaryForGpu}, "the card is too old: the kernels need compute capability 7.5 or later"},
	{[]error{driver.ErrUnsupportedPTX},
		"the NVIDIA driver is too old to compile the kernels for this card: install release 575 or later"},
	{
		[]error{driver.ErrNoCompiler}, "this card needs the driver's compiler, libnvidia-ptxjitcompiler.so.1, " +
			"which did not load: reinstall the driver or, in a container, mount that library too",
	},
	{
		[]error{driver.ErrNotReady}, "the machine's cards are not ready: start nvidia-fabricmanager, of the same " +
			"release as the driver, or wait until it is up",
	},
	{[]error{cu.OutOfMemory}, "out of GPU memory: stop other programs on the card, " + useLess},
	{[]error{cu.LaunchTimeout}, "the display's watchdog stopped a kernel: " + useLess},
	{
		[]error{cu.LaunchFailed, cu.LaunchOutOfResources, cu.IllegalAddress, cu.MisalignedAddress,
			cu.IllegalInstruction, cu.EccUncorrectable},
		"a kernel failed: check the card with `cldkt-gpu verify`, or use {Device} cpu",
	},
}

// explain turns a driver's error code into what happened and what to do.
func explain(err error) error {
	if err == nil || errors.As(err, new(tooLarge)) {
		return err
	}
	for _, e := range explanations {
		if i := slices.IndexFunc(e.causes, func(cause error) bool { return errors.Is(err, cause) }); i >= 0 {
			return option.Errorf(e.message+" (%w)", e.causes[i])
		}
	}
	if isDriverCode(cu.Success, err) {
		return fmt.Errorf("the NVIDIA driver failed (%w)", err)
	}
	return err
}

// isDriverCode takes an example, because cu does not export its error type.
func isDriverCode[Code error](_ Code, err error) bool { return errors.As(err, new(Code)) }

// tooLarge is a session that did not fit the card.
type tooLarge struct{ needed, free int }

func (e tooLarge) Error() string {
	const megabyte = 1 << 20
	return option.Sprintf("out of GPU memory: this run needs %d MB and the card has %d MB free; "+useLess,
		(e.needed+megabyte-1)/megabyte, e.free/megabyte)
}
