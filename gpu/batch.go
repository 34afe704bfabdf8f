//go:build gpu

package gpu

import (
	"time"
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
// and waits only at the end of each lap.
type feeder struct {
	storage *storage
	ring    []byte
	stride  int
	target  cu.DevicePtr

	lap, sent int // in batches
	began     time.Time
}

const (
	// ringBatches is the longest lap.
	ringBatches = 128
	// lapTime is how much work to queue. Queued work cannot be called back, so a run that is told to
	// stop must wait for it.
	lapTime = 200 * time.Millisecond
)

// nextLap is how many batches should take lapTime, after a lap that took so long.
func nextLap(lap int, took time.Duration) int {
	return max(1, min(lap*int(lapTime)/int(max(took, 1)), 4*lap, ringBatches))
}

func newFeeder(s *storage, windows int) feeder {
	stride := roundUp(batchBytes(windows), 8)
	return feeder{storage: s, ring: s.host.next(ringBatches * stride).host, stride: stride, target: s.alloc(batchBytes(windows)), lap: 1}
}

func (f *feeder) send(header step, batch ops.Batch) error {
	if f.sent == f.lap {
		if err := f.storage.wait(); err != nil {
			return err
		}
		f.lap, f.sent = nextLap(f.lap, time.Since(f.began)), 0
	}
	if f.sent == 0 {
		f.began = time.Now()
	}
	message := unsafe.Pointer(&f.ring[f.sent*f.stride])
	f.sent++
	for i, w := range batch {
		*(*window)(unsafe.Add(message, batchBytes(i))) = window{header.rows, w.Start, w.Len, w.Slot, w.Load, w.Save}
		header.rows += w.Len
	}
	header.windows = int32(len(batch))
	*(*step)(message) = header
	return cu.MemcpyHtoDAsync(f.target, message, int64(batchBytes(len(batch))), f.storage.stream)
}
