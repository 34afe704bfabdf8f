//go:build gpu

package gpu

import (
	"unsafe"

	"gorgonia.org/cu"

	"cldkt-gpu/ops"
)

type mode int32

const (
	predicting mode = iota
	differentiating
	learning
)

// step and window mirror Step and Window of kernels/common.cuh.
type step struct {
	seed                                             uint64
	rows, windows                                    int32
	mode                                             mode
	serial                                           uint32
	logitsAt                                         int32
	rate, decay, lossScale, correction1, correction2 float32
}

type window struct {
	first, start, length, slot int32
	load, save                 bool
}

const stepBytes = int(unsafe.Sizeof(step{}))

func batchBytes(windows int) int { return stepBytes + windows*int(unsafe.Sizeof(window{})) }

// feeder passes batches to the card through a ring of pinned memory, so that the host runs ahead
// and waits only when the ring is full.
type feeder struct {
	storage *storage
	ring    []byte
	used    int
	target  cu.DevicePtr
}

// ringBatches is how many full batches the ring holds.
const ringBatches = 128

func newFeeder(s *storage, windows int) feeder {
	ring, _ := s.pin(ringBatches * roundUp(batchBytes(windows), 8))
	return feeder{storage: s, ring: ring, target: s.alloc(batchBytes(windows))}
}

func (f *feeder) send(header step, batch ops.Batch) error {
	bytes := batchBytes(len(batch))
	if f.used+bytes > len(f.ring) {
		if err := f.storage.wait(); err != nil {
			return err
		}
		f.used = 0
	}
	message := unsafe.Pointer(&f.ring[f.used])
	f.used += roundUp(bytes, 8)
	for i, w := range batch {
		*(*window)(unsafe.Add(message, batchBytes(i))) = window{header.rows, w.Start, w.Len, w.Slot, w.Load, w.Save}
		header.rows += w.Len
	}
	header.windows = int32(len(batch))
	*(*step)(message) = header
	return cu.MemcpyHtoDAsync(f.target, message, int64(bytes), f.storage.stream)
}
