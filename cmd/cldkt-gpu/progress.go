package main

import (
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"cldkt-gpu/train"
	"cldkt-gpu/train/study"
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
	planned        []*study.Run
	runs           []train.Progress
	resumed        []float64 // the epochs that each run had done before this command
	started, drawn time.Time
}

func newProgress(w io.Writer, planned []*study.Run) *progress {
	p := &progress{w: w, planned: planned, started: time.Now(),
		runs: make([]train.Progress, len(planned)), resumed: make([]float64, len(planned))}
	if file, ok := w.(*os.File); ok && !wantsJSONEvents() && term.IsTerminal(int(file.Fd())) {
		p.bar = progressbar.NewOptions(barTicks, progressbar.OptionSetWriter(w), progressbar.OptionSetWidth(12),
			progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false),
			progressbar.OptionShowDescriptionAtLineEnd(), progressbar.OptionClearOnFinish())
	}
	return p
}

func (p *progress) watch(which *study.Run, now train.Progress) {
	run := slices.Index(p.planned, which)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.runs[run].Planned == 0 {
		p.resumed[run] = math.Ceil(now.Done) - 1
	}
	p.runs[run] = now
	switch {
	case p.bar == nil && now.EpochEnded:
		fmt.Fprint(events{p.w, aboutProgress}, p.describe(run))
	case p.bar != nil && time.Since(p.drawn) > barInterval:
		p.drawn = time.Now()
		p.bar.Describe(p.describe(run))
		done, _ := p.shares()
		_ = p.bar.Set(min(int(done*barTicks), barTicks-1)) // a bar that cannot be drawn must not stop a run
	}
}

// shares returns how much of all the work is done, and how much of it was done before this command.
func (p *progress) shares() (done, resumed float64) {
	for i, run := range p.runs {
		if run.Planned > 0 {
			all := run.Planned * float64(len(p.runs))
			done += run.Done / all
			resumed += p.resumed[i] / all
		}
	}
	return done, resumed
}

func (p *progress) describe(run int) (text string) {
	if len(p.planned) > 1 {
		text = fmt.Sprintf("fold %d ", p.planned[run].Split.By.Fold)
	}
	now := p.runs[run]
	if now.Member > 0 {
		text += fmt.Sprintf("network %d of %d  ", now.Member, p.planned[run].Config.Members)
	}
	if now.Last.Epoch > 0 {
		text += fmt.Sprintf("epoch %d  loss %v  ", now.Last.Epoch, now.Last.Loss)
	}
	if now.Last.Epoch > 0 && now.Member == 0 {
		text += fmt.Sprintf("valid AUC %v  ", now.Last.ValidAUC)
	}
	done, resumed := p.shares()
	left := time.Duration(float64(time.Since(p.started)) * max(1-done, 0) / (done - resumed))
	return text + fmt.Sprintf("about %v left", left.Round(time.Second))
}

func (p *progress) close() {
	if p.bar != nil {
		_ = p.bar.Finish()
	}
}
