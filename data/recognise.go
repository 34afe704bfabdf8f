package data

import (
	"math"
	"reflect"
	"slices"

	"cldkt-gpu/data/internal/sniff"
	"cldkt-gpu/internal/parallel"
)

// Recognition is what a Seen makes of a later log, which may be cut, thinned, filtered, sorted anew or grown.
type Recognition struct {
	// Fitted has, for each learner, how many of their first answers are or could be fitted ones.
	Fitted []int
	// Doubtful says that some history is only like a fitted one, so that new answers may be among those.
	Doubtful bool
	// Namesakes counts learners who have the id of a fitted one, and are taken for other people.
	Namesakes int
}

// recogniser holds a log against the record. The ids of one log come from one place, and its times from one clock, so
// all its learners together decide what those mean.
type recogniser struct {
	Seen
	marker
	trained *Summary
	// otherRules says that the log was read with other filters or grades than the trained one.
	otherRules bool
	// wasAsked says of each row that the fitted learner of its id had its question.
	wasAsked []bool
	likes    []resemblance
}

// resemblance is how a learner stands to the fitted ones.
type resemblance struct {
	// whole is the length of the longest start of their history that is all of some fitted learner's.
	whole int
	// fitted counts the marks of the fitted learner who has their id, if there is one. The rest is then set too.
	fitted int
	// exact is the length of the start that is that learner's history, or 0.
	exact int
	// common counts the marks that both have, each as often as both do. startsAlike says that it covers their start.
	common      int
	startsAlike bool
	// onTheSecond is common, of the timed marks.
	onTheSecond int
	// lastSecond is that learner's.
	lastSecond int64
}

// In finds the fitted answers in a log. Trained describes the one that they came from.
func (s Seen) In(l *Log, trained *Summary) Recognition {
	if s.NeedsWholeHistories() {
		return Recognition{Fitted: s.stretches.in(l, trained)}
	}
	r := recogniser{Seen: s, marker: l.newMarker(trained), trained: trained,
		otherRules: !reflect.DeepEqual(rowRules(l.Summary.Schema), rowRules(trained.Schema)),
		wasAsked:   make([]bool, l.Len()), likes: make([]resemblance, len(l.Learners))}
	parallel.Do(len(r.likes), func(learner int) { r.likes[learner] = r.compare(int32(learner)) })
	known := slices.DeleteFunc(l.Everyone(), func(learner int32) bool { return r.likes[learner].fitted == 0 })

	found, clock := Recognition{Fitted: make([]int, len(r.likes))}, r.compareClocks(known)
	sharers, most := 0, 0
	for _, learner := range known {
		fitted := r.fittedOf(learner, clock)
		found.Fitted[learner] = fitted
		found.Doubtful = found.Doubtful || fitted > r.likes[learner].exact
		sharers += min(fitted, 1)
		most = max(most, fitted)
	}
	switch {
	case most == 1 && 10*sharers < len(known): // no more than chance gives
		clear(found.Fitted)
	case sharers > 0 && !clock.same && !r.otherRules && r.areNamesakes(known):
		found.Namesakes = len(known)
		clear(found.Fitted)
	}
	if r.areRenamed(found.Fitted) {
		found.Namesakes = 0
		for learner, like := range r.likes {
			found.Fitted[learner] = max(found.Fitted[learner], like.whole)
		}
	}
	return found
}

func (r recogniser) compare(learner int32) (like resemblance) {
	key, salt := r.keysOf(learner)
	seen := r.learners[key]
	like.fitted, like.lastSecond = len(seen.asked), int64(seen.lastSecond^salt)
	isAsked := func(wanted mark) bool {
		_, found := slices.BinarySearch(seen.asked, wanted)
		return found
	}
	var history uint64
	var marks, timed []mark
	from, to := r.Rows(learner)
	for row := from; row < to; row++ {
		before := len(marks)
		marks = r.appendMarks(marks, salt, row)
		timed = r.appendTimedMarks(timed, salt, row)
		r.wasAsked[row] = slices.ContainsFunc(marks[before:], isAsked)
		history = r.extend(history, row)
		if r.histories[history] {
			like.whole = row + 1 - from
			if len(marks) == like.fitted && countCommon(marks, seen.asked) == like.fitted {
				like.exact = like.whole
			}
		}
	}
	if like.fitted > 0 {
		like.onTheSecond = countCommon(timed, seen.timed)
		start := marks[:min(len(marks), like.fitted)]
		like.common, like.startsAlike = countCommon(marks, seen.asked), countCommon(start, seen.asked) == len(start)
	}
	return like
}

func countCommon(some, sorted []mark) (common int) {
	for _, wanted := range slices.Sorted(slices.Values(some)) {
		at, found := slices.BinarySearch(sorted, wanted)
		if found {
			common++
			sorted = sorted[at+1:]
		}
	}
	return common
}

