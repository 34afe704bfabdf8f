package metrics

import (
	"math"
	"slices"
)

// sortScores is slices.Sort for scores that are all numbers. Validation sorts after every epoch, so a long list
// gets a radix sort.
func sortScores(scores []float32) {
	const few, digits = 200, 4
	if len(scores) < few {
		slices.Sort(scores)
		return
	}
	var starts [digits][256]int
	for _, score := range scores {
		key := orderedBits(score)
		for digit := range digits {
			starts[digit][uint8(key>>(8*digit))]++
		}
	}
	from, to := scores, make([]float32, len(scores))
	for digit := range digits {
		next, total := &starts[digit], 0
		for value, count := range next {
			next[value] = total
			total += count
		}
		for _, score := range from {
			value := uint8(orderedBits(score) >> (8 * digit))
			to[next[value]] = score
			next[value]++
		}
		from, to = to, from
	}
}

// orderedBits rises with the score.
func orderedBits(score float32) uint32 {
	bits := math.Float32bits(score)
	return bits ^ (uint32(int32(bits)>>31) | 1<<31)
}
