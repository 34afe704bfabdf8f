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
	pipeline *Pipeline
	// Set s has the skills sets.Members[sets.Start[s]:sets.Start[s+1]], and their keys in the same places.
	sets      ops.Column
	skillKeys []uint64
	items     []item
}

type item struct {
	id  int32 // in the vocabulary, or -1
	key uint64
}

// asked is a question by the numbers that addSet and addItem gave.
type asked struct {
	set, item int32 // the item may be data.None
	time      int64
}

// Key tells ids apart without a vocabulary, so that unknown ones still have gaps and counts.
func Key(name string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(data.ID(name)))
	return hash.Sum64()
}

func (w *writer) reset() {
	w.sets.Start, w.sets.Members, w.skillKeys, w.items = append(w.sets.Start[:0], 0), w.sets.Members[:0], w.skillKeys[:0], w.items[:0]
}

func (w *writer) addSet(skills []string) int32 {
	unknown := int32(len(w.pipeline.Skills.Names))
	for _, name := range skills {
		id := w.pipeline.Skills.ID(name)
		if id < 0 {
			id = unknown
		}
		w.sets.Members, w.skillKeys = append(w.sets.Members, id), append(w.skillKeys, Key(name))
	}
	if len(skills) == 0 {
		w.sets.Members, w.skillKeys = append(w.sets.Members, unknown), append(w.skillKeys, features.NoSkill)
	}
	w.sets.Start = append(w.sets.Start, int32(len(w.sets.Members)))
	return int32(len(w.sets.Start) - 2)
}

func (w *writer) addItem(name string) int32 {
	if name == "" {
		return data.None
	}
	w.items = append(w.items, item{w.pipeline.Items.ID(name), Key(name)})
	return int32(len(w.items) - 1)
}

// skillsOf and itemOf give ids of the vocabularies.
func (w *writer) skillsOf(a asked) []int32 {
	return w.sets.Members[w.sets.Start[a.set]:w.sets.Start[a.set+1]]
}

func (w *writer) itemOf(a asked) int32 {
	if a.item == data.None {
		return -1
	}
	return w.items[a.item].id
}

// posed is a question as a history is asked it, with the stages that prime it.
type posed struct {
	features.Question
	primers []primer
}

func (w *writer) pose(q *posed, a asked) {
	q.Skills, q.Time = w.skillKeys[w.sets.Start[a.set]:w.sets.Start[a.set+1]], a.time
	// Under the paper's protocol an item's last outcome is often the very answer being predicted.
	p := w.pipeline
	if q.HasItem = a.item != data.None && p.Recipe.Features > features.Forgetting && p.Data.Protocol != data.Paper; q.HasItem {
		q.Item = w.items[a.item].key
	}
	for _, stage := range q.primers {
		stage.prime(&q.Question, w.skillsOf(a), w.itemOf(a))
	}
	for _, stage := range p.trackers {
		stage.track(&q.Question, w.skillsOf(a))
	}
}

// write fills a row of the inputs, but for its outcome, from a question that was posed to a history.
func (w *writer) write(in *ops.Inputs, row int, a asked, history *features.History, q *posed) {
	item, common := w.itemOf(a), int32(-1)
	if int(item) < w.pipeline.CommonItems {
		common = item
	}
	in.Columns[SkillColumn].Keys[row], in.Columns[ItemColumn].Keys[row], in.Columns[CommonItemColumn].Keys[row] = a.set, item, common
	described, own := in.Features[row*in.FeatureWidth:][:w.pipeline.Width()], w.pipeline.Recipe.Features
	if own > 0 {
		history.Describe(&q.Question, described[:own])
	}
	for i, stage := range w.pipeline.trackers {
		described[own+i] = stage.feature(history, &q.Question)
	}
	for _, stage := range w.pipeline.finishers {
		stage.finish(described)
	}
}

func newInputs(rows, featureWidth int) ops.Inputs {
	in := ops.Inputs{Outcomes: make([]uint8, rows), Columns: make([]ops.Column, basicColumns), Features: make([]int16, rows*featureWidth), FeatureWidth: featureWidth}
	for c := range in.Columns {
		in.Columns[c].Keys = make([]int32, rows)
	}
	return in
}

// list gives the inputs what their keys of skill sets stand for.
func (w *writer) list(in *ops.Inputs) {
	skills := &in.Columns[SkillColumn]
	skills.Start, skills.Members, in.Columns = w.sets.Start, w.sets.Members, in.Columns[:basicColumns]
	for _, stage := range w.pipeline.listers {
		in.Columns = append(in.Columns, stage.columns(*skills)...)
	}
}
