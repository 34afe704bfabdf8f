package cpu

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// pool shares numbered tasks among long-lived workers. The caller's goroutine is the first worker.
type pool struct {
	workers []*worker
	wake    []chan struct{}
	busy    sync.WaitGroup
	working atomic.Int64 // busy's count, which can be read without sleeping

	task  func(*worker, int)
	tasks int
	next  atomic.Int64
}

func newPool(workers []*worker) *pool {
	p := &pool{workers: workers}
	for _, w := range workers[1:] {
		wake := make(chan struct{}, 1)
		p.wake = append(p.wake, wake)
		go func() {
			for range wake {
				p.work(w)
				p.working.Add(-1)
				p.busy.Done()
				linger(func() bool { return len(wake) > 0 })
			}
		}()
	}
	return p
}

func (p *pool) run(tasks int, task func(*worker, int)) {
	p.task, p.tasks = task, tasks
	p.next.Store(0)
	helpers := p.wake[:max(0, min(len(p.wake), tasks-1))]
	p.busy.Add(len(helpers))
	p.working.Store(int64(len(helpers)))
	for _, wake := range helpers {
		wake <- struct{}{}
	}
	p.work(p.workers[0])
	linger(func() bool { return p.working.Load() == 0 })
	p.busy.Wait()
}

// linger waits for about a millisecond at most without sleeping, as waking a core takes longer than
// most gaps within a step. It gives way to any other goroutine.
func linger(done func() bool) {
	for range 1000 {
		for range 300 {
			if done() {
				return
			}
		}
		runtime.Gosched()
	}
}

func (p *pool) work(w *worker) {
	for i := int(p.next.Add(1)) - 1; i < p.tasks; i = int(p.next.Add(1)) - 1 {
		p.task(w, i)
	}
}

func (p *pool) stop() {
	for _, wake := range p.wake {
		close(wake)
	}
	p.wake = nil
}
