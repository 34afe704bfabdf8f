package main

import (
	"fmt"
	"strings"
)

var armText strings.Builder

func armAssembly() string { return "#include \"textflag.h\"\n" + armText.String() }

// arm emits NEON. R14 and V31 are its own scratch registers.
type arm struct{}

func (*arm) set() instructionSet {
	return instructionSet{"NEON", []int{4, 1}, 31,
		[]tileShape{{1, 8, 4, true}, {6, 4, 4, false}, {8, 2, 4, false}, {8, 1, 4, false}, {8, 1, 1, false}}}
}

func line(format string, args ...any) { fmt.Fprintf(&armText, "\t"+format+"\n", args...) }

func (*arm) begin(name string, argumentBytes int) {
	fmt.Fprintf(&armText, "\nTEXT ·%s(SB), NOSPLIT, $0-%d\n", name, argumentBytes)
}

func (*arm) end()                             { line("RET") }
func (*arm) loadArgument(dst gpr, a argument) { line("MOVD %s+%d(FP), R%d", a.name, a.offset, dst) }
func (*arm) loadConstantsAddress(dst gpr)     { line("MOVD $·constants(SB), R%d", dst) }
func (*arm) setInt(dst gpr, n int)            { line("MOVD $%d, R%d", n, dst) }
func (*arm) move(dst, src gpr)                { line("MOVD R%d, R%d", src, dst) }
func (*arm) add(dst, src gpr)                 { line("ADD R%d, R%d", src, dst) }
func (*arm) floatsToBytes(dst gpr)            { line("LSL $2, R%d", dst) }
func (*arm) label(name string)                { fmt.Fprintf(&armText, "%s:\n", name) }

func (*arm) addInt(dst gpr, n int) {
	if n < 0 {
		line("SUB $%d, R%d", -n, dst)
	} else {
		line("ADD $%d, R%d", n, dst)
	}
}

func (m *arm) addArgumentFloats(dst gpr, a argument) {
	m.loadArgument(14, a)
	line("ADD R14<<2, R%d", dst)
}

func (*arm) jumpIfBelow(a gpr, n int, label string)   { line("CMP $%d, R%d\n\tBLT %s", n, a, label) }
func (*arm) jumpIfAtLeast(a gpr, n int, label string) { line("CMP $%d, R%d\n\tBGE %s", n, a, label) }
func (*arm) countDown(counter gpr, label string)      { line("SUBS $1, R%d\n\tBNE %s", counter, label) }

// arm spells the address as a register and an offset.
func (a address) arm() string {
	if a.scale > 0 {
		line("ADD R%d<<%d, R%d, R14", a.index, a.scale/2, a.base)
		a.base = 14
	}
	return fmt.Sprintf("%d(R%d)", a.offset, a.base)
}

var armMoves = map[int]string{1: "FMOVS", 4: "FMOVQ"}

func (*arm) load(dst vector, at address) {
	line("%s %s, F%d", armMoves[dst.lanes], at.arm(), dst.register)
}

func (*arm) store(at address, src vector) {
	line("%s F%d, %s", armMoves[src.lanes], src.register, at.arm())
}

func (*arm) splat(dst vector, at address) {
	if at.offset > 0 {
		line("ADD $%d, R%d, R14", at.offset, at.base)
		at = address{base: 14}
	}
	line("VLD1R %s, [V%d.S4]", at.arm()[1:], dst.register)
}

func (*arm) zero(dst vector) { line("VEOR V%[1]d.B16, V%[1]d.B16, V%[1]d.B16", dst.register) }

// encoded emits, on four floats, an instruction that Go's assembler has no name for.
func encoded(name string, bits uint32, d, n, m int) {
	line("WORD $0x%08x // %s V%d, V%d, V%d", bits|uint32(m<<16|n<<5|d), name, m, n, d)
}

var armArithmetic = map[opcode]struct {
	name string
	bits uint32
}{
	opAdd: {"FADD", 0x4e20d400}, opSub: {"FSUB", 0x4ea0d400}, opMul: {"FMUL", 0x6e20dc00},
	opDiv: {"FDIV", 0x6e20fc00}, opMin: {"FMIN", 0x4ea0f400}, opMax: {"FMAX", 0x4e20f400},
}

func (*arm) compute(op opcode, dst vector, in ...vector) {
	d, a := dst.register, in[0].register
	copyVector := func(to, from int) {
		if to != from {
			line("VMOV V%d.B16, V%d.B16", from, to)
		}
	}
	switch op {
	case opSqrt:
		encoded("FSQRT", 0x6ea1f800, d, a, 0)
	case opToExponent:
		line("VSHL $23, V%d.S4, V%d.S4", a, d)
	case opFMA:
		sum := d
		if dst != in[2] && (dst == in[0] || dst == in[1]) {
			sum = 31
		}
		copyVector(sum, in[2].register)
		line("VFMLA V%d.S4, V%d.S4, V%d.S4", in[1].register, a, sum)
		copyVector(d, sum)
	default:
		encoded(armArithmetic[op].name, armArithmetic[op].bits, d, a, in[1].register)
	}
}

func (m *arm) addLanesTo(at address, src, spare vector) {
	for lanes := src.lanes; lanes > 1; lanes /= 2 {
		encoded("FADDP", 0x6e20d400, src.register, src.register, src.register)
	}
	src.lanes, spare.lanes = 1, 1
	m.load(spare, at)
	m.compute(opAdd, src, src, spare)
	m.store(at, src)
}
