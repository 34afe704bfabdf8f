// Package bulk allocates large slices that are about to be filled.
package bulk

import "unsafe"

// large is the size from which Go gives a slice pages of its own.
const large = 64 << 10

// Make is make, with the pages fetched in one call. Touching each for the first time costs more than filling it.
func Make[T any](length int) []T {
	values := make([]T, length)
	if bytes := length * int(unsafe.Sizeof(*new(T))); bytes >= large {
		populate(unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), bytes))
	}
	return values
}
