package main

import (
	"strings"

	"cldkt-gpu/data"
	"cldkt-gpu/internal/table"
)

// answerCells spells a log's answers in tables, so that they can be read as a log again.
type answerCells struct {
	log *data.Log
	// ids and names are by set of skills. There are no names unless the log gives some.
	ids, names []string
	times      timeColumn
}

func newAnswerCells(log *data.Log) answerCells {
	a := answerCells{log: log, ids: joinSkillSets(log, func(id string) string { return id }), times: timesOf(log)}
	if len(log.Summary.SkillNames) > 0 {
		a.names = joinSkillSets(log, log.Summary.SkillName)
	}
	return a
}

func (a answerCells) after(first columns) columns {
	return a.questionAfter(first).withIf(a.log.Time != nil, "timestamp", a.times.Type).with("correct", table.Int)
}

func (a answerCells) questionAfter(first columns) columns {
	return first.withIf(a.log.Item != nil, "item_id", table.Text).with("skill_id", table.Text).withIf(a.names != nil, "skill_name", table.Text)
}

func (a answerCells) add(rows table.Rows, row int) {
	a.addQuestion(rows, row)
	if a.log.Time != nil {
		a.times.add(rows, a.log.Time[row])
	}
	if outcome := a.log.Outcome[row]; outcome == data.Unanswered {
		rows.Empty()
	} else {
		rows.Int(int64(outcome))
	}
}

func (a answerCells) addQuestion(rows table.Rows, row int) {
	if a.log.Item != nil {
		addName(rows, a.log.Items, a.log.Item[row])
	}
	addName(rows, a.ids, a.log.SkillSet[row])
	if a.names != nil {
		addName(rows, a.names, a.log.SkillSet[row])
	}
}

func addName(rows table.Rows, names []string, id int32) {
	if id == data.None {
		rows.Empty()
	} else {
		rows.Text(names[id])
	}
}

// joinSkillSets spells each of the log's sets of skills as one cell.
func joinSkillSets(log *data.Log, spell func(id string) string) (cells []string) {
	separator := log.Summary.Spelling.SkillSeparator
	if separator == "" || separator == "none" {
		separator = "~~"
	}
	for set := range int32(len(log.SetStart) - 1) {
		skills := log.Set(set)
		for i, id := range skills {
			skills[i] = spell(id)
		}
		cells = append(cells, strings.Join(skills, separator))
	}
	return cells
}
