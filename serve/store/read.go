package store

import (
	"cmp"
	"database/sql"
	"math"
	"slices"
	"sync/atomic"
)

// Version stands for the first answers of a history, up to some point. The zero value is its start.
type Version struct {
	Answers        int
	digest         int64
	moment, number int64 // of the last of them
	stamp          uint64
}

// After is the version that also has the next record.
func (v Version) After(r Record) Version {
	return Version{Answers: v.Answers + 1, digest: v.digest + r.checksum, moment: r.Time.UnixMilli(), number: r.number}
}

func (v Version) is(h *head) bool { return int64(v.Answers) == h.answers && v.digest == h.digest }

// Changes is what a reader of a history lacks.
type Changes struct {
	// Diverged says that the history no longer starts as it did, after a late answer or a deletion. Ask
	// again from an earlier version.
	Diverged bool
	Records  []Record
	Version  Version
}

// Since returns the answers that follow a version. An unknown learner has an empty history.
func (s *Store) Since(id string, known Version) (Changes, error) {
	l, err := s.find(id)
	if err != nil {
		return Changes{}, err
	}
	stamp := s.stamps.of(l.key)
	if unchanged, err := s.isCurrent(l.key, known, stamp); unchanged || err != nil {
		return Changes{Version: known}, err
	}
	h := &history{head: head{learner: learner{key: l.key}}, from: known}
	if err := s.reader.read(h); err != nil {
		return Changes{}, err
	}
	version, whole := h.version()
	if !whole && known.Answers > 0 {
		return Changes{Diverged: true}, nil
	} else if !whole {
		return Changes{}, errUnsound
	}
	if h.answers > 0 && h.learn(l) {
		// A store that cannot be written is still read, and the next read tries again.
		_ = s.transact([]key{l.key}, func(w *session) error { return w.exec(putName, row{l.key[:], l.name}) })
	}
	version.stamp = stamp
	return Changes{Records: h.records, Version: version}, nil
}

var putName = &statement{"bytea bytea", `with g (learner, name) as (GIVEN)
	update cldkt_learners as l set name = g.name from g where l.learner = g.learner`}

var errUnsound = damaged("a learner's answers do not match their checksum")

// history is a learner's head, and their answers after some version, as of one moment.
type history struct {
	head
	from    Version
	records []Record
}

// version reports whether the answers add up to the head. Then none before them has changed, and none is damaged.
func (h *history) version() (v Version, whole bool) {
	v = h.from
	for _, r := range h.records {
		v = v.After(r)
	}
	return v, v.is(&h.head)
}

var getHistory = &statement{"bigint bytea bigint bigint", `with g (n, learner, moment, number) as (GIVEN)
	select g.n, a.moment, a.number, a.body, ` + headColumns + `
	from g left join cldkt_learners l on l.learner = g.learner
	left join cldkt_answers a on a.learner = g.learner and (a.moment, a.number) > (g.moment, g.number)`}

// read fills in histories that have a key and a version to start from.
func (s *session) read(histories ...*history) error {
	rows := make([]row, len(histories))
	for i, h := range histories {
		rows[i] = (row{int64(i), h.key[:], h.from.moment, h.from.number})
		if h.from.Answers == 0 {
			rows[i][2] = int64(math.MinInt64)
		}
	}
	var (
		n              int64
		moment, number sql.NullInt64
		body           sql.RawBytes
		found          head
	)
	err := s.query(getHistory, rows, append([]any{&n, &moment, &number, &body}, found.columns()...), func() error {
		h := histories[n]
		found.key = h.key
		h.head = found
		if !moment.Valid {
			return nil
		}
		r, err := decode(moment.Int64, number.Int64, body)
		h.records = append(h.records, r)
		return err
	})
	for _, h := range histories {
		slices.SortFunc(h.records, func(a, b Record) int {
			return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.number, b.number))
		})
	}
	return err
}

// readWhole returns whole histories, which may be damaged.
func (s *session) readWhole(learners []key) ([]*history, error) {
	histories := make([]*history, len(learners))
	for i, k := range learners {
		histories[i] = &history{head: head{learner: learner{key: k}}}
	}
	return histories, s.read(histories...)
}

func (s *Store) isCurrent(k key, v Version, stamp uint64) (bool, error) {
	if s.stamps != nil || v.Answers == 0 {
		return stamp != 0 && v.stamp == stamp, nil
	}
	p := &probe{key: k, known: v}
	err := s.probes.do(p)
	return p.current, err
}

// stamps holds, for each bucket of learners, the number of the last transaction that wrote to it. A store's
// only writer can tell from it that a learner has not changed, with no query. No stamp is zero.
type stamps struct {
	transactions uint64 // under the store's writing lock
	buckets      [math.MaxUint16 + 1]atomic.Uint64
}

func (s *stamps) of(k key) uint64 {
	if s == nil {
		return 0
	}
	return s.buckets[k.bucket()].Load() + 1
}

// next is the stamp that the transaction under way will give its learners.
func (s *stamps) next() uint64 {
	if s == nil {
		return 0
	}
	return s.transactions + 2
}

func (s *stamps) advance(learners []key) {
	if s == nil {
		return
	}
	s.transactions++
	for _, k := range learners {
		s.buckets[k.bucket()].Store(s.transactions)
	}
}

// probe asks whether a version is still a learner's whole history.
type probe struct {
	key     key
	known   Version
	current bool
}

var getVersion = &statement{"bigint bytea", `with g (n, learner) as (GIVEN)
	select g.n, l.answers, l.digest from g join cldkt_learners l on l.learner = g.learner`}

func (s *Store) probeGroup(probes []*probe) error {
	rows := make([]row, len(probes))
	for i, p := range probes {
		rows[i] = row{int64(i), p.key[:]}
	}
	var n int64
	var h head
	return s.reader.query(getVersion, rows, []any{&n, &h.answers, &h.digest}, func() error {
		probes[n].current = probes[n].known.is(&h)
		return nil
	})
}
