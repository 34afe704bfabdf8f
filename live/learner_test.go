package live_test

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"cldkt-gpu/bench/sim"
	"cldkt-gpu/cpu"
	"cldkt-gpu/data"
	"cldkt-gpu/internal/parallel"
	"cldkt-gpu/live"
	"cldkt-gpu/model"
	"cldkt-gpu/train/traintest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// stranger returns the default model and a log of one long history.
func stranger(t testing.TB) (*live.Model, *data.Log) {
	return must(live.New(traintest.Default(t, 1))), traintest.Read(t, traintest.Stranger.CSV(), data.Answers)
}

func TestLiveAgreesWithBatchScoring(t *testing.T) {
	for _, name := range model.Names() {
		for _, protocol := range []data.Protocol{data.Answers, data.Paper} {
			t.Run(name+"/"+string(protocol), func(t *testing.T) {
				trained := traintest.Train(t, name, traintest.Read(t, traintest.Course.CSV(), protocol), 1)
				if trained.Windowed() {
					t.Skip("it has no live state")
				}
				log := traintest.Read(t, traintest.Stranger.CSV(), protocol)
				want := must(live.Score(trained, cpu.New(1), log))
				m := must(live.New(trained))
				l, got := m.NewLearner(), []float32{}
				for row := range log.Len() {
					answer := log.Answer(row)
					got = append(got, l.Predict(answer.Question)...)
					if err := l.Observe(answer); err != nil {
						t.Fatal(err)
					}
					if row%250 == 0 {
						l = must(m.Restore(must(l.Save())))
					}
				}
				traintest.Agree(t, "one by one", got, want)
				replayed, last := m.NewLearner(), log.Len()-1
				replayed.ObserveRows(log, 0, last)
				traintest.Agree(t, "replayed", replayed.Predict(log.Answer(last).Question), want[last:])
			})
		}
	}
}

func TestWindowedModelsPredictButHaveNoLiveState(t *testing.T) {
	windowed := must(model.Lookup("dkvmn"))
	windowed.Name, windowed.Windowed = "windowed", true
	model.Register(windowed)
	log := traintest.Read(t, traintest.Course.CSV(), data.Answers)
	trained := traintest.Train(t, windowed.Name, log, 1)
	want := must(live.Score(trained, cpu.New(1), log))
	log.Outcome[5] = data.Unanswered
	traintest.Agree(t, "up to the unanswered row", must(live.Score(trained, cpu.New(1), log))[:6], want[:6])
	if _, err := live.New(trained); err == nil || !strings.Contains(err.Error(), "predictions only") {
		t.Errorf("got %v", err)
	}
}

func TestAnUnansweredRowScoresAsIfAnsweredAndChangesNothing(t *testing.T) {
	m, _ := stranger(t)
	const first, asked, last = "a,q1,s0,1600000000,1\n", "a,q6,s1,1600000900,", "a,q2,s0,1600090000,0\n"
	score := func(rows string) []float32 {
		return must(live.Score(m.Trained(), cpu.New(1), traintest.Read(t, sim.Header+rows, data.Answers)))
	}
	without, answered := score(first+last), score(first+asked+"1\n")
	got := score("new,q1,s0,1600000000,\n" + first + "a,q9,s1,1600000800,\n" + asked + "\n" + last)
	traintest.Agree(t, "scores", slices.Delete(got, 2, 3), []float32{without[0], without[0], answered[1], without[1]})
}

func TestCandidatesDoNotAffectEachOther(t *testing.T) {
	m, log := stranger(t)
	l, questions, alone := m.Replay(log, 0), make([]live.Question, 150), make([]float32, 150)
	parallel.Do(len(questions), func(i int) {
		questions[i] = log.Answer(i).Question
		alone[i] = l.Predict(questions[i])[0]
	})
	traintest.Agree(t, "together", l.Predict(questions...), alone)
}

func TestARefusedAnswerLeavesNoTrace(t *testing.T) {
	m, log := stranger(t)
	l := m.Replay(log, 0)
	at := func(later time.Duration) live.Answer {
		return live.Answer{Question: live.Question{Time: l.Last().Add(later)}}
	}
	if err := l.Observe(at(time.Hour), at(time.Minute)); !errors.Is(err, live.ErrLate) {
		t.Errorf("a late answer: %v", err)
	}
	if err := l.Observe(at(0), live.Answer{}); !errors.Is(err, live.ErrNoTime) {
		t.Errorf("no time: %v", err)
	}
	if l.Answers() != log.Len() {
		t.Errorf("%d answers, want %d", l.Answers(), log.Len())
	}
}

func TestMasteryStopsChangingBeyondTheGapsOfTraining(t *testing.T) {
	m, log := stranger(t)
	l := m.Replay(log, 0)
	traintest.Agree(t, "a century", l.Mastery(l.Last().AddDate(100, 0, 0), l.Skills()...),
		l.Mastery(l.Last().AddDate(10, 0, 0), l.Skills()...))
	traintest.Agree(t, "no time", l.Mastery(time.Time{}, l.Skills()...), l.Mastery(l.Last(), l.Skills()...))
}

