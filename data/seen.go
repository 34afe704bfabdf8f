package data

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"maps"
	"slices"
	"strings"
)

// Seen is a model's record of the answers that it was fitted on. It holds no ids, and no outcome under an id.
type Seen struct {
	// learners is keyed by a hash of the id.
	learners map[uint64]seenLearner
	// histories has a hash of each learner's questions and outcomes in order, without their id.
	histories map[uint64]bool
	// sketch sums up all the outcomes, whatever their order.
	sketch sketch
	// stretches is all that a model of format 2 or 3 has.
	stretches stretches
}

type seenLearner struct {
	// asked has a mark for each question, in the marks' own order.
	asked []mark
	// timed has the same for each question with the second on the clock, which no time zone changes.
	timed []mark
	// lastSecond is that of their last answer, hidden by their id.
	lastSecond uint64
}

// mark is a hash of a learner's id and a question. Two that agree by chance only leave more out.
type mark = uint16

// IsEmpty is true of a model that has no record of its answers.
func (s Seen) IsEmpty() bool { return len(s.learners) == 0 && len(s.stretches) == 0 }

// NeedsWholeHistories is true of a record that misses the answers of a thinned or filtered log.
func (s Seen) NeedsWholeHistories() bool { return len(s.stretches) > 0 }

// See records these learners' answers.
func (l *Log) See(learners []int32) Seen {
	s, m := Seen{learners: map[uint64]seenLearner{}, histories: map[uint64]bool{}}, l.newMarker(&l.Summary)
	for _, learner := range learners {
		key, salt := m.keysOf(learner)
		from, to := l.Rows(learner)
		seen, known := s.learners[key] // if another's id differs only in letter case
		seen.asked = slices.Grow(seen.asked, to-from)
		var history uint64
		for row := from; row < to; row++ {
			seen.asked = m.appendMarks(seen.asked, salt, row)
			seen.timed = m.appendTimedMarks(seen.timed, salt, row)
			history = m.extend(history, row)
		}
		if m.timed && (!known || m.second(to-1) > int64(seen.lastSecond^salt)) {
			seen.lastSecond = uint64(m.second(to-1)) ^ salt
		}
		slices.Sort(seen.asked)
		slices.Sort(seen.timed)
		s.learners[key], s.histories[history] = seen, true
	}
	s.sketch = m.sketchOf(learners, sketchSize(l.Count(learners)), nil)
	return s
}

// marker hashes a log by the columns that the trained log had.
type marker struct {
	*Log
	skills, sets, items []uint64
	timed               bool
}

func (l *Log) newMarker(trained *Summary) marker {
	m := marker{Log: l, skills: hashIDs(l.Skills), sets: l.hashSets(l.Skills), timed: trained.HasTime && l.Time != nil}
	if trained.Items > 0 {
		m.items = hashIDs(l.Items)
	}
	return m
}

func (m marker) keysOf(learner int32) (key, salt uint64) {
	sum := sha256.Sum256([]byte(strings.ToLower(ID(m.Learners[learner]))))
	return binary.LittleEndian.Uint64(sum[:]), binary.LittleEndian.Uint64(sum[8:])
}

// second is as fine as times go here, since exports differ in their fractions.
func (m marker) second(row int) int64 { return m.Time[row] / 1000 }

// question is the item where there is one, so that it holds whatever skills a later log gives.
func (m marker) question(row int) uint64 {
	if m.items == nil {
		return m.sets[m.SkillSet[row]+1]
	}
	if item := m.ItemOf(row); item != None {
		return m.items[item]
	}
	return 0
}

// appendMarks gives an answer with no item a mark for each skill, as a filter may leave only one of them.
func (m marker) appendMarks(marks []mark, salt uint64, row int) []mark {
	if m.items != nil || m.SkillSet[row] == None {
		return append(marks, mark(scramble(salt^m.question(row))))
	}
	for _, skill := range m.SkillsOf(row) {
		marks = append(marks, mark(scramble(salt^m.skills[skill])))
	}
	return marks
}

