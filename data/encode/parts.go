package encode

import (
	"sync"

	"cldkt-gpu/data"
)

// PartAnswers is about how many answers are encoded at once. A larger log passes through a device a part at a time.
var PartAnswers = 1 << 20

// Part is some learners whose rows are used together. Any number of goroutines may ask for them.
type Part struct {
	Learners []int32

	encoder *Encoder
	only    bool
	mu      sync.Mutex
	kept    *Rows
}

// Parts cuts learners into runs of nearly equal size, each of about PartAnswers at most.
func (e *Encoder) Parts(learners []int32) (parts []*Part) {
	total := e.log.Count(learners)
	count, first, answers := partCount(e.log, learners), 0, 0
	for i := range learners {
		answers += e.log.Length(learners[i])
		if answers*count >= (len(parts)+1)*total {
			parts = append(parts, &Part{Learners: learners[first : i+1], encoder: e, only: count == 1})
			first = i + 1
		}
	}
	return parts
}

func partCount(log *data.Log, learners []int32) int {
	return (log.Count(learners) + PartAnswers - 1) / PartAnswers
}

// Rows encodes the part, unless its rows were kept from an earlier call.
func (p *Part) Rows() *Rows {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.kept != nil {
		return p.kept
	}
	rows := p.encoder.Encode(p.Learners)
	p.offer(rows)
	return rows
}

// offer keeps the rows if there are no others, or if memory allows.
func (p *Part) offer(rows *Rows) {
	if roomy := p.encoder.roomy; p.only || roomy != nil && roomy() {
		p.kept = rows
	}
}
