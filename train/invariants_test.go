package train

import (
	"math"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"cldkt-gpu/cpu"
	"cldkt-gpu/data"
	"cldkt-gpu/model"
)

// rewritten returns a copy of a log whose columns may be changed.
func rewritten(log *data.Log) *data.Log {
	changed := *log
	changed.Outcome = slices.Clone(log.Outcome)
	changed.Item = slices.Clone(log.Item)
	changed.SkillSet = slices.Clone(log.SkillSet)
	changed.Time = slices.Clone(log.Time)
	return &changed
}

func scramble(log *data.Log, answer int32, rng *rand.Rand) {
	log.Outcome[answer] ^= 1
	log.Item[answer], log.SkillSet[answer] = rng.Int32N(int32(len(log.Items))), rng.Int32N(int32(len(log.SetStart)-1))
	log.Time[answer] += 1e9
}

func TestAPredictionSeesNeitherItsOwnAnswerNorALaterOne(t *testing.T) {
	log := cohort{learners: 40, answers: 27, twoSkills: true}.log(t)
	forEachModel(t, func(t *testing.T, name string) {
		job := smallJob(t, name, log, nil)
		m, rng := mustRun(t, job).Trained, rand.New(rand.NewPCG(1, 2))
		pastMatters := false
		for _, learner := range job.Split.Test {
			first, end := log.Start[learner], log.Start[learner+1]
			before := mustScore(t, m, log, []int32{learner})
			for range 4 {
				changed, step := rewritten(log), rng.Int32N(end-first)
				changed.Outcome[first+step] ^= 1
				pastMatters = pastMatters || !slices.Equal(mustScore(t, m, changed, []int32{learner}), before)
				for later := first + step + 1; later < end; later++ {
					scramble(changed, later, rng)
				}
				expectClose(t, "up to the changed answer", mustScore(t, m, changed, []int32{learner})[:step+1],
					before[:step+1], 0)
			}
		}
		if !pastMatters {
			t.Error("no earlier outcome changed any prediction")
		}
	})
}

func TestRandomOutcomesCannotBePredicted(t *testing.T) {
	for _, twoSkills := range []bool{false, true} {
		log := cohort{learners: 250, answers: 27, coinFlips: true, twoSkills: twoSkills}.log(t)
		forEachModel(t, func(t *testing.T, name string) {
			// With 1,400 test answers the standard error is 0.016.
			if auc := mustRun(t, smallJob(t, name, log, nil)).Test.AUC; !(math.Abs(float64(auc)-0.5) < 0.05) {
				t.Errorf("AUC %v with twoSkills=%t", auc, twoSkills)
			}
		})
	}
}

// This shows that the test above can see a leak.
func TestThePaperProtocolLeaksAnAnswerWrittenTwice(t *testing.T) {
	log := cohort{learners: 250, answers: 27, coinFlips: true, twoSkills: true, protocol: data.Paper}.log(t)
	if auc := mustRun(t, smallJob(t, model.Default, log, nil)).Test.AUC; !(auc > 0.7) {
		t.Errorf("AUC %v", auc)
	}
}

func TestEveryModelLearns(t *testing.T) {
	log := cohort{learners: 150, answers: 27}.log(t)
	forEachModel(t, func(t *testing.T, name string) {
		if auc := mustRun(t, smallJob(t, name, log, map[string]float64{"epochs": 4})).Test.AUC; !(auc > 0.6) {
			t.Errorf("AUC %v", auc)
		}
	})
}

func TestNothingIsLearnedFromTestLearners(t *testing.T) {
	log := cohort{learners: 40, answers: 22, twoSkills: true}.log(t)
	forEachModel(t, func(t *testing.T, name string) {
		job := smallJob(t, name, log, nil)
		want, rng := mustRun(t, job), rand.New(rand.NewPCG(3, 4))
		job.Log = rewritten(log)
		job.Log.Items = append(slices.Clone(log.Items), "met only by test learners")
		for _, learner := range job.Split.Test {
			for answer := log.Start[learner]; answer < log.Start[learner+1]; answer++ {
				scramble(job.Log, answer, rng)
			}
			job.Log.Item[log.Start[learner]] = int32(len(log.Items))
		}
		got := mustRun(t, job)
		gotPrint, err := got.Trained.Fingerprint()
		if wantPrint, _ := want.Trained.Fingerprint(); err != nil || !slices.Equal(gotPrint, wantPrint) ||
			!reflect.DeepEqual(got.Curve, want.Curve) {
			t.Error("the test learners changed the model")
		}
		if slices.Equal(got.TestScores, want.TestScores) {
			t.Error("the test learners were not changed")
		}
	})
}

func TestTheThreadCountChangesNoBitButTheSeedDoes(t *testing.T) {
	log := cohort{learners: 60, answers: 32}.log(t)
	forEachModel(t, func(t *testing.T, name string) {
		job := smallJob(t, name, log, map[string]float64{"batch": 32})
		want := mustRun(t, job)
		for _, threads := range []int{1, 5} {
			job.Backend = cpu.New(threads)
			if got := mustRun(t, job); !reflect.DeepEqual(got.Trained.Members, want.Trained.Members) ||
				!slices.Equal(got.TestScores, want.TestScores) {
				t.Errorf("%d threads gave other bits", threads)
			}
		}
		job.Config.Seed++
		if slices.Equal(mustRun(t, job).TestScores, want.TestScores) {
			t.Error("another seed gave the same scores")
		}
	})
}

func TestASavedModelGivesTheTestScores(t *testing.T) {
	log := cohort{learners: 30, answers: 32, twoSkills: true}.log(t)
	forEachModel(t, func(t *testing.T, name string) {
		job, path := smallJob(t, name, log, nil), filepath.Join(t.TempDir(), model.FileName)
		result := mustRun(t, job)
		if err := result.Trained.Save(path); err != nil {
			t.Fatal(err)
		}
		loaded, err := model.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		expectClose(t, "after loading", mustScore(t, loaded, log, job.Split.Test), result.TestScores, 0)
		if loaded.Carries() {
			loaded.Config.Window = 1000
			expectClose(t, "in one window", mustScore(t, loaded, log, job.Split.Test), result.TestScores, 1e-5)
		}
	})
}
