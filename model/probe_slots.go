package model

import (
	"fmt"

	"cldkt-gpu/ops"
)

// slotProbe says where the inputs that pick one slot lie among the feature columns.
type slotProbe struct {
	from     int
	attached bool
}

// Attend marks a memory's attention and the question's key. It returns them as they are, except
// when one slot is read alone (eq. 10-12): then the attention is one-hot and the key is zero.
func (n *Net) Attend(attention, key *ops.Node) (*ops.Node, *ops.Node) {
	if n.probe == nil {
		return attention, key
	}
	n.probe.attached = true
	zero := n.Features(n.probe.from+n.Slots, 1)
	return n.Features(n.probe.from, n.Slots), n.Mul(key, zero)
}

// SlotReader gives the paper's output for each memory slot. It is for one goroutine at a time.
type SlotReader struct{ tracer *Tracer }

// NewSlotReader asks of the back end what NewTracer does.
func (m *Model) NewSlotReader(backend ops.Backend) (*SlotReader, error) {
	net := m.newNet()
	net.probe = &slotProbe{from: m.definition.Features}
	if m.definition.Forward(net); !net.probe.attached {
		return nil, fmt.Errorf("%s has no memory slots", m.Config.Model)
	}
	tracer, err := m.newTracer(backend, net.Graph, net.probe.from+m.Config.Slots+1)
	return &SlotReader{tracer}, err
}

// Read returns the output of each slot. Any features that the model reads are those of a question
// with no skill, asked at this time.
func (r *SlotReader) Read(p *Progress, time int64) []float32 {
	t, m := r.tracer, r.tracer.model
	m.poseByName(&t.posed, Question{Time: time})
	return t.probe(p, m.Config.Slots, func(slot, row int) {
		attention := t.in.Features[row*t.in.FeatureWidth+m.definition.Features:][:m.Config.Slots]
		clear(attention)
		attention[slot] = 1 / ops.FeatureUnit
	})
}
