//go:build unix

package main

import (
	"encoding/csv"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"cldkt-gpu/serve/storetest"
	"cldkt-gpu/train/traintest"
)

// dialect is one way in which a platform writes its log, and the flags that the first training needs for it.
type dialect struct {
	name, flags string
	header      string // of the learner, item, skill, time, outcome and class
	// time writes a count of seconds, and moment is the time that it stands for. With no time the log has none.
	time         func(seconds float64) string
	moment       func(seconds float64) time.Time
	wrong, right string
}

const usualHeader = "user_id,item_id,skill_id,timestamp,correct,class"

func inUnits(perSecond float64) func(float64) string {
	return func(seconds float64) string { return strconv.FormatFloat(seconds*perSecond, 'f', -1, 64) }
}

func since(start time.Time) func(float64) time.Time {
	return func(seconds float64) time.Time { return start.Add(time.Duration(seconds*1000) * time.Millisecond) }
}

var (
	dated   = since(time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC))
	counted = since(time.Unix(0, 0))
)

func datedAs(layout string) func(float64) string {
	return func(seconds float64) string { return dated(seconds).Format(layout) }
}

var dialects = []dialect{
	{"plain", "", usualHeader, datedAs(time.RFC3339Nano), dated, "0", "1"},
	{"half marks", "--pass-score 0.5", usualHeader, datedAs(time.RFC3339Nano), dated, "0.25", "0.75"},
	{"percent", "--pass-score 60", usualHeader, datedAs(time.RFC3339Nano), dated, "30", "80"},
	{"words", "--right good --encoding windows-1252", usualHeader, datedAs(time.RFC3339Nano), dated, "poor", "good"},
	{"filtered", "--where class=ours", usualHeader, datedAs(time.RFC3339Nano), dated, "0", "1"},
	{"renamed", "--columns user=a,item=b,skill=c,time=d,correct=e", "a,b,c,d,e,f", datedAs(time.RFC3339Nano), dated,
		"0", "1"},
	{"day first", "--date-order dmy", usualHeader, datedAs("02/01/2006 15:04:05.000"), dated, "0", "1"},
	{"exact", "--exact-ids", usualHeader, datedAs(time.RFC3339Nano), dated, "0", "1"},
	{"seconds", "--time-unit s", usualHeader, inUnits(1), counted, "0", "1"},
	{"microseconds", "--time-unit us", usualHeader, inUnits(1e6), counted, "0", "1"},
	{"days", "--time-unit days", usualHeader, inUnits(1.0 / 86400), func(seconds float64) time.Time {
		return time.Date(1899, 12, 30, 0, 0, int(seconds), 0, time.UTC)
	}, "0", "1"},
	{"untimed", "--duplicates keep", "user_id,item_id,skill_id,note,correct,class", nil, nil, "0", "1"},
}

// event is an answer on the platform. The plain list of them is what the store must agree with.
type event struct {
	learner, item string
	seconds       float64
	// id and request are empty unless it was posted.
	id, request     string
	correct         bool
	revision        int
	stored, deleted bool
}

// platform runs a service as its operator and its clients would.
type platform struct {
	dialect
	*testing.T
	*rand.Rand
	server   *server
	fresh    func() string
	left     string // the store before a move
	learners []string
	erased   map[string]bool
	events   []*event
}

// happen gives a learner an answer, which has a fraction of a second that the log drops.
func (p *platform) happen(learner string) *event {
	e := &event{learner: learner, item: fmt.Sprint("q", p.IntN(9)), correct: p.IntN(2) == 0,
		seconds: float64(600*(len(p.events)+1)+p.IntN(500)) + 0.25, deleted: p.erased[learner]}
	p.events = append(p.events, e)
	return e
}

func (p *platform) anyLearner() string { return p.learners[p.IntN(len(p.learners))] }

func (p *platform) writeLog() {
	text := p.header + "\n"
	for _, e := range p.events {
		at := ""
		if p.time != nil {
			at = p.time(e.seconds - 0.25)
		}
		outcome := map[bool]string{false: p.wrong, true: p.right}[e.correct]
		row := fmt.Sprintf("%s,%s,s%d,%s,%s,", e.learner, e.item, e.item[1]%3, at, outcome)
		text += row + "ours\n"
		if p.name == "filtered" {
			text += "other" + row + "theirs\n"
		}
		e.stored = true
	}
	putFile(p.T, "log.csv", text)
}

func (p *platform) restart(args ...string) {
	if p.server != nil {
		p.server.kill()
	}
	p.server = startServer(p.T, args...)
}

func (p *platform) post() {
	learner := p.anyLearner()
	waiting := func(e *event) bool { return e.learner == learner && !e.stored }
	if p.erased[learner] || p.time == nil && slices.ContainsFunc(p.events, waiting) {
		return // with no times, only their order places answers
	}
	p.send(p.happen(learner))
}

