package main

import "math"

// describeKernels lists every row kernel.
func describeKernels() []*kernel {
	var all []*kernel
	define := func(name, arguments, doc string, body func(k *kernel)) {
		k := newKernel(name, arguments, doc)
		body(k)
		all = append(all, k)
	}
	describeArithmetic(define)
	describeActivations(define)
	describeRecurrences(define)
	describeAttention(define)
	describeLayerNorm(define)

	define("Adam", "w m v g rate keep c2", "takes one step, with rate including the first moment's correction and "+
		"keep the weight decay's factor, and clears g", func(k *kernel) {
		g := k.load("g")
		m := k.fma(k.load("m"), k.number(beta1), k.mul(g, k.number(1-beta1)))
		v := k.fma(k.load("v"), k.number(beta2), k.mul(k.mul(g, g), k.number(1-beta2)))
		k.store("m", m)
		k.store("v", v)
		k.store("g", k.number(0))
		step := k.div(m, k.add(k.sqrt(k.mul(v, k.splat("c2"))), k.number(epsilon)))
		k.store("w", k.sub(k.mul(k.load("w"), k.splat("keep")), k.mul(step, k.splat("rate"))))
	})
	return all
}

// These repeat package ops' constants, which the generator's module cannot import. The conformance
// table fails if they differ.
const beta1, beta2, epsilon = 0.9, 0.999, 1e-8

type definer func(name, arguments, doc string, body func(k *kernel))

func describeArithmetic(define definer) {
	define("Copy", "y x", "sets y = x", func(k *kernel) { k.store("y", k.load("x")) })
	define("Add", "y a b", "sets y = a + b", func(k *kernel) { k.store("y", k.add(k.load("a"), k.load("b"))) })
	define("Mul", "y a b", "sets y = a b", func(k *kernel) { k.store("y", k.mul(k.load("a"), k.load("b"))) })
	define("MulAdd", "y a b", "adds a b to y", func(k *kernel) {
		k.store("y", k.fma(k.load("a"), k.load("b"), k.load("y")))
	})
	define("Scale", "y x s", "sets y = x s", func(k *kernel) { k.store("y", k.mul(k.load("x"), k.splat("s"))) })
	define("ScaleAdd", "y x s", "adds x s to y", func(k *kernel) {
		k.store("y", k.fma(k.load("x"), k.splat("s"), k.load("y")))
	})
	define("DotAdd", "s a b", "adds each row's sum of a b to s", func(k *kernel) {
		k.sum("s", k.mul(k.load("a"), k.load("b")))
	})
	define("Drain", "y x", "adds x to y and clears x", func(k *kernel) {
		k.store("y", k.add(k.load("y"), k.load("x")))
		k.store("x", k.number(0))
	})
}

func describeActivations(define definer) {
	define("Tanh", "y x", "sets y = tanh(x), within 1e-6", func(k *kernel) { k.store("y", k.tanh(k.load("x"))) })
	define("Sigmoid", "y x", "sets y = sigmoid(x), within 1e-6", func(k *kernel) {
		k.store("y", k.sigmoid(k.load("x")))
	})
	define("Exp", "y x", "sets y = exp(x) for x up to 80, with x taken as at least -80", func(k *kernel) {
		k.store("y", k.exp(k.load("x")))
	})
	define("Softplus", "y slope x", "sets y = log(1 + exp(x)), and slope to its derivative", func(k *kernel) {
		x := k.load("x")
		positive := k.atLeast(x, 0)
		y := k.add(positive, k.log1p(k.exp(k.sub(k.atMost(x, 0), positive))))
		k.store("y", y)
		k.store("slope", k.exp(k.sub(x, y)))
	})
	define("ReLU", "y x", "sets y = max(x, 0)", func(k *kernel) { k.store("y", k.atLeast(k.load("x"), 0)) })
	define("AddReLU", "y a b", "sets y = max(a + b, 0)", func(k *kernel) {
		k.store("y", k.atLeast(k.add(k.load("a"), k.load("b")), 0))
	})
	define("TanhBack", "dx dy y", "carries dy back through y = tanh(x)", func(k *kernel) {
		k.store("dx", k.throughTanh(k.load("dy"), k.load("y")))
	})
	define("SigmoidBack", "dx dy y", "carries dy back through y = sigmoid(x)", func(k *kernel) {
		k.store("dx", k.throughSigmoid(k.load("dy"), k.load("y")))
	})
	define("ReLUBack", "dx dy y", "carries dy back through y = max(x, 0)", func(k *kernel) {
		// Any normal positive y overshoots 1, which spares each instruction set a comparison.
		k.store("dx", k.mul(k.load("dy"), k.atMost(k.mul(k.load("y"), k.number(1e38)), 1)))
	})
}

