// Package prefetch asks the processor for memory that is about to be read, and does not wait for it.
package prefetch

import "unsafe"

// Slice starts to bring the values into cache.
func Slice[T any](values []T) {
	if len(values) > 0 {
		lines(unsafe.Pointer(&values[0]), len(values)*int(unsafe.Sizeof(values[0])))
	}
}
