package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func forEachSet(t *testing.T, test func(t *testing.T, set *Set)) {
	for _, set := range Available() {
		t.Run(set.Name, func(t *testing.T) { test(t, set) })
	}
}

// random has a gap after each row, where a stray write shows.
func random(rng *rand.Rand, rows, cols int) Mat {
	m := Mat{make([]float32, rows*(cols+3)), cols + 3}
	for i := range m.Data {
		m.Data[i] = float32(rng.NormFloat64())
	}
	return m
}

func (m Mat) clone() Mat { return Mat{slices.Clone(m.Data), m.Stride} }

func expectClose(t *testing.T, got, want Mat) {
	t.Helper()
	for i, x := range got.Data {
		if !(math.Abs(float64(x-want.Data[i])) <= 1e-4) {
			t.Fatalf("row %d column %d of stride %d is %v, want %v", i/got.Stride, i%got.Stride, got.Stride, x,
				want.Data[i])
		}
	}
}

func TestProductsOfEveryShape(t *testing.T) {
	forEachSet(t, func(t *testing.T, set *Set) {
		rng := rand.New(rand.NewPCG(1, 1))
		for rows := 1; rows <= 20; rows++ {
			for _, cols := range []int{1, 3, 4, 8, 13, 16, 31, 48, 64, 127, 255} {
				depth := 1 + rng.IntN(70)
				a := random(rng, rows, depth)
				b := random(rng, depth, cols)
				c := random(rng, rows, cols)
				start := random(rng, rows, cols)
				turned, want, wantAdded := random(rng, depth, rows), c.clone(), start.clone()
				for r := range rows {
					for col := range cols {
						sum := float64(start.At(r, col).Data[0])
						for k := range depth {
							turned.At(k, r).Data[0] = a.At(r, k).Data[0]
							sum += float64(a.At(r, k).Data[0]) * float64(b.At(k, col).Data[0])
						}
						want.At(r, col).Data[0], wantAdded.At(r, col).Data[0] = float32(sum), float32(sum)
					}
				}
				set.Product(rows, cols, depth, c, start, a, b)
				expectClose(t, c, want)
				set.AddTransposedProduct(rows, cols, depth, start, turned, b)
				expectClose(t, start, wantAdded)
			}
		}
	})
}

func TestRowKernelsCoverEveryWidthAndNoMore(t *testing.T) {
	forEachSet(t, func(t *testing.T, set *Set) {
		rng := rand.New(rand.NewPCG(2, 2))
		for cols := 1; cols <= 50; cols++ {
			var got, want [9]Mat
			for i := range got {
				got[i] = random(rng, 3, cols)
				want[i] = got[i].clone()
			}
			// This kernel has every kind of argument: rows, one value a row, and a sum a row.
			run := func(set *Set, m [9]Mat) {
				set.WeightedWriteBack(3, cols, m[0], m[1], m[2], m[3], m[4], m[5], m[6], m[7], m[8])
			}
			run(set, got)
			run(&setGo, want)
			for i := range got {
				expectClose(t, got[i], want[i])
			}
		}
	})
}

func TestFunctionsAreAccurateAndKeepNaN(t *testing.T) {
	x := []float32{-1e30, 1e-20, float32(math.NaN())}
	for i := -8000; i <= 8000; i++ {
		x = append(x, float32(i)/100)
	}
	forEachSet(t, func(t *testing.T, set *Set) {
		for name, f := range map[string]struct {
			kernel func(rows, cols int, y, x Mat)
			exact  func(float64) float64
		}{
			"tanh":    {set.Tanh, math.Tanh},
			"sigmoid": {set.Sigmoid, func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }},
			"exp":     {set.Exp, math.Exp},
			"relu":    {set.ReLU, func(x float64) float64 { return max(x, 0) }},
		} {
			y := make([]float32, len(x))
			f.kernel(1, len(x), Flat(y), Flat(x))
			for i := range x {
				got, want := float64(y[i]), f.exact(float64(x[i]))
				if !(math.Abs(got-want) <= 1e-6*max(1, want) || math.IsNaN(got) && math.IsNaN(want)) {
					t.Fatalf("%s(%v) = %v, want %v", name, x[i], got, want)
				}
			}
		}
	})
}

// BenchmarkPeak is a product that stays in the first-level cache: the most that one core can do.
func BenchmarkPeak(b *testing.B) {
	const rows, cols, depth = 24, 64, 64
	rng := rand.New(rand.NewPCG(3, 3))
	dense := func(rows, cols int) Mat { return Mat{random(rng, rows, cols).Data, cols} }
	c, start, left, right := dense(rows, cols), dense(1, cols).Repeat(0), dense(rows, depth), dense(depth, cols)
	for _, set := range Available() {
		b.Run(set.Name, func(b *testing.B) {
			for b.Loop() {
				set.Product(rows, cols, depth, c, start, left, right)
			}
			b.ReportMetric(2*rows*cols*depth*float64(b.N)/b.Elapsed().Seconds()/1e9, "GFLOP/s")
		})
	}
}
