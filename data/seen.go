package data

import (
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"slices"

	"cldkt-gpu/internal/parallel"
)

// stretch is the most answers that one mark covers: enough that no other learner of the same id and
// course gives the same outcomes by chance.
const stretch = 32

// firstMark is where a history's first mark stands. The next stand at twice the last up to a stretch,
// then at every stretch, and one stands at its end.
const firstMark = 4

// Seen recognises the histories that a model was fitted on, in any later log: whole, cut short, or
// grown longer. It holds no ids, only marks: each is a hash of an id with the answers that lead up to
// some point of its history, and maps to how many answers followed.
type Seen map[uint64]uint32

// See marks these learners' histories.
func (l *Log) See(learners []int32) Seen {
	seen, hasher := Seen{}, l.newHasher(&l.Summary)
	for _, learner := range learners {
		total := l.Length(learner)
		hasher.walk(learner, func(n int) bool {
			return n == total || n%stretch == 0 || n >= firstMark && n < stretch && n&(n-1) == 0
		}, func(n int, mark uint64) { seen[mark] = max(seen[mark], uint32(total-n)) })
	}
	return seen
}

// In returns, for each of these learners, how many of their first answers were seen. Trained describes
// the log that the marks were made from.
func (s Seen) In(l *Log, learners []int32, trained *Summary) []int {
	counts, hasher := make([]int, len(learners)), l.newHasher(trained)
	parallel.Do(len(learners), func(i int) {
		total := l.Length(learners[i])
		hasher.walk(learners[i], func(int) bool { return true }, func(n int, mark uint64) {
			// Two learners may well start alike, so an early mark counts only if the log ends before the next.
			after, found := s[mark]
			if found && (after == 0 || n >= stretch || total < n+min(n, int(after))) {
				counts[i] = max(counts[i], min(n+int(after), total))
			}
		})
	})
	return counts
}

// hasher hashes the columns of a log that the trained log had too.
type hasher struct {
	*Log
	sets, items []uint64
	timed       bool
}

func (l *Log) newHasher(trained *Summary) hasher {
	h := hasher{Log: l, sets: l.hashSets(l.Skills), timed: trained.HasTime && l.Time != nil}
	if trained.Items > 0 {
		h.items = hashIDs(l.Items)
	}
	return h
}

// walk gives the mark after a learner's first n answers, for each n that is wanted.
func (h hasher) walk(learner int32, wanted func(n int) bool, visit func(n int, mark uint64)) {
	// The sum is a polynomial in the last stretch of answers, so the oldest can be taken out.
	const base = 0x9e3779b97f4a7c15
	leaving := uint64(1)
	for range stretch {
		leaving *= base
	}
	var last [stretch]uint64
	var sum uint64
	text := append(make([]byte, 8), ID(h.Learners[learner])...)
	from, to := h.Rows(learner)
	for n := 1; n <= to-from; n++ {
		answer := h.hashAnswer(from + n - 1)
		sum, last[n%stretch] = sum*base+answer-last[n%stretch]*leaving, answer
		if wanted(n) {
			binary.LittleEndian.PutUint64(text, sum)
			digest := sha256.Sum256(text)
			visit(n, binary.LittleEndian.Uint64(digest[:]))
		}
	}
}

func (h hasher) hashAnswer(row int) uint64 {
	x := h.sets[h.SkillSet[row]+1] + uint64(h.Outcome[row]) + 1
	if item := h.ItemOf(row); item != None && h.items != nil {
		x += 3 * h.items[item]
	}
	if h.timed {
		x += uint64(h.Time[row]/1000) << 2 // exports differ in their fractions of a second
	}
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	return x ^ x>>27
}

// markBytes is the size of a stored mark with its count.
const markBytes = 12

// Bytes lists the marks in their own order, which tells nothing of the learners'.
func (s Seen) Bytes() []byte {
	packed := make([]byte, 0, markBytes*len(s))
	for _, mark := range slices.Sorted(maps.Keys(s)) {
		packed = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(packed, mark), s[mark])
	}
	return packed
}

// SeenFrom reads what Bytes gave.
func SeenFrom(packed []byte) Seen {
	s := make(Seen, len(packed)/markBytes)
	for ; len(packed) >= markBytes; packed = packed[markBytes:] {
		s[binary.LittleEndian.Uint64(packed)] = binary.LittleEndian.Uint32(packed[8:])
	}
	return s
}
