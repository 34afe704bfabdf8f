package read

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// The values of Spelling.DateOrder.
const (
	DayFirst   = "dmy"
	MonthFirst = "mdy"
)

// dateLayout is one spelling of a date and time, for time.Parse.
type dateLayout struct {
	layout string
	// dayFirst is set where the day and month could be the other way round.
	dayFirst   string
	hasSeconds bool
}

var dateLayouts = sync.OnceValue(func() (layouts []dateLayout) {
	dates := [][2]string{
		{"2006-1-2"}, {"2006/1/2"}, {"2006.1.2"}, {"2.1.2006"}, {"2.1.06"},
		{"1/2/2006", "2/1/2006"}, {"1-2-2006", "2-1-2006"}, {"1/2/06", "2/1/06"},
		{"2 Jan 2006"}, {"2 January 2006"}, {"2-Jan-2006"}, {"2-Jan-06"}, {"Mon, 2 Jan 2006"},
		{"Monday, 2 January 2006"},
		{"Jan 2, 2006"}, {"January 2, 2006"}, {"Jan 2 2006"}, {"January 2 2006"}, {"Monday, January 2, 2006"},
	}
	clocks := []string{""}
	for _, clock := range []string{"15:04:05", "15:04", "3:04:05 PM", "3:04 PM", "3:04:05PM", "3:04PM"} {
		for _, zone := range []string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", " UTC", " GMT"} {
			clocks = append(clocks, " "+clock+zone, "T"+clock+zone, ", "+clock+zone)
		}
	}
	for _, clock := range clocks {
		for _, date := range dates {
			l := dateLayout{layout: date[0] + clock, hasSeconds: strings.Contains(clock, "05")}
			if date[1] != "" {
				l.dayFirst = date[1] + clock
			}
			layouts = append(layouts, l)
		}
	}
	return append(layouts, dateLayout{layout: "20060102T150405Z0700", hasSeconds: true},
		dateLayout{layout: "20060102T150405", hasSeconds: true})
})

// date is a text's readings in Unix milliseconds, NaN where it has none. Both are set, and the
// same, when the order of day and month makes no difference.
type date struct {
	monthFirst, dayFirst float64
	hasSeconds           bool
}

// DateParser tries the layouts that it has met first: a file keeps to one or two.
type DateParser struct {
	met      []dateLayout
	notISO   bool
	day      [len(time.DateOnly)]byte // of the latest ISO time
	midnight int64
}

const longestDate = 64

// isoDate reads the commonest spelling, 2024-01-31 14:05:00, as RFC 3339: package time is several
// times faster for that layout than for any other.
func (p *DateParser) isoDate(text string) (date, bool) {
	if len(text) < len(time.DateTime) || text[4] != '-' || text[10] != ' ' && text[10] != 'T' {
		return date{}, false
	}
	if millis, ok := p.wholeSeconds(strings.TrimSuffix(text, "Z")); ok {
		return date{millis, millis, true}, true
	}
	var buffer [longestDate + 1]byte
	iso := append(buffer[:0], text...)
	iso[10] = 'T'
	if !strings.ContainsAny(text[len(time.DateTime):], "Z+-") {
		iso = append(iso, 'Z')
	}
	var t time.Time
	if t.UnmarshalText(iso) != nil {
		return date{}, false
	}
	return date{float64(t.UnixMilli()), float64(t.UnixMilli()), true}, true
}

// wholeSeconds reads an ISO time with no fraction and no offset. The day is worked out once for each run of it.
func (p *DateParser) wholeSeconds(text string) (millis float64, ok bool) {
	if len(text) != len(time.DateTime) || text[13] != ':' || text[16] != ':' {
		return 0, false
	}
	if day := text[:len(time.DateOnly)]; string(p.day[:]) != day {
		var midnight time.Time
		if midnight.UnmarshalText(append(append(make([]byte, 0, longestDate), day...), "T00:00:00Z"...)) != nil {
			return 0, false
		}
		p.day, p.midnight = [len(time.DateOnly)]byte([]byte(day)), midnight.Unix()
	}
	hour, okHour := ParseDigits(text[11:13])
	minute, okMinute := ParseDigits(text[14:16])
	second, okSecond := ParseDigits(text[17:19])
	return float64(1000 * (p.midnight + 60*(60*hour+minute) + second)), okHour && okMinute && okSecond && hour < 24 &&
		minute < 60 && second < 60
}

// IsDate reports whether a text is a date, in any order of day and month.
func (p *DateParser) IsDate(text string) bool {
	_, ok := p.parse(text)
	return ok
}

func (p *DateParser) parse(text string) (date, bool) {
	if len(text) > longestDate {
		return date{}, false
	}
	if !p.notISO {
		d, ok := p.isoDate(text)
		p.notISO = !ok
		if ok {
			return d, true
		}
	}
	text = withOffset(strings.Map(visible, strings.ToUpper(text))) // browsers put a narrow space before PM
	for i, l := range p.met {
		if d, ok := l.parse(text); ok {
			p.met[0], p.met[i] = l, p.met[0]
			return d, true
		}
	}
	for _, l := range dateLayouts() {
		if d, ok := l.parse(text); ok {
			p.met = slices.Insert(p.met, 0, l)
			return d, true
		}
	}
	return date{}, false
}

// zones are the abbreviations of RFC 822, and Europe's that mean one thing only.
var zones = map[string]string{
	"EST": "-0500", "EDT": "-0400", "CST": "-0600", "CDT": "-0500", "MST": "-0700", "MDT": "-0600", "PST": "-0800",
	"PDT": "-0700",
	"CET": "+0100", "CEST": "+0200", "EET": "+0200", "EEST": "+0300",
}

var offsetFromGMT = regexp.MustCompile(`^(?:GMT|UTC)([+-])(\d\d?):?(\d\d)?$`)

// withOffset writes a zone like EST or GMT+5:30, as Google Forms has them, as package time reads one.
func withOffset(text string) string {
	start := strings.LastIndexByte(text, ' ') + 1
	if offset, named := zones[text[start:]]; named {
		return text[:start] + offset
	}
	if len(text)-start > len("GMT") && text[start] >= 'G' {
		if match := offsetFromGMT.FindStringSubmatch(text[start:]); match != nil {
			return fmt.Sprintf("%s%s%02s%02s", text[:start], match[1], match[2], match[3])
		}
	}
	return text
}

func (l dateLayout) parse(text string) (date, bool) {
	d := date{monthFirst: parseMillis(l.layout, text), hasSeconds: l.hasSeconds}
	d.dayFirst = d.monthFirst
	if l.dayFirst != "" {
		d.dayFirst = parseMillis(l.dayFirst, text)
	}
	return d, IsKnown(d.monthFirst) || IsKnown(d.dayFirst)
}

func parseMillis(layout, text string) float64 {
	t, err := time.ParseInLocation(layout, text, time.UTC)
	if err != nil {
		return NoTime
	}
	return float64(t.UnixMilli())
}
