package model

import (
	"slices"

	"cldkt-gpu/data"
	"cldkt-gpu/ops"
)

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
