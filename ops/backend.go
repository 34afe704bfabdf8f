package ops

import (
	"fmt"
	"math"
)

// Backend runs graphs on one device.
type Backend interface {
	// Name is "cpu", "cuda:N" or "reference".
	Name() string
	// Open reserves all the memory that the graph will need on these inputs. Every buffer starts at
	// zero. Several sessions may be open and running at once.
	Open(graph *Graph, inputs *Inputs, capacity Capacity) (Session, error)
}

// Capacity is the most that a session will be asked to hold.
type Capacity struct {
	Windows, WindowLen int // of one batch
	Slots              int // learners whose state is carried
	// Training reserves memory for Step, Differentiate and Blend.
	Training bool
}

// Check refuses a batch that does not fit the capacity or the inputs.
func (c Capacity) Check(batch Batch, inputs *Inputs) error {
	if len(batch) == 0 || len(batch) > c.Windows {
		return fmt.Errorf("a batch of %d windows does not fit a session for 1 to %d", len(batch), c.Windows)
	}
	for _, w := range batch {
		inRows := w.Start >= 0 && w.Len > 0 && int(w.Len) <= c.WindowLen &&
			int(w.Start)+int(w.Len) <= len(inputs.Outcomes)
		inSlots := !w.Load && !w.Save || w.Slot >= 0 && int(w.Slot) < c.Slots
		if !inRows || !inSlots {
			return fmt.Errorf("window %+v does not fit %d rows and capacity %+v", w, len(inputs.Outcomes), c)
		}
	}
	return nil
}

// Buffer names one of a session's flat float32 buffers.
type Buffer int

// The buffers are Graph.Size long, except State, which is (Capacity.Slots, Graph.StateWidth). A
// session that is not for training has only Weights and State.
const (
	Weights Buffer = iota
	// Gradients is read only, and holds a meaning only straight after Differentiate.
	Gradients
	FirstMoments
	SecondMoments
	// Average is the weights' moving average, which only Blend and Write change.
	Average
	State
)

// Session is a graph bound to a device and a data set, for use by one goroutine at a time. The same
// calls on the same device give the same bits.
type Session interface {
	// Read and Write copy a whole buffer, after any queued work.
	Read(buffer Buffer, dst []float32) error
	Write(buffer Buffer, src []float32) error
	// Step runs forward, backward and Adam, and allocates nothing. It may only queue the work, which
	// Close may then drop, but the caller may reuse the batch at once.
	Step(batch Batch, update Update) error
	// Differentiate is Step without Adam: it leaves the result in Gradients.
	Differentiate(batch Batch, update Update) error
	// Blend sets Average to (1-share) Average + share Weights. Like Step, it does not wait.
	Blend(share float32) error
	// TakeLoss returns the unscaled cross-entropy, summed over every row that Step and
	// Differentiate have run since the last call.
	TakeLoss() (float64, error)
	// Predict runs the batches in order, without dropout. It sets logits[r] for each input row r
	// in them, and leaves the other elements alone.
	Predict(batches []Batch, logits []float32) error
	Close() error
}

// Adam's constants.
const (
	Beta1   = 0.9
	Beta2   = 0.999
	Epsilon = 1e-8
)

// Update is the settings of one AdamW step. With g the gradient of LossScale times the summed
// cross-entropy, each weight of parameter p moves by
//
//	m = Beta1 m + (1-Beta1) g
//	v = Beta2 v + (1-Beta2) g g
//	w = w - Rate p.RateScale (c1 m / (sqrt(c2 v) + Epsilon) + Decay p.DecayScale w)
//
// with c1 and c2 from Corrections. A table row that no Gather read keeps its w, m and v, so that a
// step's cost does not grow with the number of items.
type Update struct {
	Number      int // of this step, from 1
	Rate, Decay float32
	LossScale   float32
	Seed        uint64 // of this step's dropout masks
}

// Corrections returns the factors that undo the moments' bias toward zero.
func (u Update) Corrections() (c1, c2 float32) {
	n := float64(u.Number)
	return float32(1 / (1 - math.Pow(Beta1, n))), float32(1 / (1 - math.Pow(Beta2, n)))
}
