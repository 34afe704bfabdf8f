package data

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"maps"
	"reflect"
	"slices"

	"cldkt-gpu/data/internal/sniff"
	"cldkt-gpu/internal/parallel"
)

// Seen recognises the answers that a model was fitted on, in a later log that is cut, thinned, filtered or grown. It
// holds no ids, and no outcome under an id.
type Seen struct {
	// asked has, by a hash of a learner's id, a mark for each question that they were asked, in the marks' own order.
	asked map[uint64][]mark
	// histories has a hash of each learner's questions and outcomes, without their id.
	histories map[uint64]bool
	// stretches is all that a model of format 2 or 3 has.
	stretches stretches
}

// mark is a hash of a learner's id, a question and its minute. Two that agree by chance only leave more out.
type mark = uint16

// Recognition is what a Seen makes of a log.
type Recognition struct {
	// Fitted has, for each learner, how many of their first answers are or could be fitted ones.
	Fitted []int
	// Doubtful says that some history is only like a fitted one, so that new answers may be among those.
	Doubtful bool
	// Namesakes counts learners who have the id of a fitted one, and are taken for other people.
	Namesakes int
}

// IsEmpty is true of a model that has no record of its answers.
func (s Seen) IsEmpty() bool { return len(s.asked) == 0 && len(s.stretches) == 0 }

// NeedsWholeHistories is true of a record that misses the answers of a thinned or filtered log.
func (s Seen) NeedsWholeHistories() bool { return len(s.stretches) > 0 }

// See records these learners' answers.
func (l *Log) See(learners []int32) Seen {
	s, m := Seen{asked: map[uint64][]mark{}, histories: map[uint64]bool{}}, l.newMarker(&l.Summary)
	for _, learner := range learners {
		key, salt := m.keysOf(learner)
		from, to := l.Rows(learner)
		marks, history := make([]mark, 0, to-from), uint64(0)
		for row := from; row < to; row++ {
			marks = m.appendMarks(marks, salt, row)
			history = m.extend(history, row)
		}
		slices.Sort(marks)
		s.asked[key], s.histories[history] = marks, true
	}
	return s
}

// In finds the fitted answers in a log. Trained describes the one that they came from.
func (s Seen) In(l *Log, trained *Summary) Recognition {
	if s.NeedsWholeHistories() {
		return Recognition{Fitted: s.stretches.in(l, trained)}
	}
	m, likenesses := l.newMarker(trained), make([]likenessTo, len(l.Learners))
	parallel.Do(len(likenesses), func(learner int) { likenesses[learner] = s.compare(m, int32(learner)) })

	r := Recognition{Fitted: make([]int, len(likenesses))}
	known, unlike, sharers, longest := 0, 0, 0, 0
	for learner, likeness := range likenesses {
		r.Fitted[learner] = likeness.fitted
		r.Doubtful = r.Doubtful || likeness.fitted > likeness.whole
		sharers += min(likeness.fitted, 1)
		longest = max(longest, likeness.fitted)
		if likeness.known {
			known++
		}
		if likeness.unlike {
			unlike++
		}
	}
	switch {
	case 2*unlike > known: // the ids of one log come from one place, so they are all the model's learners or none is
		r.Namesakes, known = known, 0
		clear(r.Fitted)
	case longest == 1 && 10*sharers < known: // no more than chance gives
		clear(r.Fitted)
	}
	if known == 0 && areRenamed(l, likenesses) {
		r.Namesakes = 0
		for learner, likeness := range likenesses {
			r.Fitted[learner] = likeness.whole
		}
	}
	return r
}

// likenessTo is how a learner stands to the fitted ones.
type likenessTo struct {
	// known says that a fitted learner has their id, and unlike that no cut of that one's history gives theirs.
	known, unlike bool
	// fitted counts their first answers that could be that learner's.
	fitted int
	// whole is the length of the longest start of their history that is all of some fitted learner's.
	whole int
}

// areRenamed reports whether a log is largely fitted histories under other ids. Short ones agree by chance.
func areRenamed(l *Log, likenesses []likenessTo) bool {
	const longHistory = 20
	answers, fitted := 0, 0
	for learner, likeness := range likenesses {
		if length := l.Length(int32(learner)); length >= longHistory {
			answers += length
		}
		if likeness.whole >= longHistory {
			fitted += likeness.whole
		}
	}
	return 3*fitted > answers
}

func (s Seen) compare(m marker, learner int32) (like likenessTo) {
	key, salt := m.keysOf(learner)
	asked, known := s.asked[key]
	from, to := m.Rows(learner)
	like.known = known
	// exact is the length of the history's start that has as many marks as the fitted one, if it is that history.
	exact, history, marks := 0, uint64(0), []mark(nil)
	for row := from; row < to; row++ {
		history = m.extend(history, row)
		marks = m.appendMarks(marks, salt, row)
		if s.histories[history] {
			like.whole = row + 1 - from
			if len(marks) == len(asked) {
				exact = like.whole
			}
		}
	}
	if !known {
		return like
	}
	shared := m.share(asked, salt, from, to)
	switch {
	case m.blind:
		like.fitted = to - from
		return like
	case exact > 0 && (shared.atStart >= exact || exact >= longMatch):
		like.fitted = exact
		// With no skills to tell them apart, the rows of the last fitted answer stand as several.
		for row := from + exact; len(m.Skills) == 0 && row < to && m.question(row) == m.question(row-1); row++ {
			like.fitted++
		}
		return like
	case m.isMuch(shared.answers, len(asked), to-from):
		like.fitted = shared.upTo
	default:
		like.fitted = shared.atStart
	}
	// The same questions with other outcomes are another class's, unless the times are the same too.
	among := areAmong(marks[:min(len(marks), len(asked))], asked)
	sameQuestions := among && len(marks) >= len(asked)
	like.unlike = !m.otherRules && (sameQuestions && !m.fineTimes || !among && m.noIDs)
	return like
}

