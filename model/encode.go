package model

import (
	"errors"
	"fmt"
	"slices"

	"cldkt-gpu/data"
	"cldkt-gpu/data/features"
	"cldkt-gpu/internal/parallel"
	"cldkt-gpu/ops"
)

// Encode turns a log into the model's inputs, row for row. Skills and items are matched by name.
func (m *Model) Encode(log *data.Log) (*ops.Inputs, error) {
	e, err := m.newEncoder(log)
	if err != nil {
		return nil, err
	}
	e.describe(everyone(log), &m.Difficulties)
	return e.in, nil
}

// encoder is a log on its way to becoming inputs.
type encoder struct {
	*Model
	log *data.Log
	in  *ops.Inputs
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

func (m *Model) newEncoder(log *data.Log) (*encoder, error) {
	if err := m.Accepts(log); err != nil {
		return nil, err
	}
	if slices.Contains(log.Outcome, data.Unanswered) {
		return nil, errors.New("a history cannot hold unanswered questions")
	}
	in := &ops.Inputs{Outcomes: log.Outcome, Columns: make([]ops.Column, columns), FeatureWidth: m.definition.Features}
	in.Columns[SkillColumn] = m.skillColumn(log)
	in.Columns[ItemColumn] = m.itemColumn(log)
	in.Columns[AnswerColumn] = ops.Column{Keys: make([]int32, log.Len())}
	in.Columns = append(in.Columns, m.Neighbours.columns(in.Columns[SkillColumn])...)
	in.Features = make([]int16, log.Len()*in.FeatureWidth)
	return &encoder{m, log, in}, nil
}

// Timed reports whether the model reads the times of answers.
func (m *Model) Timed() bool { return m.Data.HasTime && m.definition.Features > 0 }

// skillID is a skill's row in the tables. The last row serves for unknown skills and for none.
func (m *Model) skillID(name string) int32 {
	if id := m.Skills.ID(name); id >= 0 {
		return id
	}
	return int32(len(m.Skills.Names))
}

func (m *Model) skillColumn(log *data.Log) ops.Column {
	var column ops.Column
	for _, skill := range log.SetSkills {
		column.Members = append(column.Members, m.skillID(log.Skills[skill]))
	}
	column.Members = append(column.Members, int32(len(m.Skills.Names)))
	column.Start = append(slices.Clone(log.SetStart), int32(len(column.Members)))
	if len(log.SetStart) == 0 {
		column.Start = []int32{0, 1}
	}
	column.Keys = log.SkillSet
	if slices.Contains(log.SkillSet, data.None) {
		column.Keys = slices.Clone(log.SkillSet)
		for answer, set := range column.Keys {
			if set == data.None {
				column.Keys[answer] = int32(len(column.Start) - 2)
			}
		}
	}
	return column
}

// itemColumn translates through a list of at most one id for each of the log's items, so that the
// log's own column serves as the keys.
func (m *Model) itemColumn(log *data.Log) ops.Column {
	if log.Item == nil {
		return ops.Column{Keys: slices.Repeat([]int32{data.None}, log.Len())}
	}
	column := ops.Column{Keys: log.Item, Start: make([]int32, 1, len(log.Items)+1)}
	for _, name := range log.Items {
		if id := m.Items.ID(name); id >= 0 {
			column.Members = append(column.Members, id)
		}
		column.Start = append(column.Start, int32(len(column.Members)))
	}
	return column
}

// describe fills in the features of these learners' answers.
func (e *encoder) describe(learners []int32, difficulties *features.Difficulties) {
	const learnersPerTask = 16
	width, tasks := e.in.FeatureWidth, slices.Collect(slices.Chunk(learners, learnersPerTask))
	if width == 0 {
		return
	}
	inParallel(len(tasks), func(task int) {
		e.walk(tasks[task], difficulties, func(answer int, history *features.History, q *features.Question) {
			history.Describe(q, e.in.Features[answer*width:][:width])
			e.Range.clamp(e.in.Features[answer*width:][:width])
		})
	})
}

// walk visits each answer of these learners with the history before it.
func (e *encoder) walk(learners []int32, difficulties *features.Difficulties, visit func(int, *features.History, *features.Question)) {
	history, q := features.NewHistory(e.Timed()), new(features.Question)
	for i := range learners {
		history.Reset()
		for answer := range answersOf(e.log, learners[i:i+1]) {
			e.pose(q, answer, difficulties)
			visit(answer, history, q)
			history.Record(q, e.log.Outcome[answer] == data.Right)
		}
	}
}

func inParallel(tasks int, do func(task int)) { parallel.Do(tasks, do) }

func (e *encoder) pose(q *features.Question, answer int, difficulties *features.Difficulties) {
	q.Skills = q.Skills[:0]
	for _, skill := range e.log.SkillsOf(answer) {
		q.Skills = append(q.Skills, uint64(skill))
	}
	item := itemOf(e.log, answer)
	q.Item, q.HasItem = uint64(item), item != data.None
	if e.log.Time != nil {
		q.Time = e.log.Time[answer]
	}
	skills, known := e.ids(answer)
	e.complete(q, skills, known, difficulties)
}

// complete adds what the model knows of a question, from its ids in the vocabulary. Logs and live
// questions both pass through here.
func (m *Model) complete(q *features.Question, skills []int32, item int32, difficulties *features.Difficulties) {
	q.HasItem = q.HasItem && m.tracksItems()
	if m.usesDifficulties() {
		q.Prior = difficulties.Prior(skills, item)
	}
}

// ids returns an answer's skills and item in the model's vocabulary.
func (e *encoder) ids(answer int) (skills []int32, item int32) {
	item = -1
	if known := e.in.Columns[ItemColumn].IDs(answer); len(known) > 0 {
		item = known[0]
	}
	return e.in.Columns[SkillColumn].IDs(answer), item
}

func (m *Model) usesDifficulties() bool { return m.definition.Features > features.Forgetting }

// tracksItems is false under the paper's protocol, where an item's last outcome is often the very
// answer being predicted.
func (m *Model) tracksItems() bool {
	return m.usesDifficulties() && m.Data.Protocol != data.Paper
}
