package data

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
)

// checksum covers the learners' ids, folds and histories. It is the same however a file is saved
// or interleaves its learners, so equal checksums do not promise equal numbering.
func (l *Log) checksum() string {
	learnerIDs, skillIDs, itemIDs := l.AsWritten()
	sets, items, learners := l.hashSets(skillIDs), hashIDs(itemIDs), hashIDs(learnerIDs)
	const flushAt = 4096
	var sum uint64
	digest, text := sha256.New(), make([]byte, 0, 2*flushAt)
	for learner, id := range learners {
		digest.Reset()
		text = binary.LittleEndian.AppendUint64(text[:0], id)
		if l.Fold != nil {
			text = append(text, l.Fold[learner])
		}
		for answer := l.Start[learner]; answer < l.Start[learner+1]; answer++ {
			text = binary.LittleEndian.AppendUint64(append(text, l.Outcome[answer]), sets[l.SkillSet[answer]+1])
			if l.Item != nil && l.Item[answer] != None {
				text = binary.LittleEndian.AppendUint64(text, items[l.Item[answer]])
			}
			if l.Time != nil {
				text = binary.LittleEndian.AppendUint64(text, uint64(l.Time[answer]))
			}
			if len(text) > flushAt {
				digest.Write(text)
				text = text[:0]
			}
		}
		digest.Write(text)
		sum += binary.LittleEndian.Uint64(digest.Sum(text[:0]))
	}
	return fmt.Sprintf("%016x", sum)
}

// AsWritten returns the ids as the file first wrote them, such as 12.0 for 12. Stored checksums are of these.
func (l *Log) AsWritten() (learners, skills, items []string) {
	return l.written.learners.of(l.Learners), l.written.skills.of(l.Skills), l.written.items.of(l.Items)
}

func hashIDs(ids []string) []uint64 {
	hashes := make([]uint64, len(ids))
	for i, id := range ids {
		sum := sha256.Sum256([]byte(ID(id)))
		hashes[i] = binary.LittleEndian.Uint64(sum[:])
	}
	return hashes
}

// hashSets gives set s its hash at s+1, to make room for None. The order of its skills does not matter.
func (l *Log) hashSets(names []string) []uint64 {
	skills, sets := hashIDs(names), make([]uint64, len(l.SetStart))
	for set := range len(l.SetStart) - 1 {
		for _, skill := range l.SetSkills[l.SetStart[set]:l.SetStart[set+1]] {
			sets[set+1] += skills[skill]
		}
	}
	return sets
}
