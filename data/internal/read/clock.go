package read

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"cldkt-gpu/internal/chunked"
	"cldkt-gpu/internal/option"
)

// TimeUnits lists the values of Spelling.TimeUnit. Days are a spreadsheet's serial dates, and ymd
// is digits like 20240131 or 20240131235959.
func TimeUnits() []string { return []string{"s", "ms", "us", "ns", "days", "ymd"} }

const (
	millisPerDay   = 24 * 60 * 60 * 1000
	unixSerialDay  = 25569   // 1970 in a spreadsheet
	serialDays1904 = 1462    // between the two epochs that spreadsheets use
	FirstSerialDay = 32874   // 1990
	LastSerialDay  = 73051   // 2100
	firstUnix      = 6e8     // 1989, in seconds: anything smaller counts from some other start
	LastUnix       = 4.2e9   // 2103
	latestMillis   = 2.53e14 // the year 9987
)

var unitsPerSecond = map[string]float64{"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}

// NoTime stands for a row's missing time.
var NoTime = math.NaN()

// IsKnown is false of NoTime.
func IsKnown(time float64) bool { return !math.IsNaN(time) }

// Clock collects a time column. What its numbers count, and which of 01/02 is the day, may show only in the whole
// column, so its Times are as written until Resolve.
type Clock struct {
	Times chunked.List[float64]
	// Numbers counts the times that are written as numbers, and Fractions says that some are not whole.
	Numbers   int
	Fractions bool
	// Least and Greatest are the extremes. Among numbers, Least is the smallest above zero.
	Least, Greatest Extreme
	// Order is that of day and month: as it was given, or as some date shows.
	Order string

	dayZero      float64
	lastNumber   float64
	dates        DateParser
	firstDate    *sighting
	lacksSeconds bool   // so far, in dates
	orderFrom    string // the date that showed it
	undecided    []undecidedDate
	firstUnclear sighting
}

type sighting struct {
	text  string
	place Place
}

// Extreme is a time as it was written, and where.
type Extreme struct {
	Value float64
	Place Place
}

func (e Extreme) String() string { return strconv.FormatFloat(e.Value, 'f', -1, 64) }

// undecidedDate is the day-first reading of a row that holds the month-first one.
type undecidedDate struct {
	row      int
	dayFirst float64
}

// NewClock takes the order of day and month, or "".
func NewClock(order string) Clock {
	return Clock{Order: order, dayZero: unixSerialDay, lacksSeconds: true,
		Least: Extreme{Value: math.Inf(1)}, Greatest: Extreme{Value: math.Inf(-1)}}
}

// NotATime is the error for a text that is none.
func NotATime(text string) error {
	return fmt.Errorf("%s is not a time: write it like 2024-01-31 14:05:00, or as Unix seconds or milliseconds",
		Quote(text))
}

// Add takes in the next row's cell.
func (c *Clock) Add(text string, at Place) error {
	if IsMissing(text) || text == dash || strings.HasPrefix(text, "0000-00-00") {
		c.Times.Add(NoTime)
		return nil
	}
	if n, ok := parseTimeNumber(text); ok {
		c.Numbers++
		c.lastNumber = n
		c.stretch(n, n > 0, at)
		c.Fractions = c.Fractions || n != math.Trunc(n)
		c.Times.Add(n)
	} else if err := c.addDate(text, at); err != nil {
		return err
	}
	if c.Numbers > 0 && c.HasDates() {
		return fmt.Errorf("times are written both as numbers (%s) and as dates (%s): use one kind",
			Extreme{Value: c.lastNumber}, Quote(c.firstDate.text))
	}
	return nil
}

// HasDates reports whether the times are written as dates.
func (c *Clock) HasDates() bool { return c.firstDate != nil }

func (c *Clock) stretch(t float64, mayBeLeast bool, at Place) {
	if t > c.Greatest.Value {
		c.Greatest = Extreme{t, at}
	}
	if mayBeLeast && t < c.Least.Value {
		c.Least = Extreme{t, at}
	}
}

// parseTimeNumber also adds up a spreadsheet's date and time of day, which come from two columns.
func parseTimeNumber(text string) (float64, bool) {
	if n, ok := ParseNumber(text); ok {
		return n, true
	}
	const serialDigits = 5
	if len(text) <= serialDigits || text[serialDigits] != ' ' {
		return 0, false
	}
	date, timeOfDay := text[:serialDigits], text[serialDigits+1:]
	day, ok := ParseDigits(date)
	if !ok || day < FirstSerialDay || day > LastSerialDay {
		return 0, false
	}
	fraction, ok := ParseNumber(timeOfDay)
	return float64(day) + fraction, ok && fraction >= 0 && fraction < 1
}

func (c *Clock) addDate(text string, at Place) error {
	d, ok := c.dates.parse(text)
	if !ok {
		return NotATime(text)
	}
	if c.firstDate == nil {
		c.firstDate = &sighting{strings.Clone(text), at}
	}
	c.lacksSeconds = c.lacksSeconds && !d.hasSeconds
	if c.Order == "" && d.dayFirst != d.monthFirst {
		switch {
		case !IsKnown(d.monthFirst):
			c.Order, c.orderFrom = DayFirst, Quote(text)
		case !IsKnown(d.dayFirst):
			c.Order, c.orderFrom = MonthFirst, Quote(text)
		default:
			if c.undecided == nil {
				c.firstUnclear = sighting{strings.Clone(text), at}
			}
			c.undecided = append(c.undecided, undecidedDate{c.Times.Len(), d.dayFirst})
		}
	}
	millis := d.monthFirst
	if c.Order == DayFirst {
		millis = d.dayFirst
	}
	if !IsKnown(millis) {
		return fmt.Errorf("%s has its day and month the other way round from %s (%s)",
			Quote(text), cmp.Or(c.orderFrom, option.Spell("DateOrder")), c.Order)
	}
	c.stretch(millis, true, at)
	c.Times.Add(millis)
	return nil
}

// ResolveDates settles the dates that have two readings.
func (c *Clock) ResolveDates(order string) error {
	if order == "" && c.undecided != nil {
		return c.firstUnclear.place.Wrap(option.Errorf("in %s the day could be first or second: write the year first, "+
			"or give {DateOrder} dmy or {DateOrder} mdy", Quote(c.firstUnclear.text)))
	}
	if order == DayFirst {
		for _, d := range c.undecided {
			*c.Times.At(d.row) = d.dayFirst
		}
	}
	return nil
}

// ResolveNumbers turns numbers of a unit into milliseconds. It reports whether they count from a start of their own.
func (c *Clock) ResolveNumbers(unit string) (relative bool, _ error) {
	least := min(c.Least.Value, c.Greatest.Value)
	perSecond, counted := unitsPerSecond[unit]
	relative = counted && least/perSecond < firstUnix || unit == "days" && least < FirstSerialDay
	for row := range c.Times.Len() {
		t := c.Times.At(row)
		// Among real dates, 0 and -1 stand for a time that was not recorded.
		if !IsKnown(*t) || !relative && *t <= 0 {
			*t = NoTime
			continue
		}
		written := *t
		switch unit {
		case "days": // to the second, which is all that their digits hold
			*t = math.Round((written-c.dayZero)*millisPerDay/1000) * 1000
		case "ymd":
			*t = compactDate(written)
		default:
			*t = math.Round(written * (1000 / perSecond))
		}
		if !(math.Abs(*t) < latestMillis) {
			at := c.Greatest.Place
			if written != c.Greatest.Value {
				at.line = 0
			}
			return false, at.Wrap(
				fmt.Errorf("%s is not a time in the unit %q: %s", Extreme{Value: written}, unit, UnitAdvice()))
		}
	}
	return relative, nil
}

// UnitAdvice goes with numbers whose unit is in doubt.
func UnitAdvice() string {
	return option.Sprintf("give {TimeUnit} s, ms, us, ns, days (spreadsheet dates) or ymd")
}

// EpochUnit is the unit in which a number is a Unix time of our era, or "".
func EpochUnit(n float64) string {
	for unit, perSecond := range unitsPerSecond {
		if seconds := n / perSecond; seconds >= firstUnix && seconds <= LastUnix {
			return unit
		}
	}
	return ""
}

func compactDate(n float64) float64 {
	digits, layout := strconv.FormatFloat(n, 'f', -1, 64), "20060102150405"
	if len(digits) != len("20060102") && len(digits) != len(layout) || digits < "1990" || digits > "2100" {
		return NoTime
	}
	return parseMillis(layout[:len(digits)], digits)
}

// AllCompactDates reports whether every number is a date like 20240131.
func (c *Clock) AllCompactDates() bool {
	for row := range c.Times.Len() {
		if t := *c.Times.At(row); t > 0 && !IsKnown(compactDate(t)) {
			return false
		}
	}
	return c.Greatest.Value > 0
}

// IsCoarse says of resolved times that two attempts may well share one.
func (c *Clock) IsCoarse() bool {
	if c.HasDates() && c.lacksSeconds {
		return true
	}
	for row := range c.Times.Len() {
		if t := *c.Times.At(row); IsKnown(t) && HasTimeOfDay(int64(t)) {
			return false
		}
	}
	return true
}

// Earliest is the first of the resolved times, or +Inf.
func (c *Clock) Earliest() float64 {
	first := math.Inf(1)
	for row := range c.Times.Len() {
		if t := *c.Times.At(row); t < first {
			first = t
		}
	}
	return first
}

// HasTimeOfDay is false of midnight, which is how a date alone is read.
func HasTimeOfDay(milliseconds int64) bool { return milliseconds%millisPerDay != 0 }

// IsRelative reports whether a time is too early to be a date, and so counts from a start of its own.
func IsRelative(milliseconds int64) bool { return milliseconds < 1000*firstUnix }
