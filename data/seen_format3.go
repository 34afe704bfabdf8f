package data

import (
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"slices"

	"cldkt-gpu/internal/parallel"
)

// stretches is how models of formats 2 and 3 know their fitted answers. Each key is a hash of an id with the answers
// that lead up to some point of its history, and maps to how many followed. There is a key after 4, 8 and 16 answers,
// after every stretch, and at the end.
type stretches map[uint64]uint32

// stretch is the most answers that one key covers.
const stretch = 32

// in counts each learner's first answers that were fitted.
func (s stretches) in(l *Log, trained *Summary) []int {
	// The sum is a polynomial in the last stretch of answers, so the oldest can be taken out.
	const base = 0x9e3779b97f4a7c15
	leaving := uint64(1)
	for range stretch {
		leaving *= base
	}
	counts, m := make([]int, len(l.Learners)), l.newMarker(trained)
	parallel.Do(len(counts), func(learner int) {
		var last [stretch]uint64
		var sum uint64
		text := append(make([]byte, 8), ID(l.Learners[learner])...)
		from, to := l.Rows(int32(learner))
		for n, total := 1, to-from; n <= total; n++ {
			answer := m.hashForStretch(from + n - 1)
			sum = sum*base + answer - last[n%stretch]*leaving
			last[n%stretch] = answer
			binary.LittleEndian.PutUint64(text, sum)
			digest := sha256.Sum256(text)
			// Two learners may well start alike, so an early key counts only if the log ends before the next.
			after, found := s[binary.LittleEndian.Uint64(digest[:])]
			if found && (after == 0 || n >= stretch || total < n+min(n, int(after))) {
				counts[learner] = max(counts[learner], min(n+int(after), total))
			}
		}
	})
	return counts
}

func (m marker) hashForStretch(row int) uint64 {
	x := m.sets[m.SkillSet[row]+1] + uint64(m.Outcome[row]) + 1
	if m.items != nil {
		x += 3 * m.question(row)
	}
	if m.timed {
		x += uint64(m.Time[row]/1000) << 2
	}
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	return x ^ x>>27
}

func (s stretches) bytes() (packed []byte) {
	for _, key := range slices.Sorted(maps.Keys(s)) {
		packed = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(packed, key), s[key])
	}
	return packed
}

func stretchesFrom(packed []byte) stretches {
	const size = 12
	s := make(stretches, len(packed)/size)
	for ; len(packed) >= size; packed = packed[size:] {
		s[binary.LittleEndian.Uint64(packed)] = binary.LittleEndian.Uint32(packed[8:])
	}
	return s
}