func TestReviewListsTheWeakestFirst(t *testing.T) {
	m, log := stranger(t)
	l := m.Replay(log, 0)
	var got []float32
	for _, standing := range l.Review(time.Time{}, 3) {
		got = append(got, l.Mastery(time.Time{}, standing.Skill)...)
		if standing.Answers == 0 || standing.Last.IsZero() || standing.Last.After(l.Last()) {
			t.Errorf("%+v", standing)
		}
	}
	traintest.Agree(t, "review", got, slices.Sorted(slices.Values(l.Mastery(time.Time{}, l.Skills()...)))[:3])
	if got := m.NewLearner().Review(time.Now(), 3); len(got) > 0 {
		t.Errorf("a new learner should review %v", got)
	}
}

// Before any answer the memory is a parameter, so eq. 10-12 can be worked from the weights.
func TestSlotsFollowThePapersEquations(t *testing.T) {
	trained := traintest.Train(t, "cldkt", traintest.Read(t, traintest.Course.CSV(), data.Answers), 1)
	weights, dim := map[string][]float32{}, trained.Config.Dim
	for _, p := range trained.Graph().Params {
		weights[p.Name] = p.Of(trained.Members[0])
	}
	var want []float32
	for slot := range slices.Chunk(weights["memory.initial"], dim) {
		logit := float64(weights["output.bias"][0])
		for j, sum := range weights["summary.bias"] {
			for i, x := range slot {
				sum += x * weights["summary.weight"][i*dim+j]
			}
			logit += math.Tanh(float64(sum)) * float64(weights["output.weight"][j])
		}
		want = append(want, float32(1/(1+math.Exp(-logit))))
	}
	traintest.Agree(t, "slots", must(must(live.New(trained)).NewLearner().Slots(time.Time{})), want)
}

func TestRestoreRefusesWhatItCannotTrust(t *testing.T) {
	m, log := stranger(t)
	saved := must(m.Replay(log, 0).Save())
	if _, err := must(live.New(traintest.Default(t, 2))).Restore(saved); !errors.Is(err, live.ErrOtherModel) {
		t.Errorf("another model: %v", err)
	}
	path := t.TempDir() + "/model"
	if err := m.Trained().Save(path); err != nil {
		t.Fatal(err)
	}
	if _, err := must(live.Load(path)).Restore(saved); err != nil {
		t.Errorf("the same model from its file: %v", err)
	}
	for at := 0; at < len(saved); at += 1 + at/8 {
		flipped := bytes.Clone(saved)
		flipped[at] ^= 1
		for _, damaged := range [][]byte{flipped, saved[:at]} {
			if _, err := m.Restore(damaged); err == nil {
				t.Fatalf("damage at byte %d passed", at)
			}
		}
	}
}

func BenchmarkObserve(b *testing.B) {
	m, log := stranger(b)
	l, answers := m.NewLearner(), make([]live.Answer, log.Len())
	for row := range answers {
		answers[row] = log.Answer(row)
	}
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		answer := answers[i%len(answers)]
		answer.Time = time.Unix(int64(60*i), 0)
		if err := l.Observe(answer); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(len(m.Trained().Members)), "members")
}

func BenchmarkPredict(b *testing.B) {
	m, log := stranger(b)
	l, question := m.Replay(log, 0), log.Answer(0).Question
	for b.Loop() {
		l.Predict(question)
	}
}

func TestMasteryIsTheSameWithoutTheNetworks(t *testing.T) {
	log := traintest.Read(t, traintest.Stranger.CSV(), data.Answers)
	for _, name := range []string{model.Default, "cldkt"} {
		trained := traintest.Train(t, name, traintest.Read(t, traintest.Course.CSV(), data.Answers), 1)
		whole, lean := must(live.New(trained)).Replay(log, 0), must(live.ForMastery(trained)).Replay(log, 0)
		got, want := lean.Mastery(time.Time{}, lean.Skills()...), whole.Mastery(time.Time{}, whole.Skills()...)
		if len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("%s: mastery %v, want %v", name, got, want)
		}
	}
}

func TestAKnownItemBringsItsSkills(t *testing.T) {
	named := traintest.Course
	named.Seed, named.Learners = 5, 2
	for _, name := range []string{model.Default, "dkt", "gikt"} {
		trained := traintest.Train(t, name, traintest.Read(t, traintest.Course.CSV(), data.Answers), 1)
		want := must(live.Score(trained, cpu.New(1), traintest.Read(t, named.CSV(), data.Answers)))
		bare := must(data.ReadFrom("log", strings.NewReader(strings.Replace(named.CSV(), "skill_id", "note", 1)),
			data.Options{Trained: &trained.Data}))
		traintest.Agree(t, "predict", must(live.Score(trained, cpu.New(1), bare)), want)
		if m, err := live.New(trained); err == nil {
			l := m.NewLearner()
			l.ObserveRows(bare, 0, 20)
			traintest.Agree(t, "live", l.Predict(bare.Answer(20).Question), want[20:21])
			if len(l.Skills()) == 0 {
				t.Error("the learner has met no skill")
			}
		}
	}
}

func TestASkillIsAskedForAsAFileWouldSpellIt(t *testing.T) {
	m, _ := stranger(t)
	l := m.NewLearner()
	if err := l.Observe(live.Answer{Question: live.Question{Skills: []string{"12"}, Time: time.Unix(1e9, 0)},
		Correct: true}); err != nil {
		t.Fatal(err)
	}
	both := l.Standings(time.Time{}, "12", " 12.0")
	if answers, _ := l.Practised("12.0"); answers != 1 || both[1].Answers != 1 || both[0].Mastery != both[1].Mastery {
		t.Errorf("12.0 has %d answers, and stands as %+v", answers, both)
	}
}
