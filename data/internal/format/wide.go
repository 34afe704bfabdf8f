package format

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// question is a column of a wide table, which has a row for each learner.
type question struct {
	column int
	item   string
	full   float64 // its marks, or 0 if the table does not say
}

// leastQuestions is how many columns of outcomes make a table wide, unasked.
const leastQuestions = 3

var (
	// withMarks is a heading like "Q1 /2" or "Q1 (2 pts)".
	withMarks = regexp.MustCompile(`(?i)^(.+?)\s*(?: /\s*([\d.,]+)|[(\[]([\d.,]+) ?(?:pts?|points?|marks?)\.?[)\]])$`)
	// byPosition is the plain name of a question that is known only by its place in some quiz.
	byPosition = regexp.MustCompile(`^\pL{0,8}\d+[a-z]?$`)
	covariate  = regexp.MustCompile(`^(sex|gender|male|female|age|group|class|year|treat(ment)?|control|condition|weight|pass(ed)?|` +
		`percent(age)?|grade|(raw|sum|final|overall)?(score|marks?|points|result)|total.*|sum|mean|average|comments?|notes?)$`)
)

// isCovariate knows the columns of a gradebook that describe the learner, or sum up their answers.
func isCovariate(name string) bool {
	return covariate.MatchString(plainName(newQuestion(0, name, withMarks).item))
}

// newQuestion takes the item from a pattern's first group, and the marks from any other.
func newQuestion(place int, heading string, pattern *regexp.Regexp) question {
	match := pattern.FindStringSubmatch(heading)
	if match == nil {
		return question{column: place, item: heading}
	}
	full, _ := parseNumber(strings.Join(match[2:], ""))
	return question{place, match[1], full}
}

// questionsAt makes questions of the columns that pass a test. Two with one heading stay two items.
func questionsAt(columns []column, pattern *regexp.Regexp, asks func(place int) bool) (questions []question) {
	met := map[string]int{}
	for place, c := range columns {
		if c.name != "" && asks(place) {
			q := newQuestion(place, c.name, pattern)
			if met[q.item]++; met[q.item] > 1 {
				q.item = fmt.Sprintf("%s (%d)", q.item, met[q.item])
			}
			questions = append(questions, q)
		}
	}
	return questions
}

// patternQuestions are those of a format that has a pattern for their headings.
func patternQuestions(columns []column, pattern *regexp.Regexp) []question {
	return questionsAt(columns, pattern, func(place int) bool { return pattern.MatchString(columns[place].name) })
}

// describesRow reports whether a column has a role that a wide table's rows have too.
func (l *layout) describesRow(place int, o Options) bool {
	return slices.ContainsFunc(allRoles, func(r role) bool {
		return slices.Contains(l.columns[r], place) && (o.asks(r) || r == userRole || r == timeRole || r == orderRole || r == foldRole)
	})
}

// namedQuestions are those of Rules.Wide. It also returns a name that no column has, if there is one.
func (l *layout) namedQuestions(o Options) (_ []question, missing string) {
	named := make([]bool, len(l.own))
	for _, name := range o.rules().Wide {
		found, pattern := l.header.find(name, false), newWords(name)
		if first, last, isRange := strings.Cut(name, ".."); isRange && !slices.Contains(l.header.names, name) {
			found = nil
			if ends := slices.Concat(l.header.find(first, false), l.header.find(last, false)); len(ends) == 2 {
				for place := slices.Min(ends); place <= slices.Max(ends); place++ {
					found = append(found, place)
				}
			}
		} else if strings.Contains(name, "*") {
			found = nil
			for place, c := range l.own {
				if (name == "*" || pattern.has(c.name)) && !l.describesRow(place, o) && !slices.ContainsFunc(wideTable.learner, sameName(c.name)) {
					found = append(found, place)
				}
			}
		}
		for _, place := range found {
			named[place] = true
		}
		if found == nil {
			missing = name
		}
	}
	return questionsAt(l.own, withMarks, func(place int) bool { return named[place] }), missing
}

