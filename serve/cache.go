package serve

import (
	"math"
	"strings"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// DefaultCacheBytes is how much memory learners' states may take, unless Options say otherwise.
const DefaultCacheBytes = 256 << 20

// cache holds the states of the most recent learners, up to a number of bytes. The latest stays whatever its size.
type cache struct {
	mutex        sync.Mutex
	recent       *simplelru.LRU[string, *cached]
	bytes, limit int
}

func newCache(limit int) *cache {
	c := &cache{limit: limit}
	// It fails only for a size under 1.
	c.recent, _ = simplelru.NewLRU(math.MaxInt, func(_ string, gone *cached) { c.bytes -= gone.counted })
	return c
}

// take returns a learner's state, or else an empty one, which it keeps.
func (c *cache) take(id string) (_ *cached, known bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	state, known := c.recent.Get(id)
	if !known {
		state = &cached{}
		c.recent.Add(strings.Clone(id), state)
	}
	return state, known
}

func (c *cache) peek(id string) (_ *cached, known bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.recent.Peek(id)
}

func (c *cache) remove(id string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.recent.Remove(id)
}

// weigh counts a state anew, and drops others to make room. The caller holds the state's lock.
func (c *cache) weigh(id string, state *cached) {
	size := len(id) + state.size()
	if size == state.counted {
		return
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if held, _ := c.recent.Peek(id); held != state {
		return
	}
	c.bytes += size - state.counted
	state.counted = size
	for c.bytes > c.limit && c.recent.Len() > 1 {
		c.recent.RemoveOldest()
	}
}

func (c *cache) measure() (learners, bytes int) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.recent.Len(), c.bytes
}
