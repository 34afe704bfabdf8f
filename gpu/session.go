//go:build gpu

package gpu

import (
	"cmp"
	"errors"
	"fmt"

	"gorgonia.org/cu"

	"cldkt-gpu/ops"
)

// mostKeptLogits bounds the logits that wait on the card during one Predict. Tests lower it.
var mostKeptLogits = 1 << 22

var (
	errNotTraining = errors.New("the session was not opened for training")
	errClosed      = errors.New("the session is closed")
)

type flatBuffer struct {
	at     cu.DevicePtr
	floats int
}

type session struct {
	storage
	backend  *Backend
	graph    *ops.Graph
	inputs   *ops.Inputs
	capacity ops.Capacity
	rows     int // the most in a batch

	// Measuring lists the slices of the inputs that are wanted, and data then has their copies.
	wanted map[sliceID][]byte
	data   map[sliceID]*resident

	buffers map[ops.Buffer]flatBuffer
	queue   queue
	serial  uint32 // of the last training step

	// Each of these has its copy on the host.
	keptLogits, lossTotals cu.DevicePtr
	logits                 []float32
	losses                 []float64

	predict, train, blend replayer
}

func (b *Backend) newSession(graph *ops.Graph, inputs *ops.Inputs, capacity ops.Capacity) *session {
	return &session{
		backend: b, graph: graph, inputs: inputs, capacity: capacity, rows: capacity.Windows * capacity.WindowLen,
		wanted: map[sliceID][]byte{}, data: map[sliceID]*resident{},
	}
}

// Needs is how many bytes of the card Open would take with the inputs on it. They may be nil.
func (b *Backend) Needs(graph *ops.Graph, inputs *ops.Inputs, capacity ops.Capacity) int64 {
	plan := b.measure(graph, cmp.Or(inputs, &ops.Inputs{}), capacity)
	sizes := plan.card.sizes
	for id := range plan.wanted {
		sizes = append(sizes, id.bytes)
	}
	return int64(footprint(sizes))
}

// measure lays a session out without touching the card.
func (b *Backend) measure(graph *ops.Graph, inputs *ops.Inputs, capacity ops.Capacity) *session {
	s := b.newSession(graph, inputs, capacity)
	s.layOut()
	return s
}

// Open implements ops.Backend.
func (b *Backend) Open(graph *ops.Graph, inputs *ops.Inputs, capacity ops.Capacity) (ops.Session, error) {
	s := b.newSession(graph, inputs, capacity)
	if err := s.run(s.prepare); err != nil {
		_ = s.Close() // the first error says more
		return nil, err
	}
	return s, nil
}

func (s *session) prepare() error {
	if err := checkInputs(s.graph, s.inputs); err != nil {
		return err
	}
	plan := s.backend.measure(s.graph, s.inputs, s.capacity)
	if err := s.reserve(plan); err != nil {
		return err
	}
	if err := s.open(); err != nil {
		return err
	}
	if err := s.backend.residents.acquire(&s.storage, plan.wanted, s.data); err != nil {
		return err
	}
	compiled := s.layOut()
	s.logits = make([]float32, s.mostLogits())
	s.predict = replayer{program: compiled.predict.fused(), advance: compiled.advance}
	if s.capacity.Training {
		s.losses = make([]float64, s.rows)
		s.train = replayer{program: compiled.train.fused(), advance: compiled.advance}
		s.blend = replayer{program: compiled.blend, advance: compiled.advance}
	}
	return s.err
}

// reserve takes all the session's own memory at once.
func (s *session) reserve(plan *session) error {
	b := s.backend
	free, err := b.residents.free()
	if err != nil {
		return err
	}
	if needed := footprint(plan.card.sizes); needed > free {
		return tooLarge{needed, free}
	}
	if plan.err != nil {
		return plan.err
	}
	s.card.pieces, err = b.card.take(plan.card.sizes)
	if errors.As(err, new(tooLarge)) {
		if err := b.residents.evict(); err != nil {
			return err
		}
		s.card.pieces, err = b.card.take(plan.card.sizes)
	}
	if err != nil {
		return err
	}
	s.host.pieces, err = b.host.take(plan.host.sizes)
	return err
}

func (s *session) layOut() programs {
	s.allocate()
	return compile(s)
}

func (s *session) mostLogits() int { return max(s.rows, min(len(s.inputs.Outcomes), mostKeptLogits)) }

func (s *session) allocate() {
	zeros := func(floats int) flatBuffer { return flatBuffer{s.zeroed(floats * floatBytes), floats} }
	s.requireIndexable(s.graph.Size)
	s.buffers = map[ops.Buffer]flatBuffer{
		ops.Weights: zeros(s.graph.Size),
		ops.State:   zeros(s.capacity.Slots * s.graph.StateWidth),
	}
	s.queue = newQueue(&s.storage, s.backend.module, s.capacity)
	s.keptLogits = s.floats(s.mostLogits())
	if s.capacity.Training {
		for _, buffer := range []ops.Buffer{ops.Gradients, ops.FirstMoments, ops.SecondMoments, ops.Average} {
			s.buffers[buffer] = zeros(s.graph.Size)
		}
		s.lossTotals = s.zeroed(s.rows * 2 * floatBytes)
	}
}

