package encode

import (
	"slices"

	"cldkt-gpu/data/features"
	"cldkt-gpu/internal/tensorfile"
	"cldkt-gpu/ops"
)

// StageKind is something that can be learned from the training learners before any network is.
type StageKind struct {
	name     string
	features int // the fewest that a row must have
	make     func(*Pipeline) Stage
}

func (k StageKind) String() string { return k.name }

// UsualStages are those that give the first so many features their meaning.
func UsualStages(count int) []StageKind {
	return slices.DeleteFunc([]StageKind{Difficulties, Ranges, Expectation}, func(k StageKind) bool {
		return count < k.features
	})
}

// Stage fits and saves itself. It acts on rows by being a primer, a tracker, a finisher or a lister too.
type Stage interface {
	// fit sees rows as the stages before it leave them.
	fit(*fitting)
	stored() tensorfile.Contents
	// suits checks what was read from a file.
	suits(*Pipeline) bool
}

// primer gives a question its prior before it is described. What it learns from outcomes it must hold out.
type primer interface {
	prime(prior *features.Prior, skills []int32, item int32)
	// fetch is told the items that prime will be asked about next.
	fetch(items []int32)
}

// tracker adds a feature after the recipe's, from what it has a history keep. It acts before it is fitted too.
type tracker interface {
	track(q *features.Question, skills []int32)
	feature(*features.Ledger, *features.Question) int16
}

// finisher changes a row's features once they are described.
type finisher interface{ finish(row []int16) }

func finish(finishers []finisher, row []int16) {
	for _, stage := range finishers {
		stage.finish(row)
	}
}

// lister adds id columns that follow an answer's skills. They shape a model's graph, so it surveys the
// learners before any stage is fitted.
type lister interface {
	survey(e *Encoder, learners []int32, seed uint64)
	ids(*Pipeline) []int
	columns(skills ops.Column) []ops.Column
}

// hooks holds the stages that are ready to act.
type hooks struct {
	primers   []primer
	trackers  []tracker
	finishers []finisher
	listers   []lister
}

func (h *hooks) enable(stage Stage) {
	if p, ok := stage.(primer); ok {
		h.primers = append(h.primers, p)
	}
	if f, ok := stage.(finisher); ok {
		h.finishers = append(h.finishers, f)
	}
}

// fitting is the training learners, as stages see them.
type fitting struct {
	*Encoder
	learners []int32
	parts    []*Part
	encoded  *Rows
}

// sample is the rows of the first part.
func (f *fitting) sample() *Rows {
	if f.encoded == nil {
		f.encoded = f.Encode(f.parts[0].Learners)
	}
	return f.encoded
}

// holdOut gives some training learners a primer that owes nothing to their own answers, in place of the
// stage that is being fitted.
func (f *fitting) holdOut(learners []int32, p primer) {
	if f.heldOut == nil {
		f.heldOut = make([][]primer, len(f.log.Learners))
	}
	for _, learner := range learners {
		f.heldOut[learner] = append(f.heldOut[learner], p)
	}
}

// apply brings the sample up to date with a stage that has just been fitted.
func (f *fitting) apply(stage Stage) {
	switch stage.(type) {
	case primer, tracker:
		f.encoded = nil
	}
	// The sample is within the ranges that were measured on it, so only other finishers change it.
	_, measured := stage.(*ranges)
	if last, finishes := stage.(finisher); finishes && !measured && f.encoded != nil {
		described := f.pipeline.newRow()
		for row := range f.encoded.Outcomes {
			f.encoded.load(row, described)
			last.finish(described)
			f.encoded.own.store(row, described)
		}
	}
}

// deal shares learners out in turn.
func deal(learners []int32, groups int) [][]int32 {
	dealt := make([][]int32, groups)
	for i, learner := range learners {
		dealt[i%groups] = append(dealt[i%groups], learner)
	}
	return dealt
}
