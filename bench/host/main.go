//go:build gpu

// Host measures what a default five-fold run asks of a GPU's host, from reading the log to writing the report. It
// runs on the emulated driver with the kernels switched off, so it needs no card and says nothing of one's speed.
//
//	host REAL.json DATA
//
// REAL.json is what `cldkt-gpu train DATA --cv --json` printed, and gives each fold its number of epochs.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"cldkt-gpu/cpu"
	"cldkt-gpu/data"
	"cldkt-gpu/device"
	"cldkt-gpu/gpu"
	"cldkt-gpu/gpu/emulator"
	"cldkt-gpu/model"
	"cldkt-gpu/ops"
	"cldkt-gpu/ops/conformance"
	"cldkt-gpu/report"
	"cldkt-gpu/train/study"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 || !emulator.Present() {
		log.Fatal("run this through `make bench-host DATA=FILE`")
	}
	if err := run(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func run(realPath, dataPath string) error {
	var real study.Summary
	text, err := os.ReadFile(realPath)
	if err := cmp.Or(err, json.Unmarshal(text, &real)); err != nil {
		return err
	}
	out, err := os.MkdirTemp("", "bench-host")
	if err != nil {
		return err
	}
	defer os.RemoveAll(out)

	emulator.SwitchKernelsOff()
	idle, err := trainFolds(dataPath, out, real)
	if err != nil {
		return err
	}
	var epochs []int
	for i, fold := range idle.Folds {
		if fold.Epochs != real.Folds[i].Epochs || fold.BestEpoch != real.Folds[i].BestEpoch {
			return errors.New("a fold did not take the epochs of the real run")
		}
		epochs = append(epochs, fold.Epochs)
	}
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(map[string]any{
		"cpu_seconds": time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Round(time.Millisecond).Seconds(),
		"uploaded_mb": float64(emulator.Get("pinned bytes up")+emulator.Get("pageable bytes up")) / 1e6,
		"replays":     emulator.Get("cuGraphLaunch"),
		"epochs":      epochs,
	})
}

// trainFolds does what `train --cv` does.
func trainFolds(dataPath, out string, real study.Summary) (summary study.Summary, err error) {
	card, err := gpu.New(0)
	if err != nil {
		return summary, err
	}
	// The command checks a card before it trains. With no kernels the check fails, having cost what it costs.
	_, _ = conformance.Check(conformance.Quick(), card, cpu.New(1))

	answers, err := data.Read([]string{dataPath}, data.Options{})
	if err != nil {
		return summary, err
	}
	var rules []data.Splitter
	for fold := range data.Folds {
		rules = append(rules, data.Splitter{Kind: data.ByFolds, Fold: fold + 1, Seed: 1})
	}
	splits, err := study.Split(answers, rules...)
	if err != nil {
		return summary, err
	}
	entry, err := splits.Enter(study.Spec{Label: model.Default, Model: model.Default}, 1)
	if err != nil {
		return summary, err
	}
	folder, err := study.Claim(out, model.Default, study.Refuse, true)
	if err != nil {
		return summary, err
	}
	defer folder.Release()
	runner := &study.Runner{Device: device.Choice{Backends: []ops.Backend{newScripted(card, splits, real)}}}
	if err := folder.Keeper(runner).Complete(context.Background(), entry.Runs); err != nil {
		return summary, err
	}

	summary = entry.Summary()
	page := report.Report{Model: summary.Folds[0].Trained, Log: answers, Limits: report.Brief}
	for _, fold := range summary.Folds {
		page.Folds = append(page.Folds, report.Run{Name: "fold", Record: fold.Record})
	}
	return summary, page.Write(context.Background(), filepath.Join(out, report.FileName))
}
