package cpu

import (
	"sync"
	"sync/atomic"
)

// pool shares numbered tasks among long-lived workers. The caller's goroutine is the first worker.
type pool struct {
	workers []*worker
	wake    []chan struct{}
	busy    sync.WaitGroup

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
				p.busy.Done()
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
	for _, wake := range helpers {
		wake <- struct{}{}
	}
	p.work(p.workers[0])
	p.busy.Wait()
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
