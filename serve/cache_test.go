package serve

import (
	"fmt"
	"runtime"
	"testing"

	"cldkt-gpu/bench/sim"
	"cldkt-gpu/data"
	"cldkt-gpu/train/traintest"
)

func heapBytes() float64 {
	var memory runtime.MemStats
	runtime.GC()
	runtime.GC() // the second empties the pools
	runtime.ReadMemStats(&memory)
	return float64(memory.HeapAlloc)
}

func TestTheCacheCountsItsBytesAndKeepsToItsLimit(t *testing.T) {
	s, class := fresh(t), traintest.Course
	class.Learners, class.Answers = lesserIfShort(60, 20), 300
	must(s.store.Import(t.Context(), traintest.Read(t, sim.Style{}.CSV(class), data.Answers)))
	readAll := func() (all []float32) {
		for learner := range class.Learners {
			all = append(all, s.predict(fmt.Sprint("u", learner), asked)...)
		}
		return all
	}
	want := readAll()
	counted, full := s.metric("cached_bytes"), heapBytes()
	s.current.Load().cache = newCache(int(counted / 4))
	if taken := full - heapBytes(); counted < 0.8*taken || counted > 1.25*taken {
		t.Errorf("it counts %.0f bytes, and takes %.0f", counted, taken)
	}
	traintest.Agree(t, "with a small cache", readAll(), want)
	if kept := s.metric("cached_bytes"); kept > counted/4 || kept < counted/8 {
		t.Errorf("it keeps %.0f bytes under a limit of %.0f", kept, counted/4)
	}
}
