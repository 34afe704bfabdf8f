//go:build gpu

package gpu

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
)

// The compiler gives each operation launches of its own, and fused then merges them by three rules:
//
//   - Tasks, which keep to one row, join a chain, even if they depend on each other.
//   - Jobs of one kernel that do not depend on each other join a group.
//   - Jobs that only the update waits for are held back, so that all of them meet in one group.

// kMostJobs and kJobBytes of kernels/jobs.cuh.
const (
	mostJobs = 24
	jobBytes = 152
)

const chainKernel = "row_chain"

// tasks is TASKS of kernels/chain.cu.
var tasks = strings.Fields(`
	Features OneHot Gather GatherBackward Add AddBackward Mul MulBackward
	Dot DotBackward Dropout Softmax SoftmaxBackward ActivationBackward
	LayerNorm LayerNormBackward SumReads SumShares KeepLogits CrossEntropy
	NarrowLayer NarrowLayerBackward`)

// job is an Entry of kernels/jobs.cuh.
type job struct {
	key       int
	arguments []byte
}

// task adds a row-wise operation, with the fields of its struct.
func (c *compiler) task(name string, args ...any) {
	kind := slices.Index(tasks, name)
	if kind < 0 {
		panic("gpu: no task is named " + name)
	}
	c.launch(chainKernel, threadPer(c.rows*warp)).carry(kind, args)
}

// job adds work for a kernel that takes a group, with the fields of its struct.
func (c *compiler) job(kernel string, s shape, args ...any) *launch {
	l := c.launch(kernel, s)
	l.carry(s.grid[0], args)
	return l
}

func (l *launch) carry(key int, args fields) {
	arguments, _ := l.encode(nil, args)
	l.jobs = []job{{key, arguments}}
}

// packJobs lays out a Jobs of kernels/jobs.cuh.
func packJobs(jobs []job) []byte {
	const keyBytes = 8 // with its padding, as the count has too
	packed := make([]byte, keyBytes+mostJobs*(keyBytes+jobBytes))
	binary.LittleEndian.PutUint32(packed, uint32(len(jobs)))
	for i, j := range jobs {
		entry := packed[keyBytes+i*(keyBytes+jobBytes):]
		binary.LittleEndian.PutUint32(entry, uint32(j.key))
		copy(entry[keyBytes:], j.arguments)
	}
	return packed
}

// turn orders launches that are ready at the same time. Chains go first, as they ready the most.
func (l *launch) turn() int {
	switch {
	case l.kernel == chainKernel:
		return 0
	case l.late:
		return 2
	}
	return 1
}

// fused returns a program with the same results and fewer launches.
func (p program) fused() (fused program) {
	const unplaced = math.MaxInt
	after, place := p.dependencies(), slices.Repeat([]int{unplaced}, len(p))
	// ready says whether a launch is still to be placed, and needs only those placed before a limit.
	ready := func(i, limit int) bool {
		return place[i] == unplaced && !slices.ContainsFunc(after[i], func(j int) bool { return place[j] >= limit })
	}
	for slices.Contains(place, unplaced) {
		here, first := len(fused), -1
		for i, l := range p {
			if ready(i, here) && (first < 0 || l.turn() < p[first].turn()) {
				first = i
			}
		}
		merged, limit := *p[first], here
		place[first] = here
		if merged.kernel == chainKernel {
			limit++
		}
		for i, l := range p {
			if l.jobs != nil && l.kernel == merged.kernel && len(merged.jobs) < mostJobs && ready(i, limit) {
				merged.absorb(l)
				place[i] = here
			}
		}
		if len(merged.jobs) > 1 {
			merged.purpose += fmt.Sprintf(" and %d more", len(merged.jobs)-1)
		}
		fused = append(fused, &merged)
	}
	return fused
}

func (l *launch) absorb(other *launch) {
	l.jobs = slices.Concat(l.jobs, other.jobs)
	l.reads, l.writes = slices.Concat(l.reads, other.reads), slices.Concat(l.writes, other.writes)
	if l.kernel != chainKernel {
		l.grid[0] += other.grid[0]
	}
}
