// Package encode is the one way from answers to rows of numbers. A Pipeline is fitted on training
// learners, and then serves whole logs through an Encoder and live learners through a Sheet.
package encode

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"cldkt-gpu/data"
	"cldkt-gpu/data/features"
	"cldkt-gpu/internal/option"
	"cldkt-gpu/internal/tensorfile"
)

// The id columns of every row. A stage may add more.
const (
	// SkillColumn lists an answer's skills. One extra id stands for no skill, or for an unknown one.
	SkillColumn = iota
	// ItemColumn holds the item, or nothing if there is none or it is unknown.
	ItemColumn
	// CommonItemColumn is ItemColumn for the first CommonItems items alone.
	CommonItemColumn
	// AnswerColumn is always id 0, so that a look-up by outcome embeds the outcome alone.
	AnswerColumn
	basicColumns
)

// commonAnswers is how many answers an item needs before more than its difficulty can be learned.
const commonAnswers = 40

// Recipe is what a model wants of its rows.
type Recipe struct {
	// Features is how many of package features' columns a row has.
	Features int
	// Stages are fitted, and applied, in this order.
	Stages []StageKind
}

// Pipeline is all that a model knows of its training log, but for the weights of its networks.
type Pipeline struct {
	// Data describes that log.
	Data          data.Summary
	Skills, Items Vocabulary
	// CommonItems counts the items, first in the vocabulary, that had commonAnswers or more in training.
	CommonItems int
	Recipe      Recipe

	// itemSkills lists each item's usual skills. A file of format 1 has none.
	itemSkills [][]int32
	seed       uint64
	stages     []Stage
	hooks
}

// New prepares a pipeline that knows the skills and items of these learners only. Its columns are
// settled, but it gives no rows until Fit.
func New(recipe Recipe, log *data.Log, learners []int32, seed uint64) (*Pipeline, error) {
	p := &Pipeline{Data: log.Summary.ForModel(), Recipe: recipe, seed: seed}
	p.learnIDs(log, learners)
	p.learnItemSkills(log, learners)
	if err := p.makeStages(); err != nil {
		return nil, err
	}
	for _, stage := range p.stages {
		if l, lists := stage.(lister); lists {
			l.survey(p.encoder(log), learners, seed)
			p.listers = append(p.listers, l)
		}
	}
	return p, nil
}

func (p *Pipeline) learnIDs(log *data.Log, learners []int32) {
	skillSeen, itemAnswers := make([]bool, len(log.Skills)), make([]int, len(log.Items))
	var skills []string
	items := make([]int32, 0, len(log.Items))
	for _, answer := range log.RowsOf(learners) {
		for _, skill := range log.SkillsOf(answer) {
			if !skillSeen[skill] {
				skillSeen[skill] = true
				skills = append(skills, log.Skills[skill])
			}
		}
		if item := log.ItemOf(answer); item != data.None {
			itemAnswers[item]++
			if itemAnswers[item] == 1 {
				items = append(items, item)
			}
		}
	}
	names := make([]string, 0, len(items))
	for _, item := range items {
		if itemAnswers[item] >= commonAnswers {
			names = append(names, log.Items[item])
		}
	}
	p.CommonItems = len(names)
	for _, item := range items {
		if itemAnswers[item] < commonAnswers {
			names = append(names, log.Items[item])
		}
	}
	p.Skills, p.Items = newVocabulary(skills), newVocabulary(names)
}

func (p *Pipeline) makeStages() error {
	if p.Recipe.Features < 0 || p.Recipe.Features > features.All {
		return fmt.Errorf("it asks for %d features, and there are %d", p.Recipe.Features, features.All)
	}
	for _, kind := range p.Recipe.Stages {
		if p.Recipe.Features < kind.features {
			return fmt.Errorf("its stage %s needs Features: %d", kind, kind.features)
		}
		stage := kind.make(p)
		p.stages = append(p.stages, stage)
		if t, tracks := stage.(tracker); tracks {
			p.trackers = append(p.trackers, t)
		}
	}
	return nil
}

