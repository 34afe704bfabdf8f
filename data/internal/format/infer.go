package format

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"cldkt-gpu/data/internal/source"
)

// infer settles by their cells the roles that names left open.
func (l *layout) infer(o Options) {
	l.inferComparison(o)
	if l.format.lines == nil && !l.format.lists && !o.keepsOldReading() && (l.hasOutcome() || l.refused[correctRole]) {
		l.inferTime(o)
	}
	l.inferLearner()
}

func (l *layout) sampleOf(r role) []string { return l.all[l.columns[r][0]].sample }

// inferComparison takes responses that are not outcomes to be what the learner answered, given a key.
func (l *layout) inferComparison(o Options) {
	if l.has(correctRole) && l.open(answerRole) {
		isResponse := strings.HasPrefix(plainName(l.name(correctRole)), "response") || l.questions != nil && l.format.questions == nil
		if o.asks(answerKeyRole) || isResponse && o.passScore() == nil && o.rules().Right == nil && !all(l.sampleOf(correctRole), isRightOrWrong) {
			if l.offerUnasked(answerKeyRole, answerKeyRole.usual()...); l.has(answerKeyRole) {
				l.columns[answerRole], l.columns[correctRole] = l.columns[correctRole], nil
			}
		}
	}
	if l.has(correctRole) && o.asks(answerRole) && !o.asks(correctRole) {
		l.offerUnasked(answerKeyRole, answerKeyRole.usual()...)
		l.columns[correctRole] = nil
	}
	if l.has(correctRole) || l.refused[correctRole] && !o.asks(answerRole) {
		l.columns[answerRole], l.columns[answerKeyRole] = nil, nil
	}
}

// inferLearner does without a column of learners only where the format has none, or none could be one.
func (l *layout) inferLearner() {
	if l.offer(userRole, l.format.learner...); !l.open(userRole) {
		return
	}
	possible, implied := slices.DeleteFunc(l.unused(), func(place int) bool { return place >= len(l.own) }), fileColumn
	if l.questions != nil {
		implied = rowColumn
		possible = slices.DeleteFunc(possible, func(place int) bool {
			return isCovariate(l.all[place].name) || !mostlyDistinct(l.all[place].sample)
		})
	}
	switch {
	case len(possible) == 0:
		l.offer(userRole, implied)
		l.notes = append(l.notes, fmt.Sprintf("no column names the learner, so each %s is one", implied[1:]))
	case len(possible) == 1 && l.questions != nil:
		l.columns[userRole] = possible
	}
}

// These match plain names.
var (
	timeName      = regexp.MustCompile(`time|date|datum|fecha|day|stamp|epoch|when|ed(at|on)?$|^ts?$`)
	clockName     = regexp.MustCompile(`time$|clock|hour|zeit|heure|hora`)
	durationName  = regexp.MustCompile(`response|spent|elapsed|total|duration|reaction`)
	numberingName = regexp.MustCompile(`(id|no|nr|number|code|key)$|phone|session|seed|hash`)
	// otherEvent is the date of something that is not the answer.
	otherEvent = regexp.MustCompile(`birth|^dob$|born|enrol|regist|signup|joined|^due|deadline|deploy|publish|releas|expir|export|` +
		`(user|student|learner|account|item|question|problem|exercise|course).*(creat|updat|modif|added)`)
)

// inferTime takes a column of dates that no name gave away. It also looks past a column called "time" that
// holds only times of day, or durations.
func (l *layout) inferTime(o Options) {
	places := l.unused()
	if l.has(timeRole) && plainName(l.name(timeRole)) == "time" && !o.asks(timeRole) && o.Trained.Columns[timeRole.String()] != l.name(timeRole) &&
		all(l.sampleOf(timeRole), func(cell string) bool { n, ok := parseNumber(cell); return isClock(cell) || ok && n < firstSerialDay }) {
		places = append(places, l.columns[timeRole]...)
	} else if !l.open(timeRole) {
		return
	}
	var dates, clocks []int
	for _, place := range places {
		c, name := l.all[place], plainName(l.all[place].name)
		switch cells := slices.DeleteFunc(slices.Clone(c.sample), IsMissing); {
		case len(cells) == 0 || !l.mayGive(place, timeRole) || otherEvent.MatchString(name):
		case holdsDates(name, cells, l.kind == source.Workbook):
			dates = append(dates, place)
		case clockName.MatchString(name) && !durationName.MatchString(name) && all(cells, isClock):
			clocks = append(clocks, place)
		}
	}
	if len(dates) > 1 {
		l.fail(fmt.Errorf("several columns hold dates (%s): name the time of the answer with --columns time=NAME, or give time=none",
			quoteAll(namesOf(pick(l.all, dates)))))
	} else if len(dates) == 1 {
		if len(clocks) == 1 && all(l.all[dates[0]].sample, isDayAlone) {
			dates = append(dates, clocks[0])
		}
		l.columns[timeRole], l.guessed[timeRole] = dates, true
		l.notes = append(l.notes, fmt.Sprintf("the times are from %s, the only column of dates; if they are not those of the answers, "+
			"give --columns time=none", Quote(l.name(timeRole))))
	}
}

func (l *layout) mayGive(place int, r role) bool {
	return slices.ContainsFunc(l.sections, func(s section) bool {
		return place >= s.offset && place < s.offset+len(s.names) && slices.Contains(s.gives, r)
	})
}

var (
	// dateLike spares most text the trial of every layout.
	dateLike  = regexp.MustCompile(`\d[-/. ]\w+[-/. ]\d\d|[A-Za-z]{3} \d\d?,? \d{4}|^\d{8}T`)
	codeLike  = regexp.MustCompile(`^\d\d?[.-]\d\d?[.-]\d\d$`)
	clockLike = regexp.MustCompile(`(?i)^\d\d?:\d\d(:\d\d([.,]\d+)?)?\s?([AP]M)?$`)
)

// isClock also takes a spreadsheet's time of day, which is a fraction.
func isClock(cell string) bool {
	n, ok := parseNumber(cell)
	return clockLike.MatchString(cell) || ok && n > 0 && n < 1
}

func isDayAlone(cell string) bool {
	if n, ok := parseNumber(cell); ok {
		return kindOfTime(n) == "days" && n == math.Trunc(n)
	}
	return !strings.Contains(cell, ":")
}

// holdsDates forgives a few cells, so that they are refused by their line and do not hide the column. Any
// large number could be a Unix time, so numbers need more to go by.
func holdsDates(name string, cells []string, inWorkbook bool) bool {
	var dates dateParser
	named, varied, spare := timeName.MatchString(name), mostlyDistinct(cells), min(len(cells)/5, 3)
	for _, cell := range cells {
		var isDate bool
		if n, ok := parseNumber(cell); ok {
			kind := kindOfTime(n)
			isDate = kind != "" && !numberingName.MatchString(name) &&
				(named && (kind != "days" || inWorkbook || strings.Contains(name, "da")) || varied && (kind == epochUnit(n) || inWorkbook && n != math.Trunc(n)))
		} else if dateLike.MatchString(cell) && (named || !codeLike.MatchString(cell)) {
			_, isDate = dates.parse(cell)
		}
		if !isDate {
			if spare--; spare < 0 {
				return false
			}
		}
	}
	return true
}

// all reports whether every cell that is filled passes a test.
func all(cells []string, test func(string) bool) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return !IsMissing(cell) && !test(cell) })
}

func mostlyDistinct(cells []string) bool {
	return 2*len(slices.Compact(slices.Sorted(slices.Values(cells)))) > len(cells)
}
