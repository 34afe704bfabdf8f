package sniff

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"cldkt-gpu/data/internal/read"
	"cldkt-gpu/data/internal/source"
	"cldkt-gpu/internal/option"
)

// ParseTime reads one time as Unix milliseconds. Where the text does not show its unit, or the order of day and
// month, they are the schema's.
func ParseTime(s read.Schema, text string) (int64, error) {
	text = strings.TrimSpace(text)
	clock := read.NewClock("")
	if err := clock.Add(text, read.Place{}); err != nil {
		return 0, err
	}
	if !read.IsKnown(*clock.Times.At(0)) {
		return 0, read.NotATime(text)
	}
	t := timing{Clock: &clock, remembered: s}
	if err := t.resolve(); err != nil {
		return 0, err
	}
	return int64(*clock.Times.At(0)), nil
}

// timing is what is known of a column of times.
type timing struct {
	*read.Clock
	remembered read.Schema
	// holdsDates says that the column is known to, so that its numbers may be a spreadsheet's.
	holdsDates bool
	// keepsStrays says that no time is a mistake, however far from the others.
	keepsStrays bool

	unit, order string
	relative    bool
	// assumed says that nothing showed the unit, and strays is a note on the times that were set aside.
	assumed bool
	strays  string
}

// resolve decides how the times are spelled, and turns them into milliseconds.
func (t *timing) resolve() (err error) {
	if t.Numbers == 0 {
		t.unit, t.order = "", cmp.Or(t.Order, t.remembered.Spelling.DateOrder)
		err = t.ResolveDates(t.order)
	}
	if !t.remembered.RelativeTimes && !t.keepsStrays {
		t.strays = t.DropStrays(t.unit)
	}
	if t.Numbers == 0 {
		return err
	}
	if t.unit == "" {
		if err := t.guessUnit(); err != nil {
			return err
		}
	}
	t.relative, err = t.ResolveNumbers(t.unit)
	return err
}

func (t *timing) guessUnit() error {
	least, greatest := min(t.Least.Value, t.Greatest.Value), t.Greatest.Value
	leastUnit, greatestUnit := read.EpochUnit(least), read.EpochUnit(greatest)
	serial, remembered := least >= read.FirstSerialDay && greatest <= read.LastSerialDay, t.remembered.Spelling.TimeUnit
	switch {
	case t.remembered.RelativeTimes && remembered != "" && read.EpochUnit(least/1000) == "":
		t.unit = remembered
	case t.AllCompactDates():
		t.unit = "ymd"
	case leastUnit != "" && leastUnit == greatestUnit:
		t.unit = leastUnit
	case leastUnit != "" && greatestUnit != "":
		return t.Greatest.Place.Wrap(fmt.Errorf(
			"the time %s looks like Unix %s, but %s looks like Unix %s: write them alike, or %s",
			t.Greatest, greatestUnit, t.Least, leastUnit, read.UnitAdvice()))
	case serial && (t.Fractions || t.holdsDates || remembered == "days"):
		t.unit = "days"
	case serial:
		return t.Greatest.Place.Wrap(
			fmt.Errorf("times like %s could be spreadsheet dates or seconds: %s", t.Greatest, read.UnitAdvice()))
	case greatest > read.LastUnix:
		t.unit, t.assumed = cmp.Or(greatestUnit, "ms"), true
	default:
		t.unit, t.assumed = "s", true
	}
	return nil
}

// concludeTimes resolves the log's times. A column that is empty or, as some exports fill it, all zero has none.
func (s *Survey) concludeTimes(clock *read.Clock) error {
	l, schema := s.first, &s.Schema
	t := timing{Clock: clock, remembered: s.wishes.Remembered, unit: schema.Spelling.TimeUnit}
	if s.wishes.Complete {
		t.remembered = s.wishes.Given
	}
	if !clock.HasDates() && clock.Greatest.Value <= 0 && (clock.Numbers == 0 || !t.remembered.RelativeTimes) {
		schema.Spelling.TimeUnit, schema.Spelling.DateOrder = "", ""
		clock.Times.Release()
		return nil
	}
	name := l.name(read.Time)
	t.keepsStrays = s.IsExport
	t.holdsDates = l.kind == source.Workbook || l.guessed[read.Time] || strings.Contains(read.PlainName(name), "date")
	if err := t.resolve(); err != nil {
		return err
	}
	if course := s.Course; course != nil && course.RelativeTimes && clock.HasDates() {
		t.unit, t.relative = course.Spelling.TimeUnit, true // an export writes a count of days as dates
	}
	schema.Spelling.TimeUnit, schema.Spelling.DateOrder = t.unit, t.order
	schema.RelativeTimes, schema.CoarseTimes = t.relative, schema.CoarseTimes || clock.IsCoarse()
	if t.strays != "" {
		s.Notes = append(s.Notes, t.strays)
	}
	if !t.assumed {
		return nil
	}
	s.note("the times are not dates, so their unit is taken to be %q; for another, give {TimeUnit} s, ms, us or ns",
		t.unit)
	// Small numbers in a column called "time" are more often how long an answer took than when it was given.
	const longestDuration = 1e6
	if !s.wishes.asks(read.Time) && read.PlainName(name) == "time" && clock.Greatest.Value < longestDuration {
		s.IfUnsorted = option.Errorf("the column %s could hold durations, not times: give {Columns} time=none if "+
			"it does, or {Columns} time=%s to sort by it", read.Quote(name), name)
	}
	return nil
}

// ConcludeInMemory describes the times that a program gave, which are milliseconds already.
func (s *Survey) ConcludeInMemory(clock *read.Clock) {
	first := clock.Earliest()
	if math.IsInf(first, 1) {
		clock.Times.Release()
		return
	}
	s.Schema.RelativeTimes = read.IsRelative(int64(first))
	s.Schema.CoarseTimes = s.Schema.CoarseTimes || clock.IsCoarse()
	if s.Schema.RelativeTimes {
		s.Schema.Spelling.TimeUnit = "s"
	}
}

// unitInName reads the unit off a column name like time_ms or "Time (s)".
func unitInName(name string) string {
	switch read.PlainName(name[strings.LastIndexAny(name, "_ ([")+1:]) {
	case "ms", "millis", "milliseconds":
		return "ms"
	case "s", "sec", "secs", "seconds":
		return "s"
	}
	return ""
}
