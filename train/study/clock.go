package study

import (
	"sync"
	"time"

	"cldkt-gpu/ops"
)

// clock divides each moment of a back end's time equally between the runs on it. Otherwise a model's
// time would depend on how many others happened to run beside it.
type clock struct {
	mu      sync.Mutex
	devices map[ops.Backend]*deviceClock
}

type deviceClock struct {
	running int
	changed time.Time
	each    float64 // the seconds that a run present from the start would have had
}

// start returns the function that ends a run and gives its seconds.
func (c *clock) start(backend ops.Backend) func() float64 {
	from := c.change(backend, +1, time.Now)
	return func() float64 { return c.change(backend, -1, time.Now) - from }
}

func (c *clock) change(backend ops.Backend, runs int, now func() time.Time) float64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.devices == nil {
		c.devices = map[ops.Backend]*deviceClock{}
	}
	if c.devices[backend] == nil {
		c.devices[backend] = &deviceClock{}
	}
	d, at := c.devices[backend], now()
	if d.running > 0 {
		d.each += at.Sub(d.changed).Seconds() / float64(d.running)
	}
	d.running += runs
	d.changed = at
	return d.each
}
