//go:build gpu

package gpu

import (
	"fmt"
	"slices"

	"gorgonia.org/cu"

	"cldkt-gpu/internal/option"
	"cldkt-gpu/ops"
)

// compiler turns a tape into launches, and allocates what they need. Errors gather in the storage.
type compiler struct {
	*session
	program program
	purpose string // of the launches being added
	batch   fields // every kernel's first argument

	values, gradients []cu.DevicePtr // by node
	partials          map[*ops.Param]partialSums
	tables            map[*ops.Param]*tableGradient
	stacks            map[*ops.Node][]*ops.Node // the residual blocks up to one that is not launched yet
	owed              map[*ops.Node][]product   // terms of a gradient that are not launched yet
}

// backward launches the kernels that take a node's gradient to its inputs and parameters.
type backward func()

func (c *compiler) operation(node *ops.Node) backward {
	switch op := node.Op.(type) {
	case ops.Features:
		return c.features(node, op)
	case ops.Gather:
		return c.gather(node, op)
	case ops.Linear:
		return c.linear(node, op)
	case ops.Softmax:
		return c.softmax(node)
	case ops.Add:
		return c.add(node)
	case ops.Mul:
		return c.mul(node)
	case ops.Dropout:
		return c.dropout(node, op)
	case ops.ResBlock:
		return c.resBlock(node)
	case ops.MemoryScan:
		return c.memoryScan(node, op)
	case ops.LSTM:
		return c.lstm(node, op)
	case ops.Attention:
		return c.attention(node, op)
	case ops.LayerNorm:
		return c.layerNorm(node, op)
	case ops.Pool:
		return c.pool(node, op)
	case ops.Dot:
		return c.dot(node)
	case ops.Curve:
		return c.curve(node)
	case ops.Positions:
		return c.positions(node, op.Table)
	case ops.OneHot:
		return c.oneHot(node, op)
	}
	c.fail(option.Errorf("no kernel runs %T: use {Device} cpu", node.Op))
	return func() {}
}

// programs are what a session replays. Only predict is there unless the session trains.
type programs struct {
	predict, train, blend program
	advance               *launch
}

func compile(s *session) (p programs) {
	c := compiler{
		session:   s,
		values:    make([]cu.DevicePtr, len(s.graph.Nodes)),
		gradients: make([]cu.DevicePtr, len(s.graph.Nodes)),
		partials:  map[*ops.Param]partialSums{},
		tables:    map[*ops.Param]*tableGradient{},
		stacks:    map[*ops.Node][]*ops.Node{},
		owed:      map[*ops.Node][]product{},
	}
	p.advance = c.beginBatch()
	backwards := make([]backward, len(c.graph.Nodes))
	for _, node := range c.graph.Nodes {
		c.purpose = describe(node)
		c.values[node.ID] = c.floats(c.rows * node.Width)
		backwards[node.ID] = c.operation(node)
	}
	forward, logit := slices.Clip(c.program), c.graph.Logit()
	c.purpose = "logits"
	c.task("KeepLogits", c.value(logit), out(c.keptLogits))
	p.predict = c.program
	if !c.capacity.Training {
		return p
	}

	c.program, c.purpose = forward, "loss"
	c.task("CrossEntropy", c.value(logit), c.input(c.inputs.Outcomes), c.sink(logit), out(c.lossTotals))
	for node := range c.graph.Backward() {
		c.purpose = describe(node)
		backwards[node.ID]()
	}
	c.update()
	p.train = c.program
	p.blend = forward[:1] // begin_batch, on a batch with no windows
	return p
}

func describe(node *ops.Node) string {
	if params := node.Op.Params(); len(params) > 0 {
		return params[0].Name
	}
	return fmt.Sprintf("node %d", node.ID)
}

// beginBatch starts the program, and returns the launch that ends a replay.
func (c *compiler) beginBatch() (advance *launch) {
	loaded := c.alloc(min(c.capacity.Slots, 1) * c.capacity.Windows * c.graph.StateWidth * floatBytes)
	step, windows := unordered(c.alloc(stepBytes)), unordered(c.alloc(c.capacity.Windows*windowBytes))
	c.batch = fields{
		step, windows, unordered(c.floats(c.rows)), unordered(loaded),
		unordered(c.buffers[ops.State].at), c.graph.StateWidth,
	}
	c.purpose = "batch"
	cursor := unordered(c.queue.onCard)
	advance = c.launch("advance_lap", blocks(1, warp), cursor, 0)
	advance.joins = true
	c.program = nil // a replayer adds it, once for all its turns

	average := c.buffers[ops.Average]
	blending := min(ceilDiv(average.floats, 4*blockThreads), c.backend.processors)
	c.launch("begin_batch", blocks(c.capacity.Windows+blending, blockThreads),
		fields{cursor, cursor + cursorBytes, c.queue.stride, c.queue.windowWords},
		fields{step, windows, c.capacity.Windows},
		fields{unordered(c.buffers[ops.Weights].at), unordered(average.at), average.floats}, 0).joins = true
	return advance
}

// launch adds a kernel to the program. Its first argument, the Batch, is implied.
func (c *compiler) launch(kernel string, s shape, args ...any) *launch {
	l := &launch{kernel: kernel, purpose: c.purpose, shape: s}
	for _, arg := range append([]any{c.batch}, args...) {
		encoded, _ := l.encode(nil, arg)
		l.args = append(l.args, encoded)
	}
	c.program = append(c.program, l)
	return l
}

func (c *compiler) value(node *ops.Node) in   { return in(c.values[node.ID]) }
func (c *compiler) result(node *ops.Node) out { return out(c.values[node.ID]) }

// weights is null for a nil parameter.
func (c *compiler) weights(p *ops.Param) in {
	if p == nil {
		return 0
	}
	return in(floatAt(c.buffers[ops.Weights].at, p.Offset))
}

// forBackward allocates floats that only training needs.
func (c *compiler) forBackward(count int) cu.DevicePtr {
	if !c.capacity.Training {
		return 0
	}
	return c.floats(count)
}

// gradient is a node's own gradient, complete by the time of its backward kernels.
func (c *compiler) gradient(node *ops.Node) in {
	c.inputGradient(node)
	if c.gradients[node.ID] == 0 { // nothing reads the node
		c.gradients[node.ID] = c.zeroed(c.rows * node.Width * floatBytes)
	}
	return in(c.gradients[node.ID])
}

// sink is where the next launch puts its part of an input's gradient: a Sink of common.cuh.
func (c *compiler) sink(node *ops.Node) fields {
	if node == nil || !node.NeedsGradient {
		return fields{out(0), false}
	}
	started := c.gradients[node.ID] != 0
	if !started {
		c.gradients[node.ID] = c.floats(c.rows * node.Width)
	}
	return fields{out(c.gradients[node.ID]), started}
}

func (c *compiler) perElement(node *ops.Node) shape { return threadPer(c.rows * node.Width) }
