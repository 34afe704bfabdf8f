package store

import (
	"sync"
	"time"
)

// maxGroup is the most requests that are served together.
const maxGroup = 1024

// grouper gives one call, and so one wait for the disk or the network, to all the requests that arrived
// during the last. A lone request waits for nobody.
type grouper[T any] struct {
	queue   chan queued[T]
	closing sync.RWMutex
	closed  bool
}

type queued[T any] struct {
	request T
	done    chan error
}

func newGrouper[T any](serve func([]T) error) *grouper[T] {
	g := &grouper[T]{queue: make(chan queued[T], maxGroup)}
	go g.run(serve)
	return g
}

// do returns the error of the request's whole group.
func (g *grouper[T]) do(request T) error {
	g.closing.RLock()
	defer g.closing.RUnlock()
	if g.closed {
		return errClosed
	}
	done := make(chan error, 1)
	g.queue <- queued[T]{request, done}
	return <-done
}

func (g *grouper[T]) close() {
	g.closing.Lock()
	defer g.closing.Unlock()
	if !g.closed {
		g.closed = true
		close(g.queue)
	}
}

func (g *grouper[T]) run(serve func([]T) error) {
	var clients int
	var took time.Duration
	for {
		// Clients that were just answered often ask again at once. Without a short wait for them,
		// they would split into two groups that take turns.
		group := g.gather(min(clients, maxGroup), min(took/2, maxPatience))
		if group == nil {
			return
		}
		requests := make([]T, len(group))
		for i, q := range group {
			requests[i] = q.request
		}
		started := time.Now()
		err := serve(requests)
		clients, took = len(group)+len(g.queue), time.Since(started)
		for _, q := range group {
			q.done <- err
		}
	}
}

const maxPatience = 5 * time.Millisecond

// gather waits for one request, and then briefly for the number expected. It returns nil after close.
func (g *grouper[T]) gather(expected int, patience time.Duration) []queued[T] {
	first, open := <-g.queue
	if !open {
		return nil
	}
	group, timeout := []queued[T]{first}, time.After(patience)
	for len(group) < maxGroup && (len(group) < expected || len(g.queue) > 0) {
		select {
		case q, open := <-g.queue:
			if !open {
				return group
			}
			group = append(group, q)
		case <-timeout:
			expected = 0
		}
	}
	return group
}
