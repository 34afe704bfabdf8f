package store

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/text/unicode/norm"

	"cldkt-gpu/data"
	"cldkt-gpu/live"
)

// Every key of a learner starts with a hash of their id, so that they lie together. Then comes
//
//	answerKey, time, number of the write     an answer
//	headKey                                  the Version, on the page of the latest answer
//	idKey, a hash of the answer's id         that answer's key
const (
	answerKey = iota
	headKey
	idKey
)

const hashSize = 16

func hashOf(id string) []byte {
	sum := sha256.Sum256([]byte(norm.NFC.String(id)))
	return sum[:hashSize:hashSize]
}

// timeBias makes times before 1970 sort first.
const timeBias = 1 << 63

func appendTime(key []byte, t time.Time) []byte {
	return binary.BigEndian.AppendUint64(key, uint64(t.UnixMilli())^timeBias)
}

func timeOf(key []byte) time.Time {
	return time.UnixMilli(int64(binary.BigEndian.Uint64(key[hashSize+1:]) ^ timeBias)).UTC()
}

// Record is a stored answer.
type Record struct {
	// ID is the client's own name for the answer, if it gave one.
	ID string
	live.Answer
}

// content is the same for two answers that differ at most in id, time, spelling and the order of their skills.
func (r Record) content() string {
	skills := make([]string, len(r.Skills))
	for i, skill := range r.Skills {
		skills[i] = data.ID(skill)
	}
	slices.Sort(skills)
	return fmt.Sprintf("%t%q%q", r.Correct, data.ID(r.Item), skills)
}

// encode gives the outcome and then each string after its length. JSON would mangle ids that are not UTF-8.
func (r Record) encode() []byte {
	value := []byte{0}
	if r.Correct {
		value[0] = 1
	}
	for _, text := range append([]string{r.ID, r.Item}, r.Skills...) {
		value = append(binary.AppendUvarint(value, uint64(len(text))), text...)
	}
	return value
}

var errDamaged = errors.New("the store is damaged")

func decode(key, value []byte) (r Record, err error) {
	var texts []string
	for at := 1; at < len(value); {
		length, size := binary.Uvarint(value[at:])
		if at += size; size <= 0 || length > uint64(len(value)-at) {
			return r, errDamaged
		}
		texts, at = append(texts, string(value[at:][:length])), at+int(length)
	}
	if len(texts) < 2 || len(key) != hashSize+1+16 {
		return r, errDamaged
	}
	r.ID, r.Item, r.Skills, r.Correct = texts[0], texts[1], texts[2:], value[0] == 1
	r.Time = timeOf(key)
	return r, nil
}
