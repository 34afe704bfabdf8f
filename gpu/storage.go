//go:build gpu

package gpu

import (
	"cmp"
	"errors"
	"math"
	"runtime"
	"unsafe"

	"gorgonia.org/cu"

	"cldkt-gpu/gpu/driver"
	"cldkt-gpu/internal/option"
)

const floatBytes = 4 // and of an int in a kernel

// onCard keeps a little of the card for the driver, whose graphs need memory too.
var onCard = source{
	least: 64 << 20, most: 1 << 30,
	allocate: func(bytes int) (region, error) {
		at, err := cu.MemAlloc(int64(bytes))
		return region{at: at, bytes: bytes}, err
	},
	release: func(r region) error { return cu.MemFree(r.at) },
	room: func() (int, error) {
		free, total, err := cu.MemInfo()
		return int(max(free-total/256, 0)), err
	},
}

// pinned is main memory that the card can reach.
var pinned = source{
	least: 4 << 20, most: 16 << 20,
	allocate: func(bytes int) (region, error) {
		host, at, err := driver.Pin(bytes)
		if errors.Is(err, cu.OutOfMemory) {
			err = option.Errorf("could not lock %d bytes of main memory for the card: free some, or use {Device} cpu",
				bytes)
		}
		return region{at, bytes, host}, err
	},
	release: func(r region) error { return cu.MemFreeHost(unsafe.Pointer(&r.host[0])) },
	room:    func() (int, error) { return math.MaxInt / 2, nil },
}

// supply hands out buffers of one kind. With no pieces it only lists their sizes, and makes
// addresses up. Given pieces of those sizes, it hands them out in the same order.
type supply struct {
	sizes  []int
	pieces []piece
}

func (s *supply) next(bytes int) region {
	if bytes == 0 {
		return region{}
	}
	s.sizes = append(s.sizes, bytes)
	if s.pieces == nil {
		return region{at: cu.DevicePtr(len(s.sizes))}
	}
	return s.pieces[len(s.sizes)-1].region
}

// storage owns a session's memory and its stream. Every copy goes through that stream: the driver's
// plain copies use the null stream, which does not order them with ours. Until it is opened, it
// only measures, and leaves the card alone.
//
// Errors gather in err, so that a caller checks once.
type storage struct {
	stream cu.Stream
	idle   cu.Event

	card, host supply
	err        error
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

func (s *storage) alloc(bytes int) cu.DevicePtr { return s.card.next(bytes).at }

// filling says whether a new buffer is to get its contents.
func (s *storage) filling(block cu.DevicePtr) bool {
	return block != 0 && s.stream != cu.NoStream && s.err == nil
}

// floats allocates a buffer that kernels index with ints, and leaves it uninitialised.
func (s *storage) floats(count int) cu.DevicePtr {
	s.requireIndexable(count)
	return s.alloc(count * floatBytes)
}

func (s *storage) requireIndexable(count int) {
	const spareThreads = 1 << 16 // a grid's last blocks reach past the end
	if count > math.MaxInt32-spareThreads {
		s.fail(option.Errorf("a buffer of %d numbers is more than the kernels can index: "+useLess, count))
	}
}

func (s *storage) zeroed(bytes int) cu.DevicePtr {
	block := s.alloc(bytes)
	if s.filling(block) {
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
	if s.filling(block) {
		s.fail(s.upload(block, data))
	}
	return block
}

func (s *storage) upload(to cu.DevicePtr, from []byte) error {
	return s.transfer(from, func(host unsafe.Pointer, bytes int64) error {
		return cu.MemcpyHtoDAsync(to, host, bytes, s.stream)
	})
}

// download would spin inside the driver until queued batches are done, so wait for those first.
func (s *storage) download(to []byte, from cu.DevicePtr) error {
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

// close gives everything back, unless work that uses it may still be running, and returns the first error.
func (s *storage) close(b *Backend, data map[sliceID]*resident) (err error) {
	if s.idle != (cu.Event{}) {
		if err := s.wait(); err != nil {
			return err
		}
		err = cu.DestroyEvent(&s.idle)
	}
	err = cmp.Or(err, b.card.give(s.card.pieces), b.host.give(s.host.pieces), b.residents.release(data))
	if s.stream != cu.NoStream {
		err = cmp.Or(err, s.stream.Destroy())
	}
	return err
}

func bytesOf[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(*new(T))))
}

// floatAt is the address of a float within a buffer.
func floatAt(buffer cu.DevicePtr, index int) cu.DevicePtr {
	return buffer + cu.DevicePtr(index*floatBytes)
}
