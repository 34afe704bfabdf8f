package model

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"cldkt-gpu/data"
	"cldkt-gpu/data/features"
	"cldkt-gpu/ops"
)

// Encode turns a log into the model's inputs, row for row. Skills and items are matched by name.
func (m *Model) Encode(log *data.Log) (*ops.Inputs, error) {
	switch {
	case log.Protocol != m.Data.Protocol:
		return nil, fmt.Errorf("the model was trained under protocol %s, not %s", m.Data.Protocol, log.Protocol)
	case m.Timed() && log.Time == nil:
		return nil, errors.New("the model was trained on answers with times, and these have none")
	case slices.Contains(log.Outcome, data.Unanswered):
		return nil, errors.New("a history cannot hold unanswered questions")
	}
	in := &ops.Inputs{Outcomes: log.Outcome, Columns: make([]ops.Column, columns), FeatureWidth: m.definition.Features}
	in.Columns[SkillColumn] = m.skillColumn(log)
	in.Columns[ItemColumn] = m.itemColumn(log)
	in.Columns[AnswerColumn] = ops.Column{Keys: make([]int32, log.Len())}
	if in.FeatureWidth > 0 {
		in.Features = make([]int16, log.Len()*in.FeatureWidth)
		m.describeAll(log, in)
	}
	return in, nil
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

func (m *Model) describeAll(log *data.Log, in *ops.Inputs) {
	var next atomic.Int32
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			history, q := features.NewHistory(m.Timed()), new(features.Question)
			for learner := next.Add(1) - 1; int(learner) < len(log.Learners); learner = next.Add(1) - 1 {
				history.Reset()
				for answer := int(log.Start[learner]); answer < int(log.Start[learner+1]); answer++ {
					m.pose(q, log, answer)
					history.Describe(q, in.Features[answer*in.FeatureWidth:][:in.FeatureWidth])
					history.Record(q, log.Outcome[answer] == data.Right)
				}
			}
		})
	}
	workers.Wait()
}

func (m *Model) pose(q *features.Question, log *data.Log, answer int) {
	q.Skills = q.Skills[:0]
	for _, skill := range log.SkillsOf(answer) {
		q.Skills = append(q.Skills, uint64(skill))
	}
	item := itemOf(log, answer)
	q.Item, q.HasItem = uint64(item), item != data.None && m.tracksItems()
	if log.Time != nil {
		q.Time = log.Time[answer]
	}
}

// tracksItems is false under the paper's protocol, where an item's last outcome is often the very
// answer being predicted.
func (m *Model) tracksItems() bool {
	return m.definition.Features > features.Forgetting && m.Data.Protocol != data.Paper
}
