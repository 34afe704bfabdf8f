package read

import (
	"slices"
	"strings"
)

// voider finds the Rows that other rows take back, as a Voiding says.
type voider struct {
	rowsByID  map[string][]int32
	voidedIDs map[string]bool
	// latest is each learner's last statement, and echoes pairs those that repeat one with the one that they repeat.
	latest map[string]statement
	echoes [][2]statement
}

type statement struct {
	id, item string
	outcome  Outcome
	outranks bool
	row      int32
}

func newVoider() voider {
	return voider{rowsByID: map[string][]int32{}, voidedIDs: map[string]bool{}, latest: map[string]statement{}}
}

func idIn(t *table, columns Columns) string {
	return strings.Clone(strings.ToLower(t.firstFilled(columns)))
}

// meet takes in any row of data.
func (v *voider) meet(t *table) {
	if t.meets(&t.Voiding.When) {
		v.voidedIDs[idIn(t, t.Voiding.Target)] = true
	}
}

// keep takes in a row that became the Row of this number.
func (v *voider) keep(t *table, row *Row, number int32) {
	s := statement{idIn(t, t.Voiding.ID), strings.Clone(row.Item), row.Outcome, t.meets(&t.Voiding.Outranks), number}
	if s.id != "" {
		v.rowsByID[s.id] = append(v.rowsByID[s.id], number)
	}
	last, met := v.latest[row.Learner]
	switch alike := met && last.item == s.item && last.outcome == s.outcome; {
	case alike && last.outranks && !s.outranks:
		v.echoes = append(v.echoes, [2]statement{s, last})
		return
	case alike && s.outranks && !last.outranks:
		v.echoes = append(v.echoes, [2]statement{last, s})
	}
	v.latest[strings.Clone(row.Learner)] = s
}

// voided lists the Rows in order.
func (v *voider) voided() (rows []int32) {
	for id := range v.voidedIDs {
		rows = append(rows, v.rowsByID[id]...)
	}
	for _, echo := range v.echoes {
		if !v.voidedIDs[echo[1].id] {
			rows = append(rows, echo[0].row)
		}
	}
	slices.Sort(rows)
	return slices.Compact(rows)
}