// run makes driver calls. Once one has failed, what is on the card cannot be trusted, so every
// later call fails too.
func (s *session) run(work func() error) error {
	if s.err == nil {
		s.err = s.backend.inContext(work)
	}
	if s.err != nil {
		return s.backend.failure(s.err)
	}
	return nil
}

func (s *session) find(buffer ops.Buffer, floats int) (cu.DevicePtr, error) {
	found, ok := s.buffers[buffer]
	if !ok {
		return 0, errNotTraining
	}
	if floats != found.floats {
		return 0, fmt.Errorf("buffer %d holds %d floats, not %d", buffer, found.floats, floats)
	}
	return found.at, nil
}

func (s *session) Read(buffer ops.Buffer, dst []float32) error {
	from, err := s.find(buffer, len(dst))
	if err != nil {
		return err
	}
	return s.run(func() error { return s.fetch(bytesOf(dst), from) })
}

// fetch copies from the card, after all that was queued.
func (s *session) fetch(to []byte, from cu.DevicePtr) error {
	if err := s.queue.finish(); err != nil {
		return err
	}
	return s.download(to, from)
}

func (s *session) Write(buffer ops.Buffer, src []float32) error {
	if buffer == ops.Gradients {
		return errors.New("gradients are read only")
	}
	to, err := s.find(buffer, len(src))
	if err != nil {
		return err
	}
	return s.run(func() error {
		if err := s.queue.finish(); err != nil {
			return err
		}
		return s.upload(to, bytesOf(src))
	})
}

func (s *session) Step(batch ops.Batch, update ops.Update) error {
	return s.step(learning, batch, update)
}

func (s *session) Differentiate(batch ops.Batch, update ops.Update) error {
	return s.step(differentiating, batch, update)
}

func (s *session) step(mode mode, batch ops.Batch, update ops.Update) error {
	if !s.capacity.Training {
		return errNotTraining
	}
	if err := s.capacity.Check(batch, s.inputs); err != nil {
		return err
	}
	s.serial++
	header := step{seed: update.Seed, mode: mode, serial: s.serial, rate: update.Rate, decay: update.Decay,
		lossScale: update.LossScale}
	header.correction1, header.correction2 = update.Corrections()
	return s.run(func() error {
		if mode == differentiating && s.graph.Size > 0 { // the update skips the table rows that nothing read
			if err := s.queue.send(); err != nil {
				return err
			}
			if err := s.clear(s.buffers[ops.Gradients].at, s.graph.Size*floatBytes); err != nil {
				return err
			}
		}
		header.share = s.queue.takeBack(&s.blend).share // a step does a waiting blend on its way
		return s.queue.add(&s.train, header, batch)
	})
}

func (s *session) Blend(share float32) error {
	if !s.capacity.Training {
		return errNotTraining
	}
	return s.run(func() error { return s.queue.add(&s.blend, step{share: share}, nil) })
}

func (s *session) TakeLoss() (total float64, err error) {
	if !s.capacity.Training {
		return 0, nil
	}
	err = s.run(func() error {
		if err := s.fetch(bytesOf(s.losses), s.lossTotals); err != nil {
			return err
		}
		return s.clear(s.lossTotals, len(bytesOf(s.losses)))
	})
	for _, loss := range s.losses {
		total += loss
	}
	return total, err
}

func (s *session) Predict(batches []ops.Batch, logits []float32) error {
	if len(logits) != len(s.inputs.Outcomes) {
		return fmt.Errorf("%d logits do not match %d rows", len(logits), len(s.inputs.Outcomes))
	}
	for _, batch := range batches {
		if err := s.capacity.Check(batch, s.inputs); err != nil {
			return err
		}
	}
	return s.run(func() (err error) {
		for len(batches) > 0 && err == nil {
			batches, err = s.predictSome(batches, logits)
		}
		return err
	})
}

// predictSome runs as many batches as there is room for logits, and returns the rest.
func (s *session) predictSome(batches []ops.Batch, logits []float32) ([]ops.Batch, error) {
	done, rows := 0, 0
	for ; done < len(batches) && rows+batches[done].Rows() <= len(s.logits); done++ {
		if err := s.queue.add(&s.predict, step{mode: predicting, logitsAt: int32(rows)}, batches[done]); err != nil {
			return nil, err
		}
		rows += batches[done].Rows()
	}
	packed := s.logits[:rows]
	if err := s.fetch(bytesOf(packed), s.keptLogits); err != nil {
		return nil, err
	}
	for _, batch := range batches[:done] {
		for _, w := range batch {
			packed = packed[copy(logits[w.Start:w.Start+w.Len], packed):]
		}
	}
	return batches[done:], nil
}

func (s *session) Close() error {
	if errors.Is(s.err, errClosed) {
		return nil
	}
	reported := s.err != nil
	s.err = errClosed
	err := s.backend.inContext(func() error {
		return cmp.Or(s.close(s.backend, s.data), s.predict.destroy(), s.train.destroy(), s.blend.destroy())
	})
	if err == nil || reported {
		return nil
	}
	return s.backend.failure(err)
}
