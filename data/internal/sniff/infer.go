package sniff

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"cldkt-gpu/data/internal/read"
	"cldkt-gpu/data/internal/source"
	"cldkt-gpu/internal/option"
)

// infer settles by their cells the roles that names left open.
func (l *layout) infer(w Wishes) {
	if w.Complete {
		return
	}
	l.inferComparison(w)
	// A model that took no times from the same columns has no use for a guess.
	asTrained := w.remembers() && w.Remembered.Columns[read.Time.String()] == "" && l.isAsIn(w.Remembered, read.User) &&
		l.isAsIn(w.Remembered, read.Correct)
	if l.lines == nil && l.format.lists == nil && !asTrained && (l.hasOutcome() || l.refused[read.Correct]) {
		l.inferTime(w)
	}
	l.inferLearner()
	l.fail(l.checkSparse())
	if l.questionsGuessed && w.Remembered.Format != wideTable.name {
		l.fail(l.checkQuestions())
	}
}

func (l *layout) sampleOf(r read.Role) []string { return l.all[l.columns[r][0]].sample }

// inferComparison takes responses that are not outcomes to be what the learner answered, given a key.
func (l *layout) inferComparison(w Wishes) {
	if l.has(read.Correct) && l.open(read.Answer) {
		isResponse := strings.HasPrefix(read.PlainName(l.name(read.Correct)), "response") ||
			l.questions != nil && l.format.questions == nil
		if w.asks(read.AnswerKey) || isResponse && w.chosen.Spelling.PassScore == nil && w.chosen.Rules.Right == nil &&
			!all(l.sampleOf(read.Correct), read.IsRightOrWrong) {
			l.offerUnasked(read.AnswerKey, usualNames(read.AnswerKey)...)
			if l.has(read.AnswerKey) {
				l.columns[read.Answer], l.columns[read.Correct] = l.columns[read.Correct], nil
			}
		}
	}
	if l.has(read.Correct) && w.asks(read.Answer) && !w.asks(read.Correct) {
		l.offerUnasked(read.AnswerKey, usualNames(read.AnswerKey)...)
		l.columns[read.Correct] = nil
	}
	if l.has(read.Correct) || l.refused[read.Correct] && !w.asks(read.Answer) {
		l.columns[read.Answer], l.columns[read.AnswerKey] = nil, nil
	}
}

// inferLearner does without a column of learners only where the format has none, or none could be one.
func (l *layout) inferLearner() {
	l.offer(read.User, l.format.learner...)
	if !l.open(read.User) {
		return
	}
	possible := slices.DeleteFunc(l.unused(), func(place int) bool { return place >= len(l.own) })
	implied := read.FileColumn
	if l.questions != nil {
		implied = read.RowColumn
		for _, place := range possible {
			if name := l.all[place].name; countName.MatchString(read.PlainName(name)) {
				l.fail(option.Errorf("the column %s may count the learners who answered so: write a row for each "+
					"of them, or give {Columns} user=@row if each row is one", read.Quote(name)))
			}
		}
		possible = slices.DeleteFunc(possible, func(place int) bool {
			return isCovariate(l.all[place].name) || !mostlyDistinct(l.all[place].sample)
		})
	}
	switch {
	case len(possible) == 0:
		l.offer(read.User, implied)
		l.notes = append(l.notes, fmt.Sprintf("no column names the learner, so each %s is one", implied[1:]))
	case len(possible) == 1 && l.questions != nil && l.labelsRows(possible[0]):
		l.columns[read.User] = possible
	}
}

// labelsRows reports whether a column is where a gradebook has its learners, and holds what could only be labels.
func (l *layout) labelsRows(place int) bool {
	c := l.all[place]
	isText := !slices.ContainsFunc(c.filled(), read.IsNumber)
	return place < l.questions[0].Column && (isText || numberingName.MatchString(read.PlainName(c.name)))
}

