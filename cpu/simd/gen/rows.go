package main

import (
	"fmt"
	"log"
	"slices"
)

const (
	rowsLeft gpr = iota
	colsLeft
	column // in bytes
	constantsBase
	firstPointer
)

// emitRowKernel loops over rows, and along each with the widest vectors that fit what is left.
func emitRowKernel(m machine, k *kernel, constants []float32) {
	set := m.set()
	rows, cols := argument{"rows", 0}, argument{"cols", 8}
	data := func(i int) argument { return argument{k.arguments[i] + "Data", 16 + 8*i} }
	stride := func(i int) argument { return argument{k.arguments[i] + "Stride", 16 + 8*(len(k.arguments)+i)} }
	m.begin(k.private()+set.name, 16+16*len(k.arguments))

	plan, ok := allocate(k, set.registers, true)
	if !ok {
		plan, ok = allocate(k, set.registers, false)
		if !ok {
			log.Fatalf("%s needs too many registers", k.name)
		}
	}
	body := rowBody{m, k, plan, constants}

	m.loadArgument(rowsLeft, rows)
	m.loadConstantsAddress(constantsBase)
	for i := range k.arguments {
		m.loadArgument(firstPointer+gpr(i), data(i))
	}
	loaded := map[float32]bool{}
	body.emit(set.lanes[0], func(i instruction) bool {
		if i.op != opNumber || !plan.numbersHoisted || loaded[i.number] {
			return false
		}
		loaded[i.number] = true
		return true
	})
	m.label("row")
	m.loadArgument(colsLeft, cols)
	m.setInt(column, 0)
	body.emit(set.lanes[0], func(i instruction) bool { return i.op == opSplat })
	for _, lanes := range set.lanes {
		body.emitColumnLoop(lanes)
	}
	m.label("next")
	for i := range k.arguments {
		m.addArgumentFloats(firstPointer+gpr(i), stride(i))
	}
	m.countDown(rowsLeft, "row")
	m.end()
}

type rowBody struct {
	m         machine
	k         *kernel
	plan      allocation
	constants []float32
}

func (b rowBody) emitColumnLoop(lanes int) {
	m := b.m
	loop, skip := fmt.Sprint("loop", lanes), fmt.Sprint("skip", lanes)
	sums := func(each func(i instruction, total vector)) {
		for v, i := range b.k.code {
			if i.op == opSum {
				each(i, vector{b.plan.register[v], lanes})
			}
		}
	}
	m.jumpIfBelow(colsLeft, lanes, skip)
	sums(func(_ instruction, total vector) { m.zero(total) })
	m.label(loop)
	b.emit(lanes, func(i instruction) bool { return !b.plan.hoisted(i) })
	m.addInt(column, 4*lanes)
	m.addInt(colsLeft, -lanes)
	m.jumpIfAtLeast(colsLeft, lanes, loop)
	sums(func(i instruction, total vector) {
		m.addLanesTo(address{base: firstPointer + gpr(i.argument)}, total, vector{b.plan.spare, lanes})
	})
	if lanes > 1 {
		m.jumpIfBelow(colsLeft, 1, "next")
	}
	m.label(skip)
}

func (b rowBody) emit(lanes int, wanted func(instruction) bool) {
	for v, i := range b.k.code {
		if !wanted(i) {
			continue
		}
		dst := vector{b.plan.register[v], lanes}
		var in []vector
		for _, source := range i.in {
			in = append(in, vector{b.plan.register[source], lanes})
		}
		pointer := firstPointer + gpr(i.argument)
		switch element := (address{base: pointer, index: column, scale: 1}); i.op {
		case opLoad:
			b.m.load(dst, element)
		case opStore:
			b.m.store(element, in[0])
		case opSplat:
			b.m.splat(dst, address{base: pointer})
		case opNumber:
			b.m.splat(dst, address{base: constantsBase, offset: 4 * slices.Index(b.constants, i.number)})
		case opSum:
			b.m.compute(opAdd, dst, dst, in[0])
		default:
			b.m.compute(i.op, dst, in...)
		}
	}
}

// allocation gives each value a vector register.
type allocation struct {
	register       []int
	spare          int // free outside the column loop
	numbersHoisted bool
}

func (a allocation) hoisted(i instruction) bool {
	return i.op == opSplat || i.op == opNumber && a.numbersHoisted
}

// allocate reserves registers for what outlives the column loop, and shares the rest by a linear scan.
func allocate(k *kernel, registers int, hoistNumbers bool) (a allocation, fits bool) {
	a = allocation{register: make([]int, len(k.code)), numbersHoisted: hoistNumbers}
	lastUse := make([]int, len(k.code))
	numbers := map[float32]int{}
	for v, i := range k.code {
		for _, source := range i.in {
			lastUse[source] = v
		}
		if known, seen := numbers[i.number]; seen && i.op == opNumber {
			a.register[v] = known
		} else if a.hoisted(i) || i.op == opSum {
			a.register[v] = a.spare
			if i.op == opNumber {
				numbers[i.number] = a.spare
			}
			a.spare++
		}
	}
	var free []int
	for r := registers - 1; r >= a.spare; r-- {
		free = append(free, r)
	}
	for v, i := range k.code {
		// An addend is freed last and so reused first, which is what a fused multiply-add wants.
		for _, source := range i.in {
			if r := a.register[source]; lastUse[source] == v && r >= a.spare && !slices.Contains(free, r) {
				free = append(free, r)
			}
		}
		if a.hoisted(i) || i.op == opSum || i.op == opStore {
			continue
		}
		if len(free) == 0 {
			return a, false
		}
		a.register[v], free = free[len(free)-1], free[:len(free)-1]
	}
	return a, true
}
