package assess

import (
	"testing"

	"cldkt-gpu/metrics"
)

func TestTheVerdictClaimsOnlyWhatTheIntervalsShow(t *testing.T) {
	behind, level := &metrics.Difference{Low: -0.2, High: -0.1}, &metrics.Difference{Low: -0.2, High: 0.01}
	for want, gaps := range map[string][]*metrics.Difference{
		"a has an AUC of 0.8000, and no other model was run.": {},
		"a has the highest AUC, 0.8000, and is clearly ahead of all " +
			"4 others.": {behind, behind, behind, behind},
		"a has the highest AUC, 0.8000, but this data does not tell it from b or c.": {level, level},
		"a has the highest AUC, 0.8000, and is clearly ahead of b and d, but this data does not tell " +
			"it from c.": {behind, level, behind},
	} {
		s := Ranking{{Model: "a"}}
		s[0].AUC = 0.8
		for i, gap := range gaps {
			s = append(s, Place{Model: string(rune('b' + i)), AgainstBest: gap})
		}
		if got := s.Verdict(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