// postLate sends an answer that may have been imported already.
func (p *platform) postLate() {
	if e := p.events[p.IntN(len(p.events))]; e.id == "" && !e.deleted && p.time != nil {
		p.send(e)
	}
}

func (p *platform) send(e *event) {
	learner := e.learner
	e.id, e.stored = fmt.Sprint("a", slices.Index(p.events, e)), true
	if !slices.ContainsFunc(p.events, func(other *event) bool { return other.learner == learner && other.id == "NA" }) {
		e.id = "NA"
	}
	at := ""
	if p.time != nil {
		at = p.time(e.seconds)
	}
	e.request = fmt.Sprintf(`{"answer_id":%q,"item_id":%q,"timestamp":%q,"correct":%t}`, e.id, e.item, at, e.correct)
	p.server.ok("POST /v1/learners/"+learner+"/answers", e.request)
}

// onPosted acts on one of the answers that were posted, if there is one.
func (p *platform) onPosted(act func(e *event, answers string)) func() {
	return func() {
		posted := slices.DeleteFunc(slices.Clone(p.events), func(e *event) bool { return e.id == "" })
		if len(posted) > 0 {
			e := posted[p.IntN(len(posted))]
			act(e, "/v1/learners/"+e.learner+"/answers")
		}
	}
}

func (p *platform) regrade(e *event, answers string) {
	send := func(correct bool, revision int) {
		p.server.ok("PATCH "+answers+"/"+e.id, fmt.Sprintf(`{"correct":%t,"revision":%d}`, correct, revision))
	}
	if !e.deleted {
		e.correct = !e.correct
		e.revision += 2
		send(e.correct, e.revision)
		send(!e.correct, e.revision-1)
	}
}

func (p *platform) erase() {
	if len(p.erased) == 2 {
		return
	}
	learner := p.anyLearner()
	p.server.ok("DELETE /v1/learners/"+learner, "")
	p.erased[learner] = true
	for _, e := range p.events {
		e.deleted = e.deleted || e.learner == learner
	}
}

func (p *platform) export(flags ...string) string {
	name := "export" + []string{".csv", ".jsonl", ".parquet"}[p.IntN(3)]
	stdoutOf(p.T, append([]string{"store", "export", "--out", name}, flags...)...)
	return name
}

func (p *platform) train(args ...string) {
	stdoutOf(p.T, append(strings.Fields("train --out run --overwrite --epochs 1 --dim 4 --slots 2 --device cpu"),
		args...)...)
}

func (p *platform) retrain() {
	if p.IntN(2) == 0 {
		p.train(p.export())
	} else {
		p.train("--store", os.Getenv("CLDKT_GPU_STORE"))
	}
	if p.IntN(2) == 0 {
		p.restart("--import", "log.csv")
		return
	}
	p.restart()
	succeed(p.T, p.server.Process.Signal(syscall.SIGHUP))
	p.server.await("msg=reloaded")
}

func (p *platform) move() {
	file, before := p.export("--answer-ids"), stdoutOf(p.T, "store", "export", "--answer-ids")
	// Every other move is back to the store that was left, which must catch up.
	to, isNew := p.left, p.left == ""
	p.left = ""
	if isNew {
		to, p.left = p.fresh(), os.Getenv("CLDKT_GPU_STORE")
	}
	p.Setenv("CLDKT_GPU_STORE", to)
	p.restart("--import", file)
	if after := stdoutOf(p.T, "store", "export", "--answer-ids"); isNew && after != before {
		p.Fatalf("a move made\n%s\nof\n%s", after, before)
	}
}

func (p *platform) expectTheList(after string) {
	for _, learner := range p.learners {
		var got, want []string
		for _, a := range p.server.ok("GET /v1/learners/"+learner+"/answers", "").History {
			if p.time == nil {
				a.Timestamp = time.Unix(0, 0)
			}
			got = append(got, fmt.Sprint(a.ID, " ", a.Item, " ", a.Timestamp.UnixMilli(), a.Correct))
		}
		for _, e := range p.events {
			if e.learner != learner || !e.stored || e.deleted {
				continue
			}
			var at int64
			if p.time != nil && e.id != "" {
				at = p.moment(e.seconds).UnixMilli()
			} else if p.time != nil {
				at = p.moment(e.seconds - 0.25).UnixMilli()
			}
			want = append(want, fmt.Sprint(e.id, " ", e.item, " ", at, e.correct))
		}
		if !slices.Equal(got, want) {
			p.Fatalf("after %s, learner %s has\n%q, want\n%q", after, learner, got, want)
		}
	}
	if got := stdoutOf(p.T, "store", "export"); strings.Contains(got, "\nother") {
		p.Fatalf("after %s, the store has rows that the filter leaves out", after)
	}
}

