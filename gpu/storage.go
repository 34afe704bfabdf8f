//go:build gpu

package gpu

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"runtime"
	"unsafe"

	"gorgonia.org/cu"

	"cldkt-gpu/gpu/driver"
)

const floatBytes = 4 // and of an int in a kernel

// storage owns a session's memory and its stream. Every copy goes through that stream: the driver's
// plain copies use the null stream, which does not order them with ours.
//
// After a failure it hands out null addresses and goes on counting, so that a caller checks err
// once and can say how much memory was needed.
type storage struct {
	stream cu.Stream
	idle   cu.Event

	blocks []cu.DevicePtr
	pinned [][]byte
	needed int64
	// measuring hands out made-up addresses, and leaves the card alone.
	measuring bool
	err       error
}

func (s *storage) open() (err error) {
	if s.stream, err = cu.MakeStream(cu.NonBlocking); err != nil {
		return err
	}
	s.idle, err = cu.MakeEvent(cu.BlockingSyncEvent | cu.DisableTiming)
	return err
}

// wait sleeps until the stream is empty. Synchronising the stream itself would spin on a core.
func (s *storage) wait() error {
	if err := s.idle.Record(s.stream); err != nil {
		return err
	}
	return s.idle.Synchronize()
}

func (s *storage) fail(err error) { s.err = cmp.Or(s.err, err) }

// alloc gives each buffer a block of its own, so that a sanitizer sees any overrun.
func (s *storage) alloc(bytes int) cu.DevicePtr {
	s.needed += int64(bytes)
	if s.measuring && bytes > 0 {
		return cu.DevicePtr(s.needed)
	}
	if s.err != nil || bytes == 0 {
		return 0
	}
	block, err := cu.MemAlloc(int64(bytes))
	if err != nil {
		s.fail(err)
		return 0
	}
	s.blocks = append(s.blocks, block)
	return block
}

// floats allocates a buffer that kernels index with ints, and leaves it uninitialised.
func (s *storage) floats(count int) cu.DevicePtr {
	s.requireIndexable(count)
	return s.alloc(count * floatBytes)
}

func (s *storage) requireIndexable(count int) {
	const spareThreads = 1 << 16 // a grid's last blocks reach past the end
	if count > math.MaxInt32-spareThreads {
		s.fail(fmt.Errorf("a buffer of %d numbers is more than the kernels can index: %s", count, useLess))
	}
}

func (s *storage) zeroed(bytes int) cu.DevicePtr {
	block := s.alloc(bytes)
	if block != 0 && !s.measuring {
		s.fail(s.clear(block, bytes))
	}
	return block
}

func (s *storage) clear(block cu.DevicePtr, bytes int) error {
	return cu.MemsetD8Async(block, 0, int64(bytes), s.stream)
}

// filled allocates a copy of data.
func (s *storage) filled(data []byte) cu.DevicePtr {
	block := s.alloc(len(data))
	if block != 0 && !s.measuring {
		s.fail(s.upload(block, data))
	}
	return block
}

// pin allocates host memory that the card can reach.
func (s *storage) pin(bytes int) ([]byte, cu.DevicePtr) {
	if s.err != nil || bytes == 0 || s.measuring {
		return nil, 0
	}
	host, device, err := driver.Pin(bytes)
	if errors.Is(err, cu.OutOfMemory) {
		err = fmt.Errorf("could not lock %d bytes of main memory for the card: free some, or use --device cpu", bytes)
	}
	if s.fail(err); err == nil {
		s.pinned = append(s.pinned, host)
	}
	return host, device
}

func (s *storage) upload(to cu.DevicePtr, from []byte) error {
	return s.transfer(from, func(host unsafe.Pointer, bytes int64) error {
		return cu.MemcpyHtoDAsync(to, host, bytes, s.stream)
	})
}

func (s *storage) download(to []byte, from cu.DevicePtr) error {
	// Sleep here, or the copy would wait for earlier work inside the driver.
	if err := s.wait(); err != nil {
		return err
	}
	return s.transfer(to, func(host unsafe.Pointer, bytes int64) error {
		return cu.MemcpyDtoHAsync(host, from, bytes, s.stream)
	})
}

// transfer holds Go memory in place until a copy is done: the driver need not finish with it
// before returning.
func (s *storage) transfer(host []byte, start func(host unsafe.Pointer, bytes int64) error) error {
	if len(host) == 0 {
		return nil
	}
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(&host[0])
	if err := start(unsafe.Pointer(&host[0]), int64(len(host))); err != nil {
		return err
	}
	return s.wait()
}

// close frees everything, unless work that uses it may still be running, and returns the first error.
func (s *storage) close() (err error) {
	if s.idle != (cu.Event{}) {
		if err := s.wait(); err != nil {
			return err
		}
		err = cu.DestroyEvent(&s.idle)
	}
	for _, block := range s.blocks {
		err = cmp.Or(err, cu.MemFree(block))
	}
	for _, host := range s.pinned {
		err = cmp.Or(err, cu.MemFreeHost(unsafe.Pointer(&host[0])))
	}
	if s.stream != cu.NoStream {
		err = cmp.Or(err, s.stream.Destroy())
	}
	s.blocks, s.pinned = nil, nil
	return err
}

func bytesOf[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(*new(T))))
}

// floatAt is the address of a float within a buffer.
func floatAt(buffer cu.DevicePtr, index int) cu.DevicePtr {
	return buffer + cu.DevicePtr(index*floatBytes)
}
