// Package ops is the contract between models and back ends.
//
// A model runs its forward function once, against a [Graph], which records it as a tape of a few
// coarse operations. A [Backend] replays that tape for every batch: in order for predictions, then
// in reverse for gradients. Every value is a row-major matrix with one row per answer in the batch.
// A batch's windows are packed end to end, so no padding exists.
package ops

import (
	"iter"
	"slices"
)

// Graph is a recorded forward pass. Its last node is the logit of a right answer, and the loss is
// that logit's cross-entropy against the row's outcome.
//
// The builder methods panic on mismatched shapes, which are mistakes in a model's source.
type Graph struct {
	Nodes  []*Node
	Params []*Param
	// Size is the length of the flat buffers that hold weights, gradients and optimiser state.
	Size int
	// StateWidth is the number of floats that one learner carries from a window to the next.
	StateWidth int
}

// Node is one operation and the (rows, Width) matrix that it yields.
type Node struct {
	ID    int // position in Graph.Nodes
	Op    Op
	In    []*Node
	Width int
	// State is where this node's share of a learner's state starts.
	State int
	// NeedsGradient is false when no parameter lies at or behind the node.
	NeedsGradient bool
	// SeesOutcome is true when a row's value may depend on that row's own outcome.
	SeesOutcome bool
	// NeedsWindow is true when an operation at or behind the node rereads or counts a window's earlier rows,
	// in place of carrying a state.
	NeedsWindow bool
}

// OwnRow lists the inputs whose row t reaches the node's row t. The others reach only later rows.
func (n *Node) OwnRow() []*Node {
	switch op := n.Op.(type) {
	case LSTM:
		if op.Before {
			return nil
		}
	case Attention:
		if op.Before {
			return n.In[:1]
		}
	case MemoryScan:
		return n.In[:1]
	case Pool:
		return n.In[:op.Own(len(n.In))]
	}
	return n.In
}

// track works out what a node sees, from its operation and its inputs.
func (n *Node) track() {
	n.NeedsGradient = len(n.Op.Params()) > 0 || slices.ContainsFunc(n.In, func(in *Node) bool {
		return in.NeedsGradient
	})
	n.NeedsWindow = slices.ContainsFunc(n.In, func(in *Node) bool { return in.NeedsWindow })
	n.SeesOutcome = slices.ContainsFunc(n.OwnRow(), func(in *Node) bool { return in.SeesOutcome })
	switch op := n.Op.(type) {
	case Gather:
		n.SeesOutcome = op.ByOutcome
	case Attention, Positions:
		n.NeedsWindow = true
	case Pool:
		n.NeedsWindow = n.NeedsWindow || op.Recall > 0
	}
}

// Op is one of the operation types of this package. Back ends switch on it.
type Op interface {
	// Params lists the parameters that the operation reads.
	Params() []*Param
}

// Logit returns the graph's output, one column wide.
func (g *Graph) Logit() *Node { return g.Nodes[len(g.Nodes)-1] }

// Work is about how many multiply-adds a row takes on the way forward, and a training step three times that.
func (g *Graph) Work() float64 {
	work := 0
	for _, node := range g.Nodes {
		work += node.Width
		repeats := 1
		if scan, scans := node.Op.(MemoryScan); scans {
			repeats = scan.Initial.Rows
		}
		for _, p := range node.Op.Params() {
			if !p.Table {
				work += repeats * p.Len()
			}
		}
	}
	return float64(work)
}

// Backward yields the nodes that take part in the backward pass, last first. A node's gradient
// starts at zero and each of its readers adds to it, so it is complete when the node is yielded.
func (g *Graph) Backward() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for _, node := range slices.Backward(g.Nodes) {
			if node.NeedsGradient && !yield(node) {
				return
			}
		}
	}
}

func (g *Graph) record(op Op, width, stateWidth int, in ...*Node) *Node {
	node := &Node{ID: len(g.Nodes), Op: op, In: in, Width: width, State: g.StateWidth}
	node.track()
	for _, p := range op.Params() {
		require(p.Table || !p.used, "%s is read by two operations", p.Name)
		p.used = true
	}
	g.Nodes = append(g.Nodes, node)
	g.StateWidth += Aligned(stateWidth)
	return node
}
