package data

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

// staggered has learners who come and go at different times, some with one answer.
func staggered(t *testing.T, seed uint64, o Options) *Log {
	rng, text := rand.New(rand.NewPCG(seed, 0)), strings.Builder{}
	text.WriteString("user_id,skill_id,timestamp,correct\n")
	for learner := range 30 {
		at := 1_600_000_000 + rng.IntN(1000)
		for range 1 + rng.IntN(12) {
			at += 1 + rng.IntN(40)
			fmt.Fprintf(&text, "u%d,s%d,%d,%d\n", learner, rng.IntN(3), at, rng.IntN(2))
		}
	}
	return mustRead(t, text.String(), o)
}

func TestATimeSplitTestsAllThatFollowsTheCutAndKnowsNoneOfIt(t *testing.T) {
	for seed := range uint64(20) {
		l := staggered(t, seed, Options{})
		s, err := l.TimeSplit(int(seed%Folds)+1, seed, Cut{Share: 0.6})
		if err != nil {
			t.Fatal(err)
		}
		cut, counts := s.By.Cut.At.UnixMilli(), map[Role]int{}
		for learner, row := range l.RowsOf(l.Everyone()) {
			role := s.RoleOf(learner, row-int(l.Start[learner]))
			counts[role]++
			if (role == Tests) != (l.Time[row] >= cut) {
				t.Fatalf("seed %d: an answer at %d has the role %s, with the cut at %d", seed, l.Time[row], role, cut)
			}
		}
		if share := float64(s.Past.Len()) / float64(l.Len()); slices.Max(s.Past.Time) >= cut || share < 0.58 ||
			share > 0.6 ||
			counts[Trains] != s.Past.Count(s.Train) || counts[Validates] != s.Past.Count(s.Valid) ||
			counts[Tests] != l.Len()-s.Past.Len() {
			t.Errorf("seed %d: the past is %v of the log, and the roles are %v", seed, share, counts)
		}
	}
}

func TestALogWithNoTimesIsCutWithinEachHistory(t *testing.T) {
	l := staggered(t, 1, columns("time", "none"))
	s, err := l.TimeSplit(1, 1, Cut{Share: 0.5})
	for _, learner := range l.Everyone() {
		if one := []int32{learner}; err != nil || s.Past.Count(one) != (l.Count(one)+1)/2 {
			t.Fatalf("learner %d: %v", learner, err)
		}
	}
	_, err = l.TimeSplit(1, 1, Cut{At: time.Unix(1_600_000_500, 0)})
	wantError(t, err, "no times")
}

func TestACutOutsideTheLogSaysWhereTheLogLies(t *testing.T) {
	l := staggered(t, 1, Options{})
	for cut, want := range map[Cut]string{{At: time.Unix(1, 0)}: "runs from 2020-09-13",
		{At: time.Unix(2e9, 0)}: "no answer follows", {Share: 1}: "between 0 and 1"} {
		_, err := l.TimeSplit(1, 1, cut)
		wantError(t, err, want)
	}
}
