package conformance

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"cldkt-gpu/ops"
)

// tiled has windows that end just before, on and just after the edges of tiles and warps.
var tiled = shape{[]int32{33, 16, 17, 32}, resumed}

// baselineCases covers the operations that the CLDKT models do not use.
func baselineCases() []Case {
	return slices.Concat(lstmCases(), attentionCases(), poolCases(), normCases(), []Case{
		newCase("onehot/parts", ragged, func(b builder) *ops.Node {
			return b.linear("mix", 7, ops.Tanh, b.OneHot(ops.OneHot{From: featureWidth - 3, Bins: 5, Step: 354}, 3),
				b.OneHot(ops.OneHot{Bins: 1, Step: 1}, 1))
		}),
		newCase("positions/laps", ragged, func(b builder) *ops.Node {
			return b.linear("mix", 7, ops.Tanh, b.Positions(b.weight("short", 3, 17)),
				b.Positions(b.weight("long", 30, 5)), b.Positions(b.weight("one", 1, 1)))
		}),
		newCase("linear/again", ragged, func(b builder) *ops.Node {
			x := b.input("x", 17)
			first := b.linear("shared", 17, ops.Tanh, x, b.input("y", 3))
			return b.Mul(b.Again(first, first, b.Features(0, 3)), b.Again(first, b.input("z", 17), b.Features(4, 3)))
		}),
	})
}

func (b builder) lstm(name string, before bool, gates *ops.Node) *ops.Node {
	return b.LSTM(ops.LSTM{Recurrent: b.weight(name+".recurrent", gates.Width/ops.Gates, gates.Width), Before: before},
		gates)
}

func lstmCases() []Case {
	both := func(b builder, dim int) *ops.Node {
		gates := b.input("gates", ops.Gates*dim)
		return b.Add(b.lstm("after", false, gates), b.lstm("before", true, gates))
	}
	var cases []Case
	for _, dim := range []int{17, 32, 50, 64, 70, 128} {
		cases = append(cases,
			newCase(fmt.Sprint("lstm/", dim), short, func(b builder) *ops.Node { return both(b, dim) }))
	}
	return slices.Concat(cases,
		atExtremes("lstm", func(b builder) *ops.Node { return b.lstm("lstm", true, b.input("gates", ops.Gates*7)) }),
		[]Case{
			newCase("lstm/ragged", ragged, func(b builder) *ops.Node { return both(b, 7) }),
			newCase("lstm/1", ragged, func(b builder) *ops.Node { return both(b, 1) }),
			newCase("lstm/widest", few, func(b builder) *ops.Node {
				return b.lstm("lstm", false, b.input("gates", ops.Gates*ops.MaxDim))
			}),
			newCase("lstm/saturated", short, func(b builder) *ops.Node {
				return b.lstm("lstm", false, b.drawn("gates", ops.Gates*32, extreme))
			}),
			newCase("lstm/constant-input", short, func(b builder) *ops.Node {
				return b.lstm("lstm", true, b.Features(1, 16))
			}),
		})
}

func (b builder) monotonic(name string, heads int, before bool) ops.Attention {
	return ops.Attention{Heads: heads, Before: before, Decay: b.Param(name+".decay", 1, heads, ops.Uniform(1.5))}
}

