package zoo

import (
	"math/bits"
	"testing"

	"cldkt-gpu/data/features"
)

func TestDKTForgetBinsCountsByPowersOfTwo(t *testing.T) {
	history, q := features.NewHistory(false), &features.Question{Skills: []uint64{1}}
	described := make([]int16, features.Forgetting)
	for count := range uint(120) {
		history.Describe(q, described)
		if got, want := log2Bins.Bin(described[features.Repeats]), bits.Len(count+1)-1; got != want {
			t.Errorf("%d repeats fall in bin %d, not %d", count, got, want)
		}
		history.Record(q, true)
	}
}
