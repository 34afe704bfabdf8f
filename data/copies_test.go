package data

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

const untimedHeader = "user,item,skill,correct\n"

// retried is a log with no times, in which half the rows are further attempts.
func retried(seed uint64, again float64) (lines []string) {
	random := rand.New(rand.NewPCG(seed, 0))
	for i := range 400 {
		for item, first := random.IntN(50), true; first || random.Float64() < again; first = false {
			lines = append(lines, fmt.Sprintf("u%d,q%d,s%d,%d\n", i/40, item, item%5, random.IntN(4)/3^int(seed%2)))
		}
	}
	return lines
}

func eachRepeated(lines []string, times func() int) (text string) {
	for _, line := range lines {
		text += strings.Repeat(line, times())
	}
	return text
}

func TestCopiesAreToldFromRetries(t *testing.T) {
	for seed := range uint64(10) {
		lines := retried(seed, 0.5)
		once := strings.Join(lines, "")
		for _, o := range []Options{{MapRows: true}, columns("item", "none"), columns("skill", "none")} {
			want := mustRead(t, untimedHeader+once, o)
			if want.Len() != len(lines) {
				t.Fatalf("seed %d: %d answers of %d", seed, want.Len(), len(lines))
			}
			for _, text := range []string{once + once, eachRepeated(lines, func() int { return 2 }),
				eachRepeated(lines, func() int { return 3 })} {
				wantHistories(t, mustRead(t, untimedHeader+text, o), histories(want))
			}
		}
	}
}

func TestPartialDoublingIsRefusedUntilDecided(t *testing.T) {
	lines, random := slices.Compact(retried(1, 0)), rand.New(rand.NewPCG(1, 1))
	once := strings.Join(lines, "")
	for _, text := range []string{
		eachRepeated(lines, func() int { return 2 })[len(lines[0]):],
		eachRepeated(lines, func() int { return 1 + random.IntN(2) }),
		once + once[:strings.Index(once, "u4,")],
	} {
		_, err := readText(untimedHeader+text, Options{})
		wantError(t, err, "Duplicates drop", "Duplicates keep")
		dropped := mustRead(t, untimedHeader+text, Options{MapRows: true}.with(Rules{Duplicates: "drop"}))
		wantHistories(t, dropped, histories(mustRead(t, untimedHeader+once, Options{})))
		if kept := mustRead(t, untimedHeader+text,
			Options{}.with(Rules{Duplicates: "keep"})); kept.Len() != strings.Count(text, "\n") {
			t.Errorf("kept %d rows", kept.Len())
		}
	}
}

func TestALiveHistoryDropsCopiesAsAFileDoes(t *testing.T) {
	text := untimedHeader + rows("u,q,x,1 u,q,x,1 u,q,x,1 u,q,y,1 u,q,y,1 u,q,x,0 u,r,x,0 u,q,x,0")
	trained := stored(t, mustRead(t, text, Options{}.with(Rules{Duplicates: "drop"})))
	file, given := mustRead(t, text, Options{Trained: trained}), mustRead(t, text, Options{Protocol: Paper})
	var tail Tail
	for row := range given.Len() {
		tail.Add(trained, given.Answer(row))
	}
	wantHistories(t, file, "u: q/x+y=1 q/x=0 r/x=0 q/x=0")
	if len(tail.Answers) != file.Len() {
		t.Errorf("live: %v", tail.Answers)
	}
}
