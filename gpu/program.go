//go:build gpu

package gpu

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"slices"

	"gorgonia.org/cu"

	"cldkt-gpu/gpu/driver"
)

// A kernel's argument is an int, a bool (passed as an int), a float32 or one of these.
type (
	// in is a buffer that the kernel only reads, and out one that it writes and may read. Launches
	// are ordered by these addresses, so all must name a buffer by the same one.
	in  cu.DevicePtr
	out cu.DevicePtr
	// unordered is a buffer that no two launches between one join and the next contend for.
	unordered cu.DevicePtr
	// fields is a struct or array of arguments.
	fields []any
)

// shape is a grid of blocks and the threads of each.
type shape struct {
	grid    [3]int
	threads int
}

// kThreads and kWarp of kernels/common.cuh.
const (
	blockThreads = 256
	warp         = 32
)

func blocks(count, threads int) shape { return shape{[3]int{count, 1, 1}, threads} }

// threadPer gives a thread to each of count things.
func threadPer(count int) shape { return blocks(ceilDiv(count, blockThreads), blockThreads) }

func ceilDiv(a, b int) int { return (a + b - 1) / b }
func roundUp(a, b int) int { return ceilDiv(a, b) * b }

type launch struct {
	kernel, purpose string
	shape
	args          [][]byte
	reads, writes []cu.DevicePtr
	// joins orders the launch after all earlier ones, and before all later ones.
	joins bool
	// jobs, if there are any, are the last argument. late holds them back (fuse.go).
	jobs []job
	late bool
}

// encode appends an argument as C lays it out, and returns its alignment.
func (l *launch) encode(to []byte, arg any) (_ []byte, alignment int) {
	word := func(bits uint32) ([]byte, int) { return binary.LittleEndian.AppendUint32(to, bits), 4 }
	address := func(p cu.DevicePtr, noted *[]cu.DevicePtr) ([]byte, int) {
		if p != 0 && noted != nil {
			*noted = append(*noted, p)
		}
		return binary.LittleEndian.AppendUint64(padded(to, 8), uint64(p)), 8
	}
	switch arg := arg.(type) {
	case int:
		return word(uint32(arg))
	case float32:
		return word(math.Float32bits(arg))
	case bool:
		if arg {
			return word(1)
		}
		return word(0)
	case in:
		return address(cu.DevicePtr(arg), &l.reads)
	case out:
		return address(cu.DevicePtr(arg), &l.writes)
	case unordered:
		return address(cu.DevicePtr(arg), nil)
	case fields:
		var inner []byte
		for _, field := range arg {
			var own int
			inner, own = l.encode(inner, field)
			alignment = max(alignment, own)
		}
		return append(padded(to, alignment), padded(inner, alignment)...), alignment
	}
	panic(fmt.Sprintf("gpu: %s cannot take a %T", l.kernel, arg))
}

func padded(data []byte, alignment int) []byte {
	return append(data, make([]byte, roundUp(len(data), alignment)-len(data))...)
}

func (l *launch) mustFollow(earlier *launch) bool {
	written := func(by *launch) func(cu.DevicePtr) bool {
		return func(p cu.DevicePtr) bool { return slices.Contains(by.writes, p) }
	}
	return l.joins || earlier.joins || slices.ContainsFunc(l.writes, written(earlier)) ||
		slices.ContainsFunc(l.reads, written(earlier)) || slices.ContainsFunc(earlier.reads, written(l))
}

// program is launches in an order that is right when they run one by one.
type program []*launch

// dependencies lists, for each launch, the fewest earlier ones that give the same result.
func (p program) dependencies() [][]int {
	direct := make([][]int, len(p))
	behind := make([]big.Int, len(p)) // as sets of launches
	for i, l := range p {
		for j := i - 1; j >= 0; j-- {
			if behind[i].Bit(j) == 0 && l.mustFollow(p[j]) {
				direct[i] = append(direct[i], j)
				behind[i].Or(&behind[i], &behind[j]).SetBit(&behind[i], j, 1)
			}
		}
	}
	return direct
}

func (p program) nodes(module cu.Module) ([]driver.Node, error) {
	nodes := make([]driver.Node, len(p))
	for i, after := range p.dependencies() {
		kernel, err := module.Function(p[i].kernel)
		if err != nil {
			return nil, fmt.Errorf("loading %s: %w", p[i].kernel, err)
		}
		args := p[i].args
		if p[i].jobs != nil {
			args = append(slices.Clip(args), packJobs(p[i].jobs))
		}
		nodes[i] = driver.Node{Kernel: kernel, Grid: p[i].grid, Threads: p[i].threads, Args: args, After: after}
	}
	return nodes, nil
}
