package store

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"cldkt-gpu/data"
	"cldkt-gpu/internal/option"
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

// ImportFiles is Import of files, which no later model can make mean something else: the same files are passed
// over, and others with their columns are read as they were. Accept sees the log first, and whether it is of a kind
// that the store knows.
func (s *Store) ImportFiles(ctx context.Context, paths []string, o data.Options,
	accept func(log *data.Log, known bool) error) (Imported, error) {
	files, err := data.OpenImport(paths, o)
	if err != nil {
		return Imported{}, err
	}
	defer files.Close()
	if done, err := s.reader.setting(importSetting + files.Digest); err != nil || done != nil {
		return Imported{Before: true}, err
	}
	var total Imported
	for _, part := range files.Parts() {
		imported, err := s.importPart(ctx, part, o.Trained, accept)
		total.add(imported)
		if err != nil {
			return total, err
		}
	}
	return total, s.set(importSetting+files.Digest, []byte{1})
}

func (s *Store) importPart(ctx context.Context, files *data.Import, model *data.Summary,
	accept func(log *data.Log, known bool) error) (none Imported, _ error) {
	kept, err := s.reader.customs()
	if err != nil {
		return none, err
	}
	log, place, err := files.Read(kept.Imports)
	if err != nil {
		return none, err
	}
	if log.Len() == 0 && !log.IsExport {
		return none, nil
	}
	known := place != data.None || log.IsExport
	// Only a model that was trained on a store of an earlier release has no columns.
	if !known && !files.HasOptions && model != nil && len(model.Columns) == 0 {
		earlier, err := s.reader.earlierImports()
		if err != nil {
			return none, err
		}
		if len(earlier) > 0 && !slices.Contains(earlier, log.Summary.Checksum) {
			return none, option.Errorf("an earlier release imported into this store, and neither the store nor the " +
				"model says how that log was read: give its reading flags once more or, if it needs none, its {Format}")
		}
	}
	if err := accept(log, known); err != nil {
		return none, err
	}
	err = s.amend(func(_ *session, kept *customs, used bool) error {
		if !used && model != nil {
			kept.ExactLearners = model.IDs == data.ExactIDs
		}
		return nil
	})
	if err != nil {
		return none, err
	}
	return s.Import(ctx, log)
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

// maxImports is how many kinds of file a store remembers.
const maxImports = 16

func (s *Store) rememberReading(log *data.Log) error {
	if log.IsExport {
		return nil
	}
	reading := log.Summary.Reading()
	return s.amend(func(_ *session, kept *customs, _ bool) error {
		others := slices.DeleteFunc(kept.Imports, func(other data.Reading) bool {
			return other.Format == reading.Format && maps.Equal(other.Columns, reading.Columns)
		})
		kept.Imports = slices.Insert(others[:min(len(others), maxImports-1)], 0, reading)
		return nil
	})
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
