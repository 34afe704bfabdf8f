package train_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"cldkt-gpu/bench/sim"
	"cldkt-gpu/data"
	"cldkt-gpu/device"
	"cldkt-gpu/model"
	"cldkt-gpu/train"
)

// row stands in for a row of your own database.
type row struct {
	learner, item, skill string
	at                   time.Time
	right                bool
}

func trainAndSave(ctx context.Context, rows []row, path string) error {
	builder, err := data.NewBuilder(data.Options{})
	if err != nil {
		return err
	}
	for _, r := range rows {
		asked := data.Question{Skills: []string{r.skill}, Item: r.item, Time: r.at}
		if err := builder.Add(r.learner, data.Answer{Question: asked, Correct: r.right}); err != nil {
			return err
		}
	}
	log, err := builder.Log()
	if err != nil {
		return err
	}
	split, err := log.FoldSplit(1, 1) // the fold and the seed
	if err != nil {
		return err
	}
	config, err := model.Configure(model.Default, model.SizeOf(log), map[string]float64{"epochs": 3})
	if err != nil {
		return err
	}
	choice, err := device.Choose("auto", 0) // 0 threads stands for every core
	if err != nil {
		return err
	}
	result, err := train.Run(ctx, train.Job{Log: log, Split: split, Config: config, Backend: choice.Backends[0]})
	if err != nil {
		return err
	}
	measured, err := result.Trained.Evaluate(choice.Backends[0], log) // leaves out what it was fitted on
	if err != nil {
		return err
	}
	fmt.Printf("AUC %.1f on %d of %d answers (protocol %s)\n", measured.AUC, measured.Answers, log.Len(), log.Protocol)
	return result.Trained.Save(path)
}

func Example() {
	var rows []row
	for a := range (sim.Class{Learners: 100, Answers: 50, Skills: 5, Items: 30}).All() {
		rows = append(rows, row{fmt.Sprint(a.Learner), fmt.Sprint(a.Item), fmt.Sprint(a.Skills[0]),
			time.Unix(a.Time, 0), a.Right})
	}
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(folder)
	if err := trainAndSave(context.Background(), rows, filepath.Join(folder, model.FileName)); err != nil {
		panic(err)
	}
	saved, err := model.Load(folder)
	if err != nil {
		panic(err)
	}
	fmt.Println(saved.Config.Model, "was tested on", saved.Split)
	// Output:
	// AUC 0.8 on 1000 of 5000 answers (protocol answers)
	// cldkt-plus was tested on fold 1
}

func TestDocsShowTheExample(t *testing.T) {
	source, err := os.ReadFile("example_test.go")
	page, pageErr := os.ReadFile("../docs/go-api.md")
	code := regexp.MustCompile(`(?s)func trainAndSave.*?\n}\n`).Find(source)
	if err != nil || pageErr != nil || !bytes.Contains(page, code) {
		t.Error("docs/go-api.md no longer shows trainAndSave", err, pageErr)
	}
}