// These match plain names.
var (
	timeName      = regexp.MustCompile(`time|date|datum|fecha|day|stamp|epoch|when|ed(at|on)?$|^ts?$`)
	clockName     = regexp.MustCompile(`time$|clock|hour|zeit|heure|hora`)
	durationName  = regexp.MustCompile(`response|spent|elapsed|total|duration|reaction`)
	numberingName = regexp.MustCompile(`(id|no|nr|number|code|key)$|phone|session|seed|hash`)
	countName     = regexp.MustCompile(
		`^(freq(uency|uencies|s)?|counts?|n|n?obs(erved)?|cases|n(um)?(ber)?(of)?(students|learners|persons))$`)
	// otherEvent is the date of something that is not the answer.
	otherEvent = regexp.MustCompile(
		`birth|^dob$|born|enrol|regist|signup|joined|^due|deadline|deploy|publish|releas|expir|export|` +
			`(user|student|learner|account|item|question|problem|exercise|course).*(creat|updat|modif|added)`)
)

// inferTime takes a column of dates that no name gave away. It also looks past a column called "time" that
// holds only times of day, or durations.
func (l *layout) inferTime(w Wishes) {
	places := l.unused()
	isDuration := func(cell string) bool {
		n, ok := read.ParseNumber(cell)
		return isClock(cell) || ok && n < read.FirstSerialDay
	}
	unsure := read.PlainName(l.name(read.Time)) == "time" && !w.asks(read.Time) && !l.isAsIn(w.Remembered, read.Time)
	if unsure && all(l.sampleOf(read.Time), isDuration) {
		places = append(places, l.columns[read.Time]...)
	} else if !l.open(read.Time) {
		return
	}
	var dates, clocks []int
	for _, place := range places {
		c, name := l.all[place], read.PlainName(l.all[place].name)
		switch cells := c.filled(); {
		case len(cells) == 0 || !l.mayGive(place, read.Time) || otherEvent.MatchString(name):
		case holdsDates(name, cells, l.kind == source.Workbook):
			dates = append(dates, place)
		case clockName.MatchString(name) && !durationName.MatchString(name) && all(cells, isClock):
			clocks = append(clocks, place)
		}
	}
	if len(dates) > 1 {
		l.fail(option.Errorf(
			"several columns hold dates (%s): name the time of the answer with {Columns} time=NAME, or give time=none",
			read.QuoteAll(namesOf(pick(l.all, dates)))))
	} else if len(dates) == 1 {
		if len(clocks) == 1 && all(l.all[dates[0]].sample, isDayAlone) {
			dates = append(dates, clocks[0])
		}
		l.columns[read.Time], l.guessed[read.Time] = dates, true
		l.notes = append(l.notes,
			option.Sprintf("the times are from %s, the only column of dates; if they are not those of the answers, "+
				"give {Columns} time=none", read.Quote(l.name(read.Time))))
	}
}

func (l *layout) mayGive(place int, r read.Role) bool {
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
	n, ok := read.ParseNumber(cell)
	return clockLike.MatchString(cell) || ok && n > 0 && n < 1
}

func isDayAlone(cell string) bool {
	if n, ok := read.ParseNumber(cell); ok {
		return read.KindOfTime(n) == "days" && n == math.Trunc(n)
	}
	return !strings.Contains(cell, ":")
}

// holdsDates forgives a few cells, so that they are refused by their line and do not hide the column. Any
// large number could be a Unix time, so numbers need more to go by.
func holdsDates(name string, cells []string, inWorkbook bool) bool {
	var dates read.DateParser
	named, varied, spare := timeName.MatchString(name), mostlyDistinct(cells), min(len(cells)/5, 3)
	for _, cell := range cells {
		var isDate bool
		if n, ok := read.ParseNumber(cell); ok {
			kind := read.KindOfTime(n)
			isDate = kind != "" && !numberingName.MatchString(name) &&
				(named && (kind != "days" || inWorkbook || strings.Contains(name, "da")) ||
					varied && (kind == read.EpochUnit(n) || inWorkbook && n != math.Trunc(n)))
		} else if dateLike.MatchString(cell) && (named || !codeLike.MatchString(cell)) {
			isDate = dates.IsDate(cell)
		}
		if !isDate {
			spare--
			if spare < 0 {
				return false
			}
		}
	}
	return true
}

// all reports whether every cell that is filled passes a test.
func all(cells []string, test func(string) bool) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return !read.IsMissing(cell) && !test(cell) })
}

func mostlyDistinct(cells []string) bool {
	return 2*len(slices.Compact(slices.Sorted(slices.Values(cells)))) > len(cells)
}
