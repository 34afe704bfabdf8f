//go:build gpu

// Package driver loads NVIDIA's driver at run time, in place of the link to it that gorgonia.org/cu
// expects, and adds the calls that cu lacks: pinned memory and graphs. To use another driver call,
// move its name to FORWARDED in symbols.c and give it to the emulator.
package driver

/*
#cgo LDFLAGS: -ldl
#include <cuda.h>
#include <dlfcn.h>

static void* openDriver(void) { return dlopen("libcuda.so.1", RTLD_NOW); }
const char* bindDriver(void* library);
CUresult startDriver(void* library);
*/
import "C"

import (
	"errors"
	"os"
	"sync"
	"unsafe"

	"gorgonia.org/cu"
)

// The first driver of CUDA 12, release 525, runs machine code from any CUDA 12 compiler.
const oldestVersion = 12000

const queuesVariable, mostQueues = "CUDA_DEVICE_MAX_CONNECTIONS", "32"

// Why Start may fail, besides the driver's own errors.
var (
	ErrMissing = errors.New("no NVIDIA driver is installed (libcuda.so.1 did not load)")
	ErrOld     = errors.New("the NVIDIA driver is too old: install release 525 or later")
)

// Errors that cu has no name for.
var (
	ErrStubLibrary    = check(C.CUDA_ERROR_STUB_LIBRARY)
	ErrUnavailable    = check(C.CUDA_ERROR_DEVICE_UNAVAILABLE)
	ErrNoCompiler     = check(C.CUDA_ERROR_JIT_COMPILER_NOT_FOUND)
	ErrNotReady       = check(C.CUDA_ERROR_SYSTEM_NOT_READY)
	ErrUnsupportedPTX = check(C.CUDA_ERROR_UNSUPPORTED_PTX_VERSION)
)

var load = sync.OnceValues(func() (unsafe.Pointer, error) {
	// Streams share the driver's hardware queues, of which there are otherwise 8. It reads this as it starts.
	if _, set := os.LookupEnv(queuesVariable); !set {
		if err := os.Setenv(queuesVariable, mostQueues); err != nil {
			return nil, err
		}
	}
	library := C.openDriver()
	if library == nil {
		return nil, ErrMissing
	}
	if C.bindDriver(library) != nil {
		return nil, ErrOld
	}
	return library, nil
})

// Start must succeed before any other call to this package or to cu.
func Start() error {
	library, err := load()
	if err != nil {
		return err
	}
	if err := check(C.startDriver(library)); err != nil {
		return err
	}
	if cu.Version() < oldestVersion {
		return ErrOld
	}
	return nil
}

// check returns errors of cu's own type, so that they compare equal to its constants.
func check(result C.CUresult) error {
	if result == C.CUDA_SUCCESS {
		return nil
	}
	return withTypeOf(cu.Success, result)
}

func withTypeOf[T ~int](_ T, result C.CUresult) T { return T(result) }

// Pin allocates page-locked host memory, which cu.MemFreeHost frees, and returns with it the
// address at which kernels see it.
func Pin(bytes int) ([]byte, cu.DevicePtr, error) {
	var host unsafe.Pointer
	if err := check(C.cuMemHostAlloc(&host, C.size_t(bytes), C.CU_MEMHOSTALLOC_DEVICEMAP)); err != nil {
		return nil, 0, err
	}
	var device C.CUdeviceptr
	if err := check(C.cuMemHostGetDevicePointer(&device, host, 0)); err != nil {
		return nil, 0, errors.Join(err, cu.MemFreeHost(host))
	}
	return unsafe.Slice((*byte)(host), bytes), cu.DevicePtr(device), nil
}
