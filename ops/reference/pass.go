package reference

import (
	"fmt"

	G "gorgonia.org/gorgonia"

	"cldkt-gpu/ops"
)

// pass is one run of the graph over a batch.
type pass struct {
	tape
	session  *session
	batch    ops.Batch
	rows     []int       // of the inputs, for each row of the batch
	update   *ops.Update // nil in prediction
	rowsRead map[paramRow]bool
	logits   *matrix
}

type paramRow struct {
	param *ops.Param
	row   int
}

func (s *session) forward(batch ops.Batch, update *ops.Update) (*pass, error) {
	if err := s.capacity.Check(batch, s.inputs); err != nil {
		return nil, err
	}
	p := &pass{tape: tape{programs: s.programs}, session: s, batch: batch, update: update,
		rowsRead: map[paramRow]bool{}}
	for _, w := range batch {
		for t := range w.Len {
			p.rows = append(p.rows, int(w.Start+t))
		}
	}
	values := make([]*matrix, len(s.graph.Nodes))
	for _, node := range s.graph.Nodes {
		var in []*matrix
		for _, source := range node.In {
			in = append(in, values[source.ID])
		}
		values[node.ID] = p.run(node, in)
		if p.err != nil {
			return nil, fmt.Errorf("node %d (%T): %w", node.ID, node.Op, p.err)
		}
	}
	p.logits = values[s.graph.Logit().ID]
	return p, nil
}

func (p *pass) run(node *ops.Node, in []*matrix) *matrix {
	switch op := node.Op.(type) {
	case ops.Features:
		return p.features(op, node.Width)
	case ops.Gather:
		return p.gather(op)
	case ops.Linear:
		return p.linear(op, in...)
	case ops.Softmax:
		return p.softmax(in[0])
	case ops.Add:
		return p.apply(sum, in...)
	case ops.Mul:
		return p.apply(product, in[0], p.broadcast(in[1], in[0].rows, in[0].cols))
	case ops.Dropout:
		return p.dropout(op, node.ID, in[0])
	case ops.ResBlock:
		return p.eachWindow(node, in, func(in []*matrix, state carry) *matrix { return p.resBlock(op, in[0], state) })
	case ops.MemoryScan:
		return p.eachWindow(node, in, func(in []*matrix, state carry) *matrix { return p.memoryScan(op, in, state) })
	case ops.LSTM:
		return p.eachWindow(node, in, func(in []*matrix, state carry) *matrix { return p.lstm(op, in[0], state) })
	case ops.Attention:
		return p.eachWindow(node, in, func(in []*matrix, _ carry) *matrix { return p.attention(op, in) })
	case ops.Pool:
		return p.eachWindow(node, in, func(in []*matrix, state carry) *matrix { return p.pool(op, in, state.window) })
	case ops.LayerNorm:
		return p.layerNorm(op, in[0])
	case ops.Dot:
		return p.dot(in[0], in[1])
	case ops.Curve:
		return p.curve(in[0], in[1])
	case ops.Positions:
		return p.positions(op)
	case ops.OneHot:
		return p.oneHot(op, node.Width)
	}
	p.err = fmt.Errorf("the reference has no %T", node.Op)
	return nil
}

// param is a view of the session's buffers, so its gradient lands in Gradients.
func (p *pass) param(param *ops.Param) *matrix {
	m := &matrix{rows: param.Rows, cols: param.Cols}
	m.data = p.session.buffers[ops.Weights][param.Offset:][:param.Len()]
	if p.update != nil {
		m.grad = p.session.buffers[ops.Gradients][param.Offset:][:param.Len()]
	}
	return m
}

// eachWindow runs an operation along time on each window's rows alone.
func (p *pass) eachWindow(node *ops.Node, in []*matrix, run func(in []*matrix, state carry) *matrix) *matrix {
	var outs []*matrix
	first := 0
	for _, w := range p.batch {
		var own []*matrix
		for _, m := range in {
			own = append(own, p.rowRange(m, first, int(w.Len)))
		}
		state := carry{window: w}
		if w.Load || w.Save {
			state.share = p.session.buffers[ops.State][int(w.Slot)*p.session.graph.StateWidth+node.State:]
		}
		outs = append(outs, run(own, state))
		first += int(w.Len)
	}
	return p.stack(outs...)
}

// carry is a node's share of one window's state: a list of matrices of one shape.
type carry struct {
	window ops.Window
	share  []float64
}

// load returns matrix i of the state, or fresh at the start of a history.
func (c carry) load(i int, fresh *matrix) *matrix {
	if !c.window.Load {
		return fresh
	}
	loaded := zeros(fresh.rows, fresh.cols)
	copy(loaded.data, c.share[i*len(loaded.data):])
	return loaded
}

func (c carry) save(i int, m *matrix) {
	if c.window.Save {
		copy(c.share[i*len(m.data):], m.data)
	}
}

var softplus = unary(G.Softplus)

// crossEntropy is log(1 + exp(-logit)) for a right answer and log(1 + exp(logit)) for a wrong one.
func (p *pass) crossEntropy() *matrix {
	sign := constant(len(p.rows), 1, func(r, _ int) float64 {
		return 1 - 2*float64(p.session.inputs.Outcomes[p.rows[r]])
	})
	return p.apply(softplus, p.apply(product, p.logits, sign))
}
