package model

import (
	"math/rand/v2"
	"slices"

	"cldkt-gpu/data"
	"cldkt-gpu/ops"
)

// The most neighbours that are sampled for an item and for a skill.
const maxPlaces, itemsPerSkill = ops.MaxPoolInputs - 1, 10

// Neighbours is a fixed sample of the graph that joins each item to its skills. It comes from the
// training learners alone. An item's own neighbours are the skills on the row that asks it.
type Neighbours struct {
	// Places is the most skills that an answer has, up to maxPlaces. An answer with fewer skills repeats them.
	Places int
	// Items lists, for each skill, some items that have it.
	Items [][]int32
}

// PlaceColumns returns the columns that list an answer's skill in one place, and that skill's items.
// They exist for a Definition with Neighbours.
func PlaceColumns(place int) (skill, items int) { return columns + 2*place, columns + 2*place + 1 }

func (m *Model) sampleNeighbours(log *data.Log, learners []int32) Neighbours {
	n := Neighbours{Places: 1, Items: make([][]int32, len(m.Skills.Names)+1)}
	skills, items := m.skillColumn(log), m.itemColumn(log)
	joined := map[[2]int32]bool{}
	for answer := range answersOf(log, learners) {
		n.Places = max(n.Places, min(len(skills.IDs(answer)), maxPlaces))
		for _, skill := range skills.IDs(answer) {
			for _, item := range items.IDs(answer) {
				if edge := [2]int32{skill, item}; !joined[edge] {
					joined[edge], n.Items[skill] = true, append(n.Items[skill], item)
				}
			}
		}
	}
	rng := rand.New(rand.NewPCG(uint64(m.Config.Seed), 0))
	for skill, all := range n.Items {
		rng.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		n.Items[skill] = all[:min(len(all), itemsPerSkill)]
	}
	return n
}

// columns follow the keys of the skill column, one pair for each place.
func (n Neighbours) columns(skills ops.Column) (columns []ops.Column) {
	for place := range n.Places {
		skill, items := ops.Column{Keys: skills.Keys, Start: []int32{0}}, ops.Column{Keys: skills.Keys, Start: []int32{0}}
		for set := range len(skills.Start) - 1 {
			// The model's order, as a log's own order would change a prediction from file to file.
			sorted := slices.Sorted(slices.Values(skills.Members[skills.Start[set]:skills.Start[set+1]]))
			id := sorted[place%len(sorted)]
			skill.Members, items.Members = append(skill.Members, id), append(items.Members, n.Items[id]...)
			skill.Start, items.Start = append(skill.Start, int32(len(skill.Members))), append(items.Start, int32(len(items.Members)))
		}
		columns = append(columns, skill, items)
	}
	return columns
}

// fits reports whether a graph read from a file suits the model.
func (n Neighbours) fits(m *Model) bool {
	if !m.definition.Neighbours {
		return n.Places == 0
	}
	unknown := func(item int32) bool { return item < 0 || int(item) >= len(m.Items.Names) }
	return n.Places >= 1 && n.Places <= maxPlaces && len(n.Items) == len(m.Skills.Names)+1 &&
		!slices.ContainsFunc(slices.Concat(n.Items...), unknown)
}
