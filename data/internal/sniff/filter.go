package sniff

import (
	"slices"
	"strings"

	"cldkt-gpu/data/internal/read"
	"cldkt-gpu/internal/option"
)

// condition is a read.Condition whose column goes by name.
type condition struct {
	column  string
	values  []string
	negated bool
	// firstScored narrows the values to the first whose rows have outcomes. It is for systems that record
	// one answer as several events.
	firstScored bool
}

func is(column string, values ...string) condition { return condition{column: column, values: values} }

func isNot(column string, values ...string) condition {
	return condition{column: column, values: values, negated: true}
}

// drop is a read.Drop whose columns go by name.
type drop struct {
	reason read.Reason
	when   []condition
}

func dropAs(reason read.Reason, when ...condition) drop { return drop{reason, when} }

// parseCondition reads one of Rules.Where.
func parseCondition(text string) (condition, error) {
	name, values, found := strings.Cut(text, "=")
	name, negated := strings.CutSuffix(name, "!")
	name = strings.TrimSpace(name)
	if !found || name == "" || strings.ContainsAny(name[len(name)-1:], "<>") {
		return condition{}, option.Errorf(
			"{Where} %s: write COLUMN=VALUE or COLUMN!=VALUE, with commas between several values", read.Quote(text))
	}
	return condition{column: name, values: read.SplitWords(strings.TrimPrefix(values, "=")), negated: negated}, nil
}

// addDrops takes the user's conditions, and those of the format that are not on the same column.
func (l *layout) addDrops(w Wishes) {
	var filtered []int
	for _, text := range w.chosen.Rules.Where {
		kept, _ := parseCondition(text) // Wishes.Checked has refused any other
		kept.negated = !kept.negated
		if c := l.place(kept); len(c.Columns.Places) == 1 {
			l.drops = append(l.drops, read.Drop{When: []read.Condition{c}, Reason: read.Filtered})
			filtered = append(filtered, c.Columns.Places[0])
		} else if w.Given.Rules.Where != nil && !w.Complete {
			l.fail(l.noSuchColumn(option.Sprintf("{Where} %s", text)))
		}
	}
	for _, d := range l.format.drops {
		placed := read.Drop{Reason: d.reason}
		for _, c := range d.when {
			placed.When = append(placed.When, l.place(c))
		}
		if first := placed.When[0].Columns.Places; first != nil && !slices.Contains(filtered, first[0]) {
			l.drops = append(l.drops, placed)
		}
	}
	if v := l.format.voiding; v != nil {
		l.voiding = &read.Voiding{When: l.place(v.when), Outranks: l.place(v.outranks), ID: l.columnsNamed(v.id),
			Target: l.columnsNamed(v.target)}
	}
}

func (l *layout) place(c condition) read.Condition {
	columns := l.columnsNamed(c.column)
	if c.firstScored && l.has(read.Correct) && columns.Places != nil {
		var scored []string
		events := l.all[columns.Places[0]].sample
		for row, outcome := range l.sampleOf(read.Correct) {
			if read.IsFilled(outcome) && row < len(events) {
				scored = append(scored, events[row])
			}
		}
		if i := slices.IndexFunc(c.values, func(value string) bool { return slices.Contains(scored, value) }); i >= 0 {
			c.values = c.values[i : i+1]
		}
	}
	return read.Condition{Columns: columns, Values: read.NewWords(c.values...), Negated: c.negated}
}

func (l *layout) columnsNamed(name string) read.Columns {
	return read.Columns{Name: name, Places: l.find(name), FirstOf: true}
}
