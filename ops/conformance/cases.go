package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"cldkt-gpu/ops"
)

// Cases returns the table.
func Cases() []Case { return slices.Clone(table) }

// Quick returns a tiny case shaped like a whole model, to try a device at start-up.
func Quick() Case { return quick }

var (
	quick = newCase("model/quick", short, model(32, 8))
	table = slices.Concat(lookupCases(), linearCases(), rowwiseCases(), blockCases(), scanCases(), curveCases(),
		baselineCases(), []Case{
			quick,
			newCase("model/odd", ragged, model(7, 3)),
		})
)

var (
	continued = ops.Batch{
		{Len: 1, Slot: 0, Load: true, Save: true},
		{Len: 3, Slot: 1, Load: true},
		{Len: 1, Slot: -1},
		{Len: 2, Slot: 1, Load: true},
		{Len: 2, Slot: 2, Save: true},
	}
	resumed = ops.Batch{{Len: 4, Slot: 0, Load: true, Save: true}}

	single = shape{[]int32{1}, resumed}
	ones   = shape{[]int32{1}, continued[:1]} // the capacity then allows no longer window
	few    = shape{[]int32{3}, continued[:1]}
	short  = shape{[]int32{5, 1, 2}, continued}
	ragged = shape{[]int32{7, 1, 18, 2, 3}, continued}
	long   = shape{[]int32{200, 33}, resumed}
	crowd  = shape{slices.Repeat([]int32{4, 1, 3, 1, 2}, 14), continued}
	full   = shape{[]int32{16, 16, 16, 16}, resumed} // fills the capacity to the last row

	widths = []int{1, 3, 7, 17, 33, 50}
)

// seams has windows that end just around a multiple of n rows.
func seams(n int32) shape {
	return shape{[]int32{n + 1, n, n + 2, n - 1}, ops.Batch{{Len: 2*n + 1, Slot: 0, Load: true, Save: true}}}
}

type recipe = func(b builder) *ops.Node

func newCase(name string, s shape, build recipe) Case {
	return NewCase(name, func() *Fixture { return s.fixture(build) })
}

// atWidths makes a case of each width.
func atWidths(name string, widths []int, build func(b builder, width int) *ops.Node) (cases []Case) {
	for _, width := range widths {
		cases = append(cases, newCase(fmt.Sprintf("%s/%d", name, width), ragged, func(b builder) *ops.Node {
			return build(b, width)
		}))
	}
	return cases
}

// atExtremes makes a case of each extreme shape of batch.
func atExtremes(name string, build recipe) []Case {
	return []Case{
		newCase(name+"/one-row", single, build),
		newCase(name+"/long-window", long, build),
		newCase(name+"/many-windows", crowd, build),
		newCase(name+"/full-batch", full, build),
	}
}

// extreme draws one weight in three far enough out to overflow a careless exp.
func extreme(rng *rand.Rand, index int) float32 {
	if index%3 == 0 {
		return ops.Uniform(150)(rng, index)
	}
	return ops.Normal(1)(rng, index)
}

func lookupCases() []Case {
	lookups := func(b builder, width int) *ops.Node {
		shared := b.Table("shared", idCount, width, ops.Normal(1))
		byOutcome := b.Table("by_outcome", 2*idCount, width, ops.Normal(1))
		return b.linear("mix", 5, ops.Tanh,
			b.Gather(shared, singleColumn), b.Gather(shared, listColumn),
			b.GatherByOutcome(byOutcome, singleColumn), b.GatherByOutcome(byOutcome, listColumn))
	}
	return slices.Concat(
		atWidths("gather", []int{1, 7, 32, 50, ops.MaxDim}, lookups),
		atExtremes("gather", func(b builder) *ops.Node { return lookups(b, 17) }),
		[]Case{
			newCase("gather/windows-of-one", ones, func(b builder) *ops.Node { return lookups(b, 17) }),
			newCase("features/all", ragged, func(b builder) *ops.Node { return b.Features(0, featureWidth) }),
			newCase("features/parts", ragged, func(b builder) *ops.Node {
				return b.linear("mix", 7, ops.Tanh, b.Features(featureWidth-1, 1), b.input("x", 3), b.Features(2, 3))
			}),
		})
}

// manyReaders has more layers of one input, and a longer chain, than one launch of a GPU takes.
func manyReaders(width int) recipe {
	return func(b builder) *ops.Node {
		x := b.input("x", width)
		sum := x
		for i := range 26 {
			sum = b.Add(sum, b.linear(fmt.Sprint("reader", i), width, ops.Tanh, x))
		}
		return sum
	}
}

