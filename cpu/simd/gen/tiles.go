package main

import (
	"fmt"
	"strings"
)

// tileShape is a block of a matrix product that stays in registers: up to rows by vectors*lanes.
type tileShape struct {
	rows, vectors, lanes int
	// short tiles serve only products of at most rows rows, which need width to hide latency.
	short bool
}

var tileArguments = strings.Fields("c a b start cStride aStride aStep bStride startStride depth rowTiles colTiles")

// emitTiles emits every tile of an instruction set, and returns the table field that lists them.
func emitTiles(m machine, declarations *strings.Builder) string {
	var table strings.Builder
	table.WriteString("tiles: []tileFamily{\n")
	for _, shape := range m.set().tiles {
		var names []string
		for rows := 1; rows <= shape.rows; rows++ {
			name := fmt.Sprintf("tile%dx%d%s", rows, shape.vectors*shape.lanes, m.set().name)
			emitTile(m, name, rows, shape.vectors, shape.lanes)
			fmt.Fprintf(declarations, "func %s(%s *float32, %s int)\n", name, strings.Join(tileArguments[:4], ", "),
				strings.Join(tileArguments[4:], ", "))
			names = append(names, name)
		}
		fmt.Fprintf(&table, "{%d, %t, []tile{%s}},\n", shape.vectors*shape.lanes, shape.short,
			strings.Join(names, ", "))
	}
	return table.String() + "},\n"
}

// emitTile computes c = start + a b for rowTiles by colTiles tiles. It goes down a column of tiles
// first, so that b's panel stays in cache.
func emitTile(m machine, name string, rows, vectors, lanes int) {
	const (
		cRow gpr = iota
		startRow
		aRow
		aStride
		aStep
		bStride
		colBytes
		colTiles
		rowTiles
		depth
		bAt
		aAt // and one more for each further three rows
	)
	arg := map[string]argument{}
	for i, name := range tileArguments {
		arg[name] = argument{name, 8 * i}
	}
	sum := func(r, v int) vector { return vector{r*vectors + v, lanes} }
	fromA := vector{rows * vectors, lanes}
	fromB := func(v int) vector {
		if rows == 1 { // no later row needs it
			v = 0
		}
		return vector{fromA.register + 1 + v, lanes}
	}
	eachSum := func(row gpr, stride string, do func(vector, address)) {
		for r := range rows {
			for v := range vectors {
				do(sum(r, v), address{base: row, offset: 4 * lanes * v})
			}
			m.addArgumentFloats(row, arg[stride])
		}
	}
	atColumn := func(dst gpr, name string) {
		m.loadArgument(dst, arg[name])
		m.add(dst, colBytes)
	}
	groups := (rows + 2) / 3

	m.begin(name, 8*len(tileArguments))
	for i, name := range []string{"aStride", "aStep", "bStride"} {
		m.loadArgument(aStride+gpr(i), arg[name])
		m.floatsToBytes(aStride + gpr(i))
	}
	m.setInt(colBytes, 0)
	m.loadArgument(colTiles, arg["colTiles"])

	m.label("column")
	atColumn(cRow, "c")
	atColumn(startRow, "start")
	m.loadArgument(aRow, arg["a"])
	m.loadArgument(rowTiles, arg["rowTiles"])

	m.label("tile")
	eachSum(startRow, "startStride", m.load)
	for r := range rows {
		if r%3 == 0 {
			m.move(aAt+gpr(r/3), aRow)
		}
		m.add(aRow, aStride)
	}
	atColumn(bAt, "b")
	m.loadArgument(depth, arg["depth"])

	m.label("step")
	for r := range rows {
		m.splat(fromA, address{base: aAt + gpr(r/3), index: aStride, scale: r % 3})
		for v := range vectors {
			if r == 0 {
				m.load(fromB(v), address{base: bAt, offset: 4 * lanes * v})
			}
			m.compute(opFMA, sum(r, v), fromA, fromB(v), sum(r, v))
		}
	}
	for g := range groups {
		m.add(aAt+gpr(g), aStep)
	}
	m.add(bAt, bStride)
	m.countDown(depth, "step")

	eachSum(cRow, "cStride", func(v vector, at address) { m.store(at, v) })
	m.countDown(rowTiles, "tile")
	m.addInt(colBytes, 4*lanes*vectors)
	m.countDown(colTiles, "column")
	m.end()
}
