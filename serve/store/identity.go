package store

import (
	"crypto/sha256"
	"strconv"
	"time"

	"golang.org/x/text/unicode/norm"

	"cldkt-gpu/data"
)

// This file makes keys and marks of what data.Answer says is the same. They are stored, so changing one changes the
// format.

func (r Record) id() string { return norm.NFC.String(r.ID) }

func (r Record) moment() string { return strconv.FormatInt(r.Time.UnixMilli(), 10) }

// question is the event, less its outcome.
func (r Record) question() string {
	r.Correct = false
	return r.Event()
}

// hash tells nothing of the learner to anyone who cannot give all of its texts.
func (k key) hash(texts ...string) []byte {
	sum := sha256.Sum256(data.AppendTexts(append(make([]byte, 0, 128), k[:]...), texts...))
	return sum[:len(key{})]
}

// indexKey starts as the learner's key does, so that their entries share pages.
func (k key) indexKey(texts ...string) []byte {
	hash := k.hash(texts...)
	copy(hash, k[:4])
	return hash
}

func (k key) idKey(id string) []byte {
	if id == "" {
		return nil
	}
	return k.indexKey(Record{ID: id}.id())
}

func (k key) tieKey(r Record) []byte { return k.indexKey(r.moment(), r.Content()) }

// erasureMark says that a whole learner was deleted. Its number is the time.
func (k key) erasureMark() []byte { return k.hash("erased") }

// deletionsMark counts the deletions of an answer's id, and revisionMark has its latest revision.
func (k key) deletionsMark(r Record) []byte { return k.hash("deletions", r.id()) }
func (k key) revisionMark(r Record) []byte  { return k.hash("revision", r.id()) }

// importMark stands for a log, by its checksum.
func importMark(checksum string) []byte { return key{}.hash("imported", checksum) }

// retryMark stands for a request, which gives an id, a time or both. A deleted answer that is sent again
// with another outcome, item, skill or time has another mark, and so can be put right. The number says which
// deletion of its id this was.
func (k key) retryMark(r Record) []byte {
	moment := ""
	if !r.Time.IsZero() {
		moment = r.moment()
	}
	return k.hash("retry", r.id(), moment, r.Content())
}

// retryMarks are those of every request that would be a retry of a stored answer.
func (k key) retryMarks(r Record) [][]byte {
	if r.ID == "" {
		return [][]byte{k.retryMark(r)}
	}
	noID := r
	noTime := Record{
		ID: r.ID, Answer: data.Answer{Question: data.Question{Skills: r.Skills, Item: r.Item}, Correct: r.Correct},
	}
	noID.ID = ""
	return [][]byte{k.retryMark(r), k.retryMark(noID), k.retryMark(noTime)}
}

// logMark stands for a row of a log, by its id or else its time. Its number counts such answers that were deleted.
func (k key) logMark(r Record) []byte {
	if r.ID != "" {
		return k.hash("logged id", r.id(), r.Event())
	}
	return k.hash("logged time", r.moment(), r.Event())
}

// placeMark stands for a row with neither id nor time. Its number is the latest place in the history, from 1, at which
// such an answer was deleted.
func (k key) placeMark(r Record) []byte { return k.hash("logged place", r.Event()) }

// logMarks are those of every row that a log may have for a stored answer.
func (k key) logMarks(r Record) [][]byte {
	regraded := r
	regraded.Correct = !r.Correct
	marks := [][]byte{k.logMark(r), k.logMark(regraded)}
	add := func(at time.Time, correct bool) {
		row := Record{Answer: r.Answer}
		row.Time, row.Correct = at, correct
		marks = append(marks, k.logMark(row))
	}
	for _, c := range toTheDay {
		add(c.ofStored(r.Time), r.Correct)
	}
	for _, c := range toTheSecond {
		add(c.ofStored(r.Time), !r.Correct)
	}
	add(time.Time{}, r.Correct)
	return marks
}

// marksToFit are those that would show a row to be deleted. Its time may be finer than the stored one was.
func (k key) marksToFit(row Record) [][]byte {
	marks := [][]byte{k.logMark(row)}
	if whole := cutToSecond(row.Time); row.ID == "" && !whole.Equal(row.Time) {
		row.Time = whole
		marks = append(marks, k.logMark(row))
	}
	return marks
}
