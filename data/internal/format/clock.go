package format

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"cldkt-gpu/internal/chunked"
)

// TimeUnits lists the values of Spelling.TimeUnit. Days are a spreadsheet's serial dates, and ymd
// is digits like 20240131 or 20240131235959.
func TimeUnits() []string { return []string{"s", "ms", "us", "ns", "days", "ymd"} }

const (
	millisPerDay   = 24 * 60 * 60 * 1000
	unixSerialDay  = 25569   // 1970 in a spreadsheet
	serialDays1904 = 1462    // between the two epochs that spreadsheets use
	firstSerialDay = 32874   // 1990
	lastSerialDay  = 73051   // 2100
	firstUnix      = 6e8     // 1989, in seconds: anything smaller counts from some other start
	lastUnix       = 4.2e9   // 2103
	latestMillis   = 2.53e14 // the year 9987
)

var unitsPerSecond = map[string]float64{"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}

// NoTime stands for a row's missing time.
var NoTime = math.NaN()

// IsKnown is false of NoTime.
func IsKnown(time float64) bool { return !math.IsNaN(time) }

// ParseTime reads one time as Unix milliseconds. Where the text does not show its unit, or the
// order of day and month, they are the trained log's.
func (h Habits) ParseTime(text string) (int64, error) {
	text = strings.TrimSpace(text)
	c := newClock(Options{Trained: h})
	if err := c.add(text, place{}); err != nil {
		return 0, err
	} else if !IsKnown(*c.times.At(0)) {
		return 0, notATime(text)
	}
	if err := c.resolve(); err != nil {
		return 0, err
	}
	return int64(*c.times.At(0)), nil
}

// clock collects a time column. What its numbers count, and which of 01/02 is the day, shows only
// in the whole column, so times become Unix milliseconds in resolve.
type clock struct {
	times   chunked.List[float64]
	trained Habits
	unit    string // set before resolve when the user or the format gives it
	dayHint bool   // the column is known to hold dates
	dayZero float64

	dates        dateParser
	firstDate    *sighting
	hasSeconds   bool
	order        string // of day and month
	orderFrom    string // what settled it, for messages
	undecided    []undecidedDate
	firstUnclear sighting

	numbers         int
	lastNumber      float64
	least, greatest extreme // among numbers, least is the smallest above zero
	fractions       bool
	relative        bool // the numbers do not count from 1970
	unitAssumed     bool
	note            string
}

type sighting struct {
	text  string
	place place
}

type extreme struct {
	value float64
	place place
}

func (e extreme) String() string { return strconv.FormatFloat(e.value, 'f', -1, 64) }

// undecidedDate is the day-first reading of a row that holds the month-first one.
type undecidedDate struct {
	row      int
	dayFirst float64
}

func newClock(o Options) clock {
	return clock{
		trained: o.Trained, unit: o.Spelling.TimeUnit, dayZero: unixSerialDay,
		order: o.Spelling.DateOrder, orderFrom: "--date-order",
		least: extreme{value: math.Inf(1)}, greatest: extreme{value: math.Inf(-1)},
	}
}

func notATime(text string) error {
	return fmt.Errorf("%s is not a time: write it like 2024-01-31 14:05:00, or as Unix seconds or milliseconds", Quote(text))
}

func (c *clock) add(text string, at place) error {
	if IsMissing(text) || text == "-" || strings.HasPrefix(text, "0000-00-00") {
		c.times.Add(NoTime)
		return nil
	}
	if n, ok := parseTimeNumber(text); ok {
		c.numbers, c.lastNumber = c.numbers+1, n
		c.stretch(n, n > 0, at)
		c.fractions = c.fractions || n != math.Trunc(n)
		c.times.Add(n)
	} else if err := c.addDate(text, at); err != nil {
		return err
	}
	if c.numbers > 0 && c.firstDate != nil {
		return fmt.Errorf("times are written both as numbers (%s) and as dates (%s): use one kind", extreme{value: c.lastNumber}, Quote(c.firstDate.text))
	}
	return nil
}

func (c *clock) stretch(t float64, mayBeLeast bool, at place) {
	if t > c.greatest.value {
		c.greatest = extreme{t, at}
	}
	if mayBeLeast && t < c.least.value {
		c.least = extreme{t, at}
	}
}

// parseTimeNumber also adds up a spreadsheet's date and time of day, which come from two columns.
func parseTimeNumber(text string) (float64, bool) {
	if n, ok := parseNumber(text); ok {
		return n, true
	}
	const serialDigits = 5
	if len(text) <= serialDigits || text[serialDigits] != ' ' {
		return 0, false
	}
	date, timeOfDay := text[:serialDigits], text[serialDigits+1:]
	day, ok := ParseDigits(date)
	if !ok || day < firstSerialDay || day > lastSerialDay {
		return 0, false
	}
	fraction, ok := parseNumber(timeOfDay)
	return float64(day) + fraction, ok && fraction >= 0 && fraction < 1
}

func (c *clock) addDate(text string, at place) error {
	d, ok := c.dates.parse(text)
	if !ok {
		return notATime(text)
	}
	if c.firstDate == nil {
		c.firstDate = &sighting{strings.Clone(text), at}
	}
	c.hasSeconds = c.hasSeconds || d.hasSeconds
	if c.order == "" && d.dayFirst != d.monthFirst {
		switch {
		case !IsKnown(d.monthFirst):
			c.order, c.orderFrom = dayFirst, Quote(text)
		case !IsKnown(d.dayFirst):
			c.order, c.orderFrom = monthFirst, Quote(text)
		default:
			if c.undecided == nil {
				c.firstUnclear = sighting{strings.Clone(text), at}
			}
			c.undecided = append(c.undecided, undecidedDate{c.times.Len(), d.dayFirst})
		}
	}
	millis := d.monthFirst
	if c.order == dayFirst {
		millis = d.dayFirst
	}
	if !IsKnown(millis) {
		return fmt.Errorf("%s has its day and month the other way round from %s (%s)", Quote(text), c.orderFrom, c.order)
	}
	c.stretch(millis, true, at)
	c.times.Add(millis)
	return nil
}

// resolve turns the column into Unix milliseconds.
func (c *clock) resolve() error {
	if c.numbers > 0 {
		c.note = c.dropStrays()
		return c.resolveNumbers()
	}
	c.unit, c.order = "", cmp.Or(c.order, c.trained.Spelling.DateOrder)
	switch {
	case c.order == dayFirst:
		for _, d := range c.undecided {
			*c.times.At(d.row) = d.dayFirst
		}
	case c.order == "" && c.undecided != nil:
		return c.firstUnclear.place.wrap(fmt.Errorf("in %s the day could be first or second: write the year first, "+
			"or give --date-order dmy or --date-order mdy", Quote(c.firstUnclear.text)))
	}
	c.note = c.dropStrays()
	return nil
}

func (c *clock) resolveNumbers() error {
	if c.unit == "" {
		if err := c.inferUnit(); err != nil {
			return err
		}
	}
	least := min(c.least.value, c.greatest.value)
	perSecond, counted := unitsPerSecond[c.unit]
	c.relative = counted && least/perSecond < firstUnix || c.unit == "days" && least < firstSerialDay
	for row := range c.times.Len() {
		t := c.times.At(row)
		// Among real dates, 0 and -1 stand for a time that was not recorded.
		if !IsKnown(*t) || !c.relative && *t <= 0 {
			*t = NoTime
			continue
		}
		written := *t
		switch c.unit {
		case "days": // to the second, which is all that their digits hold
			*t = math.Round((written-c.dayZero)*millisPerDay/1000) * 1000
		case "ymd":
			*t = compactDate(written)
		default:
			*t = math.Round(written * (1000 / perSecond))
		}
		if !(math.Abs(*t) < latestMillis) {
			err := fmt.Errorf("%s is not a time in the unit %q: %w", extreme{value: written}, c.unit, errWhichUnit)
			if written == c.greatest.value {
				return c.greatest.place.wrap(err)
			}
			return place{file: c.greatest.place.file}.wrap(err)
		}
	}
	return nil
}

var errWhichUnit = errors.New("give --time-unit s, ms, us, ns, days (spreadsheet dates) or ymd")

func (c *clock) inferUnit() error {
	least, greatest := min(c.least.value, c.greatest.value), c.greatest.value
	serial := least >= firstSerialDay && greatest <= lastSerialDay
	switch {
	case c.trained.RelativeTimes && c.trained.Spelling.TimeUnit != "" && epochUnit(least/1000) == "":
		c.unit = c.trained.Spelling.TimeUnit
	case c.allCompactDates():
		c.unit = "ymd"
	case epochUnit(least) != "" && epochUnit(least) == epochUnit(greatest):
		c.unit = epochUnit(least)
	case epochUnit(least) != "" && epochUnit(greatest) != "":
		return c.greatest.place.wrap(fmt.Errorf("the time %s looks like Unix %s, but %s looks like Unix %s: write them alike, or %w",
			c.greatest, epochUnit(greatest), c.least, epochUnit(least), errWhichUnit))
	case serial && (c.fractions || c.dayHint || c.trained.Spelling.TimeUnit == "days"):
		c.unit = "days"
	case serial:
		return c.greatest.place.wrap(fmt.Errorf("times like %s could be spreadsheet dates or seconds: %w", c.greatest, errWhichUnit))
	default:
		c.unit, c.unitAssumed = "s", true
		if greatest > lastUnix {
			c.unit = cmp.Or(epochUnit(greatest), "ms")
		}
	}
	return nil
}

// epochUnit is the unit in which a number is a Unix time of our era, or "".
func epochUnit(n float64) string {
	for unit, perSecond := range unitsPerSecond {
		if seconds := n / perSecond; seconds >= firstUnix && seconds <= lastUnix {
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

func (c *clock) allCompactDates() bool {
	for row := range c.times.Len() {
		if t := *c.times.At(row); t > 0 && !IsKnown(compactDate(t)) {
			return false
		}
	}
	return c.greatest.value > 0
}

// present is false for a column that is empty or, as some exports fill it, all zero.
func (c *clock) present() bool {
	return c.firstDate != nil || c.greatest.value > 0 || c.numbers > 0 && c.trained.RelativeTimes
}

// tellsAttemptsApart says that times are fine enough for two rows with one time to be one event.
func (c *clock) tellsAttemptsApart() bool {
	if c.firstDate != nil && !c.hasSeconds {
		return false
	}
	for row := range c.times.Len() {
		if t := *c.times.At(row); IsKnown(t) && HasTimeOfDay(int64(t)) {
			return true
		}
	}
	return false
}

// HasTimeOfDay is false of midnight, which is how a date alone is read.
func HasTimeOfDay(milliseconds int64) bool { return milliseconds%millisPerDay != 0 }

// IsRelative reports whether a time is too early to be a date, and so counts from a start of its own.
func IsRelative(milliseconds int64) bool { return milliseconds < 1000*firstUnix }

// unitInName reads the unit off a column name like time_ms or "Time (s)".
func unitInName(name string) string {
	switch plainName(name[strings.LastIndexAny(name, "_ ([")+1:]) {
	case "ms", "millis", "milliseconds":
		return "ms"
	case "s", "sec", "secs", "seconds":
		return "s"
	}
	return ""
}
