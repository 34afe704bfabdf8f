package serve

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/unicode/norm"

	"cldkt-gpu/bench/sim"
	"cldkt-gpu/cpu"
	"cldkt-gpu/data"
	"cldkt-gpu/live"
	"cldkt-gpu/model"
	"cldkt-gpu/train/traintest"
)

// spelledLog is one kind of training log, and how its users may write the same answers later.
type spelledLog struct {
	name     string
	style    sim.Style
	class    sim.Class
	noSkills bool
	join     string
}

func accented(kind string, n int) string { return fmt.Sprint(kind, "é", n) }

// respell writes an id with spaces around it, or its accent apart from its letter.
func respell(rng *rand.Rand, id string) string {
	if rng.IntN(3) == 0 {
		id = norm.NFD.String(id)
	}
	return []string{"", "", " "}[rng.IntN(3)] + id + []string{"", "", "\t"}[rng.IntN(3)]
}

// rows writes a history again: each answer as a list, as one cell, or as a row for each skill, and now and
// then twice.
func (k spelledLog) rows(rng *rand.Rand, log *data.Log) (rows []live.Answer) {
	for row := range log.Len() {
		a := log.Answer(row)
		lists := [][]string{a.Skills}
		switch rng.IntN(3) {
		case 0:
			lists = [][]string{{strings.Join(a.Skills, k.join)}}
		case 1:
			if len(a.Skills) > 1 {
				lists = slices.Collect(slices.Chunk(a.Skills, 1))
			}
		}
		if rng.IntN(8) == 0 {
			lists = append(lists, lists[rng.IntN(len(lists))])
		}
		for _, skills := range lists {
			spelled := live.Answer{Question: live.Question{Item: respell(rng, a.Item), Time: a.Time},
				Correct: a.Correct}
			for _, skill := range skills {
				spelled.Skills = append(spelled.Skills, respell(rng, skill))
			}
			if log.Summary.ItemsAsSkills {
				spelled.Skills = [][]string{nil, spelled.Skills}[rng.IntN(2)]
				spelled.Item = []string{spelled.Item, ""}[rng.IntN(2)]
				if spelled.Skills == nil {
					spelled.Item = a.Item
				}
			}
			// Rows of one moment need not come in order.
			rows = append(rows, spelled)
			if len(rows) > 1 && rows[len(rows)-2].Time.Equal(a.Time) && rng.IntN(4) == 0 {
				slices.Reverse(rows[len(rows)-2:])
			}
		}
	}
	return rows
}

// asFile is the rows as predict would be given them, with a last question that is not yet answered.
func (k spelledLog) asFile(rows []live.Answer, next live.Question) string {
	records := [][]string{strings.Split(strings.TrimSpace(sim.Header), ",")}
	write := func(q live.Question, outcome string) {
		when := ""
		if k.style.Time != nil {
			when = k.style.Time(q.Time.Unix())
		} else if !q.Time.IsZero() {
			when = fmt.Sprint(q.Time.Unix())
		}
		records = append(records, []string{"a", q.Item, strings.Join(q.Skills, k.join), when, outcome})
	}
	for _, row := range rows {
		write(row.Question, fmt.Sprint(row.Correct))
	}
	write(next, "")
	var text strings.Builder
	_ = csv.NewWriter(&text).WriteAll(records) // a builder cannot fail
	return text.String()
}

func TestPredictTheAPIAndTheServiceAgreeHoweverAHistoryIsSpelled(t *testing.T) {
	untidy, tidy := traintest.Course, traintest.Course
	tidy.Untidy = false
	byDay := func(seconds int64) string { return time.Unix(seconds, 0).UTC().Format(time.DateOnly) }
	byMinute := func(seconds int64) string { return time.Unix(seconds, 0).UTC().Format("2006-01-02 15:04") }
	for _, k := range []spelledLog{
		{"accents", sim.Style{Name: accented}, untidy, false, "~~"},
		{"no lists in training", sim.Style{Name: sim.Numbers}, tidy, false, "_"},
		{"a row for each skill in training", sim.Style{Name: sim.Numbers, RowPerSkill: true}, untidy, false, ";"},
		{"no times", sim.Style{Name: accented, Time: sim.NoTime}, untidy, false, "~~"},
		{"days", sim.Style{Time: byDay}, untidy, false, "~~"},
		{"minutes", sim.Style{Time: byMinute}, untidy, false, "~~"},
		{"no skills", sim.Style{Name: accented}, untidy, true, "~~"},
	} {
		for _, name := range []string{model.Default, "dkt"} {
			t.Run(k.name+"/"+name, func(t *testing.T) { k.expectAgreement(t, name) })
		}
	}
}

func (k spelledLog) read(class sim.Class) *data.Log {
	text := k.style.CSV(class)
	if k.noSkills {
		text = strings.Replace(text, "skill_id", "note", 1)
	}
	return must(data.ReadFrom("log", strings.NewReader(text), data.Options{}))
}

func (k spelledLog) expectAgreement(t *testing.T, name string) {
	trained := traintest.Train(t, name, k.read(k.class), 1)
	s := start(t, trained, t.TempDir()+"/store", "")
	for seed := range uint64(3) {
		rng, class := rand.New(rand.NewPCG(seed, 0)), traintest.Stranger
		class.Seed, class.Answers = seed, 25
		rows, learner := k.rows(rng, k.read(class)), s.model().NewLearner()
		for i, row := range rows[:len(rows)-1] {
			id := url.PathEscape(respell(rng, accented("u", int(seed))))
			s.observe(id, i, row)
			if err := learner.Observe(row); err != nil {
				t.Fatal(err)
			}
			if rng.IntN(4) == 0 {
				learner = must(s.model().Restore(must(learner.Save())))
			}
			next := rows[i+1].Question
			log := must(data.ReadFrom("log", strings.NewReader(k.asFile(rows[:i+1], next)),
				data.Options{Trained: &trained.Data, KeepUnanswered: true}))
			want, atOnce := must(live.Score(trained, cpu.New(1), log))[log.Len()-1:], s.model().NewLearner()
			if err := atOnce.Observe(rows[:i+1]...); err != nil || atOnce.Answers() != log.Len()-1 ||
				!slices.Equal(atOnce.Skills(), learner.Skills()) {
				t.Fatalf("seed %d, row %d: %d answers on %q, want %d on %q (%v)", seed, i, atOnce.Answers(),
					atOnce.Skills(), log.Len()-1, learner.Skills(), err)
			}
			traintest.Agree(t, "one by one", learner.Predict(next), want)
			traintest.Agree(t, "at once", atOnce.Predict(next), want)
			traintest.Agree(t, "served", s.predict(id, next), want)
			log.Outcome[log.Len()-1] = data.Right
			traintest.Agree(t, "in a batch", must(live.Score(trained, cpu.New(1), log))[log.Len()-1:], want)
		}
	}
}
