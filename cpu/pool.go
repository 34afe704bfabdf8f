package cpu

import (
	"runtime"
	"sync/atomic"
)

// pool shares numbered tasks among long-lived workers. The caller's goroutine is the first worker, and waits
// only for tasks that another has begun. So where other sessions keep every core busy, it does them all itself.
type pool struct {
	workers []*worker
	wake    []chan struct{}

	task func(*worker, int)
	// unclaimed counts down as tasks are taken, and unfinished as they are done. Whoever does the last signals.
	tasks                 int
	unclaimed, unfinished atomic.Int64
	finished              chan struct{}
}

func newPool(workers []*worker) *pool {
	p := &pool{workers: workers, finished: make(chan struct{}, 1)}
	for _, w := range workers[1:] {
		wake := make(chan struct{}, 1)
		p.wake = append(p.wake, wake)
		go func() {
			for range wake {
				p.work(w)
				linger(func() bool { return len(wake) > 0 })
			}
		}()
	}
	return p
}

func (p *pool) run(tasks int, task func(*worker, int)) {
	if tasks == 0 {
		return
	}
	p.task, p.tasks = task, tasks
	p.unfinished.Store(int64(tasks))
	p.unclaimed.Store(int64(tasks))
	for _, wake := range p.wake[:min(len(p.wake), tasks-1)] {
		select {
		case wake <- struct{}{}:
		default:
		}
	}
	p.work(p.workers[0])
	linger(func() bool { return len(p.finished) > 0 })
	<-p.finished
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
	for left := p.unclaimed.Add(-1); left >= 0; left = p.unclaimed.Add(-1) {
		p.task(w, p.tasks-1-int(left))
		if p.unfinished.Add(-1) == 0 {
			p.finished <- struct{}{}
		}
	}
}

func (p *pool) stop() {
	for _, wake := range p.wake {
		close(wake)
	}
	p.wake = nil
}
