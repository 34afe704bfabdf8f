package zoo

import (
	"math/bits"
	"testing"

	"cldkt-gpu/data/features"
)

func TestDKTForgetBinsCountsByPowersOfTwo(t *testing.T) {
	history := features.Ledger{Kinds: features.Counts, Skills: make([]features.Trace, 1)}
	q := &features.Question{Skills: []uint64{0}}
	described := new([features.Expected]int16)
	for count := range uint(120) {
		history.Describe(q, described)
		if got, want := log2Bins.Bin(described[features.Repeats]), bits.Len(count+1)-1; got != want {
			t.Errorf("%d repeats fall in bin %d, not %d", count, got, want)
		}
		history.Record(q, true)
	}
}
