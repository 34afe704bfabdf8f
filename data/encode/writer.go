package encode

import (
	"hash/fnv"

	"cldkt-gpu/data"
	"cldkt-gpu/data/features"
	"cldkt-gpu/ops"
)

// writer looks ids up in a pipeline, and writes the rows of questions that use them. It is all that an
// Encoder and a Sheet do to an answer, so the two cannot disagree.
type writer struct {
	pipeline    *Pipeline
	tracesItems bool
	// Set s has the skills sets.Members[sets.Start[s]:sets.Start[s+1]], and their keys in the same places.
	sets      ops.Column
	skillKeys []uint64
	// items has each one's id in the vocabulary, or -1.
	items []int32
}

// asked is a question by the numbers that addSet and addItem gave.
type asked struct {
	set, item int32 // the item may be data.None
	itemKey   uint64
	time      int64
}

func (p *Pipeline) newWriter() writer {
	// Under the paper's protocol an item's last outcome is often the very answer being predicted.
	w := writer{pipeline: p, tracesItems: p.Recipe.Features > features.Forgetting && p.Data.Protocol != data.Paper}
	w.reset()
	return w
}

// Key tells ids apart without a vocabulary, so that unknown ones still have gaps and counts.
func Key(name string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(data.ID(name)))
	return hash.Sum64()
}

func (w *writer) reset() {
	w.sets.Start = append(w.sets.Start[:0], 0)
	w.sets.Members = w.sets.Members[:0]
	w.skillKeys = w.skillKeys[:0]
	w.items = w.items[:0]
}

func (w *writer) addSet(skills []string) int32 {
	unknown := int32(len(w.pipeline.Skills.Names))
	for _, name := range skills {
		id := w.pipeline.Skills.ID(name)
		if id < 0 {
			id = unknown
		}
		w.sets.Members = append(w.sets.Members, id)
		w.skillKeys = append(w.skillKeys, Key(name))
	}
	if len(skills) == 0 {
		w.sets.Members = append(w.sets.Members, unknown)
		w.skillKeys = append(w.skillKeys, features.NoSkill)
	}
	w.sets.Start = append(w.sets.Start, int32(len(w.sets.Members)))
	return int32(len(w.sets.Start) - 2)
}

func (w *writer) addItem(name string) int32 {
	w.items = append(w.items, w.pipeline.Items.ID(name))
	return int32(len(w.items) - 1)
}

func (w *writer) keysOf(a asked) []uint64 {
	return w.skillKeys[w.sets.Start[a.set]:w.sets.Start[a.set+1]]
}

// skillsOf and itemOf give ids of the vocabularies.
func (w *writer) skillsOf(a asked) []int32 {
	return w.sets.Members[w.sets.Start[a.set]:w.sets.Start[a.set+1]]
}

func (w *writer) itemOf(a asked) int32 {
	if a.item == data.None {
		return -1
	}
	return w.items[a.item]
}

// prime sets what other learners showed of a question.
func (w *writer) prime(primers []primer, a asked, prior *features.Prior) {
	for _, stage := range primers {
		stage.prime(prior, w.skillsOf(a), w.itemOf(a))
	}
}

// pose sets the rest of a question, as a history is asked it.
func (w *writer) pose(q *features.Question, a asked) {
	q.Skills, q.Item, q.Time = w.keysOf(a), a.itemKey, a.time
	q.HasItem = a.item != data.None && w.tracesItems
	for _, stage := range w.pipeline.trackers {
		stage.track(q, w.skillsOf(a))
	}
}

func (w *writer) writeIDs(in *ops.Inputs, row int, a asked) {
	item, common := w.itemOf(a), int32(-1)
	if int(item) < w.pipeline.CommonItems {
		common = item
	}
	if in.Columns[SkillColumn].Places == nil {
		in.Columns[SkillColumn].Keys[row] = a.set
	}
	in.Columns[ItemColumn].Keys[row] = item
	in.Columns[CommonItemColumn].Keys[row] = common
}

// newRow has room for all that a ledger describes, however little of it a recipe wants.
func (p *Pipeline) newRow() []int16 { return make([]int16, max(p.Width(), features.CurveColumns)) }

// describe writes the features of a question that was posed, before any finisher.
func (w *writer) describe(ledger *features.Ledger, q *features.Question, described []int16) {
	own := w.pipeline.Recipe.Features
	if own > 0 {
		ledger.Describe(q, (*[features.Expected]int16)(described))
		described[features.Expected] = 0
	}
	for i, stage := range w.pipeline.trackers {
		described[own+i] = stage.feature(ledger, q)
	}
}

// list gives the inputs what their keys of skill sets stand for.
func (w *writer) list(in *ops.Inputs) {
	skills := &in.Columns[SkillColumn]
	skills.Start, skills.Members, in.Columns = w.sets.Start, w.sets.Members, in.Columns[:basicColumns]
	for _, stage := range w.pipeline.listers {
		in.Columns = append(in.Columns, stage.columns(*skills)...)
	}
}
