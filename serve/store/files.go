package store

import (
	"context"
	"maps"
	"slices"

	"cldkt-gpu/data"
	"cldkt-gpu/internal/option"
)

// This file keeps what an imported file means, whatever model is serving.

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
	log, asEarlier, err := files.Read(kept.Imports)
	if err != nil {
		return none, err
	}
	if log.Len() == 0 && !log.IsExport {
		return none, nil
	}
	known := asEarlier || log.IsExport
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
