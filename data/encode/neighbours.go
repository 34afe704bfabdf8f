package encode

import (
	"math/rand/v2"
	"slices"

	"cldkt-gpu/internal/tensorfile"
	"cldkt-gpu/ops"
)

// The most neighbours that are sampled for an item and for a skill.
const maxPlaces, itemsPerSkill = ops.MaxPoolInputs - 1, 10

// Neighbours adds the PlaceColumns, from a fixed sample of the graph that joins each item to its skills.
// An item's own neighbours are the skills on the row that asks it.
var Neighbours = StageKind{"neighbours", 0, func(*Pipeline) Stage { return &neighbours{} }}

type neighbours struct {
	// Places is the most skills that an answer has, up to maxPlaces. An answer with fewer skills repeats them.
	Places int
	// Items lists, for each skill, some items that have it.
	Items [][]int32
}

// PlaceColumns returns the columns that list an answer's skill in one place, and that skill's items.
func PlaceColumns(place int) (skill, items int) {
	return basicColumns + 2*place, basicColumns + 2*place + 1
}

// Places counts the pairs of PlaceColumns.
func (p *Pipeline) Places() int { return (len(p.IDs()) - basicColumns) / 2 }

func (n *neighbours) survey(e *Encoder, learners []int32, seed uint64) {
	*n = neighbours{Places: 1, Items: make([][]int32, len(e.pipeline.Skills.Names)+1)}
	joined := map[[2]int32]bool{}
	for _, answer := range e.log.RowsOf(learners) {
		skills, item := e.skillsOf(e.asked(answer)), e.itemOf(e.asked(answer))
		n.Places = max(n.Places, min(len(skills), maxPlaces))
		for _, skill := range skills {
			if edge := [2]int32{skill, item}; item >= 0 && !joined[edge] {
				joined[edge] = true
				n.Items[skill] = append(n.Items[skill], item)
			}
		}
	}
	rng := rand.New(rand.NewPCG(seed, 0))
	for skill, all := range n.Items {
		rng.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		n.Items[skill] = all[:min(len(all), itemsPerSkill)]
	}
}

// columns follow the keys of the skill column, one pair for each place.
func (n *neighbours) columns(skills ops.Column) (columns []ops.Column) {
	for place := range n.Places {
		skill := ops.Column{Keys: skills.Keys, Places: skills.Places, Start: []int32{0}}
		items := ops.Column{Keys: skills.Keys, Places: skills.Places, Start: []int32{0}}
		for set := range len(skills.Start) - 1 {
			// The model's order, as a log's own order would change a prediction from file to file.
			sorted := slices.Sorted(slices.Values(skills.Members[skills.Start[set]:skills.Start[set+1]]))
			id := sorted[place%len(sorted)]
			skill.Members = append(skill.Members, id)
			items.Members = append(items.Members, n.Items[id]...)
			skill.Start = append(skill.Start, int32(len(skill.Members)))
			items.Start = append(items.Start, int32(len(items.Members)))
		}
		columns = append(columns, skill, items)
	}
	return columns
}

func (n *neighbours) ids(p *Pipeline) []int {
	return slices.Repeat([]int{len(p.Skills.Names) + 1, len(p.Items.Names)}, n.Places)
}

func (*neighbours) fit(*fitting) {}

func (n *neighbours) stored() tensorfile.Contents {
	return tensorfile.Contents{Records: map[string]any{"neighbours": n}}
}

func (n *neighbours) suits(p *Pipeline) bool {
	unknown := func(item int32) bool { return item < 0 || int(item) >= len(p.Items.Names) }
	return n.Places >= 1 && n.Places <= maxPlaces && len(n.Items) == len(p.Skills.Names)+1 &&
		!slices.ContainsFunc(slices.Concat(n.Items...), unknown)
}
