package train

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"cldkt-gpu/data"
	"cldkt-gpu/model"
)

// plan is all that decides a run's result, but for the device.
type plan struct {
	Config   model.Config  `json:"config"`
	Protocol data.Protocol `json:"protocol"`
	Answers  int           `json:"answers"`
	Checksum string        `json:"checksum"`
	Split    string        `json:"split"`
	Layout   string        `json:"layout"`
}

func newPlan(config model.Config, log data.Summary, split, layout string) plan {
	return plan{config, log.Protocol, log.Answers, log.Checksum, split, layout}
}

func (j Job) plan() plan { return newPlan(j.Config, j.Log.Summary, j.Split.By.String(), j.layout()) }

// layout is a checksum of the split and of how ids are numbered, which the log's own leaves out. The
// rows of the weights follow from them.
func (j Job) layout() string {
	hash := sha256.New()
	learners, skills, items := j.Log.AsWritten()
	fmt.Fprintf(hash, "%q %q %q %d %d %d", learners, skills, items, j.Split.Train, j.Split.Valid, j.Split.Test)
	return fmt.Sprintf("%.16x", hash.Sum(nil))
}

// Mismatch lists how a job differs from the one that it would go on from.
type Mismatch []string

func (m Mismatch) Error() string { return strings.Join(m, "; ") }

func (p plan) follows(old plan) error {
	var differences Mismatch
	compare := func(name string, was, is any) {
		if was != is {
			differences = append(differences, fmt.Sprintf("%s was %v and is now %v", name, was, is))
		}
	}
	compare("--protocol", old.Protocol, p.Protocol)
	if len(differences) == 0 && old.Checksum != p.Checksum {
		differences = append(differences, fmt.Sprintf("the data differs (%d answers then, %d now)", old.Answers, p.Answers))
	}
	compare("the split", old.Split, p.Split)
	compare("--model", old.Config.Model, p.Config.Model)
	if old.Config.Model == p.Config.Model {
		for _, s := range model.Settings {
			compare("--"+s.Name, s.Of(old.Config), s.Of(p.Config))
		}
	}
	switch {
	case len(differences) > 0:
		return differences
	case old != p:
		return Mismatch{"the rows are in another order, or the learners are split another way"}
	}
	return nil
}
