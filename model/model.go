package model

import (
	"cmp"
	"fmt"

	"cldkt-gpu/data"
	"cldkt-gpu/data/encode"
	"cldkt-gpu/ops"
)

// Model is a definition with all that it learned from a log.
type Model struct {
	Config Config
	*encode.Pipeline
	// Members holds the flat weights of each network. The model's logit is the mean of theirs.
	Members [][]float32
	// Curve is nil unless one was trained.
	Curve *Curve

	// Training is the record of the run, and Split the rule that gave it its learners.
	Training Record
	Split    data.Splitter
	// Fitted recognises the answers that had a part in the model. A file of format 1 has none.
	Fitted data.Seen

	definition Definition
	graph      *ops.Graph
	// stride is how far apart the windows that score a history start.
	stride int
	// opened holds the records of the file that the model came from.
	opened map[string]any
}

// New prepares a model that knows the skills and items of the given learners only. It has its graph, but
// its stages are not yet fitted and it has no members.
func New(config Config, log *data.Log, learners []int32) (*Model, error) {
	m := &Model{Config: config, stride: config.Window}
	err := m.build(func(r encode.Recipe) (*encode.Pipeline, error) {
		return encode.New(r, log, learners, uint64(config.Seed))
	})
	if err == nil {
		m.stride = m.usualStride()
	}
	return m, err
}

// usualStride has a windowed model's windows overlap by half, so that no answer is scored just after a restart.
// Published tables do not do that.
func (m *Model) usualStride() int {
	if m.Windowed() && m.Data.Protocol != data.Paper {
		return (m.Config.Window + 1) / 2
	}
	return m.Config.Window
}

func (m *Model) build(pipeline func(encode.Recipe) (*encode.Pipeline, error)) (err error) {
	if m.definition, err = Lookup(m.Config.Model); err != nil {
		return err
	}
	if err := m.Config.Validate(); err != nil {
		return err
	}
	if m.Pipeline, err = pipeline(m.definition.recipe(m.Config)); err == nil {
		net := m.newNet()
		m.graph, err = net.Graph, cmp.Or(net.record(m.definition.Forward), reads{m.Width(), m.IDs()}.check(net.Graph))
	}
	if err != nil {
		return fmt.Errorf("the model %q cannot be used: %w", m.Config.Model, err)
	}
	return nil
}

func (m *Model) newNet() *Net {
	return &Net{Graph: &ops.Graph{}, Config: m.Config, Skills: len(m.Skills.Names) + 1, Items: len(m.Items.Names),
		CommonItems: m.CommonItems, Places: m.Places()}
}

// Graph is the recorded forward pass, which all members share.
func (m *Model) Graph() *ops.Graph { return m.graph }

// Windowed reports whether the model sees only the current window, and so has no live state.
func (m *Model) Windowed() bool { return m.definition.Windowed || m.graph.Logit().NeedsWindow }

// Carries reports whether memory runs on through a whole history. If not, it restarts every window.
func (m *Model) Carries() bool { return !m.Windowed() && m.Data.Protocol != data.Paper }

// Reach is the first of a learner's answers that can change the prediction of the one after so many.
func (m *Model) Reach(answers int) int {
	if m.Carries() || m.Width() > 0 || answers < m.Config.Window {
		return 0
	}
	return ((answers-m.Config.Window)/m.stride + 1) * m.stride
}
