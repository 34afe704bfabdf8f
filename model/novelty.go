package model

import (
	"fmt"
	"slices"
	"strings"

	"cldkt-gpu/data"
	"cldkt-gpu/data/encode"
	"cldkt-gpu/internal/option"
)

// nearlyAll is the share of answers that a model must know nothing of for their log to be refused.
const nearlyAll = 0.9

// Novelty says how much of a log is new to the model, or returns "". Scores of a log that is nearly all new look like
// any others and mean nothing, so that is an error unless it is allowed.
func (m *Model) Novelty(log *data.Log, allowUnknown bool) (note string, _ error) {
	var shares []string
	if unknown := m.Skills.Unknown(log.Skills); len(unknown) > 0 && !m.Data.ItemsAsSkills {
		shares = append(shares, shareOf(unknown, log.Skills, "skills"))
	}
	if unknown := m.Items.Unknown(log.Items); len(unknown) > 0 && m.Data.Items > 0 {
		shares = append(shares, shareOf(unknown, log.Items, "items"))
	}
	if shares == nil || m.Accepts(log) != nil { // such a log will be refused for its own reason
		return "", nil
	}
	note = "the model does not know " + strings.Join(shares, ", nor ")
	if float64(m.countStrange(log)) >= nearlyAll*float64(log.Len()) && !allowUnknown {
		return "", option.Errorf("%s: check that the log is of the model's course and spells its ids alike, "+
			"or give {AllowUnknown} to take them as average", note)
	}
	return note + ", and takes them as average", nil
}

func shareOf(unknown, all []string, what string) string {
	return fmt.Sprintf("%d of the log's %d %s (%.3g%%), such as %.60q",
		len(unknown), len(all), what, 100*float64(len(unknown))/float64(len(all)), unknown[0])
}

// countStrange counts the answers that name an item or skills, none of which the model knows.
func (m *Model) countStrange(log *data.Log) (strange int) {
	skills, items := knownOf(m.Skills, log.Skills), knownOf(m.Items, log.Items)
	for answer := range log.Len() {
		item := log.ItemOf(answer)
		names := item != data.None && m.Data.Items > 0 || log.SkillSet[answer] != data.None
		known := item != data.None && items[item] ||
			slices.ContainsFunc(log.SkillsOf(answer), func(skill int32) bool { return skills[skill] })
		if names && !known {
			strange++
		}
	}
	return strange
}

func knownOf(vocabulary encode.Vocabulary, names []string) []bool {
	known := make([]bool, len(names))
	for i, name := range names {
		known[i] = vocabulary.Has(name)
	}
	return known
}
