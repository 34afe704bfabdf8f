//go:build gpu

package gpu

import (
	"cmp"
	"slices"
	"time"

	"gorgonia.org/cu"

	"cldkt-gpu/gpu/driver"
	"cldkt-gpu/ops"
)

// Profile is the time that a card spends on one training step.
type Profile struct {
	// Step runs independent launches side by side, as training does, and Chain runs them one by one.
	Step, Chain time.Duration
	Kernels     []KernelProfile
}

// KernelProfile is one launch, timed alone and with its inputs in cache.
type KernelProfile struct {
	Kernel, Purpose string
	Grid            [3]int
	Threads         int
	Registers       int
	// Resident is how many of its blocks fit a multiprocessor.
	Resident int
	Time     time.Duration
}

// ProfileOf times a recent step of a training session, as a mean of some repeats. Running kernels
// out of turn leaves nonsense in the session's buffers.
func ProfileOf(trained ops.Session, repeats int) (profile Profile, err error) {
	s := trained.(*session)
	if s.serial == 0 {
		return profile, errNotTraining
	}
	timed := func(p program, launches int) time.Duration {
		elapsed, err := s.time(p, launches)
		s.fail(err)
		return elapsed / time.Duration(repeats)
	}
	err = s.run(func() error {
		// With the cursor at zero, every launch is for the first batch of the last lap.
		if err := cmp.Or(s.queue.finish(), s.clear(s.queue.onCard, cursorBytes)); err != nil {
			return err
		}
		profile.Step, profile.Chain = timed(s.train.program, repeats), timed(s.train.program.chained(), repeats)
		for _, l := range s.train.program {
			k := KernelProfile{Kernel: l.kernel, Purpose: l.purpose, Grid: l.grid, Threads: l.threads}
			k.Time = timed(slices.Repeat(program{l}, repeats).chained(), 1)
			s.fail(k.readResources(s.backend.module))
			profile.Kernels = append(profile.Kernels, k)
		}
		return s.err
	})
	return profile, err
}

func (k *KernelProfile) readResources(module cu.Module) error {
	kernel, err := module.Function(k.Kernel)
	if err != nil {
		return err
	}
	if k.Registers, err = kernel.Attribute(cu.NumRegs); err != nil {
		return err
	}
	k.Resident, err = kernel.MaxActiveBlocksPerMultiProcessor(k.Threads, 0)
	return err
}

func (p program) chained() (chain program) {
	for _, l := range p {
		joining := *l
		joining.joins = true
		chain = append(chain, &joining)
	}
	return chain
}

// time launches a program once to warm up, and then times more launches with the card's clock.
func (s *session) time(p program, launches int) (_ time.Duration, err error) {
	nodes, err := p.nodes(s.backend.module)
	if err != nil {
		return 0, err
	}
	graph, err := driver.NewGraph(nodes)
	if err != nil {
		return 0, err
	}
	defer func() { err = cmp.Or(err, graph.Destroy()) }()
	var marks [2]cu.Event
	for i, count := range []int{1, launches} {
		if marks[i], err = cu.MakeEvent(cu.DefaultEvent); err != nil {
			return 0, err
		}
		defer func() { err = cmp.Or(err, cu.DestroyEvent(&marks[i])) }()
		for range count {
			err = cmp.Or(err, graph.Launch(s.stream))
		}
		if err = cmp.Or(err, marks[i].Record(s.stream)); err != nil {
			return 0, err
		}
	}
	if err := s.wait(); err != nil {
		return 0, err
	}
	milliseconds, err := marks[0].Elapsed(marks[1])
	return time.Duration(milliseconds * float64(time.Millisecond)), err
}
