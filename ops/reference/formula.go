package reference

import (
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// formula is arithmetic on matrices, in gorgonia's terms. Keep to matrix products and element-wise
// operations: with Reshape or SoftMax, gorgonia can be silently wrong.
type formula struct {
	build func(in G.Nodes) *G.Node
	shape func(in []*matrix) (rows, cols int)
}

func elementwise(build func(in G.Nodes) *G.Node) *formula {
	return &formula{build, func(in []*matrix) (int, int) { return in[0].rows, in[0].cols }}
}

func unary(op func(*G.Node) (*G.Node, error)) *formula {
	return elementwise(func(in G.Nodes) *G.Node { return G.Must(op(in[0])) })
}

func add(a, b *G.Node) *G.Node    { return G.Must(G.Add(a, b)) }
func sub(a, b *G.Node) *G.Node    { return G.Must(G.Sub(a, b)) }
func times(a, b *G.Node) *G.Node  { return G.Must(G.HadamardProd(a, b)) }
func matMul(a, b *G.Node) *G.Node { return G.Must(G.Mul(a, b)) }
func sigmoid(x *G.Node) *G.Node   { return G.Must(G.Sigmoid(x)) }
func tanh(x *G.Node) *G.Node      { return G.Must(G.Tanh(x)) }

var (
	sum           = elementwise(func(in G.Nodes) *G.Node { return add(in[0], in[1]) })
	product       = elementwise(func(in G.Nodes) *G.Node { return times(in[0], in[1]) })
	matrixProduct = &formula{
		build: func(in G.Nodes) *G.Node { return matMul(in[0], in[1]) },
		shape: func(in []*matrix) (int, int) { return in[0].rows, in[1].cols },
	}
)

// programs holds each formula's value and gradients, compiled once for each set of shapes.
type programs map[programKey]*program

type programKey struct {
	formula *formula
	shapes  string
}

type program struct {
	machine   G.VM
	arguments G.Nodes
	results   []G.Value
}

// run returns the formula's value or, given that result, the gradient that it passes to each input.
func (ps programs) run(f *formula, in []*matrix, result *matrix) ([][]float64, error) {
	var shapes []tensor.Shape
	var arguments [][]float64
	for _, m := range in {
		shapes = append(shapes, tensor.Shape{m.rows, m.cols})
		arguments = append(arguments, m.data)
	}
	if result != nil {
		shapes = append(shapes, tensor.Shape{result.rows, result.cols})
		arguments = append(arguments, result.grad)
	}
	key := programKey{f, fmt.Sprint(shapes)}
	if ps[key] == nil {
		compiled, err := compile(f, shapes, result != nil)
		if err != nil {
			return nil, err
		}
		ps[key] = compiled
	}
	return ps[key].run(arguments)
}

// compile builds the formula or its gradients, whose last argument is the result's gradient.
func compile(f *formula, shapes []tensor.Shape, gradients bool) (*program, error) {
	graph := G.NewGraph()
	p := &program{}
	for i, shape := range shapes {
		p.arguments = append(p.arguments, G.NewMatrix(graph, tensor.Float64, G.WithShape(shape...),
			G.WithName(fmt.Sprint("x", i))))
	}
	results := G.Nodes{f.build(p.arguments)}
	if gradients {
		last := len(shapes) - 1
		var err error
		if results, err = G.Backpropagate(results, p.arguments[last:], p.arguments[:last]); err != nil {
			return nil, err
		}
	}
	p.results = make([]G.Value, len(results))
	for i, result := range results {
		G.Read(result, &p.results[i])
	}
	p.machine = G.NewTapeMachine(graph)
	return p, nil
}

// run returns slices that hold until the next run.
func (p *program) run(arguments [][]float64) ([][]float64, error) {
	defer p.machine.Reset()
	for i, node := range p.arguments {
		// A copy, because gorgonia works in place where it can.
		value := tensor.New(tensor.WithShape(node.Shape()...), tensor.WithBacking(slices.Clone(arguments[i])))
		if err := G.Let(node, value); err != nil {
			return nil, err
		}
	}
	if err := p.machine.RunAll(); err != nil {
		return nil, err
	}
	var results [][]float64
	for _, result := range p.results {
		results = append(results, result.(*tensor.Dense).Float64s())
	}
	return results, nil
}