func attentionCases() (cases []Case) {
	// Each form comes with and without the row's own value, and with inputs both apart and shared.
	forms := func(heads, width int) recipe {
		return func(b builder) *ops.Node {
			q, k, v := b.input("query", width), b.input("key", width), b.input("value", width)
			return b.unbiased("joined", 7, ops.Identity,
				b.Attention(ops.Attention{Heads: heads}, q, k, v),
				b.Attention(ops.Attention{Heads: heads, Before: true}, k, k, k),
				b.Attention(b.monotonic("own", heads, false), q, k, v),
				b.Attention(b.monotonic("before", heads, true), q, q, v))
		}
	}
	for _, size := range []struct {
		heads, width int
		shape        shape
	}{{1, 1, short}, {3, 9, short}, {1, 50, short}} {
		cases = append(cases, newCase(fmt.Sprintf("attention/%dx%d", size.heads, size.width/size.heads), size.shape,
			forms(size.heads, size.width)))
	}
	cases = append(cases, atExtremes("attention", func(b builder) *ops.Node {
		x := b.input("x", 8)
		return b.Add(b.Attention(b.monotonic("before", 1, true), x, x, b.input("value", 8)), x)
	})...)
	return append(cases,
		newCase("attention/tile-edges", tiled, func(b builder) *ops.Node {
			x := b.input("x", 16)
			return b.Attention(b.monotonic("own", 2, false), x, x, b.input("value", 16))
		}),
		newCase("attention/large-scores", ragged, func(b builder) *ops.Node {
			// A query's scores lie together, far enough from zero to overflow a careless exp.
			keys := b.drawn("key", 1, func(rng *rand.Rand, i int) float32 { return 60 + ops.Normal(1)(rng, i) })
			return b.Attention(ops.Attention{Heads: 1}, b.Features(0, 1), keys, b.input("value", 1))
		}),
		newCase("attention/constant-inputs", short, func(b builder) *ops.Node {
			return b.Attention(b.monotonic("own", 2, false), b.Features(0, 6), b.Features(6, 6), b.Features(12, 6))
		}))
}

func poolCases() []Case {
	pools := func(b builder, width int) *ops.Node {
		x, y, z := b.input("x", width), b.input("y", width), b.input("z", width)
		weight := func(name string) *ops.Param { return b.bias(name, width) }
		return b.unbiased("joined", 7, ops.Identity,
			b.Pool(ops.Pool{Weight: weight("most")}, x, y, z, x, b.Mul(x, y)),
			b.Pool(ops.Pool{Weight: weight("recall"), Recall: 2, Column: listColumn}, x, y),
			b.Pool(ops.Pool{Recall: 40, Column: singleColumn}, y, z, z),
			b.Pool(ops.Pool{}, z))
	}
	return slices.Concat(
		atWidths("pool", []int{1, 33}, pools),
		atExtremes("pool", func(b builder) *ops.Node {
			return b.Pool(ops.Pool{Weight: b.bias("weight", 17), Recall: 5, Column: listColumn}, b.input("x", 17),
				b.input("y", 17))
		}),
		[]Case{newCase("pool/constant-inputs", ragged, func(b builder) *ops.Node {
			return b.Pool(ops.Pool{Weight: b.bias("weight", 7), Recall: 1, Column: listColumn}, b.Features(0, 7),
				b.Features(7, 7), b.Features(3, 7))
		})})
}

func normCases() []Case {
	norm := func(b builder, name string, x *ops.Node) *ops.Node {
		return b.LayerNorm(ops.LayerNorm{Gain: b.Param(name+".gain", 1, x.Width, ops.Normal(1)),
			Bias: b.bias(name+".bias", x.Width)}, x)
	}
	residual := func(b builder, width int) *ops.Node {
		x := b.input("x", width)
		return b.Add(norm(b, "norm", x), x)
	}
	dots := func(b builder, width int) *ops.Node {
		x := b.drawn("x", width, ops.Normal(0.3))
		return b.Add(b.Dot(x, b.input("y", width)), b.Dot(x, x))
	}
	return slices.Concat(
		atWidths("layernorm", []int{1, 7, 32, 50}, residual),
		atWidths("dot", []int{1, 50}, dots),
		atExtremes("layernorm-dot", func(b builder) *ops.Node { return b.Dot(residual(b, 17), b.Features(0, 17)) }),
		[]Case{newCase("layernorm/constant-input", ragged, func(b builder) *ops.Node {
			return norm(b, "norm", b.Features(0, 7))
		})})
}