// areAmong reports whether sorted marks hold each of some others, as often as those do.
func areAmong(some, sorted []mark) bool {
	for _, wanted := range slices.Sorted(slices.Values(some)) {
		at, found := slices.BinarySearch(sorted, wanted)
		if !found {
			return false
		}
		sorted = sorted[at+1:]
	}
	return true
}

// sharing counts a history's answers that have a fitted mark: in all, in a run at its start, and up to the last.
type sharing struct{ answers, atStart, upTo int }

func (m marker) share(asked []mark, salt uint64, from, to int) (s sharing) {
	wasAsked := func(wanted mark) bool {
		_, found := slices.BinarySearch(asked, wanted)
		return found
	}
	var marks []mark
	for row := from; row < to; row++ {
		marks = m.appendMarks(marks[:0], salt, row)
		if !slices.ContainsFunc(marks, wasAsked) {
			continue
		}
		if s.atStart == row-from {
			s.atStart++
		}
		s.answers++
		s.upTo = row + 1 - from
	}
	return s
}

// isMuch reports whether a history shares more with the fitted one than a learner's later answers would. Questions
// come again, so with no times or filters to go by, that takes half of either.
func (m marker) isMuch(shared, fitted, answers int) bool {
	if m.fineTimes || m.otherRules {
		const marksByChance = 1 << 16
		return shared >= min(2+8*fitted*answers/marksByChance, (min(fitted, answers)+1)/2)
	}
	return 2*shared >= min(fitted, answers)
}

// marker hashes a log by the columns that the trained log had.
type marker struct {
	*Log
	skills, sets, items []uint64
	timed, fineTimes    bool
	// blind says that the log lacks one of those columns, and noIDs that its learners are only numbered.
	blind, noIDs bool
	// otherRules says that it was read with other filters or grades.
	otherRules bool
}

func (l *Log) newMarker(trained *Summary) marker {
	m := marker{Log: l, skills: hashIDs(l.Skills), sets: l.hashSets(l.Skills), timed: trained.HasTime && l.Time != nil}
	if trained.Items > 0 {
		m.items = hashIDs(l.Items)
	}
	m.fineTimes = m.timed && !trained.CoarseTimes
	m.blind = trained.HasTime && l.Time == nil || trained.Items > 0 && l.Item == nil
	m.noIDs = sniff.HasNoIDs(trained.Schema)
	m.otherRules = !reflect.DeepEqual(rowRules(l.Summary.Schema), rowRules(trained.Schema))
	return m
}

// rowRules are those that decide which rows are answers, and how they went.
func rowRules(s Schema) []any {
	return []any{s.Rules.Where, s.Rules.Wide, s.Rules.NoResponse, s.Rules.BlankIsWrong, s.Spelling.PassScore}
}

func (m marker) keysOf(learner int32) (key, salt uint64) {
	sum := sha256.Sum256([]byte(ID(m.Learners[learner])))
	return binary.LittleEndian.Uint64(sum[:]), binary.LittleEndian.Uint64(sum[8:])
}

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
	if m.timed {
		salt = scramble(salt + uint64(m.Time[row]/60_000)) // spreadsheets drop the seconds
	}
	if m.items != nil || m.SkillSet[row] == None {
		return append(marks, mark(scramble(salt^m.question(row))))
	}
	for _, skill := range m.SkillsOf(row) {
		marks = append(marks, mark(scramble(salt^m.skills[skill])))
	}
	return marks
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

// Stored gives the record as a model's file holds it, in an order that tells nothing of the learners'.
func (s Seen) Stored() (asked, histories, stretches []byte) {
	for _, key := range slices.Sorted(maps.Keys(s.asked)) {
		asked = binary.LittleEndian.AppendUint64(asked, key)
		asked = binary.LittleEndian.AppendUint32(asked, uint32(len(s.asked[key])))
		asked, _ = binary.Append(asked, binary.LittleEndian, s.asked[key]) // marks have a fixed size
	}
	for _, history := range slices.Sorted(maps.Keys(s.histories)) {
		histories = binary.LittleEndian.AppendUint64(histories, history)
	}
	return asked, histories, s.stretches.bytes()
}

// SeenFrom reads what Stored gave.
func SeenFrom(asked, histories, stretches []byte) (Seen, error) {
	s := Seen{map[uint64][]mark{}, map[uint64]bool{}, stretchesFrom(stretches)}
	const headSize, markSize = 12, 2
	for len(asked) > 0 {
		if len(asked) < headSize || int(binary.LittleEndian.Uint32(asked[8:])) > (len(asked)-headSize)/markSize {
			return s, errors.New("its record of fitted answers is cut short")
		}
		marks := make([]mark, binary.LittleEndian.Uint32(asked[8:]))
		size, _ := binary.Decode(asked[headSize:], binary.LittleEndian, marks) // there is room for them
		s.asked[binary.LittleEndian.Uint64(asked)] = marks
		asked = asked[headSize+size:]
	}
	for ; len(histories) >= 8; histories = histories[8:] {
		s.histories[binary.LittleEndian.Uint64(histories)] = true
	}
	return s, nil
}