func linearCases() []Case {
	activations := func(b builder, width int) *ops.Node {
		x := b.input("x", width)
		return b.unbiased("joined", width, ops.Tanh,
			b.linear("identity", width, ops.Identity, x), b.linear("relu", 17, ops.ReLU, x),
			b.linear("sigmoid", width, ops.Sigmoid, x), b.linear("tanh", 3, ops.Tanh, x))
	}
	return slices.Concat(
		atWidths("linear", append([]int{4, 5, 16, 64}, widths...), activations),
		atExtremes("linear", func(b builder) *ops.Node { return activations(b, 33) }),
		[]Case{
			newCase("linear/widest", short, func(b builder) *ops.Node {
				return b.linear("wide", ops.Gates*ops.MaxDim, ops.Tanh, b.input("x", ops.MaxDim), b.input("y", 16))
			}),
			newCase("linear/same-input-twice", ragged, func(b builder) *ops.Node {
				x := b.input("x", 7)
				return b.linear("twice", 17, ops.Sigmoid, x, b.input("y", 1), x)
			}),
			newCase("linear/many-readers", short, manyReaders(5)),
			newCase("linear/many-narrow-readers", short, manyReaders(3)),
			newCase("linear/windows-of-one", ones, func(b builder) *ops.Node { return activations(b, 33) }),
			newCase("linear/saturated", ragged, func(b builder) *ops.Node {
				x := b.input("x", 7)
				saturated := func(name string, activation ops.Activation) *ops.Node {
					bias := b.Param(name+".bias", 1, 33, extreme)
					return b.Linear(ops.Linear{Weight: b.weight(name+".weight", 7, 33), Bias: bias,
						Activation: activation}, x)
				}
				return b.Add(saturated("sigmoid", ops.Sigmoid), saturated("tanh", ops.Tanh))
			}),
			newCase("loss/saturated", ragged, func(b builder) *ops.Node { return b.drawn("x", 1, extreme) }),
		})
}

func rowwiseCases() []Case {
	arithmetic := func(b builder, width int) *ops.Node {
		x, y := b.input("x", width), b.input("y", width)
		return b.Add(b.Mul(b.Add(x, x), y), b.Mul(b.Add(y, x), b.input("scale", 1)))
	}
	return slices.Concat(
		atWidths("softmax", append([]int{8, 20, ops.MaxSlots}, widths...), func(b builder, width int) *ops.Node {
			x := b.input("x", width)
			return b.Mul(b.Softmax(x), x)
		}),
		atWidths("add-mul", widths, arithmetic),
		atWidths("dropout", append([]int{32}, widths...), func(b builder, width int) *ops.Node {
			x := b.input("x", width)
			return b.Add(b.Dropout(x, 0.1), b.Dropout(x, 0.6))
		}),
		atExtremes("rowwise", func(b builder) *ops.Node { return b.Dropout(b.Softmax(arithmetic(b, 7)), 0.25) }),
		[]Case{
			newCase("softmax/large-inputs", ragged, func(b builder) *ops.Node {
				// Each row lies far above or below zero, and some of its columns far below the rest.
				const width = 17
				return b.Softmax(b.drawn("x", width, func(rng *rand.Rand, i int) float32 {
					return []float32{100, -100}[i/width%2] + []float32{0, 0, -200}[i%3] + ops.Normal(1)(rng, i)
				}))
			}),
			newCase("rowwise/constant-inputs", ragged, func(b builder) *ops.Node {
				x, f := b.input("x", 7), b.Features(1, 7)
				fixed := b.Dropout(b.Add(b.Softmax(f), f), 0.25)
				left, right := b.Add(fixed, b.Mul(f, x)), b.Add(b.Mul(x, b.Features(0, 1)), f)
				return b.Add(b.Mul(left, right), b.Mul(f, b.input("scale", 1)))
			}),
			newCase("rowwise/unread-node", ragged, func(b builder) *ops.Node {
				x := b.input("x", 7)
				b.linear("unread", 3, ops.Tanh, x)
				return x
			}),
		})
}

func blockCases() []Case {
	block := func(b builder, channels int) *ops.Node { return b.block("block", b.input("x", channels)) }
	stack := func(depth, channels int) recipe {
		return func(b builder) *ops.Node {
			x := b.input("x", channels)
			for level := range depth {
				x = b.block(fmt.Sprint("block", level), x)
			}
			return x
		}
	}
	return slices.Concat(
		atWidths("resblock", []int{1, 3, 16, 17, 33, ops.MaxChannels}, block),
		atExtremes("resblock", func(b builder) *ops.Node { return block(b, 16) }),
		[]Case{
			// A GPU's first stretch of a window is 64 rows at 16 channels, and 28 otherwise.
			newCase("resblock/seams", seams(64), func(b builder) *ops.Node { return block(b, 16) }),
			newCase("resblock/odd-seams", seams(28), func(b builder) *ops.Node { return block(b, 5) }),
			// It runs up to four blocks as one, and each further stretch adds 42 rows; or else two, and 18 rows.
			newCase("resblock/stack-seams", seams(64), stack(4, 16)),
			newCase("resblock/odd-stack-seams", seams(28), stack(3, 5)),
			newCase("resblock/later-seams", seams(28+18), stack(2, 5)),
			newCase("resblock/deep-stack", short, stack(7, 16)),
			newCase("resblock/tapped-stack", short, func(b builder) *ops.Node {
				middle := stack(2, 16)(b)
				return b.Add(b.block("last", middle), middle)
			}),
			newCase("resblock/constant-input", ragged, func(b builder) *ops.Node {
				return b.block("block", b.Features(1, 16))
			}),
			newCase("resblock/shared-input", ragged, func(b builder) *ops.Node {
				x := b.input("x", 16)
				return b.Add(b.block("second", b.block("first", x)), b.Mul(b.block("beside", x), x))
			}),
		})
}

