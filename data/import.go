package data

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"cldkt-gpu/data/internal/read"
	"cldkt-gpu/data/internal/sniff"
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
	// HasOptions says that the user chose something of how the files are read.
	HasOptions bool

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
	given := chosenIn(o)
	i.Digest, i.HasOptions = fmt.Sprintf("%x", sha256.Sum256(append(files, given...))), given != chosenIn(Options{})
	return i, nil
}

// chosenIn spells out the user's own choices.
func chosenIn(o Options) string {
	if len(o.Columns) == 0 {
		o.Columns = nil
	}
	// They marshal, as they have been checked.
	text, _ := json.Marshal([]any{o.Protocol, o.Format, o.Sheet, o.Columns, o.Spelling, o.Rules, o.Rules.ExactIDs})
	return string(text)
}

// Parts gives each export that was named by itself, and then the other files. They last as long as the whole.
func (i *Import) Parts() (parts []*Import) {
	part := func(inputs ...source.Input) *Import {
		return &Import{HasOptions: i.HasOptions, options: i.options,
			listing: source.Listing{Inputs: inputs, Others: i.listing.Others}}
	}
	var rest []source.Input
	for _, in := range i.listing.Inputs {
		if alone := part(in); in.Member == "" && alone.isExport() {
			parts = append(parts, alone)
		} else {
			rest = append(rest, in)
		}
	}
	if rest != nil {
		parts = append(parts, part(rest...))
	}
	return parts
}

func (i *Import) isExport() bool {
	defer i.Close()
	survey := i.survey(Options{})
	return survey != nil && survey.IsExport
}

// survey is nil if the files cannot be read so.
func (i *Import) survey(o Options) *sniff.Survey {
	wishes, err := o.wishes()
	if err != nil {
		return nil
	}
	survey, err := wishes.Survey(&i.listing, make([]uint8, len(i.listing.Inputs)))
	if err != nil {
		return nil
	}
	return survey
}

// Close frees the files.
func (i *Import) Close() { i.listing.Close() }

// Read reads a part. It goes by the first earlier reading that was made for files with these columns, and reports
// whether there is one. With none it goes by Options.Trained. The user's own options win over both.
func (i *Import) Read(earlier []Reading) (_ *Log, asEarlier bool, err error) {
	defer i.Close()
	o := i.options
	asEarlier = slices.ContainsFunc(earlier, func(reading Reading) bool {
		// A model that has since been trained with skills needs them, and they make no answer another.
		if model := i.options.Trained; model != nil {
			reading.ItemsAsSkills = reading.ItemsAsSkills && model.ItemsAsSkills
		}
		o.Trained = asTrained(reading)
		survey := i.survey(o)
		return survey != nil && survey.Fits(reading.Schema)
	})
	if !asEarlier {
		o = i.options
	}
	b, err := NewBuilder(o)
	if err != nil {
		return nil, asEarlier, err
	}
	log, err := b.read(&i.listing, make([]uint8, len(i.listing.Inputs)))
	return log, asEarlier, err
}
