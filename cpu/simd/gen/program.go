package main

import (
	"fmt"
	"log"
	"slices"
	"strings"
)

// kernel is a straight-line program that runs on every element of a (rows, cols) block.
type kernel struct {
	name, doc string
	arguments []string
	perRow    map[string]bool // arguments that have one column
	code      []instruction
}

// value is the position in kernel.code of the instruction that yields it.
type value int

type opcode int

const (
	opLoad opcode = iota
	opSplat
	opNumber
	opStore
	opSum
	opAdd
	opSub
	opMul
	opDiv
	opMin // of a value that may be NaN, which is kept, and a number
	opMax
	opFMA
	opSqrt
	opToExponent // shifts the bits left by 23
)

type instruction struct {
	op       opcode
	in       []value
	argument int
	number   float32
}

func newKernel(name, arguments, doc string) *kernel {
	return &kernel{name: name, doc: doc, arguments: strings.Fields(arguments), perRow: map[string]bool{}}
}

func (k *kernel) private() string { return strings.ToLower(k.name[:1]) + k.name[1:] }

func (k *kernel) signature() string {
	return "rows, cols int, " + k.each("%s") + " Mat"
}

// each lists the arguments, each put into a format.
func (k *kernel) each(format string) string {
	var all []string
	for _, name := range k.arguments {
		all = append(all, fmt.Sprintf(format, name))
	}
	return strings.Join(all, ", ")
}

// bareSignature is the assembly's. A recurrence's step is short enough for the copying of slices to show.
func (k *kernel) bareSignature() string {
	return "rows, cols int, " + k.each("%sData") + " *float32, " + k.each("%sStride") + " int"
}

func (k *kernel) emit(i instruction, in ...value) value {
	i.in = in
	k.code = append(k.code, i)
	return value(len(k.code) - 1)
}

func (k *kernel) access(op opcode, name string, in ...value) value {
	argument := slices.Index(k.arguments, name)
	if argument < 0 {
		log.Fatalf("%s has no argument %s", k.name, name)
	}
	k.perRow[name] = op == opSplat || op == opSum
	return k.emit(instruction{op: op, argument: argument}, in...)
}

func (k *kernel) load(name string) value     { return k.access(opLoad, name) }
func (k *kernel) splat(name string) value    { return k.access(opSplat, name) }
func (k *kernel) store(name string, x value) { k.access(opStore, name, x) }
func (k *kernel) sum(name string, x value)   { k.access(opSum, name, x) }

func (k *kernel) number(x float64) value {
	return k.emit(instruction{op: opNumber, number: float32(x)})
}

func (k *kernel) add(a, b value) value    { return k.emit(instruction{op: opAdd}, a, b) }
func (k *kernel) sub(a, b value) value    { return k.emit(instruction{op: opSub}, a, b) }
func (k *kernel) mul(a, b value) value    { return k.emit(instruction{op: opMul}, a, b) }
func (k *kernel) div(a, b value) value    { return k.emit(instruction{op: opDiv}, a, b) }
func (k *kernel) fma(a, b, c value) value { return k.emit(instruction{op: opFMA}, a, b, c) }
func (k *kernel) sqrt(x value) value      { return k.emit(instruction{op: opSqrt}, x) }

func (k *kernel) atMost(x value, limit float64) value {
	return k.emit(instruction{op: opMin}, x, k.number(limit))
}

func (k *kernel) atLeast(x value, limit float64) value {
	return k.emit(instruction{op: opMax}, x, k.number(limit))
}

// collectConstants lists each number that the kernels use, once.
func collectConstants(kernels []*kernel) []float32 {
	var constants []float32
	for _, k := range kernels {
		for _, i := range k.code {
			if i.op == opNumber && !slices.Contains(constants, i.number) {
				constants = append(constants, i.number)
			}
		}
	}
	return constants
}
