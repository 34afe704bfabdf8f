package format

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"

	"cldkt-gpu/internal/chunked"
)

// maxSideRows is the most keys in a side table, which is held in memory.
const maxSideRows = 50_000_000

// side is a table that adds columns to a log's rows: an item's skills, its answer key, an answer's time.
type side struct {
	*shape
	inputs []*input
	key    []int
	// kept lists the columns that some log reads. A key may take several rows, and in those columns that
	// gather, their cells are a list.
	kept, gather, firstWins []int

	rows      map[string]int
	cells     chunked.List[string] // a row of the kept columns for each key
	met, lost int                  // rows of the log that found their key, and that did not
	example   string               // of a key that was not found
}

// join ties a side table to one layout.
type join struct {
	side      *side
	from, key []int  // the log's columns, and the side table's
	named     string // the rule that gave them, if any
	gives     []role
	// namesSkills marks a table with a row for each skill. A log's cell may be a list of those.
	namesSkills bool
	offset      int
}

// attach joins each side table that shares a key with the log, or with a table joined before.
func attach(s *shape, sides []*side, o Options) *layout {
	l := newLayout(s, nil, o)
	for left := slices.Clone(sides); ; {
		var j join
		i := slices.IndexFunc(left, func(candidate *side) bool { j = l.findJoin(candidate, o); return j.key != nil })
		if i < 0 {
			return l
		}
		l, left = newLayout(s, append(l.joins, j), o), slices.Delete(left, i, i+1)
	}
}

var keyName = regexp.MustCompile(`.(id|key)$`)

// findJoin leaves the key nil if there is none.
func (l *layout) findJoin(s *side, o Options) join {
	// The side table's own roles go by usual names wherever the user's are those of the log's columns.
	o.Columns = maps.Clone(o.Columns)
	maps.DeleteFunc(o.Columns, func(_, name string) bool { return s.header.find(name, false) == nil && !strings.Contains(name, "+") })
	other := newLayout(s.shape, nil, o)
	j := join{side: s}
	for _, pair := range slices.Concat(o.rules().Join, l.format.rules.Join) {
		if j.key == nil {
			if j.from, j.key = l.namedKey(other, pair); j.key != nil {
				j.named = pair
			}
		}
	}
	if j.key == nil {
		j.from, j.key = l.sharedKey(other)
	}
	switch {
	case slices.Equal(j.from, l.columns[itemRole]):
		j.gives = []role{skillRole, skillNameRole, answerKeyRole}
	case slices.Equal(j.from, l.columns[userRole]):
		j.gives = []role{foldRole}
	case slices.Equal(j.from, l.columns[skillRole]):
		j.namesSkills = !slices.ContainsFunc(other.columns[skillRole], func(place int) bool { return o.asks(skillRole) && !slices.Contains(j.key, place) })
	default:
		j.gives = allRoles
	}
	return j
}

// sharedKey tries the surest signs first.
func (l *layout) sharedKey(other *layout) (from, key []int) {
	var shared, ids [][2]int
	for place, c := range other.own {
		// Every table has an "id" of its own.
		if found := l.find(c.name); len(found) == 1 && plainName(c.name) != "id" {
			if shared = append(shared, [2]int{found[0], place}); keyName.MatchString(plainName(c.name)) {
				ids = append(ids, [2]int{found[0], place})
			}
		}
	}
	ids = slices.DeleteFunc(ids, func(pair [2]int) bool { return l.taken(pair[0]) && !slices.Contains(l.columns[answerIDRole], pair[0]) })
	both := func(r role) bool {
		return l.has(r) && other.has(r) && slices.Max(other.columns[r]) < len(other.own)
	}
	ofItems := !other.has(userRole) && (other.has(skillRole) || other.has(answerKeyRole))
	switch {
	case both(itemRole) && ofItems:
		return l.columns[itemRole], other.columns[itemRole]
	case len(ids) > 0:
		return ids[0][:1], ids[0][1:]
	case both(userRole) && both(itemRole):
		return slices.Concat(l.columns[userRole], l.columns[itemRole]), slices.Concat(other.columns[userRole], other.columns[itemRole])
	}
	for _, r := range []role{itemRole, userRole, skillRole} {
		if both(r) {
			return l.columns[r], other.columns[r]
		}
	}
	if len(shared) == 1 {
		return shared[0][:1], shared[0][1:]
	}
	if l.has(itemRole) && ofItems {
		return l.columns[itemRole], other.header.find("id", false)
	}
	return nil, nil
}

