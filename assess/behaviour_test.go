package assess_test

import (
	"testing"
	"time"

	"cldkt-gpu/assess"
	"cldkt-gpu/bench/sim"
	"cldkt-gpu/data"
	"cldkt-gpu/live"
	"cldkt-gpu/model"
	"cldkt-gpu/train/traintest"
)

func TestMeasureCountsEachSkillOfEachAnswer(t *testing.T) {
	m := must(live.New(traintest.Default(t, 1)))
	log := traintest.Read(t, sim.Header+"a,q3,s0~~s1,1600000000,1\na,q7,,1600000100,1\nb,q1,s0,1600000000,0\n",
		data.Answers)
	b := must(assess.MeasureMastery(m.Trained(), model.Selection{Log: log, Learners: log.Everyone()}))
	fell := m.Replay(log, 1).Mastery(time.Time{}, "s0")[0] < m.NewLearner().Mastery(time.Time{}, "s0")[0]
	if b.Rights != 2 || b.Wrongs != 1 || (b.Falls == 1) != fell || len(b.Away) != 6 || !(b.AUC >= 0) {
		t.Errorf("%+v", b)
	}
}

func TestMeasureSetsMasteryBesideABaselineByGap(t *testing.T) {
	class := sim.Class{Kind: sim.Forgetting, Learners: 150, Answers: 60, Skills: 6, Items: 60}
	m := must(live.New(traintest.OfClass(t, class, sim.Style{})))
	class.Seed, class.Learners = 1, 40
	log := traintest.Read(t, class.CSV(), data.Answers)
	b, answers := must(assess.MeasureMastery(m.Trained(), model.Selection{Log: log, Learners: log.Everyone()})), 0
	for _, gap := range b.Gaps {
		answers += gap.Answers
	}
	if first := b.Gaps[len(b.Gaps)-1]; answers != log.Len() || first.Name != "first answer" ||
		first.Baseline.AUC != 0.5 {
		t.Errorf("%d of %d answers have a gap, and the last is %+v", answers, log.Len(), first)
	}
	// The baseline knows nothing of forgetting, which is most of what differs within one of these learners.
	if !(b.LogLoss < b.Baseline.LogLoss && b.WithinLearner.AUC > b.Baseline.WithinLearner.AUC+0.1) {
		t.Errorf("mastery has %+v, and the baseline %+v", b.Quality, b.Baseline)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