// scan feeds a memory from free inputs, with gates drawn by the given Init or, if nil, no LSTM.
func scan(dim, slots int, gates ops.Init) recipe {
	return func(b builder) *ops.Node {
		// A few slots get most of the attention. It skips Softmax, whose gradient would cancel to
		// rounding noise over many slots that the LSTM has made nearly equal.
		attention := b.drawn("attention", slots, func(rng *rand.Rand, _ int) float32 {
			return float32(math.Pow(rng.Float64(), 1+float64(slots)/4))
		})
		erase, add := b.drawn("erase", dim, unitInterval), b.input("add", dim)
		if gates == nil {
			return b.scan("memory", attention, erase, add, nil)
		}
		return b.scan("memory", attention, erase, add, b.drawn("gates", ops.Gates*dim, gates))
	}
}

func unitInterval(rng *rand.Rand, _ int) float32 { return rng.Float32() }

func scanCases() (cases []Case) {
	for _, kind := range []struct {
		name  string
		gates ops.Init
	}{{"scan", nil}, {"scan-lstm", ops.Normal(1)}} {
		for _, size := range []struct {
			dim, slots int
			shape      shape
		}{
			{32, 8, ragged}, {64, 20, short}, {1, 1, short}, {3, 7, short}, {17, 3, short},
			{16, 1, short}, {33, 17, short}, {50, 5, short}, {70, 3, short}, {7, 50, short},
			{128, 5, short}, {131, 2, short}, {ops.MaxDim, ops.MaxSlots, few},
		} {
			name := fmt.Sprintf("%s/%dx%d", kind.name, size.dim, size.slots)
			cases = append(cases, newCase(name, size.shape, scan(size.dim, size.slots, kind.gates)))
		}
		cases = append(cases, atExtremes(kind.name, scan(32, 8, kind.gates))...)
	}
	return append(cases,
		newCase("scan-lstm/saturated", short, scan(32, 8, extreme)),
		newCase("scan-lstm/constant-inputs", short, func(b builder) *ops.Node {
			return b.scan("memory", b.Softmax(b.Features(0, 5)), b.Softmax(b.Features(5, 4)), b.Features(9, 4),
				b.Features(3, 16))
		}),
		newCase("scan-lstm/shared-inputs", short, func(b builder) *ops.Node {
			attention := b.Softmax(b.input("attention", 8))
			erase := b.drawn("erase", 32, unitInterval)
			add := b.input("add", 32)
			gates := b.input("gates", ops.Gates*32)
			first, second := b.scan("first", attention, erase, add, gates), b.scan("second", attention, erase, add, nil)
			return b.linear("mix", 7, ops.Tanh, b.Mul(first, erase), b.Add(second, add), attention, gates)
		}))
}

func curveCases() []Case {
	curve := func(changes int, shape ops.Init) recipe {
		return func(b builder) *ops.Node {
			return b.Curve(b.drawn("shape", ops.CurveShape+changes, shape), b.Features(1, ops.CurveGiven+changes))
		}
	}
	return append(atExtremes("curve", curve(7, ops.Normal(1))),
		newCase("curve/no-changes", ragged, curve(0, ops.Normal(1))),
		newCase("curve/steep", ragged, curve(2, ops.Uniform(8))),
		newCase("curve/shared-input", ragged, func(b builder) *ops.Node {
			shape := b.input("shape", ops.CurveShape+1)
			return b.Mul(shape, b.Curve(shape, b.Features(0, ops.CurveGiven+1)))
		}))
}

// model joins every operation the way the real models do.
func model(dim, slots int) recipe {
	return func(b builder) *ops.Node {
		key := b.Gather(b.Table("keys", idCount, dim, ops.Normal(1)), listColumn)
		value := b.GatherByOutcome(b.Table("values", 2*idCount, dim, ops.Normal(1)), listColumn)
		difficulty := b.Gather(b.Table("difficulty", idCount, 1, ops.Normal(1)), singleColumn)
		key = b.Add(key, b.Mul(b.Gather(b.Table("variation", idCount, dim, ops.Normal(1)), listColumn), difficulty))
		value = b.Dropout(b.Add(value, key), 0.1)
		forgetting := b.block("block", b.linear("stem", 16, ops.ReLU, b.Features(0, 3)))
		read := b.scan("memory",
			b.Softmax(b.unbiased("attention", slots, ops.Identity, key)),
			b.linear("erase", dim, ops.Sigmoid, value, forgetting),
			b.linear("add", dim, ops.Tanh, value, forgetting),
			b.linear("gates", ops.Gates*dim, ops.Identity, value))
		return b.linear("summary", dim, ops.Tanh, read, key, forgetting)
	}
}
