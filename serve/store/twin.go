package store

import (
	"slices"
	"strings"
	"time"
)

// An answer may be imported with no id before its request arrives. That twin is then the request's answer, and
// takes its id and time, so that both orders of arrival leave the same history.

// The limit keeps a write quick however many answers share its time.
const nearbyAnswers = `select a.moment, a.number, a.body, a.id_key from cldkt_answers a
	where a.learner = g.learner and a.moment > g.moment - 1000 and a.moment < g.moment + 1000 limit 32`

var (
	mayHaveTwin = &statement{"bigint bytea bigint", `with g (n, learner, moment) as (GIVEN)
		select g.n from g where exists (select 1 from (` + nearbyAnswers + `) nearby where id_key is null)`}
	getNearby = &statement{"bytea bigint", `with g (learner, moment) as (GIVEN)
		select moment, number, body from (` +
		strings.Replace(nearbyAnswers, "cldkt_answers a", "g, cldkt_answers a", 1) + `) nearby where id_key is null`}
)

// findTwins gives each candidate the stored answers that may be its twin. Answers that come in order cost no query.
func findTwins(w *session, candidates []*candidate) error {
	var rows []row
	for i, c := range candidates {
		isNew := c.earlier == nil && !c.deleted
		if isNew && !c.Time.IsZero() && c.head.answers > 0 && c.Time.Add(-time.Second).Before(c.head.last()) {
			rows = append(rows, row{int64(i), c.key[:], c.Time.UnixMilli()})
		}
	}
	var n, moment, number int64
	var body []byte
	var suspects []*candidate
	err := w.query(mayHaveTwin, rows, []any{&n}, func() error {
		suspects = append(suspects, candidates[n])
		return nil
	})
	for i := 0; i < len(suspects) && err == nil; i++ {
		c := suspects[i]
		err = w.query(getNearby, []row{{c.key[:], c.Time.UnixMilli()}}, []any{&moment, &number, &body}, func() error {
			stored, err := decode(moment, number, body)
			if err == nil && c.isTwinOf(stored) {
				c.twins = append(c.twins, stored)
			}
			return err
		})
	}
	return err
}

func (c *candidate) isTwinOf(stored Record) bool {
	sameTime := slices.ContainsFunc(toTheSecond, func(times comparison) bool {
		return times.ofRow(stored.Time).Equal(times.ofStored(timeAt(c.Time.UnixMilli())))
	})
	// With no id, a request that names another skill is a further row of the same answer.
	addsSkill := slices.ContainsFunc(c.Skills, func(skill string) bool {
		return !slices.Contains(stored.Skills, skill)
	})
	return sameTime && stored.Event() == c.Event() && (c.ID != "" || !addsSkill)
}

// twinRow names a stored answer.
type twinRow struct {
	learner        key
	moment, number int64
}

// claimTwin reports whether a candidate has a twin that no other has taken. One with an id takes it out of the head.
func (d *draft) claimTwin(c *candidate, h *head) bool {
	for _, twin := range c.twins {
		row := twinRow{c.key, twin.Time.UnixMilli(), twin.number}
		if d.twins[row] != nil || d.under.twins[row] != nil {
			continue
		}
		if c.ID != "" {
			d.twins[row] = c.key.retryMark(twin)
			h.answers--
			h.digest -= twin.checksum
		}
		return true
	}
	return false
}

var mendLatest = &statement{"bytea", `with g (learner) as (GIVEN) update cldkt_learners as l
	set latest = (select max(a.moment) from cldkt_answers a where a.learner = l.learner)
	where l.learner in (select learner from g)`}

// dropTwins comes after the answers that replace them are written. Their marks take them out of any store that
// they were moved to.
func (d *draft) dropTwins(w *session) error {
	var twins, learners []row
	var marks []mark
	for twin, hash := range d.twins {
		marks = append(marks, mark{hash: hash})
		twins = append(twins, row{twin.learner[:], twin.moment, twin.number})
		learners = append(learners, row{twin.learner[:]})
	}
	if err := w.putMarks(marks); err != nil {
		return err
	}
	return w.inTurn(step{dropAnswer, twins}, step{mendLatest, learners})
}
