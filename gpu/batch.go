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

// step mirrors Step of kernels/common.cuh.
type step struct {
	seed                                             uint64
	rows, windows                                    int32
	mode                                             mode
	serial                                           uint32
	logitsAt                                         int32
	rate, decay, lossScale, correction1, correction2 float32
	share                                            float32
}

const (
	stepBytes   = int(unsafe.Sizeof(step{}))
	windowBytes = 20 // of a Window of kernels/common.cuh
	cursorBytes = 8  // with its padding
)

const (
	// A lap holds about lapBytes of batches at most, and from leastLap to mostLap of them.
	lapBytes, leastLap, mostLap = 256 << 10, 16, 1024
	// lapTime is how much work to give the card at once. It cannot be called back, so a run that is told to
	// stop must wait for it, and for the next lap if that was about to be sent.
	lapTime = 100 * time.Millisecond
)

// queue gathers batches into laps. A lap goes to the card in one upload, as kernels/batch.cu lays it out, and runs
// in a few replays while the host gathers the next.
type queue struct {
	storage *storage
	module  cu.Module
	onCard  cu.DevicePtr
	// Each batch takes stride bytes, with so many words for each window.
	stride, windowWords int

	// The card may still be reading the lap that was sent.
	gathered, sent []byte
	waiting        []*replayer // what runs each gathered batch
	lap            int         // how many batches to gather

	// Of the lap that was sent, until it has been waited for.
	running bool
	work    int // its batches that have rows
	began   time.Time
}

func newQueue(s *storage, module cu.Module, capacity ops.Capacity) queue {
	q := queue{storage: s, module: module, windowWords: 2, lap: 1}
	if capacity.Slots > 0 {
		q.windowWords++
	}
	q.stride = roundUp(stepBytes+capacity.Windows*q.windowWords*floatBytes, 8)
	longest := min(roundUp(lapBytes/q.stride+1, leastLap), mostLap)
	bytes := cursorBytes + longest*q.stride
	q.onCard, q.gathered, q.sent = s.alloc(bytes), s.host.next(bytes).host, s.host.next(bytes).host
	q.waiting = make([]*replayer, 0, longest)
	return q
}

func (q *queue) header(i int) *step {
	return (*step)(unsafe.Pointer(&q.gathered[cursorBytes+i*q.stride]))
}

// add gathers a batch, which may be empty.
func (q *queue) add(r *replayer, header step, batch ops.Batch) error {
	if len(q.waiting) >= q.lap {
		if err := q.send(); err != nil {
			return err
		}
	}
	entry := q.header(len(q.waiting))
	words := unsafe.Slice((*int32)(unsafe.Pointer(entry)), q.stride/floatBytes)[stepBytes/floatBytes:]
	for _, w := range batch {
		header.rows += w.Len
		words[0], words[1] = w.Start, header.rows
		if q.windowWords > 2 {
			words[2] = packSlot(w)
		}
		words = words[q.windowWords:]
	}
	header.windows = int32(len(batch))
	*entry = header
	q.waiting = append(q.waiting, r)
	return nil
}

func packSlot(w ops.Window) int32 {
	packed := w.Slot << 2
	if w.Load {
		packed |= 2
	}
	if w.Save {
		packed |= 1
	}
	return packed
}

// takeBack removes the last gathered batch if it is for this replayer, and returns its header.
func (q *queue) takeBack(r *replayer) step {
	last := len(q.waiting) - 1
	if last < 0 || q.waiting[last] != r {
		return step{}
	}
	q.waiting = q.waiting[:last]
	return *q.header(last)
}

// send waits for the last lap, and starts the one that was gathered.
func (q *queue) send() error {
	if len(q.waiting) == 0 {
		return nil
	}
	if err := q.settle(); err != nil {
		return err
	}
	clear(q.gathered[:cursorBytes])
	bytes := int64(cursorBytes + len(q.waiting)*q.stride)
	if err := cu.MemcpyHtoDAsync(q.onCard, unsafe.Pointer(&q.gathered[0]), bytes, q.storage.stream); err != nil {
		return err
	}
	for left := q.waiting; len(left) > 0; {
		alike := 1
		for alike < len(left) && left[alike] == left[0] {
			alike++
		}
		if err := left[0].run(alike, q.module, q.storage.stream); err != nil {
			return err
		}
		left = left[alike:]
	}
	q.running, q.work, q.began = true, 0, time.Now()
	for i := range q.waiting {
		if q.header(i).rows > 0 {
			q.work++
		}
	}
	q.gathered, q.sent, q.waiting = q.sent, q.gathered, q.waiting[:0]
	return nil
}

// settle waits for the lap that was sent, and sizes the next by its time.
func (q *queue) settle() error {
	if !q.running {
		return nil
	}
	err := q.storage.wait()
	if q.work > 0 {
		q.lap = min(nextLap(q.lap, time.Since(q.began)/time.Duration(q.work)), cap(q.waiting))
	}
	q.running = false
	return err
}

// nextLap is how many batches should take lapTime, if each takes so long. It grows by steps, in case the
// batches so far were small ones.
func nextLap(lap int, each time.Duration) int {
	return max(1, min(int(lapTime/max(each, 1)), 4*lap))
}

// finish runs all that was gathered, and waits for it.
func (q *queue) finish() error {
	if err := q.send(); err != nil {
		return err
	}
	return q.settle()
}
