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

// SlotGraph is the model's graph for reading one memory slot alone. A row needs Slots+1 spare features:
// the attention, and then a zero.
func (m *Model) SlotGraph() (*ops.Graph, error) {
	net := m.newNet()
	net.probe = &slotProbe{from: m.Width()}
	m.definition.Forward(net)
	if !net.probe.attached {
		return nil, fmt.Errorf("%s has no memory slots", m.Config.Model)
	}
	return net.Graph, nil
}
