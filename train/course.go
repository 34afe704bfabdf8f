package train

import (
	"iter"
	"math/rand/v2"
	"slices"
	"sync"

	"cldkt-gpu/data/encode"
	"cldkt-gpu/model"
)

// course is some learners as a model's networks train on them. Any number may do so at once.
type course struct {
	*model.Model
	encoder *encode.Encoder
	answers int
	parts   []func() *part
}

// part is as much of a course as is on a device at once.
type part struct {
	*encode.Rows
	*schedule
}

// newCourse makes a model that has the skills and items of known, and fits its stages to learners.
func (j Job) newCourse(known, learners []int32) (*course, error) {
	m, err := model.New(j.Config, j.Log, known)
	if err != nil {
		return nil, err
	}
	encoder, err := m.Fit(j.Log, learners)
	if err != nil {
		return nil, err
	}
	c := &course{Model: m, encoder: encoder, answers: j.Log.Count(learners)}
	// Files are often sorted by school or date, and each part should be like the whole.
	mixed := slices.Clone(learners)
	rand.New(rand.NewPCG(uint64(j.Config.Seed), 0)).Shuffle(len(mixed), func(i, j int) { mixed[i], mixed[j] = mixed[j], mixed[i] })
	for _, some := range encode.Parts(j.Log, mixed) {
		c.parts = append(c.parts, func() *part {
			rows := encoder.Encode(some)
			return &part{rows, newSchedule(m, rows)}
		})
	}
	if len(c.parts) == 1 {
		c.parts[0] = sync.OnceValue(c.parts[0])
	}
	return c, nil
}

// inOrder yields the parts, and encodes each while the one before it is in use.
func (c *course) inOrder(order []int) iter.Seq2[int, *part] {
	return func(yield func(int, *part) bool) {
		next := make(chan *part, 1)
		next <- c.parts[order[0]]()
		for done := range order {
			current := <-next
			if done+1 < len(order) {
				go func() { next <- c.parts[order[done+1]]() }()
			}
			if !yield(done, current) {
				return
			}
		}
	}
}
