package store

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"cldkt-gpu/data"
)

// key is a hash that stands for a learner, or for something of theirs.
type key [16]byte

// keyOf is how format 1 knew a learner, and all that it kept of their id.
func keyOf(id string) key {
	sum := sha256.Sum256([]byte(norm.NFC.String(id)))
	return key(sum[:len(key{})])
}

// aliasPrefix and a key make an id for a learner whose own is not known, or cannot be written.
const aliasPrefix = "sha256:"

func (k key) alias() string { return aliasPrefix + hex.EncodeToString(k[:]) }

// bucket spreads learners evenly over 65,536 numbers.
func (k key) bucket() uint16 { return binary.BigEndian.Uint16(k[:]) }

// learner is whom an id names. The name is nil where the key is not its hash.
type learner struct {
	key  key
	name []byte
}

var wasStored = &statement{"bytea bytea", `with g (learner, mark) as (GIVEN)
	select exists (select 1 from cldkt_learners l where l.learner = g.learner)
		or exists (select 1 from cldkt_deletions d where d.mark = g.mark) from g`}

// find takes an id in its one spelling, unless format 1 stored answers under another.
func (s *Store) find(id string) (learner, error) {
	name := s.learnerRules().Spell(id)
	found := learner{key: keyOf(name)}
	for _, spelling := range slices.Compact([]string{id, data.ID(id)}) {
		if spelling == name || keyOf(spelling) == found.key {
			continue
		}
		asSpelled, stored := keyOf(spelling), false
		if err := s.reader.query(wasStored, []row{{asSpelled[:], asSpelled.erasureMark()}}, []any{&stored},
			nil); err != nil || stored {
			return learner{key: asSpelled}, err
		}
	}
	if digits, isAlias := strings.CutPrefix(name, aliasPrefix); isAlias {
		if decoded, err := hex.DecodeString(digits); err == nil && len(decoded) == len(key{}) {
			return learner{key: key(decoded)}, nil
		}
	}
	if name != "" {
		found.name = []byte(name)
	}
	return found, nil
}

// head sums up a learner's answers.
type head struct {
	learner
	answers int64
	// digest is the sum of the answers' checksums. It is the learner's version, and shows damage too.
	digest int64
	// latest is the time of the latest answer, and writes the greatest number given to one.
	latest, writes int64
}

// headColumns reads cldkt_learners as l. A learner who is not there has the zero head.
const headColumns = `l.name, coalesce(l.answers, 0), coalesce(l.digest, 0), coalesce(l.latest, 0), ` +
	`coalesce(l.writes, 0)`

func (h *head) columns() []any { return []any{&h.name, &h.answers, &h.digest, &h.latest, &h.writes} }

// last is zero for an empty history.
func (h *head) last() (t time.Time) {
	if h.answers > 0 {
		t = timeAt(h.latest)
	}
	return t
}

// learn fills in a name that was lacking, and reports whether it did.
func (h *head) learn(l learner) bool {
	lacking := h.name == nil && l.name != nil
	if lacking {
		h.name = l.name
	}
	return lacking
}

var (
	putHead = &statement{"bytea bytea bigint bigint bigint bigint",
		`insert into cldkt_learners GIVEN on conflict (learner) do update
		set name = excluded.name, answers = excluded.answers, digest = excluded.digest,
			latest = excluded.latest, writes = excluded.writes`}
	putAnswer = &statement{"bytea bigint bigint bytea bytea bytea", `insert into cldkt_answers GIVEN`}
)

func (h *head) row() row { return row{h.key[:], h.name, h.answers, h.digest, h.latest, h.writes} }

// append counts an answer in, makes it as it will be read back, and returns its row.
func (h *head) append(r *Record) row {
	moment, body := r.Time.UnixMilli(), r.encode()
	var tieKey []byte
	if h.answers > 0 && moment <= h.latest {
		tieKey = h.key.tieKey(*r)
	} else {
		h.latest = moment
	}
	h.answers++
	h.writes++
	r.Time, r.number, r.checksum = timeAt(moment), h.writes, checksum(moment, h.writes, body)
	h.digest += r.checksum
	return row{h.key[:], moment, h.writes, body, h.key.idKey(r.ID), tieKey}
}
