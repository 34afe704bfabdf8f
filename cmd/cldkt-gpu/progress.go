package main

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"cldkt-gpu/train"
)

const (
	barTicks    = 1000
	barInterval = 100 * time.Millisecond
)

// progress shows runs side by side as one bar on a terminal, and as a line an epoch anywhere else.
type progress struct {
	mu             sync.Mutex
	w              io.Writer
	bar            *progressbar.ProgressBar
	folds          []fold
	runs           []train.Progress
	started, drawn time.Time
}

func newProgress(w io.Writer, folds []fold) *progress {
	p := &progress{w: w, folds: folds, runs: make([]train.Progress, len(folds)), started: time.Now()}
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		p.bar = progressbar.NewOptions(barTicks, progressbar.OptionSetWriter(w), progressbar.OptionSetWidth(12),
			progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false),
			progressbar.OptionShowDescriptionAtLineEnd(), progressbar.OptionClearOnFinish())
	}
	return p
}

// of returns the callback of one run.
func (p *progress) of(run int) func(train.Progress) {
	return func(now train.Progress) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.runs[run] = now
		switch {
		case p.bar == nil && now.EpochEnded:
			fmt.Fprintln(p.w, p.describe(run))
		case p.bar != nil && time.Since(p.drawn) > barInterval:
			p.drawn = time.Now()
			p.bar.Describe(p.describe(run))
			_ = p.bar.Set(min(int(p.share()*barTicks), barTicks-1)) // a bar that cannot be drawn must not stop a run
		}
	}
}

func (p *progress) share() (share float64) {
	for _, run := range p.runs {
		if run.Planned > 0 {
			share += run.Done / run.Planned / float64(len(p.runs))
		}
	}
	return share
}

func (p *progress) describe(run int) (text string) {
	if len(p.folds) > 1 {
		text = fmt.Sprintf("fold %d ", p.folds[run].number)
	}
	if last := p.runs[run].Last; last.Epoch > 0 {
		text += fmt.Sprintf("epoch %d  loss %v  valid AUC %v  ", last.Epoch, last.Loss, last.ValidAUC)
	}
	left := time.Duration(float64(time.Since(p.started)) * (1/p.share() - 1))
	return text + fmt.Sprintf("about %v left", left.Round(time.Second))
}

func (p *progress) close() {
	if p.bar != nil {
		_ = p.bar.Finish()
	}
}
