package model

import (
	"hash/fnv"
	"slices"

	"golang.org/x/text/unicode/norm"

	"cldkt-gpu/data/features"
)

// Question is a question in the user's own ids. Any of its parts may be missing.
type Question struct {
	Skills []string
	Item   string
	Time   int64 // Unix milliseconds
}

// posed is a Question looked up in the model. Its slices are reused.
type posed struct {
	features.Question
	names  []string // of the distinct skills
	skills []int32
	item   int32
}

func (m *Model) poseByName(p *posed, q Question) {
	p.names, p.skills, p.Skills = p.names[:0], p.skills[:0], p.Skills[:0]
	if len(q.Skills) == 0 && m.Data.ItemsAsSkills {
		q.Skills = []string{q.Item}
	}
	for _, name := range q.Skills {
		if key := keyOf(name); name != "" && !slices.Contains(p.Skills, key) {
			p.names, p.skills, p.Skills = append(p.names, name), append(p.skills, m.skillID(name)), append(p.Skills, key)
		}
	}
	if len(p.skills) == 0 {
		p.skills = append(p.skills, int32(len(m.Skills.Names)))
	}
	p.item, p.Item, p.HasItem, p.Time = m.Items.ID(q.Item), keyOf(q.Item), q.Item != "", q.Time
	m.complete(&p.Question, p.skills, p.item, &m.Difficulties)
}

// keyOf tells names apart without a vocabulary, so that unknown ones still have gaps and counts.
func keyOf(name string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(norm.NFC.String(name)))
	return hash.Sum64()
}
