package encode

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"cldkt-gpu/data"
	"cldkt-gpu/data/features"
	"cldkt-gpu/internal/parallel"
)

// Encoder turns learners of one log into rows. Skills and items are matched by name.
type Encoder struct {
	writer
	log *data.Log
	// unnamed is the set of an answer that names no skill, at its item plus one to make room for None.
	unnamed []int32
	// heldOut has, for a learner that the pipeline was fitted on, the primers to use in place of its own.
	heldOut [][]primer
	// lendsSkills is true if an item gave its usual skills to an answer that names none.
	lendsSkills bool
	// The skills' keys are their places in a ledger, from 0 to skillCount.
	skillCount int
	walkers    sync.Pool
	counts     *SharedCounts
	roomy      func() bool
}

const learnersPerTask = 16

// Source is a log to encode.
type Source struct {
	Log *data.Log
	// Counts, if set, is shared with other runs on the log. The rows are the same without.
	Counts *SharedCounts
	// Roomy, if set, says whether memory allows another part's rows to be kept from one use to the next.
	Roomy func() bool
}

// Encoder refuses a log that the pipeline does not accept, or that holds unanswered questions.
func (p *Pipeline) Encoder(source Source) (*Encoder, error) {
	log := source.Log
	if err := p.Accepts(log); err != nil {
		return nil, err
	}
	if slices.Contains(log.Outcome, data.Unanswered) {
		return nil, errors.New("a history cannot hold unanswered questions")
	}
	e := p.encoder(log)
	e.counts, e.roomy = source.Counts, source.Roomy
	return e, nil
}

// encoder adds the log's sets and items in its own order, so that its columns serve as their numbers.
func (p *Pipeline) encoder(log *data.Log) *Encoder {
	e := &Encoder{writer: p.newWriter(), log: log}
	e.items = make([]int32, 0, len(log.Items))
	for set := range int32(len(log.SetStart) - 1) {
		e.addSet(log.Set(set))
	}
	for _, name := range log.Items {
		e.addItem(name)
	}
	if slices.Contains(log.SkillSet, data.None) {
		e.addUnnamed()
	}
	e.numberSkills()
	return e
}

func (e *Encoder) numberSkills() {
	numbers := map[uint64]uint64{}
	for i, key := range e.skillKeys {
		if _, known := numbers[key]; !known {
			numbers[key] = uint64(len(numbers))
		}
		e.skillKeys[i] = numbers[key]
	}
	e.skillCount = len(numbers)
}

// addUnnamed gives equal skills one number, since Pool recalls earlier rows by their set.
func (e *Encoder) addUnnamed() {
	numbers := map[string]int32{}
	key := func(skills []string) string { return fmt.Sprintf("%q", slices.Sorted(slices.Values(skills))) }
	for set := range int32(len(e.log.SetStart) - 1) {
		numbers[key(e.log.Set(set))] = set
	}
	e.unnamed = slices.Repeat([]int32{data.None}, len(e.log.Items)+1)
	for answer, set := range e.log.SkillSet {
		if at := &e.unnamed[e.log.ItemOf(answer)+1]; set == data.None && *at == data.None {
			skills := e.pipeline.SkillsOf(e.log.Answer(answer).Question)
			e.lendsSkills = e.lendsSkills || len(skills) > 0
			if _, known := numbers[key(skills)]; !known {
				numbers[key(skills)] = e.addSet(skills)
			}
			*at = numbers[key(skills)]
		}
	}
}

// Log is the log that is encoded.
func (e *Encoder) Log() *data.Log { return e.log }

func (e *Encoder) asked(answer int) asked {
	a := asked{set: e.log.SkillSet[answer], item: e.log.ItemOf(answer)}
	a.itemKey = uint64(a.item)
	if a.set == data.None {
		a.set = e.unnamed[a.item+1]
	}
	if e.log.Time != nil {
		a.time = e.log.Time[answer]
	}
	return a
}

// rowKind is a row for each answer, which networks read, or one for each skill of each answer, which curves read.
type rowKind struct {
	curves  bool
	width   int
	columns func(features.Kinds) []int
}

// Encode returns these learners' rows.
func (e *Encoder) Encode(learners []int32) *Rows {
	width := e.pipeline.Width()
	columns := func(kinds features.Kinds) []int { return kinds.Columns(width) }
	rows := e.encode(rowKind{width: width, columns: columns}, learners)
	e.list(&rows.Inputs)
	return rows
}

// encode works out only the estimates, if the whole log's counts are at hand.
func (e *Encoder) encode(kind rowKind, learners []int32) *Rows {
	if e.log.Len() > PartAnswers {
		runtime.GC() // or finished parts would pile up until they equal the log in size
	}
	if !e.counts.suit(e) {
		rows := e.rowsFor(kind, learners, kind.columns(features.Everything), nil)
		e.fill(kind, rows, learners, e.pipeline.needs(kind), e.pipeline.finishers)
		return rows
	}
	whole, own := e.counts.of(e, kind), kind.columns(features.Estimates)
	if !kind.curves {
		own = append(own, whole.changedBy(e.pipeline.finishers, learners)...)
	}
	rows := e.rowsFor(kind, learners, own, whole)
	e.fill(kind, rows, learners, features.Estimates, e.pipeline.finishers)
	return rows
}

func (p *Pipeline) needs(kind rowKind) features.Kinds {
	if kind.curves || len(features.Estimates.Columns(p.Recipe.Features)) > 0 {
		return features.Everything
	}
	return features.Counts
}

// rowsFor takes what is not its own from the rows of the whole log.
func (e *Encoder) rowsFor(kind rowKind, learners []int32, own []int, whole *wholeLog) *Rows {
	start := make([]int32, len(learners)+1)
	for i, learner := range learners {
		length := e.log.Length(learner)
		if whole != nil {
			length = int(whole.rows.Start[learner+1] - whole.rows.Start[learner])
		} else if kind.curves {
			length = e.countSkills(learner)
		}
		start[i+1] = start[i] + int32(length)
	}
	rows := newRows(int(start[len(learners)]), kind.width, own)
	rows.Start = start
	if whole != nil {
		rows.share(whole, learners)
	}
	rows.addColumns(kind.curves)
	return rows
}

func (e *Encoder) fill(kind rowKind, rows *Rows, learners []int32, kinds features.Kinds, finishers []finisher) {
	tasks := slices.Collect(slices.Chunk(learners, learnersPerTask))
	parallel.Do(len(tasks), func(task int) {
		row := int(rows.Start[task*learnersPerTask])
		e.walk(tasks[task], route{kinds: kinds, curves: kind.curves}, func(w *walker, answer int, a asked) {
			if kind.curves {
				row = w.writeSkills(rows, row, answer, a)
				w.record(answer)
				return
			}
			e.writeIDs(&rows.Inputs, row, a)
			rows.Outcomes[row] = e.log.Outcome[answer]
			if kind.width > 0 {
				w.writeFeatures(rows, row, finishers)
				w.record(answer)
			}
			row++
		})
	})
}

func (w *walker) writeFeatures(rows *Rows, row int, finishers []finisher) {
	w.describe(&w.ledger, &w.question, w.described)
	if len(finishers) > 0 {
		rows.loadShared(row, w.described)
		finish(finishers, w.described)
	}
	rows.own.store(row, w.described)
}