// expectPredictAgrees asks the server about each learner's next answer, and then gives that answer.
func (p *platform) expectPredictAgrees() {
	var served, predicted []float32
	learners := slices.DeleteFunc(slices.Clone(p.learners), func(learner string) bool { return p.erased[learner] })
	for _, learner := range learners {
		at := time.Now().Add(time.Hour).Format(time.RFC3339)
		if p.time != nil {
			at = p.time(float64(600 * (len(p.events) + 2)))
		}
		question, path := fmt.Sprintf(`"item_id":"q1","timestamp":%q`, at), "POST /v1/learners/"+learner
		served = append(served, p.server.ok(path+"/predict", `{"questions":[{`+question+`}]}`).P...)
		p.server.ok(path+"/answers", `{"answer_id":"last","correct":true,`+question+`}`)
	}
	rows, err := csv.NewReader(strings.NewReader(stdoutOf(p.T, "predict", "run", p.export()))).ReadAll()
	succeed(p.T, err)
	last := map[string]float64{}
	for _, row := range rows[1:] {
		last[row[0]], err = strconv.ParseFloat(row[len(row)-1], 32)
		succeed(p.T, err)
	}
	for _, learner := range learners {
		predicted = append(predicted, float32(last[learner]))
	}
	traintest.Agree(p.T, "served", served, predicted)
}

func (p *platform) live(steps int) {
	p.learners, p.erased = strings.Fields("1 NA ada bo cy di ed flo gus"), map[string]bool{}
	if p.name == "exact" {
		p.learners = append(p.learners, "1.0")
	}
	for i := range 10 * len(p.learners) {
		p.happen(p.learners[i%len(p.learners)])
	}
	p.writeLog()
	p.train(append(strings.Fields(p.flags), "log.csv")...)
	p.Setenv("CLDKT_GPU_STORE", p.fresh())
	p.restart("--import", "log.csv")
	actions := []struct {
		name  string
		share int
		do    func()
	}{
		{"a post", 6, p.post},
		{"a late post", 2, p.postLate},
		{"an answer that is only logged", 3, func() { p.happen(p.anyLearner()) }},
		{"a retry", 3, p.onPosted(func(e *event, answers string) { p.server.ok("POST "+answers, e.request) })},
		{"a new grade", 2, p.onPosted(p.regrade)},
		{"a deletion", 2, p.onPosted(func(e *event, answers string) {
			p.server.ok("DELETE "+answers+"/"+e.id, "")
			e.deleted = true
		})},
		{"an erasure", 1, p.erase},
		{"a longer log", 2, func() { p.writeLog(); p.restart("--import", "log.csv") }},
		{"an import of its own export", 1, func() { p.restart("--import", p.export()) }},
		{"a restart", 1, func() { p.restart("--import", "log.csv") }},
		{"retraining", 2, p.retrain},
		{"a move", 1, p.move},
	}
	var deck []int
	for i, a := range actions {
		deck = append(deck, slices.Repeat([]int{i}, a.share)...)
	}
	for step := range steps {
		if step%len(deck) == 0 {
			p.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
		}
		a := actions[deck[step%len(deck)]]
		a.do()
		p.expectTheList(fmt.Sprintf("step %d, %s", step, a.name))
	}
	p.expectPredictAgrees()
}

var (
	lifeSeed  = flag.Uint64("life-seed", 1, "the seed of the test of a store's life")
	lifeSteps = flag.Int("life-steps", 52, "how many things happen in that test")
)

func TestAStoreAgreesWithAPlainListThroughoutItsLife(t *testing.T) {
	// Each of PostgreSQL's restarts takes longer, so it gets a share of the dialects, which the seed chooses.
	run := func(t *testing.T, every int, fresh func() string) {
		steps := *lifeSteps
		if testing.Short() {
			steps, every = 8, len(dialects)
		}
		for i, d := range dialects {
			if (uint64(i)+*lifeSeed)%uint64(every) != 0 {
				continue
			}
			t.Run(d.name, func(t *testing.T) {
				t.Chdir(t.TempDir())
				p := &platform{dialect: d, T: t, Rand: rand.New(rand.NewPCG(*lifeSeed, uint64(i))), fresh: fresh}
				p.live(steps)
			})
		}
	}
	t.Run("sqlite", func(t *testing.T) { run(t, 1, func() string { return t.TempDir() + "/learners.db" }) })
	t.Run("postgres", func(t *testing.T) {
		database := storetest.Own(t)
		run(t, 3, func() string { return database.Fresh(t) })
		t.Run("pooled", func(t *testing.T) { run(t, len(dialects), database.Pooled(t)) })
	})
}
