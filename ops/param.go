package ops

import (
	"fmt"
	"math/rand/v2"
)

// Alignment is the multiple, in floats, at which parameters and state shares start. The gaps hold
// zeros.
const Alignment = 16

// Aligned rounds a count of floats up to Alignment.
func Aligned(floats int) int { return (floats + Alignment - 1) / Alignment * Alignment }

// Param is a row-major matrix of weights at Offset in the flat buffers.
type Param struct {
	Name       string
	Rows, Cols int
	Offset     int
	// Table marks an embedding table: any number of Gathers may read it, and a step updates only
	// the rows that its batch read. Any other parameter belongs to one node, unless Again repeats it.
	Table bool
	// RateScale and DecayScale multiply the Update's Rate and Decay for this parameter.
	RateScale, DecayScale float32
	Init                  Init

	used bool
}

// Init draws the starting value of the weight at a flat index within its parameter.
type Init func(rng *rand.Rand, index int) float32

// Constant starts every weight at value.
func Constant(value float32) Init { return func(*rand.Rand, int) float32 { return value } }

// Normal draws weights with mean zero and the given standard deviation.
func Normal(deviation float64) Init {
	return func(rng *rand.Rand, _ int) float32 { return float32(rng.NormFloat64() * deviation) }
}

// Uniform draws weights between -bound and bound.
func Uniform(bound float64) Init {
	return func(rng *rand.Rand, _ int) float32 { return float32((2*rng.Float64() - 1) * bound) }
}

// Param declares a dense parameter.
func (g *Graph) Param(name string, rows, cols int, init Init) *Param {
	require(rows > 0 && cols > 0, "%s is empty", name)
	for _, p := range g.Params {
		require(p.Name != name, "%s is declared twice", name)
	}
	p := &Param{Name: name, Rows: rows, Cols: cols, Offset: g.Size, RateScale: 1, DecayScale: 1, Init: init}
	g.Params = append(g.Params, p)
	g.Size += Aligned(p.Len())
	return p
}

// Table declares an embedding table.
func (g *Graph) Table(name string, rows, cols int, init Init) *Param {
	p := g.Param(name, rows, cols, init)
	p.Table = true
	return p
}

// Len is the number of weights.
func (p *Param) Len() int { return p.Rows * p.Cols }

// Of returns the parameter's part of a flat buffer.
func (p *Param) Of(flat []float32) []float32 { return flat[p.Offset : p.Offset+p.Len()] }

// InitialWeights draws a flat buffer of starting weights.
func (g *Graph) InitialWeights(seed uint64) []float32 {
	flat := make([]float32, g.Size)
	for stream, p := range g.Params {
		rng := rand.New(rand.NewPCG(seed, uint64(stream)))
		for i := range p.Len() {
			flat[p.Offset+i] = p.Init(rng, i)
		}
	}
	return flat
}

func (p *Param) requireShape(rows, cols int) {
	require(!p.Table && p.Rows == rows && p.Cols == cols, "%s must be a dense %dx%d parameter", p.Name, rows, cols)
}

// present drops the optional parameters that are nil.
func present(params ...*Param) []*Param {
	var kept []*Param
	for _, p := range params {
		if p != nil {
			kept = append(kept, p)
		}
	}
	return kept
}

func require(holds bool, format string, args ...any) {
	if !holds {
		panic("ops: " + fmt.Sprintf(format, args...))
	}
}
