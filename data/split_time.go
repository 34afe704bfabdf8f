package data

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"cldkt-gpu/internal/option"
)

// DefaultCut is the share of a log that a split by time trains on.
const DefaultCut = 0.8

// Cut is where a log's past ends.
type Cut struct {
	// At is the first moment that is tested. If it is zero, Share of the answers come before the cut: of the
	// whole log or, if that has no times, of each learner's.
	At    time.Time `json:"at,omitzero"`
	Share float64   `json:"share,omitzero"`
	// Unit is that of a log whose times are not dates, and only words the cut.
	Unit string `json:"unit,omitzero"`
}

func (c Cut) String() string {
	if c.At.IsZero() {
		return fmt.Sprintf("%.4g%% of each history", 100*c.Share)
	}
	if unit, err := time.ParseDuration("1" + c.Unit); err == nil {
		return strconv.FormatFloat(float64(c.At.UnixMilli())*float64(time.Millisecond)/float64(unit), 'f', -1, 64)
	}
	return c.At.UTC().Format(time.RFC3339Nano)
}

// TimeSplit tests on every answer from the cut on. Of the learners who have a past, fold k validates and the
// rest train, on that past alone. It ignores the file's folds.
func (l *Log) TimeSplit(k int, seed uint64, cut Cut) (Split, error) {
	if err := checkFold(k); err != nil {
		return Split{}, err
	}
	cut, err := l.place(cut)
	if err != nil {
		return Split{}, err
	}
	s := Split{By: Splitter{ByTime, k, seed, cut}, Past: l.Until(func(learner int32) int {
		from, to := l.Rows(learner)
		if cut.At.IsZero() {
			return int(math.Round(cut.Share * float64(to-from)))
		}
		before, _ := slices.BinarySearch(l.Time[from:to], cut.At.UnixMilli())
		return before
	})}
	var begun []int32
	for _, learner := range l.Everyone() {
		past := s.Past.Length(learner)
		if past > 0 {
			begun = append(begun, learner)
		}
		if past < l.Length(learner) {
			s.Test = append(s.Test, learner)
		}
	}
	switch {
	case len(s.Test) == 0:
		return Split{}, option.Errorf("no answer follows the cut at %v%s; give an earlier {Cut}", cut, l.span())
	case len(begun) < Folds:
		return Split{}, fmt.Errorf("training needs %d learners with answers before the cut at %v, and has %d%s", Folds,
			cut, len(begun), l.span())
	}
	s.holdOut(l.shuffled(begun, seed), k)
	return s, nil
}

// place turns a share of a log with times into a moment, so that the cut stays where it is in a later log.
func (l *Log) place(cut Cut) (Cut, error) {
	switch {
	case !cut.At.IsZero() && l.Time == nil:
		return cut, errors.New("the log has no times, so its cut must be a share of each history, such as 0.8")
	case !cut.At.IsZero():
		return l.cutAt(cut.At.UnixMilli()), nil
	case !(cut.Share > 0 && cut.Share < 1):
		return cut, fmt.Errorf("a cut is a time, or a share between 0 and 1 such as %v, not %v", DefaultCut, cut.Share)
	case l.Time == nil:
		return cut, nil
	}
	times := slices.Clone(l.Time)
	slices.Sort(times)
	return l.cutAt(times[int(cut.Share*float64(len(times)))]), nil
}

func (l *Log) cutAt(milliseconds int64) Cut {
	cut := Cut{At: time.UnixMilli(milliseconds).UTC()}
	if l.Summary.RelativeTimes {
		cut.Unit = l.Summary.Spelling.TimeUnit
	}
	return cut
}

func (l *Log) span() string {
	if l.Time == nil {
		return ""
	}
	return fmt.Sprintf(" (the log runs from %v to %v)", l.cutAt(slices.Min(l.Time)), l.cutAt(slices.Max(l.Time)))
}

// ParseCut reads a share such as 0.8 or 80%, or a time as the log writes one.
func (l *Log) ParseCut(text string) (Cut, error) {
	if share, is := ParseShare(text); is {
		return Cut{Share: share}, nil
	}
	milliseconds, err := l.Summary.ParseTime(text)
	if err != nil {
		return Cut{}, option.Errorf("{Cut} takes a share such as 0.8 or 80%%, or a time: %w", err)
	}
	return Cut{At: time.UnixMilli(milliseconds)}, nil
}

// ParseShare reads a percentage, or a number under 1.
func ParseShare(text string) (share float64, is bool) {
	number, percent := strings.CutSuffix(strings.TrimSpace(text), "%")
	share, err := strconv.ParseFloat(strings.Replace(strings.TrimSpace(number), ",", ".", 1), 64)
	if percent {
		return share / 100, err == nil
	}
	return share, err == nil && share < 1
}
