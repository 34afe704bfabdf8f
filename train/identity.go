package train

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"cldkt-gpu/data"
	"cldkt-gpu/internal/option"
	"cldkt-gpu/model"
)

// Identity is all that decides a run's result, but for the device and the program's own code.
type Identity struct {
	Config   model.Config  `json:"config"`
	Protocol data.Protocol `json:"protocol"`
	Answers  int           `json:"answers"`
	// Checksum is the log's. Layout covers what that leaves out: who is in which part of the split, and how ids are
	// numbered. The rows of the weights follow from those.
	Checksum string `json:"checksum"`
	Split    string `json:"split"`
	Layout   string `json:"layout"`
}

// Identity says which run the job is.
func (j Job) Identity() Identity {
	hash := sha256.New()
	learners, skills, items := j.Log.AsWritten()
	fmt.Fprintf(hash, "%q %q %q %d %d %d", learners, skills, items, j.Split.Train, j.Split.Valid, j.Split.Test)
	return newIdentity(j.Config, j.Log.Summary, j.Split.By.String(), fmt.Sprintf("%.16x", hash.Sum(nil)))
}

func newIdentity(config model.Config, log data.Summary, split, layout string) Identity {
	return Identity{config, log.Protocol, log.Answers, log.Checksum, split, layout}
}

// Mismatch lists how a job differs from the one that it would go on from.
type Mismatch []string

func (m Mismatch) Error() string { return strings.Join(m, "; ") }

// Follows returns a Mismatch unless an old run is this one.
func (id Identity) Follows(old Identity) error {
	var differences Mismatch
	compare := func(name string, was, is any) {
		if was != is {
			differences = append(differences, fmt.Sprintf("%s was %v and is now %v", name, was, is))
		}
	}
	compare(option.Spell("Protocol"), old.Protocol, id.Protocol)
	if len(differences) == 0 && old.Checksum != id.Checksum {
		differences = append(differences, fmt.Sprintf("the data differs (%d answers then, %d now)", old.Answers,
			id.Answers))
	}
	compare("the split", old.Split, id.Split)
	compare(option.Spell("Model"), old.Config.Model, id.Config.Model)
	if d, err := model.Lookup(id.Config.Model); err == nil && old.Config.Model == id.Config.Model {
		for _, s := range d.Has() {
			compare(option.Spell(s.Name), s.Of(old.Config), s.Of(id.Config))
		}
	}
	switch {
	case len(differences) > 0:
		return differences
	case old.Layout != id.Layout:
		return Mismatch{"the rows are in another order, or the learners are split another way"}
	}
	return nil
}
