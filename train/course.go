package train

import (
	"iter"

	"cldkt-gpu/data/encode"
	"cldkt-gpu/device"
	"cldkt-gpu/model"
)

// course is some learners as a model's networks train on them. Any number may do so at once.
type course struct {
	*model.Model
	encoder *encode.Encoder
	answers int
	parts   []*encode.Part
}

// newCourse makes a model that has the skills and items of known, and fits its stages to learners.
func (j Job) newCourse(known, learners []int32) (*course, error) {
	m, err := model.New(j.Config, j.Log, known)
	if err != nil {
		return nil, err
	}
	source := encode.Source{Log: j.Log, Counts: j.Counts}
	if j.Config.Epochs > 1 || j.Config.Members > 1 {
		source.Roomy = device.Roomy
	}
	c := &course{Model: m, answers: j.Log.Count(learners)}
	c.encoder, c.parts, err = m.Fit(source, learners)
	return c, err
}

// inOrder yields the parts' rows. One that was not kept is encoded while the one before it is in use.
func (c *course) inOrder(order []int) iter.Seq2[int, *encode.Rows] {
	return func(yield func(int, *encode.Rows) bool) {
		next := make(chan *encode.Rows, 1)
		next <- c.parts[order[0]].Rows()
		for done := range order {
			current := <-next
			if done+1 < len(order) {
				go func() { next <- c.parts[order[done+1]].Rows() }()
			}
			if !yield(done, current) {
				return
			}
		}
	}
}
