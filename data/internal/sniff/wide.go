package sniff

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"cldkt-gpu/data/internal/read"
	"cldkt-gpu/data/internal/source"
	"cldkt-gpu/internal/option"
)

// leastQuestions is how many columns of outcomes make a table wide, unasked.
const leastQuestions = 3

var (
	// withMarks is a heading like "Q1 /2" or "Q1 (2 pts)".
	withMarks = regexp.MustCompile(`(?i)^(.+?)\s*(?: /\s*([\d.,]+)|[(\[]([\d.,]+) ?(?:pts?|points?|marks?)\.?[)\]])$`)
	// byPosition is the plain name of a question that is known only by its place in some quiz.
	byPosition = regexp.MustCompile(`^\pL{0,8}\d+[a-z]?$`)
	covariate  = regexp.MustCompile(
		`^(sex|gender|male|female|age|group|class|year|treat(ment)?|control|condition|weight|pass(ed)?|` +
			`percent(age)?|grade|(raw|sum|final|overall)?(score|marks?|points|result)|total.*|sum|mean|average|` +
			`comments?|notes?|` +
			`absen(t|ces?)|present|attend(ed|ance)|late|excused|complete(d)?|submitted|consent(ed)?)$`)
)

// isCovariate knows the columns of a gradebook that describe the learner, or sum up their answers.
func isCovariate(name string) bool {
	return covariate.MatchString(read.PlainName(newQuestion(0, name, withMarks).Item))
}

// newQuestion takes the item from a pattern's first group, and the marks from any other.
func newQuestion(place int, heading string, pattern *regexp.Regexp) read.Question {
	match := pattern.FindStringSubmatch(heading)
	if match == nil {
		return read.Question{Column: place, Item: heading}
	}
	full, _ := read.ParseNumber(strings.Join(match[2:], ""))
	return read.Question{Column: place, Item: match[1], Full: full}
}

// questionsAt makes questions of the columns that pass a test. Two with one heading stay two items.
func questionsAt(columns []column, pattern *regexp.Regexp, asks func(place int) bool) (questions []read.Question) {
	met := map[string]int{}
	for place, c := range columns {
		if c.name != "" && asks(place) {
			q := newQuestion(place, c.name, pattern)
			met[q.Item]++
			if met[q.Item] > 1 {
				q.Item = fmt.Sprintf("%s (%d)", q.Item, met[q.Item])
			}
			questions = append(questions, q)
		}
	}
	return questions
}

// patternQuestions are those of a format that has a pattern for their headings.
func (s *shape) patternQuestions() []read.Question {
	pattern := s.format.questions
	questions := questionsAt(s.own, pattern, func(place int) bool { return pattern.MatchString(s.own[place].name) })
	if !s.format.marksFollow {
		return questions
	}
	var marked []read.Question
	for _, q := range questions {
		q.Column++
		if q.Column < len(s.own) {
			q.Full, _ = read.ParseNumber(leadingNumber.FindString(s.own[q.Column].name))
		}
		if q.Full > 0 {
			marked = append(marked, q)
		}
	}
	return marked
}

// leadingNumber finds the marks in a heading that pandas or R has told from its like, as in 1.0.2 or X1.0.
var leadingNumber = regexp.MustCompile(`\d+([.,]\d+)?`)

// describesRow reports whether a column names the learner, or has a role that a wide table's rows have too.
func (l *layout) describesRow(place int, w Wishes) bool {
	if slices.ContainsFunc(wideTable.learner, sameName(l.own[place].name)) {
		return true
	}
	return slices.ContainsFunc(allRoles, func(r read.Role) bool {
		return slices.Contains(l.columns[r], place) && (w.asks(r) || r == read.User || r == read.Time ||
			r == read.Order || r == read.Fold)
	})
}

