//go:build gpu

// Package emulator lets tests and benchmarks read and steer the emulated driver of kernels/emulator.
package emulator

/*
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdlib.h>

static void* control(const char* name) {
  void* library = dlopen("libcuda.so.1", RTLD_NOW);
  return library ? dlsym(library, name) : NULL;
}
static int present(void) { return control("emulatorGet") != NULL; }
static long get(const char* name) { return ((long (*)(const char*))control("emulatorGet"))(name); }
static void set(const char* name, long value) { ((void (*)(const char*, long))control("emulatorSet"))(name, value); }
static void fail(const char* call, long nth, int code) {
  ((void (*)(const char*, long, int))control("emulatorFail"))(call, nth, code);
}
*/
import "C"

import (
	"testing"
	"unsafe"
)

// Present reports whether the driver is the emulator.
func Present() bool { return C.present() != 0 }

// Require skips a test that cannot run on a real driver.
func Require(t testing.TB) {
	if !Present() {
		t.Skip("needs the emulated driver: run `make test-cuda`")
	}
}

func withName(name string, use func(*C.char)) {
	text := C.CString(name)
	defer C.free(unsafe.Pointer(text))
	use(text)
}

// Get reads one of driver.cpp's numbers: a setting, or a count of calls or bytes.
func Get(name string) (value int) {
	withName(name, func(name *C.char) { value = int(C.get(name)) })
	return value
}

// SwitchKernelsOff leaves a driver that takes every call and runs nothing.
func SwitchKernelsOff() { set("kernels off", 1) }

func set(name string, value int) {
	withName(name, func(name *C.char) { C.set(name, C.long(value)) })
}

// Set changes a setting until the test ends.
func Set(t testing.TB, name string, value int) {
	Require(t)
	before := Get(name)
	t.Cleanup(func() { set(name, before) })
	set(name, value)
}

// Fail makes the nth next use of a driver call return an error code. When the test ends, the driver
// recovers from that and from any failed kernel.
func Fail(t testing.TB, call string, nth, code int) {
	Require(t)
	fail := func(nth int) { withName(call, func(call *C.char) { C.fail(call, C.long(nth), C.int(code)) }) }
	t.Cleanup(func() { fail(0) })
	fail(nth)
}
