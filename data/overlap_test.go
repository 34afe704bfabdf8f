package data

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"cldkt-gpu/bench/sim"
)

// export has a span of each learner's rows of a retried log, which gives each learner a hundred or so.
func export(lines []string, from, to float64) string {
	byLearner := map[string][]string{}
	for _, line := range lines {
		learner, _, _ := strings.Cut(line, ",")
		byLearner[learner] = append(byLearner[learner], line)
	}
	var text strings.Builder
	for learner := range len(byLearner) {
		own := byLearner[fmt.Sprint("u", learner)]
		text.WriteString(strings.Join(own[int(from*float64(len(own))):int(to*float64(len(own)))], ""))
	}
	return text.String()
}

func TestOverlappingExportsCountOnce(t *testing.T) {
	for seed := range uint64(8) {
		lines := retried(seed, 0.4)
		for name, spans := range map[string][][2]float64{
			"a later one":           {{0, 0.6}, {0, 1}},
			"the later one first":   {{0, 1}, {0, 0.6}},
			"three":                 {{0, 0.7}, {0, 0.3}, {0, 1}},
			"windows":               {{0, 0.6}, {0.3, 1}},
			"windows, latest first": {{0.3, 1}, {0, 0.6}},
			"short windows":         {{0, 0.55}, {0.45, 1}},
			"the same":              {{0, 1}, {0, 1}},
			"none":                  {{0, 0.5}, {0.5, 1}},
			"some":                  {{0, 0.3}, {0, 0.6}, {0.6, 1}},
		} {
			var files []string
			var appended string
			for i, span := range spans {
				files = append(files, fmt.Sprint(i, ".csv"), untimedHeader+export(lines, span[0], span[1]))
				appended += files[len(files)-1]
			}
			paths := writeFiles(t, files...)
			for _, o := range []Options{{MapRows: true}, columns("skill", "none"), {Rules: Rules{Duplicates: "drop"}}} {
				want := mustRead(t, untimedHeader+strings.Join(lines, ""), Options{Columns: o.Columns})
				l, err := Read(paths, o)
				if err != nil {
					t.Fatal(name, err)
				}
				checkShape(t, l)
				for _, got := range []*Log{l, mustRead(t, appended, o)} {
					if got.Summary.Checksum != want.Summary.Checksum {
						t.Fatalf("seed %d, %s, %+v: %d answers, want %d", seed, name, o, got.Len(), want.Len())
					}
				}
			}
		}
	}
}

func TestExportsPastedTogetherAreRefusedUntilDecided(t *testing.T) {
	lines := retried(1, 0.4)
	text := untimedHeader + export(lines, 0, 0.3) + export(lines, 0, 0.6) + export(lines, 0, 1)
	_, err := readText(text, Options{})
	wantError(t, err, "Duplicates drop", "Duplicates keep")
	dropped := mustRead(t, text, Options{MapRows: true}.with(Rules{Duplicates: "drop"}))
	wantHistories(t, dropped, histories(mustRead(t, untimedHeader+strings.Join(lines, ""), Options{})))
	wantHistories(t, mustRead(t, text, Options{Trained: stored(t, dropped)}), histories(dropped))

	text = untimedHeader + export(lines, 0, 0.7) + export(lines, 0.3, 1)
	_, err = readText(text, Options{})
	wantError(t, err, "Duplicates drop")
	wantHistories(t, mustRead(t, text, Options{}.with(Rules{Duplicates: "drop"})), histories(dropped))
}

func TestAnExportThatWasSortedOrCorrectedIsRefusedUntilDecided(t *testing.T) {
	lines := retried(1, 0.2)
	early := strings.SplitAfter(export(lines, 0, 0.6), "\n")
	corrected := slices.Clone(early)
	for i := 0; i < len(corrected); i += 20 {
		corrected[i] = strings.NewReplacer(",0\n", ",1\n", ",1\n", ",0\n").Replace(corrected[i])
	}
	for _, earlier := range [][]string{slices.Sorted(slices.Values(early)), corrected} {
		paths := writeFiles(t, "a.csv", untimedHeader+strings.Join(earlier, ""), "b.csv",
			untimedHeader+export(lines, 0, 1))
		_, err := Read(paths, Options{})
		wantError(t, err, "Duplicates drop")
		l, err := Read(paths, Options{MapRows: true}.with(Rules{Duplicates: "drop"}))
		if err != nil {
			t.Fatal(err)
		}
		checkShape(t, l)
		wantHistories(t, l, histories(mustRead(t, untimedHeader+export(lines, 0, 1), Options{})))
	}
}

