package data

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Read reads files as one log.
func Read(paths []string, o Options) (*Log, error) {
	if len(paths) != 1 {
		return nil, errors.New("give one file")
	}
	f, err := os.Open(paths[0])
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return ReadFrom(paths[0], f, o)
}

// ReadSplit reads published train, validation and test files.
func ReadSplit(_, _, _ []string, _ uint64, _ Options) (*Log, Split, error) {
	return nil, Split{}, errors.New("published splits cannot be read yet")
}

// ParseTime reads one time as Unix milliseconds.
func ParseTime(text string) (int64, error) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n * 1000, nil
	}
	t, err := time.Parse(time.RFC3339, text)
	return t.UnixMilli(), err
}

// ReadFrom reads a log from a stream. The name is for messages.
func ReadFrom(name string, r io.Reader, o Options) (*Log, error) {
	buffered := bufio.NewReader(r)
	r = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		z, err := gzip.NewReader(r)
		if err != nil {
			return nil, err
		}
		r = z
	}
	rows, err := csv.NewReader(r).ReadAll()
	if err != nil || len(rows) < 2 {
		return nil, fmt.Errorf("%s: no answers", name)
	}
	cell := func(row []string, column string) string {
		if i := slices.Index(rows[0], column); i >= 0 {
			return row[i]
		}
		return ""
	}
	l := &Log{Protocol: cmp.Or(o.Protocol, Answers), SetStart: []int32{0}}
	ids := map[*[]string]map[string]int32{&l.Learners: {}, &l.Skills: {}, &l.Items: {}}
	intern := func(names *[]string, s string) int32 {
		id, ok := ids[names][s]
		if !ok {
			id = int32(len(*names))
			ids[names][s], *names = id, append(*names, s)
		}
		return id
	}
	count := map[string]int{}
	for _, row := range rows[1:] {
		count[row[0]]++
	}
	var skills [][]int32
	for i, row := range rows[1:] {
		if l.Protocol == Paper && count[row[0]] < 5 {
			continue
		}
		var set []int32
		for s := range strings.SplitSeq(cell(row, "skill_id"), "_") {
			set = append(set, intern(&l.Skills, s))
		}
		item, stamp, n := cell(row, "item_id"), cell(row, "timestamp"), len(skills)
		if int(intern(&l.Learners, row[0])) == len(l.Start) {
			l.Start = append(l.Start, int32(n))
			if f := cell(row, "fold"); f != "" {
				l.Fold = append(l.Fold, f[0]-'0')
			}
		} else if l.Protocol == Answers && item != "" && item == cell(rows[i], "item_id") && stamp == cell(rows[i], "timestamp") &&
			cell(row, "correct") == cell(rows[i], "correct") && !slices.Contains(skills[n-1], set[0]) {
			skills[n-1] = append(skills[n-1], set...)
			continue
		}
		skills, l.Order = append(skills, set), append(l.Order, int32(i))
		l.Outcome = append(l.Outcome, cell(row, "correct")[0]-'0')
		if item != "" {
			l.Item = append(l.Item, intern(&l.Items, item))
		}
		if t, err := ParseTime(stamp); stamp != "" && err == nil {
			l.Time = append(l.Time, t)
		}
	}
	l.Start = append(l.Start, int32(len(skills)))
	var sets []string
	ids[&sets] = map[string]int32{}
	for _, set := range skills {
		slices.Sort(set)
		l.SkillSet = append(l.SkillSet, intern(&sets, fmt.Sprint(set)))
		if len(sets) == len(l.SetStart) {
			l.SetSkills = append(l.SetSkills, set...)
			l.SetStart = append(l.SetStart, int32(len(l.SetSkills)))
		}
	}
	l.Summary = Summary{Protocol: l.Protocol, Learners: len(l.Learners), Skills: len(l.Skills), Items: len(l.Items), Answers: l.Len(), HasTime: l.Time != nil}
	return l, nil
}
