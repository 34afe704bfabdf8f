package sniff

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"cldkt-gpu/data/internal/read"
	"cldkt-gpu/internal/option"
)

// side is a table that may add columns to a log's rows.
type side struct {
	*shape
	read.Side
	inputs []*input
}

// join ties a side table to one layout.
type join struct {
	side      *side
	from, key []int  // the log's columns, and the side table's
	named     string // the rule that gave them, if any
	gives     []read.Role
	// namesSkills marks a table with a row for each skill. A log's cell may be a list of those.
	namesSkills bool
	offset      int
}

// attach joins each side table that shares a key with the log, or with a table joined before.
func attach(s *shape, sides []*side, w Wishes) *layout {
	l := newLayout(s, nil, w)
	for left := slices.Clone(sides); ; {
		var j join
		i := slices.IndexFunc(left, func(candidate *side) bool { j = l.findJoin(candidate, w); return j.key != nil })
		if i < 0 {
			return l
		}
		l, left = newLayout(s, append(l.joins, j), w), slices.Delete(left, i, i+1)
	}
}

var keyName = regexp.MustCompile(`.(id|key)$`)

// findJoin leaves the key nil if there is none.
func (l *layout) findJoin(s *side, w Wishes) join {
	// The side table's own roles go by usual names wherever the user's are those of the log's columns.
	w.Given.Columns = maps.Clone(w.Given.Columns)
	maps.DeleteFunc(w.Given.Columns, func(_, name string) bool {
		return s.header.find(name, false) == nil && !strings.Contains(name, "+")
	})
	other := newLayout(s.shape, nil, w)
	j := join{side: s}
	for _, pair := range slices.Concat(w.chosen.Rules.Join, l.format.schema.Rules.Join) {
		if j.key == nil {
			j.from, j.key = l.namedKey(other, pair)
			if j.key != nil {
				j.named = pair
			}
		}
	}
	if j.key == nil && !w.Complete {
		j.from, j.key = l.sharedKey(other)
	}
	switch {
	case slices.Equal(j.from, l.columns[read.Item]):
		j.gives = []read.Role{read.Skill, read.SkillName, read.AnswerKey}
	case slices.Equal(j.from, l.columns[read.User]):
		j.gives = []read.Role{read.Fold}
	case slices.Equal(j.from, l.columns[read.Skill]):
		j.namesSkills = !slices.ContainsFunc(other.columns[read.Skill], func(place int) bool {
			return w.asks(read.Skill) && !slices.Contains(j.key, place)
		})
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
		if found := l.find(c.name); len(found) == 1 && read.PlainName(c.name) != "id" {
			shared = append(shared, [2]int{found[0], place})
			if keyName.MatchString(read.PlainName(c.name)) {
				ids = append(ids, [2]int{found[0], place})
			}
		}
	}
	ids = slices.DeleteFunc(ids, func(pair [2]int) bool {
		return l.taken(pair[0]) && !slices.Contains(l.columns[read.AnswerID], pair[0])
	})
	both := func(r read.Role) bool {
		return l.has(r) && other.has(r) && slices.Max(other.columns[r]) < len(other.own)
	}
	ofItems := !other.has(read.User) && (other.has(read.Skill) || other.has(read.AnswerKey))
	switch {
	case both(read.Item) && ofItems:
		return l.columns[read.Item], other.columns[read.Item]
	case len(ids) > 0:
		return ids[0][:1], ids[0][1:]
	case both(read.User) && both(read.Item):
		return slices.Concat(l.columns[read.User], l.columns[read.Item]), slices.Concat(other.columns[read.User],
			other.columns[read.Item])
	}
	for _, r := range []read.Role{read.Item, read.User, read.Skill} {
		if both(r) {
			return l.columns[r], other.columns[r]
		}
	}
	if len(shared) == 1 {
		return shared[0][:1], shared[0][1:]
	}
	if l.has(read.Item) && ofItems {
		return l.columns[read.Item], other.header.find("id", false)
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
		key, _ = find(other.sections[:1], strings.TrimSpace(names[1]), read.User)
		from = l.find(strings.TrimSpace(names[0]))
		if from != nil && key != nil {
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
			used = true
			if !slices.Contains(j.side.Kept, place) {
				j.side.Kept = append(j.side.Kept, place)
			}
			if slices.Contains(l.columns[read.Skill], j.offset+place) {
				j.side.Gather = append(j.side.Gather, place)
			} else if slices.Contains(l.columns[read.SkillName], j.offset+place) {
				j.side.FirstWins = append(j.side.FirstWins, place)
			}
		}
		if !used {
			l.joins = slices.Delete(l.joins, i, i+1)
		} else if j.side.Key.Places != nil && !slices.Equal(j.side.Key.Places, j.key) {
			return option.Errorf("it and another file would join %s on different columns: name one with {Join} NAME",
				j.side.inputs[0].Name)
		} else {
			j.side.Key = read.Columns{Name: strings.Join(namesOf(pick(j.side.own, j.key)), "+"), Places: j.key}
		}
	}
	return nil
}