func describeRecurrences(define definer) {
	for _, weighted := range []bool{false, true} {
		name, result := "Write", "m (1 - w e) + w a"
		if weighted {
			name, result = "WeightedWrite", "w (m (1 - w e) + w a)"
		}
		define(name, "y read m w e a", "adds w m to read and sets y = "+result, func(k *kernel) {
			m, w := k.load("m"), k.splat("w")
			k.store("read", k.fma(w, m, k.load("read")))
			y := k.fma(w, k.sub(k.load("a"), k.mul(m, k.load("e"))), m)
			if weighted {
				y = k.mul(y, w)
			}
			k.store("y", y)
		})
		define(name+"Back", "dy dread m w e a dw de da", "replaces dy by the gradient of m, and adds to dw, de and da",
			func(k *kernel) {
				m, w, e, dy, dread := k.load("m"), k.splat("w"), k.load("e"), k.load("dy"), k.load("dread")
				change := k.sub(k.load("a"), k.mul(m, e))
				dw := k.mul(dread, m)
				if weighted {
					dw = k.fma(dy, k.fma(w, change, m), dw)
					dy = k.mul(dy, w)
				}
				k.sum("dw", k.fma(dy, change, dw))
				dchange := k.mul(dy, w)
				k.store("da", k.add(k.load("da"), dchange))
				k.store("de", k.sub(k.load("de"), k.mul(dchange, m)))
				k.store("dy", k.fma(w, dread, k.sub(dy, k.mul(dchange, e))))
			})
	}
	define("Cell", "h c squashed before in forget out candidate", "activates an LSTM's gates in place, and takes "+
		"it from the cell before to c, squashed = tanh(c) and h", func(k *kernel) {
		activate := func(gate string, f func(value) value) value {
			y := f(k.load(gate))
			k.store(gate, y)
			return y
		}
		in := activate("in", k.sigmoid)
		forget := activate("forget", k.sigmoid)
		out := activate("out", k.sigmoid)
		candidate := activate("candidate", k.tanh)
		c := k.fma(forget, k.load("before"), k.mul(in, candidate))
		k.store("c", c)
		squashed := k.tanh(c)
		k.store("squashed", squashed)
		k.store("h", k.mul(squashed, out))
	})
	define("CellBack", "dh dc squashed before in forget out candidate",
		"replaces dc by the gradient of the cell before, and each gate by the gradient of its input", func(k *kernel) {
			dh, squashed, out := k.load("dh"), k.load("squashed"), k.load("out")
			dc := k.add(k.load("dc"), k.throughTanh(k.mul(dh, out), squashed))
			in, forget, candidate, before := k.load("in"), k.load("forget"), k.load("candidate"), k.load("before")
			k.store("out", k.throughSigmoid(k.mul(dh, squashed), out))
			k.store("in", k.throughSigmoid(k.mul(dc, candidate), in))
			k.store("candidate", k.throughTanh(k.mul(dc, in), candidate))
			k.store("forget", k.throughSigmoid(k.mul(dc, before), forget))
			k.store("dc", k.mul(dc, forget))
		})
}

func (k *kernel) throughTanh(dy, y value) value {
	return k.mul(dy, k.sub(k.number(1), k.mul(y, y)))
}

func (k *kernel) throughSigmoid(dy, y value) value {
	return k.mul(k.mul(dy, y), k.sub(k.number(1), y))
}

// A minimax fit of tanh(x) as x P(x²) / Q(x²) up to tanhLimit, with relative error 2e-7.
var (
	tanhP = []float64{0.999999807, 0.127209276, 0.00270521051, 7.22912053e-06, -6.26332137e-09}
	tanhQ = []float64{1, 0.460541051, 0.0228876778, 0.000197879707}
)

const tanhLimit = 7.9

func (k *kernel) tanh(x value) value { return k.scaledTanh(x, 1) }

func (k *kernel) sigmoid(x value) value { return k.add(k.scaledTanh(x, 0.5), k.number(0.5)) }

// scaledTanh is s tanh(s x), with s folded into the coefficients.
func (k *kernel) scaledTanh(x value, s float64) value {
	x = k.atMost(k.atLeast(x, -tanhLimit/s), tanhLimit/s)
	square := k.mul(x, x)
	scaled := func(coefficients []float64, factor float64) (out []float64) {
		for _, c := range coefficients {
			out = append(out, c*factor)
			factor *= s * s
		}
		return out
	}
	return k.div(k.mul(k.polynomial(square, scaled(tanhP, s*s)), x), k.polynomial(square, scaled(tanhQ, 1)))
}

// exp splits x into n ln 2 + r. Adding the rounder leaves n + 127 in a float's lowest bits, from
// where a shift makes it the exponent of 2^n.
func (k *kernel) exp(x value) value {
	const rounder, ln2High = 3<<22 + 127, 355.0 / 512
	x = k.atLeast(x, -80)
	rounded := k.fma(x, k.number(math.Log2E), k.number(rounder))
	n := k.sub(rounded, k.number(rounder))
	r := k.fma(n, k.number(ln2High-math.Ln2), k.fma(n, k.number(-ln2High), x))
	taylor := k.polynomial(r, []float64{1, 1, 1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120, 1.0 / 720})
	return k.mul(taylor, k.emit(instruction{op: opToExponent}, rounded))
}

// log1p is for x from 0 to 1, by the series of 2 atanh(x / (2 + x)).
func (k *kernel) log1p(x value) value {
	z := k.div(x, k.add(x, k.number(2)))
	return k.mul(z, k.polynomial(k.mul(z, z), []float64{2, 2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9, 2.0 / 11, 2.0 / 13}))
}

func (k *kernel) polynomial(x value, coefficients []float64) value {
	last := len(coefficients) - 1
	sum := k.number(coefficients[last])
	for i := last - 1; i >= 0; i-- {
		sum = k.fma(sum, x, k.number(coefficients[i]))
	}
	return sum
}
