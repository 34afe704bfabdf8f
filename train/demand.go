package train

import (
	"cldkt-gpu/data/encode"
	"cldkt-gpu/device"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
)

// Demand is about the most memory that one of the job's networks takes.
func (j Job) Demand() (device.Demand, error) {
	j.Log = j.Split.Known(j.Log)
	learners := j.FinalLearners()
	m, err := model.New(j.Config, j.Log, learners)
	if err != nil {
		return device.Demand{}, err
	}
	// A slot is for a history of several windows. Rows are there twice, as the next part is encoded meanwhile.
	rows, window := min(j.Log.Count(learners), encode.PartAnswers), j.Config.Window
	training := ops.Capacity{Windows: min(j.Config.Batch, len(learners)+rows/window), WindowLen: window,
		Slots: min(len(learners), rows/window), Training: true}
	// The host holds a network's four buffers, those of the last epoch, and two copies for its checkpoint.
	const rowBytes, copies = 21, 16
	return device.Demand{Graph: m.Graph(), Sessions: []ops.Capacity{training, m.ScoringCapacity(len(j.Split.Valid))},
		Host: 2*int64(rows)*int64(rowBytes+2*m.Width()) + copies*4*int64(m.Graph().Size)}, nil
}

// Work is about how many multiply-adds the job's networks take to train.
func (j Job) Work() (float64, error) {
	j.Log = j.Split.Known(j.Log)
	learners := j.FinalLearners()
	// One learner will do, as a step's work does not grow with the vocabulary.
	m, err := model.New(j.Config, j.Log, learners[:min(len(learners), 1)])
	if err != nil {
		return 0, err
	}
	const forwardAndBack = 3
	networks := float64(j.Config.Members)
	switch j.Config.Refit {
	case model.RefitAfresh:
		networks++
	case model.RefitOnward:
		networks += 1.0 / onwardShare
	}
	return forwardAndBack * m.Graph().Work() * float64(j.Log.Count(learners)*likelyEpochs(j.Config)) * networks, nil
}

// likelyEpochs is about what the built-in models take on the benchmark logs. One that counts any gain as progress goes
// on for long, however little patience it has.
func likelyEpochs(c model.Config) int {
	epochs := 4*c.Patience + 1
	if c.Gain == 0 {
		epochs = max(epochs, 40)
	}
	return min(epochs, c.Epochs)
}
