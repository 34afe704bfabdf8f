package simd

import "golang.org/x/sys/cpu"

func vectorSets() []*Set {
	switch {
	case !cpu.X86.HasAVX2 || !cpu.X86.HasFMA:
		return nil
	case cpu.X86.HasAVX512F && cpu.X86.HasAVX512VL && cpu.X86.HasAVX512DQ:
		return []*Set{&setAVX512, &setAVX2}
	default:
		return []*Set{&setAVX2}
	}
}
