package train

import (
	"iter"
	"math/rand/v2"

	"cldkt-gpu/data/encode"
	"cldkt-gpu/device"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

// trainingSet is some learners as a model's networks train on them. Any number may do so at once.
type trainingSet struct {
	*model.Model
	encoder *encode.Encoder
	answers int
	parts   []*encode.Part
}

// newTrainingSet makes a model that has the skills and items of known, and fits its stages to learners.
func (j Job) newTrainingSet(known, learners []int32) (*trainingSet, error) {
	m, err := model.New(j.Config, j.Log, known)
	if err != nil {
		return nil, err
	}
	source := encode.Source{Log: j.Log, Counts: j.Counts}
	if j.Config.Epochs > 1 || j.Config.Members > 1 {
		source.Roomy = device.Roomy
	}
	c := &trainingSet{Model: m, answers: j.Log.Count(learners)}
	c.encoder, c.parts, err = m.Fit(source, learners)
	return c, err
}

// inOrder yields the parts' rows. One that was not kept is encoded while the one before it is in use.
func (c *trainingSet) inOrder(order []int) iter.Seq[*encode.Rows] {
	return func(yield func(*encode.Rows) bool) {
		next := make(chan *encode.Rows, 1)
		next <- c.parts[order[0]].Rows()
		for done := range order {
			current := <-next
			if done+1 < len(order) {
				go func() { next <- c.parts[order[done+1]].Rows() }()
			}
			if !yield(current) {
				return
			}
		}
	}
}

// blendsPerPart is how often the weights are taken into their moving average. Doing it at every step would
// make a step's cost grow with the vocabulary.
const blendsPerPart = 16

// windowLesson takes one network through every window of a training set, once an epoch.
type windowLesson struct {
	*trainingSet
	// The latest part's rows and schedule. If there is only one, they serve every epoch.
	rows     *encode.Rows
	schedule *schedule
}

func (l *windowLesson) epoch(n *Network) iter.Seq[part] {
	return func(yield func(part) bool) {
		rng := rand.New(rand.NewPCG(n.Seed, 1<<32+uint64(n.Epochs)))
		for rows := range l.inOrder(rng.Perm(len(l.parts))) {
			if !yield(l.partOf(rows, rng)) {
				return
			}
		}
	}
}

func (l *windowLesson) partOf(rows *encode.Rows, rng *rand.Rand) part {
	if l.rows != rows {
		l.rows, l.schedule = rows, newSchedule(l.Model, rows)
	}
	c, batches, answers := l.Config, l.schedule.epoch(rng), len(rows.Outcomes)
	p := part{inputs: &rows.Inputs, share: float64(answers) / float64(l.answers), steps: make([]step, len(batches))}
	p.capacity = ops.Capacity{
		Windows: min(c.Batch, len(l.schedule.walks)), WindowLen: c.Window, Slots: l.schedule.slots, Training: true,
	}
	// One scale for all batches gives every answer the same weight.
	update := ops.Update{Rate: float32(c.Rate), Decay: float32(c.Decay),
		LossScale: float32(len(batches)) / float32(answers)}
	every := (len(batches) + blendsPerPart - 1) / blendsPerPart
	epochsApart := float64(every) / float64(len(batches)) * float64(answers) / float64(l.answers)
	for i, batch := range batches {
		update.Seed = rng.Uint64()
		p.steps[i] = step{batch: batch, update: update}
		if left := len(batches) - 1 - i; left == 0 || left%every == 0 && c.Average > 0 {
			p.steps[i].blend = epochsApart / c.Average
		}
	}
	return p
}
