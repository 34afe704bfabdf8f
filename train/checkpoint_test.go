package train_test

import (
	"path/filepath"
	"testing"

	"cldkt-gpu/cpu"
	"cldkt-gpu/data"
	"cldkt-gpu/model"
	"cldkt-gpu/train"
)

// The demo's epochs are the shortest that users meet, so checkpoints cost most there. Resuming is
// tested through the command line.
func BenchmarkCheckpoints(b *testing.B) {
	log, err := data.Demo(data.Options{})
	job := train.Job{Log: log, Backend: cpu.New(0)}
	if err == nil {
		job.Split, err = log.FoldSplit(1, 1)
	}
	if err == nil {
		job.Config, err = model.Configure(model.Default, model.SizeOf(log), nil)
	}
	b.Run("without", func(b *testing.B) {
		for err == nil && b.Loop() {
			_, err = train.Run(b.Context(), job)
		}
	})
	b.Run("with", func(b *testing.B) {
		for err == nil && b.Loop() {
			_, err = train.RunWithCheckpoints(b.Context(), job, filepath.Join(b.TempDir(), "checkpoint"))
		}
	})
	if err != nil {
		b.Fatal(err)
	}
}
