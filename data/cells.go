package data

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"cldkt-gpu/data/internal/read"
	"cldkt-gpu/internal/table"
)

// This file writes answers to tables, in cells that can be read as a log again.

// TimeColumn writes times.
type TimeColumn struct {
	table.Type
	Add func(rows table.Rows, milliseconds int64)
}

// TimesIn writes a count of seconds or of their fractions. For any other unit, or none, it writes dates.
func TimesIn(unit string) TimeColumn {
	if perMillisecond, whole := map[string]int64{"ms": 1, "us": 1e3, "ns": 1e6}[unit]; whole {
		return TimeColumn{table.Int, func(rows table.Rows, at int64) { rows.Int(at * perMillisecond) }}
	}
	if unit == "s" {
		return TimeColumn{table.Float, func(rows table.Rows, at int64) { rows.Float(float64(at) / 1e3) }}
	}
	return TimeColumn{table.Time, func(rows table.Rows, at int64) { rows.Time(time.UnixMilli(at)) }}
}

// SkillCell joins skills by a separator. With none it lists them in brackets, which any log reads alike.
func SkillCell(skills []string, separator string) string {
	if separator != "" || len(skills) == 0 {
		return strings.Join(skills, separator)
	}
	quoted := make([]string, len(skills))
	for i, skill := range skills {
		quoted[i] = strconv.Quote(skill)
	}
	return "[" + strings.Join(quoted, ",") + "]"
}

// AddText leaves a cell empty for "".
func AddText(rows table.Rows, text string) {
	if text == "" {
		rows.Empty()
	} else {
		rows.Text(text)
	}
}

// Cells writes a log's answers as the log spelled them.
type Cells struct {
	log *Log
	// ids and names are by set of skills. There are no names unless the log gives some.
	ids, names []string
	times      TimeColumn
}

// Cells prepares to write the log's answers.
func (l *Log) Cells() Cells {
	c := Cells{log: l, times: TimesIn(l.Summary.Spelling.TimeUnit)}
	separator := l.Summary.Spelling.SkillSeparator
	if separator == "" || separator == read.None {
		separator = read.DataShopSeparator
	}
	for set := range int32(len(l.SetStart) - 1) {
		skills := l.Set(set)
		c.ids = append(c.ids, SkillCell(skills, separator))
		if len(l.Summary.SkillNames) > 0 {
			for i, id := range skills {
				skills[i] = l.Summary.SkillName(id)
			}
			c.names = append(c.names, SkillCell(skills, separator))
		}
	}
	return c
}

// QuestionAfter adds the columns that AddQuestion fills.
func (c Cells) QuestionAfter(first table.Columns) table.Columns {
	return first.WithIf(c.log.Item != nil, "item_id", table.Text).With("skill_id", table.Text).
		WithIf(c.names != nil, "skill_name", table.Text)
}

// AnswerAfter adds the columns that AddAnswer fills.
func (c Cells) AnswerAfter(first table.Columns) table.Columns {
	return c.QuestionAfter(first).WithIf(c.log.Time != nil, "timestamp", c.times.Type).With("correct", table.Int)
}

// AddQuestion writes an answer's item and skills.
func (c Cells) AddQuestion(rows table.Rows, answer int) {
	if c.log.Item != nil {
		addName(rows, c.log.Items, c.log.Item[answer])
	}
	addName(rows, c.ids, c.log.SkillSet[answer])
	if c.names != nil {
		addName(rows, c.names, c.log.SkillSet[answer])
	}
}

// AddAnswer writes its time and outcome too.
func (c Cells) AddAnswer(rows table.Rows, answer int) {
	c.AddQuestion(rows, answer)
	if c.log.Time != nil {
		c.times.Add(rows, c.log.Time[answer])
	}
	if outcome := c.log.Outcome[answer]; outcome == Unanswered {
		rows.Empty()
	} else {
		rows.Int(int64(outcome))
	}
}

func addName(rows table.Rows, names []string, id int32) {
	if id == None {
		rows.Empty()
	} else {
		rows.Text(names[id])
	}
}

// FoldsTable has a row for each answer, with its part in each of the splits.
func (l *Log) FoldsTable(splits []Split) table.Table {
	cells := l.Cells()
	// Only there is a learner tested on one fold, so only there does the table read back with the same folds.
	withFold := len(splits) > 1 && splits[0].By.Kind == ByFolds
	header := cells.AnswerAfter(table.Columns{}.With("user_id", table.Text).With("position", table.Int)).
		WithIf(withFold, "fold", table.Int)
	for _, split := range splits {
		header = header.With("role_"+strconv.Itoa(max(split.By.Fold, 1)), table.Text)
	}
	const learnersPerBlock = 64
	blocks := slices.Collect(slices.Chunk(l.Everyone(), learnersPerBlock))
	return table.Table{Columns: header, Blocks: len(blocks), Fill: func(block int, rows table.Rows) {
		roles := make([]Role, len(splits))
		for learner, row := range l.RowsOf(blocks[block]) {
			step := row - int(l.Start[learner])
			rows.Text(l.Learners[learner])
			rows.Int(int64(step + 1))
			cells.AddAnswer(rows, row)
			for i, split := range splits {
				roles[i] = split.RoleOf(learner, step)
			}
			if withFold {
				rows.Int(int64(slices.Index(roles, Tests) + 1))
			}
			for _, role := range roles {
				rows.Text(string(role))
			}
		}
	}}
}
