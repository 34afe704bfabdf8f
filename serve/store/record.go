package store

import (
	"crypto/sha256"
	"encoding/binary"
	"time"

	"cldkt-gpu/data"
)

// Record is a stored answer.
type Record struct {
	// ID is the client's own name for the answer, if it gave one.
	ID string
	data.Answer

	// number and checksum are known once the answer is stored.
	number, checksum int64
}

func timeAt(moment int64) time.Time { return time.UnixMilli(moment).UTC() }

// IsUndated says that the answer came from a log with no times, unless the course's times start at zero.
func (r Record) IsUndated() bool { return r.Time.UnixMilli() == 0 }

// encode gives the outcome and then each string after its length. JSON would mangle ids that are not UTF-8.
func (r Record) encode() []byte {
	return data.AppendTexts(data.AppendTexts([]byte{r.Outcome()}, r.ID, r.Item), r.Skills...)
}

func decode(moment, number int64, body []byte) (r Record, err error) {
	texts, whole := make([]string, 0, 3), string(body)
	for at := 1; at < len(body); {
		length, size := binary.Uvarint(body[at:])
		at += size
		if size <= 0 || length > uint64(len(body)-at) {
			texts = nil
			break
		}
		texts = append(texts, whole[at:][:length])
		at += int(length)
	}
	if len(texts) < 2 || body[0] > data.Right {
		return r, damaged("an answer cannot be read")
	}
	r.ID, r.Item, r.Skills, r.Correct = texts[0], texts[1], texts[2:], body[0] == data.Right
	r.Time, r.number, r.checksum = timeAt(moment), number, checksum(moment, number, body)
	return r, nil
}

func checksum(moment, number int64, body []byte) int64 {
	sum := sha256.Sum256(append(binary.AppendVarint(binary.AppendVarint(make([]byte, 0, 128), moment), number),
		body...))
	return int64(binary.BigEndian.Uint64(sum[:]))
}