// Fit fits each stage in turn on some of the learners that New was given. It returns the encoder to train with,
// and those learners in parts.
func (p *Pipeline) Fit(source Source, learners []int32) (*Encoder, []*Part, error) {
	e, err := p.Encoder(source)
	if err != nil {
		return nil, nil, err
	}
	// Files are often sorted by school or date, and each part should be like the whole.
	mixed := slices.Clone(learners)
	rand.New(rand.NewPCG(p.seed, 0)).Shuffle(len(mixed), func(i, j int) { mixed[i], mixed[j] = mixed[j], mixed[i] })

	p.primers, p.finishers = nil, nil
	f := &fitting{Encoder: e, learners: learners, parts: e.Parts(mixed)}
	for _, stage := range p.stages {
		stage.fit(f)
		p.enable(stage)
		f.apply(stage)
	}
	f.parts[0].offer(f.encoded)
	return e, f.parts, nil
}

// Stored points at all that the model's file holds of the pipeline.
func (p *Pipeline) Stored() tensorfile.Contents {
	parts := []tensorfile.Contents{{Records: map[string]any{"data": &p.Data, "skills": &p.Skills, "items": &p.Items,
		"common_items": &p.CommonItems,
		"item_skills":  &p.itemSkills}}}
	for _, stage := range p.stages {
		parts = append(parts, stage.stored())
	}
	return tensorfile.Join(parts...)
}

// Load reads what Stored gave.
func Load(recipe Recipe, file *tensorfile.File) (*Pipeline, error) {
	p := &Pipeline{Recipe: recipe}
	vocabularies := p.Stored()
	if file.Version == 1 {
		delete(vocabularies.Records, "item_skills")
	}
	if err := file.Fill(vocabularies); err != nil {
		return nil, err
	}
	if p.CommonItems < 0 || p.CommonItems > len(p.Items.Names) || !p.itemSkillsFit() {
		return nil, errors.New("what it says of its items does not match its vocabularies")
	}
	if err := p.makeStages(); err != nil {
		return nil, err
	}
	for i, stage := range p.stages {
		if err := file.Fill(stage.stored()); err != nil {
			return nil, err
		}
		if !stage.suits(p) {
			return nil, fmt.Errorf("its stage %s does not match its vocabularies or features", recipe.Stages[i])
		}
		if l, lists := stage.(lister); lists {
			p.listers = append(p.listers, l)
		}
		p.enable(stage)
	}
	return p, nil
}

// IDs counts the ids that each column may hold.
func (p *Pipeline) IDs() []int {
	counts := []int{SkillColumn: len(p.Skills.Names) + 1, ItemColumn: len(p.Items.Names),
		CommonItemColumn: p.CommonItems, AnswerColumn: 1}
	for _, l := range p.listers {
		counts = append(counts, l.ids(p)...)
	}
	return counts
}

// Width counts a row's features: the recipe's, and then those that stages add.
func (p *Pipeline) Width() int { return p.Recipe.Features + len(p.trackers) }

// Timed reports whether rows depend on the times of answers.
func (p *Pipeline) Timed() bool { return p.Data.HasTime && p.Recipe.Features > 0 }

// NewHistory starts a learner's history, with or without what forgetting curves need.
func (p *Pipeline) NewHistory(curves bool) *features.History {
	history := features.NewHistory(p.Timed())
	if curves {
		history.Practice = map[uint64]features.Practice{}
	}
	return history
}

// Accepts refuses a log of another kind than the one trained on.
func (p *Pipeline) Accepts(log *data.Log) error {
	switch {
	case log.Protocol != p.Data.Protocol:
		return fmt.Errorf("the model was trained under protocol %s, not %s", p.Data.Protocol, log.Protocol)
	case p.Timed() && log.Time == nil:
		return errors.New("the model was trained on answers with times, and these have none")
	case len(log.Skills) == 0 && log.Summary.Columns["skill"] == "" && len(p.itemSkills) == 0:
		return option.Errorf("the model was trained with skills, and there is no column for them: " +
			"name it with {Columns} skill=NAME, or add the file of questions")
	}
	return nil
}

// Spell returns a question as a file would give it to this model.
func (p *Pipeline) Spell(q data.Question) data.Question { return p.Data.Spell(q, p.Skills.Has) }
