//go:build gpu

package gpu

import (
	"errors"
	"fmt"
	"runtime"

	"gorgonia.org/cu"

	"cldkt-gpu/gpu/driver"
	"cldkt-gpu/kernels"
)

// Backend is one card, with the kernels loaded. It lasts as long as the process, and keeps the
// memory of closed sessions for later ones.
type Backend struct {
	ordinal    int
	model      string
	processors int
	context    cu.CUContext
	module     cu.Module
	card, host *arena
	residents  residents
}

// Count starts the driver and counts its cards. It fails if there is none.
func Count() (int, error) {
	if err := driver.Start(); err != nil {
		return 0, explain(err)
	}
	count, err := cu.NumDevices()
	if err == nil && count == 0 {
		err = cu.NoDevice
	}
	return count, explain(err)
}

// New prepares the card with the given number.
func New(ordinal int) (*Backend, error) {
	count, err := Count()
	if err != nil {
		return nil, err
	}
	if ordinal < 0 || ordinal >= count {
		return nil, fmt.Errorf("there is no cuda:%d: the last card is cuda:%d", ordinal, count-1)
	}
	b := &Backend{ordinal: ordinal, card: newArena(onCard), host: newArena(pinned)}
	b.residents = residents{card: b.card, host: b.host, byID: map[sliceID]*resident{}}
	if err := b.load(); err != nil {
		return nil, b.failure(err)
	}
	return b, nil
}

func (b *Backend) load() error {
	card, err := cu.GetDevice(b.ordinal)
	if err != nil {
		return err
	}
	if b.model, err = card.Name(); err != nil {
		return err
	}
	if b.processors, err = card.Attribute(cu.MultiprocessorCount); err != nil {
		return err
	}
	if b.context, err = card.RetainPrimaryCtx(); err != nil {
		return err
	}
	err = b.inContext(func() (err error) {
		b.module, err = cu.LoadData(kernels.Fatbin)
		return err
	})
	if err != nil {
		return errors.Join(err, card.ReleasePrimaryCtx())
	}
	return nil
}

// Name implements ops.Backend.
func (b *Backend) Name() string { return fmt.Sprintf("cuda:%d", b.ordinal) }

// Model is the card's product name.
func (b *Backend) Model() string { return b.model }

// Processors counts the card's multiprocessors.
func (b *Backend) Processors() int { return b.processors }

// Free is how many bytes of the card new sessions can take.
func (b *Backend) Free() (int64, error) {
	var free int
	err := b.inContext(func() (err error) {
		free, err = b.residents.free()
		return err
	})
	if err != nil {
		return 0, b.failure(err)
	}
	return int64(free), nil
}

// inContext runs driver calls. A context belongs to a thread, and goroutines move between threads.
func (b *Backend) inContext(work func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := cu.SetCurrentContext(b.context); err != nil {
		return err
	}
	return work()
}

func (b *Backend) failure(err error) error { return fmt.Errorf("%s: %w", b.Name(), explain(err)) }
