package model

import (
	"encoding/json"
	"errors"

	"cldkt-gpu/data"
	"cldkt-gpu/data/features"
	"cldkt-gpu/ops"
)

// Model is a definition with all that it learned from a log.
type Model struct {
	Config Config
	// Data describes the log that it was trained on.
	Data          data.Summary
	Skills, Items Vocabulary
	// CommonItems counts the items, first in the vocabulary, that had commonAnswers or more in training.
	CommonItems int
	// Difficulties and Mastery are empty unless the model reads more than the forgetting features.
	Difficulties features.Difficulties
	Mastery      features.Mastery
	Range        Range
	// Neighbours is empty unless the definition asks for it.
	Neighbours Neighbours
	// Members holds the flat weights of each network. The model's logit is the mean of theirs.
	Members [][]float32
	// Training is the record of the run, in package train's form.
	Training json.RawMessage

	definition Definition
	graph      *ops.Graph
}

// commonAnswers is how many answers an item needs before more than its difficulty can be learned.
const commonAnswers = 40

// New prepares a model with no members yet, knowing the skills and items of the given learners only.
func New(config Config, log *data.Log, learners []int32) (*Model, error) {
	skillSeen, itemAnswers := make([]bool, len(log.Skills)), make([]int, len(log.Items))
	var skills, common, rare []string
	var items []int32
	for answer := range answersOf(log, learners) {
		for _, skill := range log.SkillsOf(answer) {
			if !skillSeen[skill] {
				skillSeen[skill], skills = true, append(skills, log.Skills[skill])
			}
		}
		if item := itemOf(log, answer); item != data.None {
			if itemAnswers[item]++; itemAnswers[item] == 1 {
				items = append(items, item)
			}
		}
	}
	for _, item := range items {
		if itemAnswers[item] >= commonAnswers {
			common = append(common, log.Items[item])
		} else {
			rare = append(rare, log.Items[item])
		}
	}
	m := &Model{Config: config, Data: log.Summary, Skills: newVocabulary(skills), Items: newVocabulary(append(common, rare...)), CommonItems: len(common)}
	if d, _ := Lookup(config.Model); d.Neighbours {
		m.Neighbours = m.sampleNeighbours(log, learners)
	}
	return m, m.build()
}

func (m *Model) build() (err error) {
	if err := m.Config.Validate(); err != nil {
		return err
	}
	m.definition, err = Lookup(m.Config.Model)
	if !m.Neighbours.fits(m) {
		return errors.New("its graph of items and skills does not match its vocabularies")
	}
	if m.CommonItems < 0 || m.CommonItems > len(m.Items.Names) {
		return errors.New("its count of common items does not match its vocabulary")
	}
	net := m.newNet()
	m.definition.Forward(net)
	m.graph = net.Graph
	return err
}

func (m *Model) newNet() *Net {
	return &Net{Graph: &ops.Graph{}, Config: m.Config, Skills: len(m.Skills.Names) + 1, Items: len(m.Items.Names), CommonItems: m.CommonItems, Places: m.Neighbours.Places}
}

// Graph is the recorded forward pass, which all members share.
func (m *Model) Graph() *ops.Graph { return m.graph }

// Definition is what the model's name stands for.
func (m *Model) Definition() Definition { return m.definition }

// Carries reports whether memory runs on through a whole history. If not, it restarts every window.
func (m *Model) Carries() bool { return !m.definition.Windowed && m.Data.Protocol != data.Paper }

// answersOf yields the positions in the log of these learners' answers.
func answersOf(log *data.Log, learners []int32) func(yield func(int) bool) {
	return func(yield func(int) bool) {
		for _, learner := range learners {
			for answer := log.Start[learner]; answer < log.Start[learner+1]; answer++ {
				if !yield(int(answer)) {
					return
				}
			}
		}
	}
}

func itemOf(log *data.Log, answer int) int32 {
	if log.Item == nil {
		return data.None
	}
	return log.Item[answer]
}

// ifCommon returns an item's id if the item is common, and otherwise -1.
func (m *Model) ifCommon(item int32) int32 {
	if int(item) < m.CommonItems {
		return item
	}
	return -1
}
