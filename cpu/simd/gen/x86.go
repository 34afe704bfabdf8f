package main

import (
	"fmt"
	"log"
	"strings"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
	"github.com/mmcloughlin/avo/reg"
)

var (
	narrowTiles = []tileShape{{8, 1, 8, false}, {8, 1, 4, false}, {8, 1, 1, false}}

	avx2 = instructionSet{"AVX2", []int{8, 4, 1}, 16,
		append([]tileShape{{1, 8, 8, true}, {2, 4, 8, true}, {6, 2, 8, false}}, narrowTiles...)}
	avx512 = instructionSet{"AVX512", []int{16, 8, 4, 1}, 32,
		append([]tileShape{
			{1, 8, 16, true}, {6, 4, 16, false}, {8, 3, 16, false}, {8, 2, 16, false}, {9, 1, 16, false},
		}, narrowTiles...)}
)

// asm collects the functions of both x86 instruction sets.
var asm = build.NewContext()

func x86Assembly() string {
	file, err := asm.Result()
	if err == nil {
		err = pass.Compile.Execute(file)
	}
	if err != nil {
		log.Fatal(err)
	}
	text, err := printer.NewGoAsm(printer.Config{}).Print(file)
	if err != nil {
		log.Fatal(err)
	}
	return string(text[strings.Index(string(text), "#include"):])
}

type x86 struct{ isa instructionSet }

var x86Registers = []reg.Register{reg.RAX, reg.RBX, reg.RCX, reg.RDX, reg.RSI, reg.RDI, reg.R8, reg.R9, reg.R10,
	reg.R11, reg.R12, reg.R13, reg.R14, reg.R15}

func (g gpr) x86() reg.Register { return x86Registers[g] }

func (v vector) x86() reg.Register {
	spec := map[int]reg.Spec{1: reg.S128, 4: reg.S128, 8: reg.S256, 16: reg.S512}[v.lanes]
	return reg.Vector.Lookup(reg.Index(v.register), spec)
}

func (a address) x86() operand.Mem {
	mem := operand.Mem{Base: a.base.x86(), Disp: a.offset}
	if a.scale > 0 {
		mem = mem.Idx(a.index.x86(), uint8(a.scale))
	}
	return mem
}

func (a argument) x86() operand.Mem { return operand.NewParamAddr(a.name, a.offset) }

func (m *x86) set() instructionSet { return m.isa }

func (*x86) begin(name string, argumentBytes int) {
	asm.Function(name)
	asm.Attributes(attr.NOSPLIT)
	asm.SignatureExpr(fmt.Sprintf("func(words [%d]int)", argumentBytes/8))
}

func (*x86) end() {
	asm.VZEROUPPER()
	asm.RET()
}

func (*x86) loadArgument(dst gpr, a argument) { asm.MOVQ(a.x86(), dst.x86()) }

// addArgumentFloats borrows the frame pointer's register, which avo has the assembler save.
func (*x86) addArgumentFloats(dst gpr, a argument) {
	asm.MOVQ(a.x86(), reg.RBP)
	asm.LEAQ(operand.Mem{Base: dst.x86(), Index: reg.RBP, Scale: 4}, dst.x86())
}

func (*x86) loadConstantsAddress(dst gpr) {
	asm.LEAQ(operand.NewDataAddr(operand.Symbol{Name: "·constants"}, 0), dst.x86())
}

func (*x86) setInt(dst gpr, n int) { asm.MOVQ(operand.I32(n), dst.x86()) }
func (*x86) move(dst, src gpr)     { asm.MOVQ(src.x86(), dst.x86()) }
func (*x86) addInt(dst gpr, n int) { asm.ADDQ(operand.I32(n), dst.x86()) }
func (*x86) add(dst, src gpr)      { asm.ADDQ(src.x86(), dst.x86()) }
func (*x86) floatsToBytes(dst gpr) { asm.SHLQ(operand.U8(2), dst.x86()) }
func (*x86) label(name string)     { asm.Label(name) }

func (*x86) jumpIfBelow(a gpr, n int, label string) {
	asm.CMPQ(a.x86(), operand.I32(n))
	asm.JLT(operand.LabelRef(label))
}

func (*x86) jumpIfAtLeast(a gpr, n int, label string) {
	asm.CMPQ(a.x86(), operand.I32(n))
	asm.JGE(operand.LabelRef(label))
}

func (*x86) countDown(counter gpr, label string) {
	asm.DECQ(counter.x86())
	asm.JNE(operand.LabelRef(label))
}

func moveFloats(lanes int, from, to operand.Op) {
	if lanes == 1 {
		asm.VMOVSS(from, to)
	} else {
		asm.VMOVUPS(from, to)
	}
}

func (*x86) load(dst vector, at address)  { moveFloats(dst.lanes, at.x86(), dst.x86()) }
func (*x86) store(at address, src vector) { moveFloats(src.lanes, src.x86(), at.x86()) }
func (*x86) splat(dst vector, at address) { asm.VBROADCASTSS(at.x86(), dst.x86()) }

// zero relies on a write to the low lanes clearing the rest.
func (*x86) zero(dst vector) {
	low := vector{dst.register, 4}.x86()
	asm.VXORPS(low, low, low)
}

func (*x86) compute(op opcode, dst vector, in ...vector) {
	d, a, b := dst.x86(), in[0].x86(), in[min(1, len(in)-1)].x86()
	switch op {
	case opAdd:
		asm.VADDPS(b, a, d)
	case opSub:
		asm.VSUBPS(b, a, d)
	case opMul:
		asm.VMULPS(b, a, d)
	case opDiv:
		asm.VDIVPS(b, a, d)
	case opMin: // these two return their first operand when it is NaN
		asm.VMINPS(a, b, d)
	case opMax:
		asm.VMAXPS(a, b, d)
	case opSqrt:
		asm.VSQRTPS(a, d)
	case opToExponent:
		asm.VPSLLD(operand.U8(23), a, d)
	case opFMA:
		switch c := in[2].x86(); dst {
		case in[2]:
			asm.VFMADD231PS(a, b, d)
		case in[0]:
			asm.VFMADD213PS(c, b, d)
		case in[1]:
			asm.VFMADD213PS(c, a, d)
		default:
			asm.VMOVAPS(c, d)
			asm.VFMADD231PS(a, b, d)
		}
	}
}

func (m *x86) addLanesTo(at address, src, spare vector) {
	as := func(v vector, lanes int) reg.Register { return vector{v.register, lanes}.x86() }
	for lanes := src.lanes; lanes > 1; lanes /= 2 {
		half := max(lanes/2, 4)
		switch lanes {
		case 16:
			asm.VEXTRACTF64X4(operand.U8(1), as(src, 16), as(spare, 8))
		case 8:
			if m.isa.registers > 16 {
				asm.VEXTRACTF32X4(operand.U8(1), as(src, 8), as(spare, 4))
			} else {
				asm.VEXTRACTF128(operand.U8(1), as(src, 8), as(spare, 4))
			}
		case 4:
			asm.VMOVHLPS(as(src, 4), as(src, 4), as(spare, 4))
		case 2:
			asm.VMOVSHDUP(as(src, 4), as(spare, 4))
		}
		asm.VADDPS(as(spare, half), as(src, half), as(src, half))
	}
	asm.VADDSS(at.x86(), as(src, 1), as(src, 1))
	asm.VMOVSS(as(src, 1), at.x86())
}