// namedQuestions are those of Rules.Wide. It also returns a name that no column has, if there is one.
func (l *layout) namedQuestions(w Wishes) (_ []read.Question, missing string) {
	named := make([]bool, len(l.own))
	for _, name := range w.chosen.Rules.Wide {
		found, pattern := l.header.find(name, false), read.NewWords(name)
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
				if (name == "*" || pattern.Has(c.name)) && !l.describesRow(place, w) {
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
func (l *layout) seenQuestions(w Wishes) []read.Question {
	family := func(place int) string { return digitRun.ReplaceAllString(read.PlainName(l.own[place].name), "#") }
	noResponse, right := read.NewWords(w.chosen.Rules.NoResponse...), read.NewWords(w.chosen.Rules.Right...)
	scored, members := map[int]bool{}, map[string]int{}
	for place, c := range l.own {
		if c.name == "" || l.describesRow(place, w) || isCovariate(c.name) {
			continue
		}
		cells := slices.DeleteFunc(slices.Clone(c.sample), func(cell string) bool {
			return read.IsMissing(cell) || noResponse.Has(cell)
		})
		scored[place] = nearlyAll(cells, read.IsRightOrWrong) || slices.ContainsFunc(cells, right.Has) ||
			newQuestion(place, c.name, withMarks).Full > 0
		if strings.Contains(family(place), "#") && len(cells) > 0 && (scored[place] || nearlyAll(cells, read.IsScore)) {
			members[family(place)]++
		}
	}
	var others []column
	questions := questionsAt(l.own, withMarks, func(place int) bool {
		asks, possible := scored[place]
		asks = possible && (asks || members[family(place)] >= 2)
		if possible && !asks {
			others = append(others, l.own[place])
		}
		return asks
	})
	asTrained := w.Remembered.Format == wideTable.name && l.namesLearners() && !l.has(read.Item) && !l.has(read.Skill)
	if w.Given.Format != wideTable.name && !asTrained && l.couldBeLong(questions, others) {
		return nil
	}
	return questions
}

// checkQuestions refuses a column that holds what could be outcomes, but is not headed as the questions are.
func (l *layout) checkQuestions() error {
	var strangers []string
	numbered, stems := 0, map[string]int{}
	stemOf := func(q read.Question) string { return digitRun.ReplaceAllString(read.PlainName(q.Item), "") }
	for _, q := range l.questions {
		stems[stemOf(q)]++
	}
	for _, q := range l.questions {
		c := l.own[q.Column]
		switch {
		case byPosition.MatchString(read.PlainName(q.Item)) && (stems[stemOf(q)] > 1 || !isCovariate(stemOf(q))):
			numbered++
		case q.Full == 0 && slices.ContainsFunc(c.sample, read.IsFilled):
			strangers = append(strangers, c.name)
		}
	}
	if strangers == nil || numbered < 2 || 2*numbered < len(l.questions) {
		return nil
	}
	return option.Errorf("%s could be a question or describe the learner, as the other questions are numbered: "+
		"name the questions with {Wide} FIRST..LAST", read.QuoteAll(strangers))
}

// checkSparse refuses JSON whose objects each have a few of very many questions. As a table, it would have far more
// cells than the file has bytes.
func (l *layout) checkSparse() error {
	const manyQuestions, sparsest = 1000, 200
	if l.kind != source.JSON || len(l.questions) <= manyQuestions {
		return nil
	}
	cells, filled := 0, 0
	for _, q := range l.questions {
		cells += len(l.own[q.Column].sample)
		filled += len(l.own[q.Column].filled())
	}
	if filled*sparsest >= cells {
		return nil
	}
	return fmt.Errorf("its objects have %d keys that could be questions, and each has few of them: "+
		"write an object for each answer, with the keys user_id, item_id and correct", len(l.questions))
}

// nearlyAll forgives a row of averages, and a stray word that would otherwise hide a question.
func nearlyAll(cells []string, test func(string) bool) bool {
	return len(slices.DeleteFunc(slices.Clone(cells), test)) <= min(len(cells)/3, max(len(cells)/10, 1))
}

// couldBeLong weighs the questions against the other columns that have no role. A long table has flags
// like hint_used too, but its learners recur, and so does whatever names its items.
func (l *layout) couldBeLong(questions []read.Question, others []column) bool {
	filled, numbered := 0, 0
	for _, q := range questions {
		if digitRun.MatchString(q.Item) {
			filled++
			numbered++
		} else if slices.ContainsFunc(l.own[q.Column].sample, read.IsFilled) {
			filled++
		}
	}
	rowEach, unnumbered := l.namesLearners() && mostlyDistinct(l.sampleOf(read.User)), 2*numbered <= filled
	switch {
	case filled < leastQuestions, l.has(read.Item), l.has(read.Skill):
		return true
	case l.hasOutcome(): // which can only be a total
		return !isCovariate(l.name(read.Correct)) || l.namesLearners() && !rowEach || unnumbered && others != nil
	case rowEach:
		return unnumbered && filled <= len(others)
	}
	return filled <= len(others) || unnumbered && slices.ContainsFunc(others, func(c column) bool {
		return !mostlyDistinct(c.sample)
	})
}

var digitRun = regexp.MustCompile(`\d+`)

// areOtherQuizzes reports whether wide tables number their questions, and share a learner. Their Q1 is then
// not one item, as it would be for two classes that sat one quiz.
func areOtherQuizzes(layouts []*layout) bool {
	fileOf := map[string]int{}
	for file, l := range layouts {
		if !l.has(read.User) || len(l.questions) == 0 || !byPosition.MatchString(read.PlainName(l.questions[0].Item)) {
			return false
		}
		for _, learner := range l.sampleOf(read.User) {
			if other, met := fileOf[learner]; met && other != file && read.IsFilled(learner) &&
				!read.IsTotal(learner) && !read.IsFullMarks(learner) {
				return true
			}
			fileOf[learner] = file
		}
	}
	return false
}
