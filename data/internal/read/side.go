package read

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"cldkt-gpu/internal/chunked"
	"cldkt-gpu/internal/option"
)

// maxSideRows is the most keys in a side table, which is held in memory.
const maxSideRows = 50_000_000

// Side is a table that adds columns to a log's rows: an item's skills, its answer key, an answer's time.
type Side struct {
	Files []File
	Key   Columns
	// Kept lists the columns that some log reads. A key may take several rows. In the columns that Gather, their
	// cells are a list, and in those of FirstWins they may differ.
	Kept, Gather, FirstWins []int

	// Met and Lost count the log's rows that found their key and that did not. Example is a key of the latter.
	Met, Lost int
	Example   string

	rows  map[string]int
	cells chunked.List[string] // a row of the kept columns for each key
}

// Join ties a side table to one layout.
type Join struct {
	Side *Side
	// From has the log's columns that hold the key, and Offset is where the side table's stand in the layout.
	From   []int
	Offset int
	// NamesSkills marks a table with a row for each skill. A log's cell may be a list of those.
	NamesSkills bool
}

// keyOf spells a key as ids are spelled.
func (t *table) keyOf(places []int) string {
	if len(places) == 1 {
		return t.ids.Spell(t.row[places[0]])
	}
	t.parts = t.parts[:0]
	for _, place := range places {
		t.parts = append(t.parts, t.ids.Spell(t.row[place]))
	}
	return strings.Join(t.parts, "/")
}

// add keeps a row of the side table.
func (s *Side) add(t *table) error {
	key := t.keyOf(s.Key.Places)
	if IsMissing(key) {
		return nil
	}
	if s.rows == nil {
		s.rows = map[string]int{}
	}
	row, met := s.rows[key]
	if !met {
		row = len(s.rows)
		if row == maxSideRows || len(key) > MaxIDBytes {
			return t.failAt(s.Key.Places[0],
				errors.New("past the limit of 50,000,000 keys in a side table, or of 16 KiB for one"))
		}
		s.rows[strings.Clone(key)] = row
		for range s.Kept {
			s.cells.Add("")
		}
	}
	for i, place := range s.Kept {
		kept, cell := s.cells.At(row*len(s.Kept)+i), trim(t.row[place])
		switch {
		case IsMissing(cell):
		case *kept == "":
			*kept = strings.Clone(cell)
		case slices.Contains(s.FirstWins, place), slices.Contains(strings.Split(*kept, ColumnSeparator), cell):
		case slices.Contains(s.Gather, place):
			*kept += ColumnSeparator + cell
		default:
			return t.failAt(place, option.Errorf(
				"the key %s has both %s and %s; if %s is not the column to join on, name that with {Join} NAME",
				Quote(key), Quote(*kept), Quote(cell), Quote(s.Key.Name)))
		}
		if len(*kept) > MaxIDBytes {
			return t.failAt(place, fmt.Errorf("the key %s has more text than the limit of 16 KiB", Quote(key)))
		}
	}
	return nil
}

// Column yields the cells of a kept column, each with its key.
func (s *Side) Column(place int) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for key, row := range s.rows {
			cell := *s.cells.At(row*len(s.Kept) + slices.Index(s.Kept, place))
			if cell != "" && !yield(key, cell) {
				return
			}
		}
	}
}

// join fills in the current row's cells from the side tables.
func (t *table) join() {
	for i := range t.Joins {
		j := &t.Joins[i]
		row, found := j.Side.rows[t.row[j.From[0]]] // nearly every key is spelled as it should be
		if !found || len(j.From) > 1 {
			row, found = j.Side.rows[t.keyOf(j.From)]
		}
		t.joined[i] = found || j.NamesSkills
		for k, place := range j.Side.Kept {
			t.row[j.Offset+place] = ""
			if found {
				t.row[j.Offset+place] = *j.Side.cells.At(row*len(j.Side.Kept) + k)
			}
		}
	}
}

// countJoins notes whether a row of answers found its keys.
func (t *table) countJoins() {
	for i, found := range t.joined {
		side := t.Joins[i].Side
		if found {
			side.Met++
			continue
		}
		if side.Lost == 0 {
			side.Example = strings.Clone(t.keyOf(t.Joins[i].From))
		}
		side.Lost++
	}
}
