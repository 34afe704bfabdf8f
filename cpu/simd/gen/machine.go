package main

// machine emits one instruction set's code for the few steps that the kernels need.
type machine interface {
	set() instructionSet
	begin(name string, argumentBytes int)
	end()

	loadArgument(dst gpr, a argument)
	addArgumentFloats(dst gpr, a argument) // dst += 4 a
	loadConstantsAddress(dst gpr)
	setInt(dst gpr, n int)
	move(dst, src gpr)
	addInt(dst gpr, n int)
	add(dst, src gpr)
	floatsToBytes(dst gpr)
	label(name string)
	jumpIfAtLeast(a gpr, n int, label string)
	jumpIfBelow(a gpr, n int, label string)
	countDown(counter gpr, label string) // jumps unless the counter reaches zero

	load(dst vector, at address)
	splat(dst vector, at address)
	store(at address, src vector)
	zero(dst vector)
	// compute allows dst to be any of the inputs.
	compute(op opcode, dst vector, in ...vector)
	// addLanesTo may overwrite src and spare.
	addLanesTo(at address, src, spare vector)
}

type instructionSet struct {
	name      string
	lanes     []int // widest first, ending in 1
	registers int   // vector registers that row kernels may use
	tiles     []tileShape
}

// gpr numbers a general register, from 0 to 13.
type gpr int

type vector struct{ register, lanes int }

// address is base + scale*index + offset. Scale 0 has no index.
type address struct {
	base, index   gpr
	scale, offset int
}

// argument is one word of a function's arguments, named as go vet expects.
type argument struct {
	name   string
	offset int
}