// seenQuestions are the columns that hold only outcomes or are headed by their marks, and runs of numbers
// headed like Q1, Q2, Q3. It returns nil if the table could be a long one with names of its own.
func (l *layout) seenQuestions(o Options) []question {
	family := func(place int) string { return digitRun.ReplaceAllString(plainName(l.own[place].name), "#") }
	noResponse, right := newWords(o.rules().NoResponse...), newWords(o.rules().Right...)
	scored, members := map[int]bool{}, map[string]int{}
	for place, c := range l.own {
		if c.name == "" || l.describesRow(place, o) || isCovariate(c.name) || slices.ContainsFunc(wideTable.learner, sameName(c.name)) {
			continue
		}
		cells := slices.DeleteFunc(slices.Clone(c.sample), func(cell string) bool { return IsMissing(cell) || noResponse.has(cell) })
		scored[place] = nearlyAll(cells, isRightOrWrong) || slices.ContainsFunc(cells, right.has) || newQuestion(place, c.name, withMarks).full > 0
		if strings.Contains(family(place), "#") && len(cells) > 0 && (scored[place] || nearlyAll(cells, isScore)) {
			members[family(place)]++
		}
	}
	var others []column
	questions := questionsAt(l.own, withMarks, func(place int) bool {
		asks, possible := scored[place]
		if asks = possible && (asks || members[family(place)] >= 2); possible && !asks {
			others = append(others, l.own[place])
		}
		return asks
	})
	asTrained := o.Trained.Format == wideTable.name && l.namesLearners() && !l.has(itemRole) && !l.has(skillRole)
	if o.Format != wideTable.name && !asTrained && l.couldBeLong(questions, others) {
		return nil
	}
	return questions
}

// nearlyAll forgives a row of averages, and a stray word that would otherwise hide a question.
func nearlyAll(cells []string, test func(string) bool) bool {
	return len(slices.DeleteFunc(slices.Clone(cells), test)) <= min(len(cells)/3, max(len(cells)/10, 1))
}

// couldBeLong weighs the questions against the other columns that have no role. A long table has flags
// like hint_used too, but its learners recur, and so does whatever names its items.
func (l *layout) couldBeLong(questions []question, others []column) bool {
	filled, numbered := 0, 0
	for _, q := range questions {
		if digitRun.MatchString(q.item) {
			filled, numbered = filled+1, numbered+1
		} else if slices.ContainsFunc(l.own[q.column].sample, isFilled) {
			filled++
		}
	}
	rowEach, unnumbered := l.namesLearners() && mostlyDistinct(l.sampleOf(userRole)), 2*numbered <= filled
	switch {
	case filled < leastQuestions, l.has(itemRole), l.has(skillRole):
		return true
	case l.hasOutcome(): // which can only be a total
		return !isCovariate(l.name(correctRole)) || l.namesLearners() && !rowEach || unnumbered && others != nil
	case rowEach:
		return unnumbered && filled <= len(others)
	}
	return filled <= len(others) || unnumbered && slices.ContainsFunc(others, func(c column) bool { return !mostlyDistinct(c.sample) })
}

var digitRun = regexp.MustCompile(`\d+`)

func isFilled(cell string) bool { return !IsMissing(cell) }

// areOtherQuizzes reports whether wide tables number their questions, and share a learner. Their Q1 is then
// not one item, as it would be for two classes that sat one quiz.
func areOtherQuizzes(layouts []*layout) bool {
	fileOf := map[string]int{}
	for file, l := range layouts {
		if !l.has(userRole) || len(l.questions) == 0 || !byPosition.MatchString(plainName(l.questions[0].item)) {
			return false
		}
		for _, learner := range l.sampleOf(userRole) {
			if other, met := fileOf[learner]; met && other != file && isFilled(learner) && !isTotal(learner) && !isFullMarks(learner) {
				return true
			}
			fileOf[learner] = file
		}
	}
	return false
}

// isFullMarks knows the row in which a gradebook gives each question's marks.
func isFullMarks(label string) bool {
	return slices.Contains([]string{"pointspossible", "maxpoints", "maxscore", "maxmarks", "maximum", "fullmarks", "outof"}, plainName(label))
}

// eachQuestion gives a wide table's row once for each of its questions.
func (t *table) eachQuestion(add func(*table) error) error {
	label := t.cell(userRole)
	if IsMissing(label) || t.columns[userRole][0] >= len(t.own) {
		label = trim(t.row[0])
	}
	givesMarks := isFullMarks(label)
	t.sumsUp = givesMarks || isTotal(label)
	for i := range t.asked {
		t.question = &t.asked[i]
		t.row[t.impliedAt+3], t.row[t.impliedAt+4] = t.question.item, t.row[t.question.column]
		if givesMarks {
			t.question.full, _ = parseNumber(trim(t.row[t.question.column]))
		}
		t.join()
		if err := add(t); err != nil {
			return err
		}
	}
	return nil
}
