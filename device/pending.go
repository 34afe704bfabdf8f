package device

import (
	"fmt"
	"math"
	"sync"
	"time"

	"cldkt-gpu/cpu"
	"cldkt-gpu/internal/option"
	"cldkt-gpu/ops"
	"cldkt-gpu/ops/conformance"
)

// smallJob is the most multiply-adds that auto gives to the CPU without a look at the cards. One core does them in
// about four seconds, so a few cores finish before a card has started and been checked. It is a count and not a
// time, and ignores the number of cores, because the same command must give the same bits.
const smallJob = 1.5e11

// quickFailure is long enough to learn that there is no driver or no card.
const quickFailure = 20 * time.Millisecond

// Pending is a choice whose cards may be starting in the background, while the job's size is not yet known.
type Pending struct {
	spec, kind string
	onCPU      Choice
	cards      func() ([]ops.Backend, error)
	timer      *time.Timer
}

// Choose resolves auto, cpu or cuda[:N] for a job of any size. It takes a card only if that agrees with the CPU on a
// small model. With no such card, auto takes the CPU and cuda fails.
func Choose(spec string, threads int) (Choice, error) {
	pending, err := Begin(spec, threads, 0)
	if err != nil {
		return Choice{}, err
	}
	return pending.Choose(math.Inf(1))
}

// A log that takes this long to read is likely to be work enough for a card.
const (
	LongReadForManyRuns = 20 * time.Millisecond
	LongReadForOneRun   = 60 * time.Millisecond
	LongReadForScoring  = 600 * time.Millisecond
)

// Begin starts the cards in the background. Under auto it first waits for so long, as a job that is ready by then
// may well be small.
func Begin(spec string, threads int, wait time.Duration) (*Pending, error) {
	kind, ordinal, err := parse(spec)
	if err != nil {
		return nil, err
	}
	processor := cpu.Variants(threads)[0]
	name := fmt.Sprintf("cpu (%s, %d threads)", processor.InstructionSet(), processor.Threads())
	p := &Pending{spec: spec, kind: kind, onCPU: Choice{[]ops.Backend{processor}, name}}
	p.cards = sync.OnceValues(func() ([]ops.Backend, error) { return open(ordinal, agreesWithTheCPU) })
	switch kind {
	case "auto":
		p.timer = time.AfterFunc(wait, func() { _, _ = p.cards() }) // Choose reports any error
	case "cuda":
		// A missing card should not wait for a large log to be read.
		failure := make(chan error, 1)
		go func() {
			_, err := p.Choose(0)
			failure <- err
		}()
		select {
		case err = <-failure:
		case <-time.After(quickFailure):
		}
	}
	return p, err
}

func agreesWithTheCPU(c card) error {
	if _, err := conformance.Check(conformance.Quick(), c, cpu.New(1)); err != nil {
		return fmt.Errorf("the check against the CPU failed: %w", err)
	}
	return nil
}

// Choose settles the choice for a job of so many multiply-adds.
func (p *Pending) Choose(work float64) (Choice, error) {
	choice := p.onCPU
	if p.kind == "cpu" {
		return choice, nil
	}
	if p.kind == "auto" && supportsCards && work < smallJob {
		p.timer.Stop()
		choice.Reason += ", because the job is too small to be worth looking for a GPU"
		return choice, nil
	}
	cards, err := p.cards()
	switch {
	case len(cards) > 0:
		return onCards(cards, err), nil
	case p.kind == "cuda":
		return Choice{}, option.Errorf("cannot use {Device} %s: %w", p.spec, err)
	default:
		choice.Reason += ", because " + err.Error()
		return choice, nil
	}
}
