package store

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
)

// Census counts what a store holds.
type Census struct {
	Learners int `json:"learners"`
	Answers  int `json:"answers"`
	// Unnamed learners came from format 1, and no request or log has given their id since.
	Unnamed int `json:"unnamed_learners"`
}

func (c Census) String() string {
	text := fmt.Sprintf("%d answers of %d learners", c.Answers, c.Learners)
	if c.Unnamed > 0 {
		text += fmt.Sprintf(", of whom %d are known only by a hash of their id", c.Unnamed)
	}
	return text
}

var (
	getHeads    = &statement{text: `select l.learner, ` + headColumns + ` from cldkt_learners l`}
	countStrays = &statement{
		text: `select (select count(*) from cldkt_answers) - (select coalesce(sum(answers), 0) from cldkt_learners)`,
	}
)

// scanner reads whole tables, for as long as that takes.
func (s *Store) scanner(ctx context.Context) *session {
	return &session{engine: s.engine, on: s.db, until: ctx}
}

// heads lists every learner, by name.
func (s *session) heads() (all []head, census Census, err error) {
	var h head
	var k []byte
	err = s.query(getHeads, nil, append([]any{&k}, h.columns()...), func() error {
		copy(h.key[:], k)
		if len(k) != len(h.key) || h.name != nil && keyOf(string(h.name)) != h.key {
			return damaged("a learner's id does not match its hash")
		}
		if h.name == nil {
			census.Unnamed++
		}
		all = append(all, h)
		census.Learners++
		census.Answers += int(h.answers)
		return nil
	})
	var strays int64
	if err == nil {
		err = s.query(countStrays, nil, []any{&strays}, nil)
	}
	if err == nil && strays != 0 {
		err = damaged("the number of answers is %+d from what its learners should have", strays)
	}
	slices.SortFunc(all, func(a, b head) int {
		return cmp.Or(bytes.Compare(a.name, b.name), bytes.Compare(a.key[:], b.key[:]))
	})
	return all, census, err
}

func inBatches(heads []head) [][]head {
	return batches(heads, func(h head) int { return int(h.answers) })
}

func keysOfHeads(heads []head) []key {
	keys := make([]key, len(heads))
	for i, h := range heads {
		keys[i] = h.key
	}
	return keys
}

// sound reads learners as they are now, and names any who is damaged.
func (s *session) sound(heads []head) ([]*history, error) {
	histories, err := s.readWhole(keysOfHeads(heads))
	for i := 0; i < len(histories) && err == nil; i++ {
		h := histories[i]
		if v, whole := h.version(); !whole || v.moment != h.latest || v.number > h.writes {
			err = fmt.Errorf("%w (learner %.100q)", errUnsound, cmp.Or(string(h.name), h.key.alias()))
		}
	}
	return histories, err
}

// Check reads the whole store, and returns the first damage that it finds.
func (s *Store) Check(ctx context.Context) (Census, error) {
	if err := s.engine.inspect(ctx, s.db); err != nil {
		return Census{}, cmp.Or(ctx.Err(), err)
	}
	scanner := s.scanner(ctx)
	heads, census, err := scanner.heads()
	for _, batch := range inBatches(heads) {
		if err = cmp.Or(err, ctx.Err()); err == nil {
			_, err = scanner.sound(batch)
		}
	}
	return census, cmp.Or(ctx.Err(), err)
}

// Backup writes a copy of the store as of one moment, which can be served as it is.
func (s *Store) Backup(ctx context.Context, path string) error {
	if err := s.engine.backup(ctx, s.db, path); err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	return nil
}
