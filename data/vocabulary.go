package data

import (
	"cmp"
	"fmt"
	"strings"

	"cldkt-gpu/data/internal/read"
)

// The limits on a log. Those on a file's bytes are in docs/data.md too.
const (
	MaxRows            = read.MaxRows
	MaxLearners        = 50_000_000
	MaxItems           = read.MaxItems
	MaxSkills          = 1_000_000
	MaxSkillsPerAnswer = 256
	MaxIDBytes         = read.MaxIDBytes
)

// vocabulary numbers ids in order of first appearance.
type vocabulary struct {
	what    string
	limit   int
	names   []string
	numbers map[string]int32
	rules   read.IDRules
	written spellings
	// trusts takes any id, as those of a store have been taken once.
	trusts bool
	// A learner's rows often lie together, so the latest id is tried first.
	last     int32
	lastName []byte
	// byValue is the number, plus one, of each id that is a small whole number. Most ids are, and
	// an index is several times faster than a map.
	byValue []int32
}

// spellings holds how the ids that were respelled were first written. Checksums and folds go by that, so
// that a log keeps those that it has in checkpoints.
type spellings map[string]string

func (s spellings) of(ids []string) []string {
	if len(s) == 0 {
		return ids
	}
	written := make([]string, len(ids))
	for i, id := range ids {
		written[i] = cmp.Or(s[id], id)
	}
	return written
}

const smallValues = 1 << 21

func newVocabulary(what string, limit int, rules read.IDRules) vocabulary {
	return vocabulary{what: what, limit: limit, numbers: map[string]int32{}, rules: rules, written: spellings{}}
}

func (v *vocabulary) number(name string) (int32, error) {
	value, digits := read.ParseDigits(name)
	if !digits || value >= smallValues || name[0] == '0' && len(name) > 1 {
		return v.lookUp(name)
	}
	if missing := int(value) + 1 - len(v.byValue); missing > 0 {
		v.byValue = append(v.byValue, make([]int32, missing)...)
	}
	if v.byValue[value] == 0 {
		n, err := v.add(strings.Clone(name))
		if err != nil {
			return 0, err
		}
		v.byValue[value] = n + 1
	}
	return v.byValue[value] - 1, nil
}

// numberOrNone gives None for an empty cell.
func (v *vocabulary) numberOrNone(name string) (int32, error) {
	if read.IsMissing(name) {
		return None, nil
	}
	return v.number(name)
}

func (v *vocabulary) add(name string) (int32, error) {
	if len(v.names) == v.limit {
		return 0, fmt.Errorf("more %s than the limit of %s: is this the right column?", v.what, commas(v.limit))
	}
	v.names = append(v.names, name)
	return int32(len(v.names) - 1), nil
}

func (v *vocabulary) lookUp(name string) (_ int32, err error) {
	if len(name) > 0 && string(v.lastName) == name {
		return v.last, nil
	}
	n, known := v.numbers[name]
	if !known {
		if n, err = v.meet(strings.Clone(name)); err != nil {
			return 0, err
		}
	}
	v.last = n
	v.lastName = append(v.lastName[:0], name...)
	return n, nil
}

// meet numbers a new spelling. Of two Unicode spellings of one accent, the first is kept.
func (v *vocabulary) meet(name string) (n int32, err error) {
	if len(name) > MaxIDBytes && !v.trusts {
		return 0, fmt.Errorf("%s is longer than the limit of %d bytes for an id", read.Quote(name), MaxIDBytes)
	}
	usual, doubt := v.rules.Check(name)
	if doubt != nil && !v.trusts {
		return 0, doubt
	}
	composed, before := ID(name), len(v.names)
	n, known := v.numbers[composed]
	if usual != name {
		n, err = v.number(usual)
		if len(v.names) > before {
			v.written[usual] = name
		}
	} else if !known {
		n, err = v.add(name)
	}
	if err == nil {
		v.numbers[name], v.numbers[composed] = n, n
	}
	return n, err
}

// renumber closes the gaps in the ids that are in use, keeping their order. It rewrites ids, where
// None stays None, and returns the old id of each new one.
func renumber(ids []int32, count int) (old []int32) {
	renumbered := make([]int32, count)
	for _, id := range ids {
		if id != None {
			renumbered[id] = 1
		}
	}
	for id, used := range renumbered {
		if used == 1 {
			renumbered[id] = int32(len(old))
			old = append(old, int32(id))
		}
	}
	if len(old) < count {
		for i, id := range ids {
			if id != None {
				ids[i] = renumbered[id]
			}
		}
	}
	return old
}

func pick[T any](values []T, indexes []int32) []T {
	picked := make([]T, len(indexes))
	for i, index := range indexes {
		picked[i] = values[index]
	}
	return picked
}
