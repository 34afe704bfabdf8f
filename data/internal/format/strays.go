package format

import (
	"fmt"
	"math"
	"slices"
)

// kindOfTime is the unit in which a number is a date of our era, or "".
func kindOfTime(n float64) string {
	switch {
	case n >= firstSerialDay && n <= lastSerialDay:
		return "days"
	case (n > 1e7 && n < 1e8 || n > 1e13 && n < 1e14) && IsKnown(compactDate(n)):
		return "ymd"
	}
	return epochUnit(n)
}

// dropStrays forgets the few times that lie far from all the others, such as 99999999999 or 0001-01-01,
// so that they decide nothing. One that is only in another unit is converted. It returns a note, or "".
func (c *clock) dropStrays() string {
	dates := c.numbers == 0
	if c.trained.RelativeTimes || kindOfTime(c.least.value) != "" && kindOfTime(c.least.value) == kindOfTime(c.greatest.value) {
		return ""
	}
	counts := func(t float64) bool { return t > 0 || dates && IsKnown(t) }
	kind := kindOfTime(c.median(counts))
	if dates && kind != "ms" || c.unit != "" && !dates && c.unit != kind {
		return ""
	}
	// Times from a start of their own may be anything small, and only a huge one would change their unit.
	isUsual, gap := func(t float64) bool { return kindOfTime(t) == kind }, 1.25
	if kind == "" {
		isUsual, gap = func(t float64) bool { return t <= lastUnix }, 100
	}
	var odd []int
	total, low, high := 0, math.Inf(1), math.Inf(-1)
	for row := range c.times.Len() {
		if t := *c.times.At(row); !counts(t) {
			continue
		} else if total++; isUsual(t) {
			low, high = min(low, t), max(high, t)
		} else {
			odd = append(odd, row)
		}
	}
	converted := func(t float64) float64 {
		const year = 365 * 24 * 60 * 60
		perSecond := unitsPerSecond[kind]
		if t *= perSecond / unitsPerSecond[epochUnit(t)]; !dates && t > low-year*perSecond && t < high+year*perSecond {
			return t
		}
		return NoTime
	}
	strays := 0
	for _, row := range odd {
		if t := *c.times.At(row); t > low/gap && t < high*gap {
			return ""
		} else if !IsKnown(converted(t)) {
			strays++
		}
	}
	if len(odd) == 0 || strays > 0 && (total < 5 || strays > max(total/10, 1)) {
		return ""
	}
	for _, row := range odd {
		*c.times.At(row) = converted(*c.times.At(row))
	}
	example := c.greatest
	if example.value <= high {
		example = c.least
	}
	c.least.value, c.greatest.value = low, high
	if strays == 0 {
		return "the Unix times are in several units, and each is read in its own"
	}
	return example.place.wrap(fmt.Errorf("a time lies far from the others, and is taken as missing (%d in all)", strays)).Error()
}

// median is that of a thousand or so of the times that count.
func (c *clock) median(counts func(float64) bool) float64 {
	var sample []float64
	for row := 0; row < c.times.Len(); row += c.times.Len()/1000 + 1 {
		if t := *c.times.At(row); counts(t) {
			sample = append(sample, t)
		}
	}
	if slices.Sort(sample); len(sample) == 0 {
		return 0
	}
	return sample[(len(sample)-1)/2]
}
