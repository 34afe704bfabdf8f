package model

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cldkt-gpu/ops"
)

// record runs a Forward. Package ops panics on a mistake in one, which is here an error like any other.
func (n *Net) record(forward func(*Net)) (err error) {
	defer func() {
		if mistake := recover(); mistake != nil {
			err = fmt.Errorf("its Forward failed: %v", mistake)
		}
	}()
	forward(n)
	return nil
}

// reads is what a graph's rows hold: so many features, and so many ids in each column.
type reads struct {
	features int
	ids      []int
}

// check refuses a graph that would give false figures, or read beyond its inputs.
func (r reads) check(graph *ops.Graph) error {
	if len(graph.Nodes) == 0 || graph.Logit().Width != 1 || !graph.Logit().NeedsGradient {
		return errors.New("its last node is the logit, and must be one column wide with some weight behind it")
	}
	if graph.Logit().SeesOutcome {
		return fmt.Errorf("it would see the answer that it predicts, by way of %s; pass that through Recur or "+
			"Attention with Before, "+
			"the recalled input of Pool, or the write of MemoryScan", strings.Join(leakPath(graph.Logit()), " -> "))
	}
	for _, node := range graph.Nodes {
		if err := r.allow(node); err != nil {
			return err
		}
	}
	return nil
}

// leakPath names the layers through which a node sees its own outcome, from the first.
func leakPath(node *ops.Node) (layers []string) {
	if i := slices.IndexFunc(node.OwnRow(), func(in *ops.Node) bool { return in.SeesOutcome }); i >= 0 {
		layers = leakPath(node.OwnRow()[i])
	}
	if params := node.Op.Params(); len(params) > 0 {
		layers = append(layers, strconv.Quote(strings.TrimSuffix(params[0].Name, ".weight")))
	}
	return layers
}

func (r reads) allow(node *ops.Node) error {
	features := 0
	switch op := node.Op.(type) {
	case ops.Features:
		features = op.From + node.Width
	case ops.OneHot:
		features = op.From + node.Width/op.Bins
	case ops.Pool:
		if op.Recall > 0 && (op.Column < 0 || op.Column >= len(r.ids)) {
			return fmt.Errorf("a Pool recalls by column %d, and there are %d", op.Column, len(r.ids))
		}
	case ops.Gather:
		if op.Column < 0 || op.Column >= len(r.ids) {
			return fmt.Errorf("%q reads column %d, and there are %d; PlaceColumns need Neighbours", op.Table.Name,
				op.Column, len(r.ids))
		}
		ids := op.Table.Rows
		if op.ByOutcome {
			ids /= 2
		}
		if ids < r.ids[op.Column] {
			return fmt.Errorf("%q has room for %d ids, and its column has %d", op.Table.Name, ids, r.ids[op.Column])
		}
	}
	if features > r.features {
		return fmt.Errorf("it reads %d features, and its definition has Features: %d", features, r.features)
	}
	return nil
}
