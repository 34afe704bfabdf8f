package store

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"cldkt-gpu/data"
)

// batchAnswers is about how many answers are read or written at a time, of many learners.
const batchAnswers = 20_000

// batches cuts a list of learners into runs of about batchAnswers.
func batches[T any](learners []T, answers func(T) int) (runs [][]T) {
	start, size := 0, 0
	for i, l := range learners {
		size += answers(l) + 1
		if size >= batchAnswers || i == len(learners)-1 {
			runs = append(runs, learners[start:i+1])
			start = i + 1
			size = 0
		}
	}
	return runs
}

// Imported counts what became of a log's answers, but for those that were stored already.
type Imported struct {
	Added int
	// Deleted were left out, as they or their learners were deleted.
	Deleted int
	// Differing are stored with another outcome or item, and stay as they are.
	Differing int
	// Before says that the same files were imported before, and so were not read.
	Before bool
}

func (i *Imported) add(more Imported) {
	i.Added += more.Added
	i.Deleted += more.Deleted
	i.Differing += more.Differing
}

// Import adds the answers of a log that the store lacks, and any deletions of another store that it carries. It
// refuses a log before it writes any of it. An import that was cut short can be run again.
func (s *Store) Import(ctx context.Context, log *data.Log) (total Imported, _ error) {
	theirs, marks, err := readRemarks(log.Remarks)
	if err != nil {
		return total, err
	}
	carried := map[key]int64{}
	for _, m := range marks {
		carried[key(m.hash)] = m.number
	}
	if err := s.adoptCustoms(theirs); err != nil {
		return total, err
	}
	learners, err := s.learnersOf(log)
	if err != nil {
		return total, err
	}
	runs := batches(learners, func(l logged) int { return log.Length(l.number) })
	finished, err := s.reader.hasImported(log)
	if err == nil && !finished {
		err = (&merger{log: log, carried: carried, session: s.reader}).rehearse(ctx, runs)
	}
	if err != nil {
		return total, err
	}
	if err := s.rememberReading(log); err != nil {
		return total, err
	}
	// The marks come last, as those that are new here say what to remove if this is run again.
	err = s.removeMarked(ctx, carried)
	for i := 0; i < len(runs) && err == nil; i++ {
		err = cmp.Or(ctx.Err(), s.transact(keysOf(runs[i]), func(w *session) error {
			if finished {
				return w.exec(putName, namesOf(runs[i])...)
			}
			return (&merger{log: log, carried: carried, session: w}).merge(runs[i], &total)
		}))
	}
	for some := range slices.Chunk(marks, batchAnswers) {
		if err == nil {
			err = s.transact(nil, func(w *session) error { return w.putMarks(some) })
		}
	}
	if err != nil || log.IsExport {
		return total, err
	}
	return total, s.set(logSetting+log.Summary.Checksum, []byte{1})
}

// hasImported knows a log that was finished before, however it was saved. An export's checksum leaves out its marks.
func (s *session) hasImported(log *data.Log) (bool, error) {
	if log.IsExport {
		return false, nil
	}
	for _, prefix := range []string{logSetting, earlierImportSetting} {
		if found, err := s.setting(prefix + log.Summary.Checksum); found != nil || err != nil {
			return true, err
		}
	}
	moved, err := s.marked(importMark(log.Summary.Checksum))
	return len(moved) > 0, err
}

// logged is a learner of a log.
type logged struct {
	learner
	number int32
}

// learnersOf lists them in the order of the tables, which then grow a page at a time.
func (s *Store) learnersOf(log *data.Log) ([]logged, error) {
	learners := make([]logged, len(log.Learners))
	for i, id := range log.Learners {
		l, err := s.find(id)
		if err != nil {
			return nil, err
		}
		learners[i] = logged{l, int32(i)}
	}
	slices.SortFunc(learners, func(a, b logged) int { return bytes.Compare(a.key[:], b.key[:]) })
	for i := 1; i < len(learners); i++ {
		if a, b := learners[i-1], learners[i]; a.key == b.key {
			return nil, fmt.Errorf("%q and %q are one learner to the store: spell them alike", log.Learners[a.number],
				log.Learners[b.number])
		}
	}
	return learners, nil
}

func keysOf(learners []logged) (keys []key) {
	for _, l := range learners {
		keys = append(keys, l.key)
	}
	return keys
}

func namesOf(learners []logged) (rows []row) {
	for _, l := range learners {
		if l.name != nil {
			rows = append(rows, row{l.key[:], l.name})
		}
	}
	return rows
}