func TestAQuizTakenAgainIsNoOverlap(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 2))
		sittings, questions := [2]string{untimedHeader, untimedHeader}, 4+int(seed%8)
		for learner := range 30 {
			for item := range questions {
				correct := min(random.IntN(4), 1)
				for i := range sittings {
					sittings[i] += fmt.Sprintf("u%d,q%d,s%d,%d\n", learner, item, item%3, correct)
					if random.IntN(8) == 0 { // most answer as before
						correct = 1 - correct
					}
				}
			}
		}
		l, err := Read(writeFiles(t, "pre.csv", sittings[0], "post.csv", sittings[1]), Options{})
		if err != nil || l.Len() != 2*30*questions {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
}

func TestAlignFindsTheLongestMatch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 3))
	draw := func() (steps []step) {
		for range 1 + random.IntN(12) {
			steps = append(steps, step{outcome: Outcome(random.IntN(2))})
		}
		return steps
	}
	for range 2000 {
		first, second := draw(), draw()
		want := 0
		for at := range first {
			size := min(len(first)-at, len(second))
			counts := at == 0 || at+size == len(first) || size >= longMatch
			if counts && slices.Equal(first[at:at+size], second[:size]) {
				want = max(want, size)
			}
		}
		if m := align(first, second, sameRow); m.size != want || !slices.Equal(first[m.at:m.at+m.size], second[:want]) {
			t.Fatalf("%v and %v share %d rows at %d, want %d", first, second, m.size, m.at, want)
		}
	}
}

func TestExportsThatDoNotOverlapLoseNoRow(t *testing.T) {
	for seed := range uint64(120) {
		random := rand.New(rand.NewPCG(seed, 5))
		days, learners, questions := 2+random.IntN(10), 5+random.IntN(40), 1+random.IntN(6)
		right, o := 0.5+random.Float64()/2, []Options{{}, columns("item", "none")}[seed%2]
		var files []string
		for day := range days {
			text := untimedHeader
			for row := range learners * questions {
				item := row % questions
				text += fmt.Sprintf("u%d,q%d,s%d,%t\n", row/questions, item, item%2, random.Float64() < right)
			}
			files = append(files, fmt.Sprintf("%02d.csv", day), text)
		}
		l, err := Read(writeFiles(t, files...), o)
		if err != nil {
			wantError(t, err, "Duplicates keep")
		} else if l.Len() != days*learners*questions {
			t.Errorf("seed %d: %d of %d answers are left", seed, l.Len(), days*learners*questions)
		}
	}
}

func TestAnOverlapIsRemovedForLearnersWhoHadNoVote(t *testing.T) {
	class := sim.Class{Learners: 3000, Answers: 20, Skills: 5, Items: 200}
	later := sim.Style{Time: sim.NoTime}.CSV(class)
	class.Answers = 12
	l, err := Read(writeFiles(t, "a.csv", sim.Style{Time: sim.NoTime}.CSV(class), "b.csv", later), Options{})
	if err != nil || l.Summary.Checksum != mustRead(t, later, Options{}).Summary.Checksum {
		t.Errorf("the overlap is not counted once: %v", err)
	}
}

func TestALaterExportThatLacksAFewRowsIsStillAnOverlap(t *testing.T) {
	class := sim.Class{Learners: 40, Answers: 30, Skills: 5, Items: 500}
	earlier := sim.Style{Time: sim.NoTime}.CSV(class)
	class.Answers = 50
	lines := strings.SplitAfter(sim.Style{Time: sim.NoTime}.CSV(class), "\n")
	later := strings.Join(slices.Delete(lines, 10, 11), "")
	_, err := Read(writeFiles(t, "a.csv", earlier, "b.csv", later), Options{})
	wantError(t, err, "Duplicates drop")
}
