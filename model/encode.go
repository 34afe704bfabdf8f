package model

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"cldkt-gpu/data"
	"cldkt-gpu/data/features"
	"cldkt-gpu/internal/parallel"
	"cldkt-gpu/ops"
)

// Encoder turns learners of one log into a model's inputs. Skills and items are matched by name.
type Encoder struct {
	model         *Model
	log           *data.Log
	skills, items ops.Column
	// heldOut is, by learner, the difficulties without that learner's own answers. It is nil for a
	// learner who had no part in them.
	heldOut []*features.Difficulties
}

// Part is some learners' answers, encoded one learner after another.
type Part struct {
	ops.Inputs
	// Start[i] to Start[i+1] are the rows of the part's learner i.
	Start []int32
}

// PartAnswers is about how many answers are encoded at once. A larger log passes through memory, and
// through the device, a part at a time.
var PartAnswers = 1 << 20

// Parts cuts learners into runs of nearly equal size, each of about PartAnswers at most.
func Parts(log *data.Log, learners []int32) (parts [][]int32) {
	total := CountAnswers(log, learners)
	count, first, answers := (total+PartAnswers-1)/PartAnswers, 0, 0
	for i := range learners {
		answers += CountAnswers(log, learners[i:i+1])
		if answers*count >= (len(parts)+1)*total {
			parts, first = append(parts, learners[first:i+1]), i+1
		}
	}
	return parts
}

// CountAnswers counts these learners' answers.
func CountAnswers(log *data.Log, learners []int32) (count int) {
	for _, learner := range learners {
		count += int(log.Start[learner+1] - log.Start[learner])
	}
	return count
}

// Accepts refuses a log of another kind than the model was trained on.
func (m *Model) Accepts(log *data.Log) error {
	switch {
	case log.Protocol != m.Data.Protocol:
		return fmt.Errorf("the model was trained under protocol %s, not %s", m.Data.Protocol, log.Protocol)
	case m.Timed() && log.Time == nil:
		return errors.New("the model was trained on answers with times, and these have none")
	}
	return nil
}

// Timed reports whether the model reads the times of answers.
func (m *Model) Timed() bool { return m.Data.HasTime && m.definition.Features > 0 }

func (m *Model) newEncoder(log *data.Log) (*Encoder, error) {
	if err := m.Accepts(log); err != nil {
		return nil, err
	}
	if slices.Contains(log.Outcome, data.Unanswered) {
		return nil, errors.New("a history cannot hold unanswered questions")
	}
	return &Encoder{m, log, m.skillColumn(log), m.itemColumn(log), make([]*features.Difficulties, len(log.Learners))}, nil
}

// Encode returns the inputs for these learners.
func (e *Encoder) Encode(learners []int32) *Part {
	if e.log.Len() > PartAnswers {
		runtime.GC() // or finished parts would pile up until they equal the log in size
	}
	rows, width := CountAnswers(e.log, learners), e.model.definition.Features
	part := &Part{Start: make([]int32, 1, len(learners)+1)}
	part.Outcomes, part.Features, part.FeatureWidth = make([]uint8, 0, rows), make([]int16, rows*width), width
	skills, items, common := e.skills, make([]int32, 0, rows), make([]int32, 0, rows)
	skills.Keys = make([]int32, 0, rows)
	for _, learner := range learners {
		from, to := e.log.Start[learner], e.log.Start[learner+1]
		part.Outcomes = append(part.Outcomes, e.log.Outcome[from:to]...)
		skills.Keys = append(skills.Keys, e.skills.Keys[from:to]...)
		for answer := from; answer < to; answer++ {
			item := e.knownItem(int(answer))
			items, common = append(items, item), append(common, e.model.ifCommon(item))
		}
		part.Start = append(part.Start, int32(len(part.Outcomes)))
	}
	part.Columns = append([]ops.Column{SkillColumn: skills, ItemColumn: {Keys: items}, CommonItemColumn: {Keys: common}, AnswerColumn: {Keys: make([]int32, rows)}},
		e.model.Neighbours.columns(skills)...)
	if width > 0 {
		e.describe(learners, part)
	}
	return part
}

func (e *Encoder) describe(learners []int32, part *Part) {
	const learnersPerTask = 16
	tasks, width := slices.Collect(slices.Chunk(learners, learnersPerTask)), part.FeatureWidth
	parallel.Do(len(tasks), func(task int) {
		left := part.Features[int(part.Start[task*learnersPerTask])*width:]
		e.walk(tasks[task], func(_ int, history *features.History, q *features.Question) {
			e.model.describe(history, q, left[:width])
			left = left[width:]
		})
	})
}

// walk visits each answer of these learners with the history before it.
func (e *Encoder) walk(learners []int32, visit func(answer int, history *features.History, q *features.Question)) {
	history, q := features.NewHistory(e.model.Timed()), new(features.Question)
	for i, learner := range learners {
		history.Reset()
		difficulties := cmp.Or(e.heldOut[learner], &e.model.Difficulties)
		for answer := range answersOf(e.log, learners[i:i+1]) {
			e.pose(q, answer, difficulties)
			visit(answer, history, q)
			history.Record(q, e.log.Outcome[answer] == data.Right)
		}
	}
}

func (e *Encoder) pose(q *features.Question, answer int, difficulties *features.Difficulties) {
	q.Skills = q.Skills[:0]
	for _, skill := range e.log.SkillsOf(answer) {
		q.Skills = append(q.Skills, uint64(skill))
	}
	item := itemOf(e.log, answer)
	q.Item, q.HasItem = uint64(item), item != data.None
	if e.log.Time != nil {
		q.Time = e.log.Time[answer]
	}
	e.model.complete(q, e.skills.IDs(answer), e.knownItem(answer), difficulties)
}

// knownItem is an answer's item in the model's vocabulary, or -1.
func (e *Encoder) knownItem(answer int) int32 {
	if known := e.items.IDs(answer); len(known) > 0 {
		return known[0]
	}
	return -1
}