// clockMatch is how a log's times stand to the fitted ones.
type clockMatch struct {
	// same says that many learners have an answer in the very second of their last fitted one.
	same bool
	// slack is how many seconds after that a fitted answer may lie, if its time was rounded or moved to another zone.
	slack int64
}

func (r recogniser) compareClocks(known []int32) (c clockMatch) {
	const day = 24 * 60 * 60
	var begun, earlier, onTheLast int
	for i := 0; r.timed && i < len(known); i++ {
		from, to := r.Rows(known[i])
		last := r.likes[known[i]].lastSecond
		if r.second(from) <= last {
			begun++
		}
		if r.second(from) < last {
			earlier++
		}
		if at, _ := slices.BinarySearch(r.Time[from:to], last*1000); from+at < to && r.second(from+at) == last {
			onTheLast++
		}
	}
	fine := !r.trained.CoarseTimes && !r.Summary.CoarseTimes
	c.same = fine && begun > 0 && 3*onTheLast > 2*begun
	c.slack = 1
	if !c.same && 10*earlier > len(known) {
		c.slack = day
	}
	return c
}

// fittedOf counts a known learner's first answers that could be fitted ones.
func (r recogniser) fittedOf(learner int32, clock clockMatch) int {
	like := r.likes[learner]
	from, to := r.Rows(learner)
	if like.exact > 0 {
		// With no skills to tell them apart, the rows of the last fitted answer stand as several.
		end := from + like.exact
		for len(r.Skills) == 0 && end < to && r.question(end) == r.question(end-1) {
			end++
		}
		return end - from
	}
	for r.timed && to > from && r.second(to-1) > like.lastSecond+clock.slack {
		to--
	}
	if clock.same || r.trained.Items > 0 && r.Item == nil {
		return to - from
	}
	// Questions come again, so later answers share some with the fitted ones. Those of a filtered log share many.
	asked, shared, last := r.wasAsked[from:to], 0, 0
	for i, was := range asked {
		if was {
			shared++
			last = i + 1
		}
	}
	if 2*shared >= min(like.fitted, len(asked)) || r.otherRules {
		return last
	}
	return slices.Index(asked, false)
}

// rowRules are those that decide which rows are answers, and how they went.
func rowRules(s Schema) []any {
	s = sniff.ToRemember(s)
	return []any{s.Rules.Where, s.Rules.Wide, s.Rules.NoResponse, s.Rules.BlankIsWrong, s.Spelling.PassScore}
}

// areNamesakes reports whether the learners with known ids are plainly other people. Their outcomes owe nothing to the
// fitted ones, though most of the questions are there, or they were asked at other times. Numbered records need only
// start otherwise.
func (r recogniser) areNamesakes(known []int32) bool {
	var fitted, common, asked, alike, onTheSecond, exact int
	for _, seen := range r.learners {
		fitted += len(seen.asked)
	}
	for _, learner := range known {
		common += r.likes[learner].common
		onTheSecond += r.likes[learner].onTheSecond
		exact += r.likes[learner].exact
		if r.likes[learner].startsAlike {
			alike++
		}
	}
	for _, was := range r.wasAsked {
		if was {
			asked++
		}
	}
	if sniff.HasNoIDs(r.trained.Schema) && 2*alike < len(known) {
		return true
	}
	agreement := correlation(r.sketch, r.sketchOf(known, len(r.sketch), r.wasAsked))
	// Two classes agree to within about 0.1.
	const unrelated, mostQuestions = 0.25, 0.75
	if r.hasSeconds() && !r.trained.CoarseTimes {
		return 3*max(onTheSecond, exact) < common && !(agreement >= unrelated)
	}
	// The same people would give about this much. With less, their own later answers could be all that is there.
	expected := float64(common) / math.Sqrt(float64(fitted)*float64(asked))
	return expected >= mostQuestions && agreement < unrelated
}

func (r recogniser) hasSeconds() bool {
	return r.timed && slices.ContainsFunc(r.Time, func(at int64) bool { return at/1000%60 != 0 })
}

// correlation is NaN if either sketch is all zero.
func correlation(a, b sketch) float64 {
	var ab, aa, bb float64
	for i := range a {
		ab += float64(a[i] * b[i])
		aa += float64(a[i] * a[i])
		bb += float64(b[i] * b[i])
	}
	return ab / math.Sqrt(aa*bb)
}

// areRenamed reports whether a log is largely fitted histories under other ids. Short ones agree by chance.
func (r recogniser) areRenamed(byID []int) bool {
	const longHistory = 20
	answers, fitted := 0, 0
	for learner, like := range r.likes {
		if length := r.Length(int32(learner)); length >= longHistory {
			answers += length
		}
		isTheirOwn := like.exact > 0 && byID[learner] > 0
		if like.whole >= longHistory && !isTheirOwn {
			fitted += like.whole
		}
	}
	return 3*fitted > answers
}