// namedKey reads a pair of Rules.Join.
func (l *layout) namedKey(other *layout, pair string) (from, key []int) {
	left, right, differ := strings.Cut(pair, "=")
	if !differ {
		right = left
	}
	for _, names := range [][2]string{{left, right}, {right, left}} {
		key, _ = find(other.sections[:1], strings.TrimSpace(names[1]), userRole)
		if from = l.find(strings.TrimSpace(names[0])); from != nil && key != nil {
			return from, key
		}
	}
	return nil, nil
}

// claimSides drops the joins that give nothing, and tells the other tables which columns to keep.
func (l *layout) claimSides() error {
	for i := len(l.joins) - 1; i >= 0; i-- {
		j, used := l.joins[i], false
		for place := range j.side.own {
			if !l.reads(j.offset + place) {
				continue
			}
			if used = true; !slices.Contains(j.side.kept, place) {
				j.side.kept = append(j.side.kept, place)
			}
			if slices.Contains(l.columns[skillRole], j.offset+place) {
				j.side.gather = append(j.side.gather, place)
			} else if slices.Contains(l.columns[skillNameRole], j.offset+place) {
				j.side.firstWins = append(j.side.firstWins, place)
			}
		}
		if !used {
			l.joins = slices.Delete(l.joins, i, i+1)
		} else if j.side.key != nil && !slices.Equal(j.side.key, j.key) {
			return fmt.Errorf("it and another file would join %s on different columns: name one with --join NAME", j.side.inputs[0].Name)
		} else {
			j.side.key = j.key
		}
	}
	return nil
}

// keyOf spells a key as ids are spelled.
func (t *table) keyOf(places []int) string {
	if len(places) == 1 {
		return t.ids.key(trim(t.row[places[0]]))
	}
	t.parts = t.parts[:0]
	for _, place := range places {
		t.parts = append(t.parts, t.ids.key(trim(t.row[place])))
	}
	return strings.Join(t.parts, "/")
}

// add keeps a row of the side table.
func (s *side) add(t *table) error {
	key := t.keyOf(s.key)
	if IsMissing(key) {
		return nil
	}
	row, met := s.rows[key]
	if !met {
		if row = len(s.rows); row == maxSideRows || len(key) > MaxIDBytes {
			return t.failAt(s.key[0], errors.New("past the limit of 50,000,000 keys in a side table, or of 16 KiB for one"))
		}
		s.rows[strings.Clone(key)] = row
		for range s.kept {
			s.cells.Add("")
		}
	}
	for i, place := range s.kept {
		kept, cell := s.cells.At(row*len(s.kept)+i), trim(t.row[place])
		switch {
		case IsMissing(cell), *kept != "" && (slices.Contains(s.firstWins, place) || slices.Contains(strings.Split(*kept, ColumnSeparator), cell)):
		case *kept == "":
			*kept = strings.Clone(cell)
		case slices.Contains(s.gather, place):
			*kept += ColumnSeparator + cell
		default:
			return t.failAt(place, fmt.Errorf("the key %s has both %s and %s; if %s is not the column to join on, name that with --join NAME",
				Quote(key), Quote(*kept), Quote(cell), Quote(s.keyName())))
		}
		if len(*kept) > MaxIDBytes {
			return t.failAt(place, fmt.Errorf("the key %s has more text than the limit of 16 KiB", Quote(key)))
		}
	}
	return nil
}

func (s *side) keyName() string { return strings.Join(namesOf(pick(s.own, s.key)), "+") }

// column yields the cells of a kept column, each with its key.
func (s *side) column(place int) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for key, row := range s.rows {
			if cell := *s.cells.At(row*len(s.kept) + slices.Index(s.kept, place)); cell != "" && !yield(key, cell) {
				return
			}
		}
	}
}

// join fills in the current row's cells from the side tables.
func (t *table) join() {
	for i := range t.joins {
		j := &t.joins[i]
		row, found := j.side.rows[t.row[j.from[0]]] // nearly every key is spelled as it should be
		if !found || len(j.from) > 1 {
			row, found = j.side.rows[t.keyOf(j.from)]
		}
		t.joined[i] = found || j.namesSkills
		for k, place := range j.side.kept {
			if t.row[j.offset+place] = ""; found {
				t.row[j.offset+place] = *j.side.cells.At(row*len(j.side.kept) + k)
			}
		}
	}
}

// countJoins notes whether a row of answers found its keys.
func (t *table) countJoins() {
	for i, found := range t.joined {
		if s := t.joins[i].side; found {
			s.met++
		} else if s.lost++; s.lost == 1 {
			s.example = strings.Clone(t.keyOf(t.joins[i].from))
		}
	}
}

// layout reads the key and the kept columns, and gives no roles.
func (s *side) layout() *layout {
	l := &layout{shape: s.shape, all: s.own}
	l.columns[userRole] = slices.Concat(s.key, s.kept)
	return l
}
