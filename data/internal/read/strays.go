package read

import (
	"fmt"
	"math"
	"slices"
)

// KindOfTime is the unit in which a number is a date of our era, or "".
func KindOfTime(n float64) string {
	switch {
	case n >= FirstSerialDay && n <= LastSerialDay:
		return "days"
	case (n > 1e7 && n < 1e8 || n > 1e13 && n < 1e14) && IsKnown(compactDate(n)):
		return "ymd"
	}
	return EpochUnit(n)
}

// DropStrays forgets the few times that lie far from all the others, such as 99999999999 or 0001-01-01,
// so that they decide nothing. One that is only in another unit is converted. The unit may be "".
// It returns a note, or "".
func (c *Clock) DropStrays(unit string) string {
	dates := c.Numbers == 0
	if KindOfTime(c.Least.Value) != "" && KindOfTime(c.Least.Value) == KindOfTime(c.Greatest.Value) {
		return ""
	}
	counts := func(t float64) bool { return t > 0 || dates && IsKnown(t) }
	kind := KindOfTime(c.median(counts))
	if dates && kind != "ms" || unit != "" && !dates && unit != kind {
		return ""
	}
	// Times from a start of their own may be anything small, and only a huge one would change their unit.
	isUsual, gap := func(t float64) bool { return KindOfTime(t) == kind }, 1.25
	if kind == "" {
		isUsual, gap = func(t float64) bool { return t <= LastUnix }, 100
	}
	var odd []int
	total, low, high := 0, math.Inf(1), math.Inf(-1)
	for row := range c.Times.Len() {
		t := *c.Times.At(row)
		if !counts(t) {
			continue
		}
		total++
		if isUsual(t) {
			low, high = min(low, t), max(high, t)
		} else {
			odd = append(odd, row)
		}
	}
	converted := func(t float64) float64 {
		const year = 365 * 24 * 60 * 60
		perSecond := unitsPerSecond[kind]
		t *= perSecond / unitsPerSecond[EpochUnit(t)]
		if !dates && t > low-year*perSecond && t < high+year*perSecond {
			return t
		}
		return NoTime
	}
	strays := 0
	for _, row := range odd {
		if t := *c.Times.At(row); t > low/gap && t < high*gap {
			return ""
		} else if !IsKnown(converted(t)) {
			strays++
		}
	}
	if len(odd) == 0 || strays > 0 && (total < 5 || strays > max(total/10, 1)) {
		return ""
	}
	for _, row := range odd {
		*c.Times.At(row) = converted(*c.Times.At(row))
	}
	example := c.Greatest
	if example.Value <= high {
		example = c.Least
	}
	c.Least.Value, c.Greatest.Value = low, high
	if strays == 0 {
		return "the Unix times are in several units, and each is read in its own"
	}
	return example.Place.Wrap(fmt.Errorf("a time lies far from the others, and is taken as missing (%d in all)",
		strays)).Error()
}

// median is that of a thousand or so of the times that count.
func (c *Clock) median(counts func(float64) bool) float64 {
	var sample []float64
	for row := 0; row < c.Times.Len(); row += c.Times.Len()/1000 + 1 {
		if t := *c.Times.At(row); counts(t) {
			sample = append(sample, t)
		}
	}
	slices.Sort(sample)
	if len(sample) == 0 {
		return 0
	}
	return sample[(len(sample)-1)/2]
}
