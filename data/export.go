package data

import (
	"slices"
	"strings"

	"cldkt-gpu/data/internal/read"
	"cldkt-gpu/data/internal/sniff"
)

// This file is where reading a store's export differs from reading a stranger's file. The store has settled
// which rows are answers and has checked their ids, so nothing is guessed or refused.

// followExport starts the builder again, by the rules that the export and any model give.
func (b *Builder) followExport() (err error) {
	if course := b.survey.Course; course != nil && b.options.Trained == nil {
		o := b.options
		o.Trained = asTrained(*course)
		b.trained, b.summary.inherited = o.Trained, course
		if b.summary.Protocol, err = o.protocol(); err != nil {
			return err
		}
	}
	b.users.rules, b.items.rules = b.survey.Schema.IDs, b.survey.Schema.IDs
	b.users.trusts, b.items.trusts, b.skillCells.trusts = true, true, true
	if b.options.KeepAnswerIDs {
		b.users.rules, b.origins.questions = ExactIDs, map[[2]string]*sentQuestion{}
	}
	return nil
}

// asItem spells a cell of skills as Summary.Spell does where they stand for the item.
func (b *Builder) asItem(skills string) string {
	if !b.survey.IsExport {
		return skills
	}
	if list, isList := ExactIDs.List(skills); isList {
		return strings.Join(list, read.DataShopSeparator)
	}
	return skills
}

// findCourse looks through all the rows of an export that was sorted or filtered, for a model to inherit.
func (b *Builder) findCourse() (err error) {
	if b.summary.inherited != nil || b.options.Trained != nil {
		return nil
	}
	b.summary.inherited, err = sniff.CourseIn(b.found.Remarks)
	if b.summary.inherited == nil {
		b.survey.Notes = append(b.survey.Notes, "the export has lost its first row, so a model that is trained on it "+
			"does not inherit the reading flags of the store's")
	}
	return err
}

// settleExportedTimes deals with the answers that were stored with no time. A model learns from times only once
// most answers have one: until then, gaps that count steps tell it more.
func (b *Builder) settleExportedTimes() {
	times, timed := &b.found.Clock.Times, 0
	for row := range times.Len() {
		if t := times.At(row); read.IsKnown(*t) {
			timed++
		} else if b.options.KeepAnswerIDs {
			*t = 0 // as the store had it
		}
	}
	usesTimes := 2*timed > times.Len()
	if model := b.options.Trained; model != nil {
		usesTimes = model.HasTime
	}
	if !usesTimes && !b.options.KeepAnswerIDs {
		times.Release()
		b.survey.Schema.RelativeTimes = false
	}
}

// sentQuestion is a row's item and skills, as an export wrote them. Someone may have rewritten a list of skills.
type sentQuestion struct {
	item      string
	skills    []string
	rewritten bool
}

// sentQuestion parses each distinct pair of cells once.
func (o *origins) sentQuestion(row *read.Row) *sentQuestion {
	if known := o.questions[[2]string{row.Item, row.Skills}]; known != nil {
		return known
	}
	item, cell := strings.Clone(row.Item), strings.Clone(row.Skills)
	skills, isList := ExactIDs.List(cell)
	q := &sentQuestion{item, slices.Clip(skills), !isList && cell != ""}
	o.questions[[2]string{item, cell}] = q
	return q
}

// AsSent is Answer for a store to keep. From another store's export, that is the answer as its client spelled it.
// Do not change its skills.
func (l *Log) AsSent(row int) Answer {
	answer := l.Answer(row)
	if l.sent == nil {
		return answer
	}
	q := l.sent[row]
	answer.Item = q.item
	if !q.rewritten {
		answer.Skills = q.skills
	}
	return answer
}
