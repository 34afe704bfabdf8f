package encode

import (
	"errors"
	"fmt"
	"runtime"
	"slices"

	"cldkt-gpu/data"
	"cldkt-gpu/data/features"
	"cldkt-gpu/internal/parallel"
	"cldkt-gpu/ops"
)

// Encoder turns learners of one log into rows. Skills and items are matched by name.
type Encoder struct {
	writer
	log *data.Log
	// unnamed is the set of an answer that names no skill, at its item plus one to make room for None.
	unnamed []int32
	// heldOut has, for a learner that the pipeline was fitted on, the primers to use in place of its own.
	heldOut [][]primer
}

const learnersPerTask = 16

// Rows is some learners' answers, encoded one learner after another.
type Rows struct {
	ops.Inputs
	// Start[i] to Start[i+1] are the rows of learner i among them.
	Start []int32
}

// PartAnswers is about how many answers are encoded at once. A larger log passes through memory, and
// through the device, a part at a time.
var PartAnswers = 1 << 20

// Parts cuts learners into runs of nearly equal size, each of about PartAnswers at most.
func Parts(log *data.Log, learners []int32) (parts [][]int32) {
	total := log.Count(learners)
	count, first, answers := (total+PartAnswers-1)/PartAnswers, 0, 0
	for i := range learners {
		answers += log.Length(learners[i])
		if answers*count >= (len(parts)+1)*total {
			parts, first = append(parts, learners[first:i+1]), i+1
		}
	}
	return parts
}

// Encoder refuses a log that the pipeline does not accept, or that holds unanswered questions.
func (p *Pipeline) Encoder(log *data.Log) (*Encoder, error) {
	if err := p.Accepts(log); err != nil {
		return nil, err
	}
	if slices.Contains(log.Outcome, data.Unanswered) {
		return nil, errors.New("a history cannot hold unanswered questions")
	}
	return p.encoder(log), nil
}

// encoder adds the log's sets and items in its own order, so that its columns serve as their numbers.
func (p *Pipeline) encoder(log *data.Log) *Encoder {
	e := &Encoder{writer: writer{pipeline: p}, log: log}
	e.reset()
	for set := range int32(len(log.SetStart) - 1) {
		e.addSet(log.Set(set))
	}
	for _, name := range log.Items {
		e.addItem(name)
	}
	if slices.Contains(log.SkillSet, data.None) {
		e.addUnnamed()
	}
	return e
}

// addUnnamed gives equal skills one number, since Pool recalls earlier rows by their set.
func (e *Encoder) addUnnamed() {
	numbers, key := map[string]int32{}, func(skills []string) string { return fmt.Sprintf("%q", slices.Sorted(slices.Values(skills))) }
	for set := range int32(len(e.log.SetStart) - 1) {
		numbers[key(e.log.Set(set))] = set
	}
	e.unnamed = slices.Repeat([]int32{data.None}, len(e.log.Items)+1)
	for answer, set := range e.log.SkillSet {
		if at := &e.unnamed[e.log.ItemOf(answer)+1]; set == data.None && *at == data.None {
			skills := e.pipeline.SkillsOf(e.log.Answer(answer).Question)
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
	if a.set == data.None {
		a.set = e.unnamed[a.item+1]
	}
	if e.log.Time != nil {
		a.time = e.log.Time[answer]
	}
	return a
}

// Encode returns these learners' rows.
func (e *Encoder) Encode(learners []int32) *Rows {
	if e.log.Len() > PartAnswers {
		runtime.GC() // or finished parts would pile up until they equal the log in size
	}
	rows := &Rows{newInputs(e.log.Count(learners), e.pipeline.Width()), make([]int32, len(learners)+1)}
	for i := range learners {
		rows.Start[i+1] = rows.Start[i] + int32(e.log.Length(learners[i]))
	}
	tasks := slices.Collect(slices.Chunk(learners, learnersPerTask))
	parallel.Do(len(tasks), func(task int) {
		row := int(rows.Start[task*learnersPerTask])
		e.walk(tasks[task], false, func(answer int, a asked, history *features.History, q *posed) {
			e.write(&rows.Inputs, row, a, history, q)
			rows.Outcomes[row] = e.log.Outcome[answer]
			row++
		})
	})
	e.list(&rows.Inputs)
	return rows
}

// walk visits each answer of these learners, with the history before it.
func (e *Encoder) walk(learners []int32, curves bool, visit func(answer int, a asked, history *features.History, q *posed)) {
	history, q := e.pipeline.NewHistory(curves), new(posed)
	for _, learner := range learners {
		history.Reset()
		q.primers = e.pipeline.primers
		if e.heldOut != nil && e.heldOut[learner] != nil {
			q.primers = e.heldOut[learner]
		}
		for answer, end := e.log.Rows(learner); answer < end; answer++ {
			a := e.asked(answer)
			e.pose(q, a)
			if visit(answer, a, history, q); e.pipeline.Width() > 0 {
				history.Record(&q.Question, e.log.Outcome[answer] == data.Right)
			}
		}
	}
}
