package cpu

import (
	"math"

	"cldkt-gpu/cpu/simd"
	"cldkt-gpu/ops"
)

// The inputs of an attention.
const (
	queryIn = iota
	keyIn
	valueIn
)

// A tile has up to tileQueries queries, padded with zeros to a multiple of queryLanes.
const tileQueries, queryLanes = 32, 16

// attention works on one tile at a time: one head's scores, with a row for each key and a column for
// each of a few queries. Sums over keys then run down the columns, on whole vectors. The backward
// pass computes a tile again, which is quicker than fetching it from beyond the cache.
type attention struct {
	site
	op        ops.Attention
	decay     weight
	headWidth int
	scale     float32

	// Row WindowLen + j - t0 is key j's, for the queries from t0 on.
	gaps, visibility simd.Mat

	tile
	scores, shares, exponents, kept, faded, weights simd.Mat // (keys, tileQueries)
	dScores, dWeights                               simd.Mat
	queries                                         simd.Mat // (tileQueries, headWidth), scaled
	across                                          simd.Mat // (headWidth, tileQueries)
	top, sums, zero, slope                          simd.Mat // one row
}

// tile is a run of one window's queries, under one head.
type tile struct {
	head, column int // the head's first column in the node
	first, row   int // the window's first row in the pass, and the first query's
	count, cols  int // queries, without and with padding
	keys         int
	gap, visible simd.Mat
}

func newAttention(at site, op ops.Attention) *attention {
	longest, width := at.capacity.WindowLen, at.node.Width/op.Heads
	k := &attention{
		site: at, op: op, headWidth: width, scale: float32(1 / math.Sqrt(float64(width))),
		queries: matrix(tileQueries, width), across: matrix(width, tileQueries),
		top: zeros(tileQueries), sums: zeros(tileQueries), zero: zeros(tileQueries), slope: zeros(1),
	}
	if op.Decay != nil {
		k.decay = at.weight(op.Decay)
	}
	for _, m := range []*simd.Mat{&k.gaps, &k.visibility, &k.scores, &k.shares, &k.exponents, &k.kept, &k.faded,
		&k.weights, &k.dScores, &k.dWeights} {
		*m = matrix(longest+tileQueries, tileQueries)
	}
	nearest := 0
	if op.Before {
		nearest = 1
	}
	for i := range k.gaps.Data {
		gap := longest + i%tileQueries - i/tileQueries
		if gap >= nearest {
			k.visibility.Data[i] = 1
		}
		if gap > nearest { // the nearest key's distance is zero, whatever the rounding
			k.gaps.Data[i] = float32(gap)
		}
	}
	return k
}

// eachTile makes each tile the current one in turn, with its weights computed.
func (k *attention) eachTile(do func()) {
	for first, window := range k.pass.eachWindow {
		for head := range k.op.Heads {
			for t := 0; t < int(window.Len); t += tileQueries {
				count, band := min(tileQueries, int(window.Len)-t), k.capacity.WindowLen-t
				k.tile = tile{
					head: head, column: head * k.headWidth, first: first, row: first + t,
					count: count, cols: (count + queryLanes - 1) &^ (queryLanes - 1), keys: t + count,
					gap: k.gaps.At(band, 0), visible: k.visibility.At(band, 0),
				}
				k.weigh()
				do()
			}
		}
	}
}

// ofKeys and ofQueries view the tile's part of a matrix as wide as the node.
func (k *attention) ofKeys(m simd.Mat) simd.Mat    { return m.At(k.first, k.column) }
func (k *attention) ofQueries(m simd.Mat) simd.Mat { return m.At(k.row, k.column) }

func (k *attention) weigh() {
	k.scalar[0] = k.scale
	k.Scale(k.count, k.headWidth, k.queries, k.ofQueries(k.in(queryIn)), simd.Flat(k.scalar[:]))
	k.pair(k.scores, k.in(keyIn), k.queries)
	if k.op.Decay == nil {
		k.softmax(k.weights, k.scores)
		return
	}
	k.softmax(k.shares, k.scores)
	k.slope.Data[0] = -float32(math.Exp(float64(k.decay.Data[k.head])))
	k.Fade(k.keys, k.cols, k.faded, k.kept, k.exponents, filled(k.sums, 1), k.scores, k.shares, k.gap, k.slope)
	k.softmax(k.weights, k.faded)
}

// pair sets y to the inner products of the keys' rows of byKey with the rows of byQuery.
func (k *attention) pair(y, byKey, byQuery simd.Mat) {
	clear(k.across.Data)
	for query := range k.count {
		for i, x := range byQuery.Row(query, k.headWidth) {
			k.across.Data[i*tileQueries+query] = x
		}
	}
	k.Product(k.keys, k.cols, k.headWidth, y, k.zero, k.ofKeys(byKey), k.across)
}

// mix adds to each query's row of y the keys' rows of byKey, weighted by its column, times factor.
func (k *attention) mix(y, byKey, weights simd.Mat, factor float32) {
	clear(k.across.Data)
	k.AddTransposedProduct(k.headWidth, k.cols, k.keys, k.across, k.ofKeys(byKey), weights)
	for query := range k.count {
		row := k.ofQueries(y).Row(query, k.headWidth)
		for i := range row {
			row[i] += factor * k.across.Data[i*tileQueries+query]
		}
	}
}

func filled(row simd.Mat, value float32) simd.Mat {
	for i := range row.Data {
		row.Data[i] = value
	}
	return row
}

// softmax runs down each column. The total starts above zero for a query that sees no key.
func (k *attention) softmax(y, x simd.Mat) {
	k.VisibleMax(k.keys, k.cols, filled(k.top, -1e30), x, k.visible)
	k.VisibleExp(k.keys, k.cols, y, filled(k.sums, 1e-30), x, k.top, k.visible)
	k.Div(k.keys, k.cols, y, y, k.sums)
}

// softmaxBack adds to dScores what dWeights gives through the softmax that yielded y.
func (k *attention) softmaxBack(y simd.Mat) {
	k.MulAdd(k.keys, k.cols, filled(k.sums, 0), y, k.dWeights)
	k.SoftmaxBack(k.keys, k.cols, k.dScores, y, k.dWeights, k.sums)
}

func (k *attention) forward() {
	clear(k.out.Data[:k.size()])
	k.eachTile(func() { k.mix(k.out, k.in(valueIn), k.weights, 1) })
}

func (k *attention) backward() {
	dQuery, _ := k.dIn(queryIn)
	dKey, _ := k.dIn(keyIn)
	dValue, _ := k.dIn(valueIn)
	k.eachTile(func() {
		dOut := k.ofQueries(k.dOut)
		k.Product(k.keys, k.headWidth, k.count, k.ofKeys(dValue), k.ofKeys(dValue), k.weights, dOut)
		k.pair(k.dWeights, k.in(valueIn), dOut)
		clear(k.dScores.Data[:k.keys*tileQueries])
		k.softmaxBack(k.weights)
		if k.op.Decay != nil {
			dDecay := filled(k.top, 0)
			k.FadeBack(k.keys, k.cols, k.dScores, k.dWeights, filled(k.sums, 0), dDecay, k.faded, k.kept, k.exponents,
				k.gap, k.slope)
			for _, term := range dDecay.Data {
				k.decay.gradient().Data[k.head] += term
			}
			k.softmaxBack(k.shares)
		}
		k.Product(k.keys, k.headWidth, k.count, k.ofKeys(dKey), k.ofKeys(dKey), k.dScores, k.queries)
		k.mix(dQuery, k.in(keyIn), k.dScores, k.scale)
	})
}
