package simd

// tile computes c = start + a b over rowTiles by colTiles blocks of its own shape.
type tile func(c, a, b, start *float32, cStride, aStride, aStep, bStride, startStride, depth, rowTiles, colTiles int)

// tileFamily is the tiles of one width.
type tileFamily struct {
	cols int
	// short families serve only products that fit in one tile's height.
	short  bool
	byRows []tile // byRows[r-1] is r rows high
}

// Product sets c (rows, cols) = start + a (rows, depth) b (depth, cols). To add to c, pass it as start.
func (set *Set) Product(rows, cols, depth int, c, start, a, b Mat) {
	a.mustHold(rows, depth)
	set.product(rows, cols, depth, &c, &start, &a, 1, &b)
}

// transposedDepth is how many rows of a and b AddTransposedProduct works on at a time, so that they
// stay in the first-level cache.
const transposedDepth = 64

// AddTransposedProduct adds the transpose of a (depth, rows) times b (depth, cols) to c (rows, cols).
func (set *Set) AddTransposedProduct(rows, cols, depth int, c, a, b Mat) {
	a.mustHold(depth, rows)
	for from := 0; from < depth; from += transposedDepth {
		columns, terms := Mat{a.At(from, 0).Data, 1}, b.At(from, 0)
		set.product(rows, cols, min(transposedDepth, depth-from), &c, &c, &columns, a.Stride, &terms)
	}
}

var one = Flat([]float32{1})

// AddColumnSums adds the rows of x (rows, cols) to sums.
func (set *Set) AddColumnSums(rows, cols int, sums, x Mat) {
	set.AddTransposedProduct(1, cols, rows, sums, one, x)
}

// product covers the columns with the widest tiles that fit, and the rows with tiles of nearly equal
// height. Element (r, k) of a is at r*a.Stride + k*aStep.
func (set *Set) product(rows, cols, depth int, c, start, a *Mat, aStep int, b *Mat) {
	c.mustHold(rows, cols)
	start.mustHold(rows, cols)
	b.mustHold(depth, cols)
	if set.tiles == nil {
		plainProduct(rows, cols, depth, *c, *start, *a, aStep, *b)
		return
	}
	for col, i := 0, 0; col < cols; i++ {
		family := &set.tiles[i]
		tallest := len(family.byRows)
		if cols-col < family.cols || family.short && rows > tallest {
			continue
		}
		colTiles := (cols - col) / family.cols
		cAt, startAt, bAt := c.Data[col:], start.Data[col:], &b.Data[col]
		// A recurrence makes many products of one tile's height, where dividing the rows up would show.
		height, tiles, taller := rows, 1, 0
		if rows > tallest {
			tiles = (rows + tallest - 1) / tallest
			height, taller = rows/tiles, rows%tiles
		}
		if taller > 0 {
			family.byRows[height](&cAt[0], &a.Data[0], bAt, &startAt[0],
				c.Stride, a.Stride, aStep, b.Stride, start.Stride, depth, taller, colTiles)
		}
		row := taller * (height + 1)
		family.byRows[height-1](&cAt[row*c.Stride], &a.Data[row*a.Stride], bAt, &startAt[row*start.Stride],
			c.Stride, a.Stride, aStep, b.Stride, start.Stride, depth, tiles-taller, colTiles)
		col += colTiles * family.cols
	}
}

func plainProduct(rows, cols, depth int, c, start, a Mat, aStep int, b Mat) {
	for row := range rows {
		sums, factors := c.Row(row, cols), a.At(row, 0).Data
		copy(sums, start.Row(row, cols))
		k := 0
		for ; k+4 <= depth; k += 4 {
			a0, a1, a2, a3 := factors[k*aStep], factors[(k+1)*aStep], factors[(k+2)*aStep], factors[(k+3)*aStep]
			b0, b1, b2, b3 := b.Row(k, cols), b.Row(k+1, cols), b.Row(k+2, cols), b.Row(k+3, cols)
			for col := range sums {
				sums[col] += a0*b0[col] + a1*b1[col] + (a2*b2[col] + a3*b3[col])
			}
		}
		for ; k < depth; k++ {
			scaleAddGo(1, cols, Flat(sums), b.Repeat(k), Flat(factors[k*aStep:]))
		}
	}
}