func (m marker) appendTimedMarks(marks []mark, salt uint64, row int) []mark {
	if !m.timed {
		return marks
	}
	return m.appendMarks(marks, scramble(salt+uint64(m.second(row)%60)), row)
}

func (m marker) extend(history uint64, row int) uint64 {
	return scramble(history + m.question(row) + uint64(m.Outcome[row]) + 1)
}

// scramble is the last step of SplitMix64.
func scramble(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// sketch is a few sums, each of many answers with random signs. It tells whether another log has the same outcomes
// under the same ids, and next to nothing of any one answer.
type sketch []float32

func sketchSize(answers int) int { return max(1, min(answers/8, 256)) }

// sketchOf adds up how far each outcome lies from its question's mean, so that two classes agree by chance alone.
// It takes the rows that count, or all if that is nil.
func (m marker) sketchOf(learners []int32, size int, counts []bool) sketch {
	// Questions are numbered from None on.
	questions := m.SkillSet
	if m.items != nil && m.Item != nil {
		questions = m.Item
	}
	tallies := make([]struct{ right, all float32 }, max(len(m.Items), len(m.SetStart))+1)
	for _, row := range m.RowsOf(learners) {
		if counts == nil || counts[row] {
			tallies[questions[row]+1].right += float32(m.Outcome[row])
			tallies[questions[row]+1].all++
		}
	}
	sums := make(sketch, size)
	for _, learner := range learners {
		_, salt := m.keysOf(learner)
		for row, end := m.Rows(learner); row < end; row++ {
			if counts == nil || counts[row] {
				tally, hash := tallies[questions[row]+1], scramble(salt+m.question(row))
				sign := float32(hash>>63)*2 - 1
				sums[uint32(hash)%uint32(size)] += sign * (float32(m.Outcome[row]) - tally.right/tally.all)
			}
		}
	}
	return sums
}

// StoredSeen is a Seen as a model's file holds it, in an order that tells nothing of the learners'.
type StoredSeen struct{ Learners, Histories, Sketch, Stretches []byte }

// learnerHead stands before a learner's marks.
type learnerHead struct {
	Key, LastSecond uint64
	Asked, Timed    uint32
}

// Stored packs the record.
func (s Seen) Stored() (stored StoredSeen) {
	pack := func(to *[]byte, value any) { *to, _ = binary.Append(*to, binary.LittleEndian, value) } // sizes are fixed
	for _, key := range slices.Sorted(maps.Keys(s.learners)) {
		seen := s.learners[key]
		pack(&stored.Learners, learnerHead{key, seen.lastSecond, uint32(len(seen.asked)), uint32(len(seen.timed))})
		pack(&stored.Learners, slices.Concat(seen.asked, seen.timed))
	}
	pack(&stored.Histories, slices.Sorted(maps.Keys(s.histories)))
	pack(&stored.Sketch, []float32(s.sketch))
	stored.Stretches = s.stretches.bytes()
	return stored
}

// Seen unpacks it.
func (stored StoredSeen) Seen() (Seen, error) {
	s := Seen{map[uint64]seenLearner{}, map[uint64]bool{}, make(sketch, len(stored.Sketch)/4),
		stretchesFrom(stored.Stretches)}
	for left := stored.Learners; len(left) > 0; {
		var head learnerHead
		size, err := binary.Decode(left, binary.LittleEndian, &head)
		if err != nil || int(head.Asked)+int(head.Timed) > (len(left)-size)/2 || len(s.sketch) == 0 {
			return s, errors.New("its record of fitted answers is cut short")
		}
		marks := make([]mark, head.Asked+head.Timed)
		_, _ = binary.Decode(left[size:], binary.LittleEndian, marks) // there is room for them
		s.learners[head.Key] = seenLearner{marks[:head.Asked], marks[head.Asked:], head.LastSecond}
		left = left[size+2*len(marks):]
	}
	for history := range slices.Chunk(stored.Histories[:len(stored.Histories)&^7], 8) {
		s.histories[binary.LittleEndian.Uint64(history)] = true
	}
	_, err := binary.Decode(stored.Sketch, binary.LittleEndian, []float32(s.sketch))
	return s, err
}
