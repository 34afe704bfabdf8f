package data

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"cldkt-gpu/data/internal/read"
	"cldkt-gpu/data/internal/source"
)

// ExportColumn is the column by which a store's export is known. It holds the store's Reading as JSON in the first
// row, and in rows with no learner whatever else the store needs.
const ExportColumn = source.ExportColumn

// Reading is all that decides which answers a file gives. A store keeps it, and its exports hand it on to the models
// that are trained on them.
type Reading = read.Reading

// Reading is how the log was read, less anything that could name a learner.
func (s Summary) Reading() Reading {
	return Reading{Protocol: string(s.Protocol), ItemsAsSkills: s.ItemsAsSkills, Schema: s.ForModel().Schema}
}

// asTrained describes a model that reads files so.
func asTrained(r Reading) *Summary {
	s := &Summary{Protocol: Protocol(r.Protocol), ItemsAsSkills: r.ItemsAsSkills, Schema: r.Schema}
	if !r.ItemsAsSkills {
		s.Skills = 1
	}
	return s
}

// Import is a log's files on their way into a store.
type Import struct {
	// Digest is the same for the same files and options, whatever the model.
	Digest string

	listing source.Listing
	options Options
}

// OpenImport hashes files, without reading their rows. Close the result.
func OpenImport(paths []string, o Options) (_ *Import, err error) {
	i := &Import{options: o}
	i.options.KeepAnswerIDs = true
	defer func() {
		if err != nil {
			i.Close()
		}
	}()
	for _, path := range paths {
		if err := i.listing.AddPath(path); err != nil {
			return nil, err
		}
	}
	files, err := i.listing.Digest()
	if err != nil {
		return nil, err
	}
	if _, err := o.wishes(); err != nil {
		return nil, err
	}
	given, err := json.Marshal([]any{files, o.Protocol, o.Format, o.Sheet, o.Columns, o.Spelling, o.Rules,
		o.Rules.ExactIDs})
	i.Digest = fmt.Sprintf("%x", sha256.Sum256(given))
	return i, err
}

// Close frees the files.
func (i *Import) Close() { i.listing.Close() }

// Read goes by the first earlier reading that was made for files with these columns, and returns its place. With
// none it goes by Options.Trained, and returns None. The user's own options win over both.
func (i *Import) Read(earlier []Reading) (_ *Log, place int, err error) {
	groups, o := make([]uint8, len(i.listing.Inputs)), i.options
	place = None
	for n, reading := range earlier {
		trial := i.options
		trial.Trained = asTrained(reading)
		wishes, err := trial.wishes()
		if err != nil {
			continue
		}
		if survey, err := wishes.Survey(&i.listing, groups); err == nil && survey.Fits(reading.Schema) {
			o, place = trial, n
			break
		}
	}
	b, err := NewBuilder(o)
	if err != nil {
		return nil, place, err
	}
	log, err := b.read(&i.listing, groups)
	return log, place, err
}
