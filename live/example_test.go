package live_test

import (
	"context"
	"fmt"
	"time"

	"cldkt-gpu/cpu"
	"cldkt-gpu/data"
	"cldkt-gpu/live"
	"cldkt-gpu/model"
	"cldkt-gpu/train"
)

// demoModel stands in for live.Load("run"): it trains on the built-in log.
func demoModel() *live.Model {
	log := must(data.Demo(data.Options{}))
	config := must(model.Configure(model.Default, model.SizeOf(log), map[string]float64{"epochs": 3}))
	job := train.Job{Log: log, Split: must(log.FoldSplit(1, 1)), Config: config, Backend: cpu.New(0)}
	return must(live.New(must(train.Run(context.Background(), job)).Trained))
}

func Example() {
	learner := demoModel().NewLearner()
	start := time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)
	for i := range 6 {
		skill, correct := "1", true
		if i%2 == 1 {
			skill, correct = "2", false
		}
		question := live.Question{Skills: []string{skill}, Time: start.Add(time.Duration(i) * time.Minute)}
		if err := learner.Observe(live.Answer{Question: question, Correct: correct}); err != nil {
			panic(err)
		}
	}

	p := learner.Predict(live.Question{Skills: []string{"1"}, Item: "2"},
		live.Question{Skills: []string{"2"}, Item: "3"})
	fmt.Println("item 2 is the easier:", p[0] > p[1])

	nextWeek := start.AddDate(0, 0, 7)
	mastery := learner.Mastery(nextWeek, "1", "2")
	fmt.Println("skill 1 is the stronger:", mastery[0] > mastery[1])
	fmt.Println("review skill", learner.Review(nextWeek, 1)[0].Skill)
	// Output:
	// item 2 is the easier: true
	// skill 1 is the stronger: true
	// review skill 2
}

func ExampleModel_Restore() {
	m := demoModel()
	learner := m.NewLearner()
	if err := learner.Observe(live.Answer{Question: live.Question{Skills: []string{"1"}, Time: time.Now()},
		Correct: true}); err != nil {
		panic(err)
	}
	saved := must(learner.Save()) // bytes for your own database

	restored := must(m.Restore(saved))
	fmt.Println(restored.Answers(), restored.Skills())
	// Output: 1 [1]
}
