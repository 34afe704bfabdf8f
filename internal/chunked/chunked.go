// Package chunked holds lists that grow by chunks, because a slice that doubles would need thrice the
// memory at its peak.
package chunked

import "runtime/debug"

const chunkSize = 1 << 16

// List is empty at its zero value.
type List[T any] struct {
	chunks [][]T
	length int
}

// Len counts the elements.
func (l *List[T]) Len() int { return l.length }

// Add appends an element.
func (l *List[T]) Add(v T) {
	if l.length == 0 {
		l.chunks = [][]T{nil} // a small list stays small
	} else if l.length%chunkSize == 0 {
		l.chunks = append(l.chunks, make([]T, 0, chunkSize))
	}
	last := &l.chunks[len(l.chunks)-1]
	*last = append(*last, v)
	l.length++
}

// At points at an element.
func (l *List[T]) At(i int) *T { return &l.chunks[uint(i)/chunkSize][uint(i)%chunkSize] }

// Get is an element, or absent if the whole list is empty.
func (l *List[T]) Get(i int32, absent T) T {
	if l.length == 0 {
		return absent
	}
	return *l.At(int(i))
}

// Release empties the list, and frees a large one now. Left to itself the garbage collector would
// wait for the heap to double.
func (l *List[T]) Release() {
	large := l.length > 1<<22
	*l = (List[T]{})
	if large {
		debug.FreeOSMemory()
	}
}
