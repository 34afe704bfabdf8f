package serve

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"time"

	"cldkt-gpu/data"
	"cldkt-gpu/serve/store"
)

type receipt struct {
	about
	Duplicate bool `json:"duplicate"`
	Deleted   bool `json:"deleted,omitempty"`
}

func (v *serving) observe(r *http.Request) (any, error) {
	var body answer
	if err := readBody(r, &body); err != nil {
		return nil, err
	}
	entry, err := v.readEntry(learnerOf(r), body)
	if err != nil {
		return nil, err
	}
	receipts, err := v.add(entry)
	if err != nil {
		return nil, err
	}
	return receipts[0], nil
}

func (v *serving) observeMany(r *http.Request) (any, error) {
	var body struct {
		Answers []struct {
			Learner cell `json:"user_id"`
			answer
		} `json:"answers"`
	}
	err := readBody(r, &body)
	if err == nil {
		err = checkLength("answers", len(body.Answers))
	}
	if err != nil {
		return nil, err
	}
	entries := make([]store.Entry, len(body.Answers))
	for i, a := range body.Answers {
		if entries[i], err = v.readEntry(string(a.Learner), a.answer); err != nil {
			return nil, fmt.Errorf("answers[%d]: %w", i, err)
		}
	}
	receipts, err := v.add(entries...)
	if refused, ok := errors.AsType[*store.Refusal](err); ok {
		return nil, fmt.Errorf("answers[%d]: %w", refused.Entry, err)
	}
	return map[string]any{"results": receipts}, err
}

func (v *serving) add(entries ...store.Entry) ([]receipt, error) {
	stored, err := v.store.Add(entries, v.now)
	receipts := make([]receipt, len(stored))
	for i, s := range stored {
		receipts[i] = receipt{about{entries[i].Learner, s.Answers, v.unknownIn(entries[i].Question)},
			s.Duplicate, s.Deleted}
		if !s.Duplicate {
			v.metrics.stored.Inc()
			v.notice(entries[i].Learner, s)
		}
	}
	return receipts, err
}

func (v *serving) history(r *http.Request) (any, error) {
	type stored struct {
		ID      string    `json:"answer_id,omitempty"`
		Skills  []string  `json:"skill_ids"`
		Item    string    `json:"item_id,omitempty"`
		Time    time.Time `json:"timestamp"`
		Correct bool      `json:"correct"`
	}
	all, err := v.store.Since(learnerOf(r), store.Version{})
	history := make([]stored, len(all.Records))
	for i, a := range all.Records {
		history[i] = stored{a.ID, a.Skills, a.Item, a.Time, a.Correct}
	}
	return struct {
		about
		History []stored `json:"history"`
	}{about{Learner: learnerOf(r), Answers: len(history)}, history}, err
}

func (v *serving) erase(r *http.Request) (any, error) {
	id := learnerOf(r)
	err := v.store.Erase(r.Context(), id)
	v.cache.remove(id)
	v.cache.remove(data.ID(id))
	if err == nil {
		v.log.Info("erased a learner")
	}
	return about{Learner: id}, err
}

func (v *serving) regrade(r *http.Request) (any, error) {
	var body struct {
		Correct  json.RawMessage `json:"correct"`
		Revision float64         `json:"revision"`
	}
	if err := readBody(r, &body); err != nil {
		return nil, err
	}
	correct, err := readOutcome(body.Correct)
	if err != nil {
		return nil, err
	}
	if body.Revision < 1 || body.Revision > maxRevision || body.Revision != math.Trunc(body.Revision) {
		return nil, badRequest("revision must be a whole number from 1 to %d, and higher for each new grade, "+
			"so that a late retry cannot undo one", int64(maxRevision))
	}
	result, err := v.store.Regrade(learnerOf(r), r.PathValue("answer_id"), correct, int64(body.Revision))
	return struct {
		about
		Found     bool `json:"found"`
		Duplicate bool `json:"duplicate"`
	}{about{Learner: learnerOf(r), Answers: result.Answers}, result.Found, result.Stale}, err
}

func (v *serving) deleteAnswer(r *http.Request) (any, error) {
	found, left, err := v.store.DeleteAnswer(r.Context(), learnerOf(r), r.PathValue("answer_id"))
	if found && err == nil {
		v.log.Info("deleted an answer")
	}
	return struct {
		about
		Found bool `json:"found"`
	}{about{Learner: learnerOf(r), Answers: left}, found}, err
}
