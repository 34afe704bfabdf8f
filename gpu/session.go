//go:build gpu

package gpu

import (
	"cmp"
	"errors"
	"fmt"

	"gorgonia.org/cu"

	"cldkt-gpu/gpu/driver"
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

	data    dataset
	buffers map[ops.Buffer]flatBuffer
	feeder  feeder
	serial  uint32 // of the last training step

	// Each of these has its copy on the host.
	keptLogits, lossTotals cu.DevicePtr
	logits                 []float32
	losses                 []float64

	predict, train driver.Graph
	trainProgram   program
}

// Open implements ops.Backend.
func (b *Backend) Open(graph *ops.Graph, inputs *ops.Inputs, capacity ops.Capacity) (ops.Session, error) {
	s := &session{backend: b, graph: graph, inputs: inputs, capacity: capacity, rows: capacity.Windows * capacity.WindowLen}
	if err := s.run(s.prepare); err != nil {
		_ = s.Close() // the first error says more
		return nil, err
	}
	return s, nil
}

func (s *session) prepare() error {
	if err := s.open(); err != nil {
		return err
	}
	free, _, err := cu.MemInfo()
	if err != nil {
		return err
	}
	s.data = placeDataset(&s.storage, s.inputs, free)
	s.allocate()
	predict, train := compile(s)
	if errors.Is(s.err, cu.OutOfMemory) && s.needed > free {
		return tooLarge{s.needed, free}
	}
	if s.err != nil {
		return s.err
	}
	if s.predict, err = predict.instantiate(s.backend.module); err != nil || train == nil {
		return err
	}
	s.trainProgram = train
	s.train, err = train.instantiate(s.backend.module)
	return err
}

func (s *session) allocate() {
	zeros := func(floats int) flatBuffer { return flatBuffer{s.zeroed(floats * floatBytes), floats} }
	s.requireIndexable(s.graph.Size)
	s.buffers = map[ops.Buffer]flatBuffer{
		ops.Weights: zeros(s.graph.Size),
		ops.State:   zeros(s.capacity.Slots * s.graph.StateWidth),
	}
	s.feeder = newFeeder(&s.storage, s.capacity.Windows)
	kept := max(s.rows, min(len(s.inputs.Outcomes), mostKeptLogits))
	if s.keptLogits = s.floats(kept); s.err == nil {
		s.logits = make([]float32, kept)
	}
	if s.capacity.Training {
		for _, buffer := range []ops.Buffer{ops.Gradients, ops.FirstMoments, ops.SecondMoments} {
			s.buffers[buffer] = zeros(s.graph.Size)
		}
		s.losses = make([]float64, roundUp(s.rows, blockThreads)/warp)
		s.lossTotals = s.zeroed(len(bytesOf(s.losses)))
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
	return s.run(func() error { return s.download(bytesOf(dst), from) })
}

func (s *session) Write(buffer ops.Buffer, src []float32) error {
	if buffer == ops.Gradients {
		return errors.New("gradients are read only")
	}
	to, err := s.find(buffer, len(src))
	if err != nil {
		return err
	}
	return s.run(func() error { return s.upload(to, bytesOf(src)) })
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
	header := step{seed: update.Seed, mode: mode, serial: s.serial, rate: update.Rate, decay: update.Decay, lossScale: update.LossScale}
	header.correction1, header.correction2 = update.Corrections()
	return s.run(func() error {
		if mode == differentiating && s.graph.Size > 0 { // the update skips the table rows that nothing read
			if err := s.clear(s.buffers[ops.Gradients].at, s.graph.Size*floatBytes); err != nil {
				return err
			}
		}
		return s.replay(s.train, header, batch)
	})
}

func (s *session) replay(graph driver.Graph, header step, batch ops.Batch) error {
	if err := s.feeder.send(header, batch); err != nil {
		return err
	}
	return graph.Launch(s.stream)
}

func (s *session) TakeLoss() (total float64, err error) {
	if !s.capacity.Training {
		return 0, nil
	}
	err = s.run(func() error {
		if err := s.download(bytesOf(s.losses), s.lossTotals); err != nil {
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
		if err := s.replay(s.predict, step{mode: predicting, logitsAt: int32(rows)}, batches[done]); err != nil {
			return nil, err
		}
		rows += batches[done].Rows()
	}
	packed := s.logits[:rows]
	if err := s.download(bytesOf(packed), s.keptLogits); err != nil {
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
	err := s.backend.inContext(func() error { return cmp.Or(s.close(), s.predict.Destroy(), s.train.Destroy()) })
	if err == nil || reported {
		return nil
	}
	return s.backend.failure(err)
}
