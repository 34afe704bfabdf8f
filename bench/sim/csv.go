package sim

import (
	"encoding/csv"
	"io"
	"iter"
	"strconv"
	"strings"
)

// Header starts every log.
const Header = "user_id,item_id,skill_id,timestamp,correct\n"

// Style is how a log is written. Its zero value gives rows such as u7,q12,s2~~s3,1600000000,1.
type Style struct {
	// Name spells an id of the kind "u", "q" or "s".
	Name func(kind string, number int) string
	// Time spells Unix seconds.
	Time func(int64) string
	// RowPerSkill writes an answer once for each of its skills, as ASSIST2009 does.
	RowPerSkill bool
}

// Numbers is a Name that gives bare numbers.
func Numbers(_ string, number int) string { return strconv.Itoa(number) }

// NoTime is a Time that leaves its column empty.
func NoTime(int64) string { return "" }

// Write writes answers as CSV.
func (s Style) Write(w io.Writer, answers iter.Seq[Answer]) error {
	if s.Name == nil {
		s.Name = func(kind string, number int) string { return kind + strconv.Itoa(number) }
	}
	if s.Time == nil {
		s.Time = func(seconds int64) string { return strconv.FormatInt(seconds, 10) }
	}
	out := csv.NewWriter(w)
	_ = out.Write(strings.Split(strings.TrimSpace(Header), ",")) // Error reports any failure
	for a := range answers {
		var skills []string
		for _, skill := range a.Skills {
			skills = append(skills, s.Name("s", skill))
		}
		if !s.RowPerSkill || skills == nil {
			skills = []string{strings.Join(skills, "~~")}
		}
		correct := "0"
		if a.Right {
			correct = "1"
		}
		for _, cell := range skills {
			_ = out.Write([]string{s.Name("u", a.Learner), s.Name("q", a.Item), cell, s.Time(a.Time), correct})
		}
	}
	out.Flush()
	return out.Error()
}

// CSV is a class's log in this style.
func (s Style) CSV(c Class) string {
	var text strings.Builder
	_ = s.Write(&text, c.All()) // a builder cannot fail
	return text.String()
}

// CSV is the log in the plain style.
func (c Class) CSV() string { return Style{}.CSV(c) }
