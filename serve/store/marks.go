package store

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

// mark is a hash that recognises something deleted or replaced, and a number that can only grow. What the number
// means is said where each kind of hash is made.
type mark struct {
	hash   []byte
	number int64
}

func marksOf(number int64, hashes ...[]byte) (marks []mark) {
	for _, hash := range hashes {
		marks = append(marks, mark{hash, number})
	}
	return marks
}

// sorted lists each hash once, in an order that tells nothing.
func sorted(marks []mark) []mark {
	slices.SortFunc(marks, func(a, b mark) int {
		return cmp.Or(bytes.Compare(a.hash, b.hash), cmp.Compare(b.number, a.number))
	})
	return slices.CompactFunc(marks, func(a, b mark) bool { return bytes.Equal(a.hash, b.hash) })
}

var (
	putMark = &statement{"bytea bigint", `insert into cldkt_deletions GIVEN
		on conflict (mark) do update set until = excluded.until where excluded.until > cldkt_deletions.until`}
	hasMarks = &statement{text: `select exists (select 1 from cldkt_deletions)`}
	getMarks = &statement{text: `select mark, until from cldkt_deletions`}
	getMark  = &statement{"bigint bytea",
		`with g (n, mark) as (GIVEN) select g.n, d.until from g join cldkt_deletions d on d.mark = g.mark`}
	getSettingNames = &statement{text: `select name from cldkt_settings`}
)

func (s *session) putMarks(marks []mark) error {
	var rows []row
	for _, m := range sorted(marks) {
		rows = append(rows, row{m.hash, m.number})
	}
	return s.exec(putMark, rows...)
}

// marked gives the number of each hash that is stored.
func (s *session) marked(hashes ...[]byte) (map[key]int64, error) {
	rows, found := make([]row, len(hashes)), map[key]int64{}
	for i, hash := range hashes {
		rows[i] = row{int64(i), hash}
	}
	var n, number int64
	return found, s.query(getMark, rows, []any{&n, &number}, func() error {
		found[key(hashes[n])] = number
		return nil
	})
}

// allMarks has one for each log that 0.3.0 or before imported too: format 1 marked no deletion in any other way.
func (s *session) allMarks() ([]mark, error) {
	checksums, err := s.earlierImports()
	if err != nil {
		return nil, err
	}
	var all []mark
	for _, checksum := range checksums {
		all = append(all, mark{hash: importMark(checksum)})
	}
	var m mark
	err = s.query(getMarks, nil, []any{&m.hash, &m.number}, func() error {
		all = append(all, m)
		return nil
	})
	return sorted(all), err
}

func (s *session) earlierImports() (checksums []string, _ error) {
	var name string
	err := s.query(getSettingNames, nil, []any{&name}, func() error {
		if checksum, isLog := strings.CutPrefix(name, earlierImportSetting); isLog {
			checksums = append(checksums, checksum)
		}
		return nil
	})
	return checksums, err
}
