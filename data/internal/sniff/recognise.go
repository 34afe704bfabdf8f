package sniff

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"cldkt-gpu/data/internal/read"
	"cldkt-gpu/data/internal/source"
	"cldkt-gpu/internal/option"
)

// shape is one way to take a file as a table. Files with one header share one.
type shape struct {
	format *format
	kind   source.Kind
	view   int
	skip   int    // rows before the data
	where  string // the header's line, for messages
	header header
	// own are the file's columns, and partitions those that its path gives, as in user_id=7/part-0.parquet.
	own, partitions []column
	sheet           string
	lines           *read.Lines
	// questions is set for a wide table: by its format's pattern, by a guess, or else by name. Total is as in a Layout.
	questions                   []read.Question
	byPattern, questionsGuessed bool
	total                       []int

	rank  rank
	score int   // how well the file fits
	err   error // why it cannot be read at all
}

// rank is how much of a log a table is. Those that rank highest are the log, and the rest its side tables.
type rank int

const (
	noAnswers rank = iota
	onlyOutcomes
	onlyLearners // and what they were asked
	wholeLog
)

// A whole log's header beats any run of lines, which beats a table that only its cells show to be wide.
const (
	wideScore  = 1 << 20
	linesScore = wideScore + 1
	tableScore = 2 * wideScore
)

var errEmpty = errors.New("the file is empty")

func better(a, b *shape) *shape {
	if b != nil && b.score > a.score {
		return b
	}
	return a
}

// implied lists the columns that the file does not write. A table fills them in in this order.
func (s *shape) implied() []column {
	columns := []column{{name: read.FileColumn}, {name: read.FolderColumn}, {name: read.RowColumn}}
	if s.questions == nil {
		return columns
	}
	cells := column{name: read.CellColumn}
	for _, q := range s.questions[:min(len(s.questions), headRows)] {
		cells.sample = append(cells.sample, s.own[q.Column].sample...)
	}
	return append(columns, column{name: read.QuestionColumn}, cells)
}

// recogniser finds a file's delimiter or sheet, its header and its format.
type recogniser struct {
	Wishes
	file       *source.File
	partitions []column
}

// recognise returns the shape that fits best, however badly.
func (r recogniser) recognise() (*shape, error) {
	best, inWorkbook := &shape{err: errEmpty}, r.file.Kind == source.Workbook
	var sheets, logSheets []string
	chosen := func(sheet string) bool {
		return !inWorkbook || r.Given.Sheet == "" || strings.EqualFold(sheet, r.Given.Sheet)
	}
	for i, view := range r.file.Views {
		sheets = append(sheets, view.Sheet)
		if !chosen(view.Sheet) {
			continue
		}
		s := r.recogniseView(view)
		s.view, s.sheet = i, view.Sheet
		if s.rank == wholeLog {
			logSheets = append(logSheets, view.Sheet)
		}
		best = better(best, s)
		if best.score == tableScore && !inWorkbook {
			break
		}
	}
	switch {
	case !slices.ContainsFunc(sheets, chosen) && len(sheets) > 1:
		return nil, option.Errorf("{Sheet} %s: the sheets are %s", read.Quote(r.Given.Sheet), read.QuoteAll(sheets))
	case !slices.ContainsFunc(sheets, chosen):
		// The sheet may be that of another workbook, to which this is a side table.
		err := option.Errorf("{Sheet} %s: the only sheet is %s", read.Quote(r.Given.Sheet), read.Quote(sheets[0]))
		best = r.recogniseView(r.file.Views[0])
		if best.rank == wholeLog {
			return nil, err
		}
	case inWorkbook && len(logSheets) > 1:
		return nil, option.Errorf("several sheets hold answers (%s); choose one with {Sheet} NAME",
			read.QuoteAll(logSheets))
	}
	return best, nil
}

// titleRows is how many rows may stand above a line file's first learner, or a header that names no role.
const titleRows = 8

func (r recogniser) recogniseView(view source.View) *shape {
	h, err := readHead(view)
	best := &shape{err: errEmpty}
	for row := 0; row < len(h.rows) && best.score < wideScore; row++ {
		if len(h.rows[row]) > 0 {
			best = better(best, r.asTable(h, row))
		}
	}
	for _, f := range formats {
		if f.isLines() && best.score < tableScore && (r.Given.Format == "" || r.Given.Format == f.name) {
			best = better(best, r.asLines(f, h))
		}
	}
	if err != nil && best.score < source.MaxColumns {
		return &shape{score: 1, err: err}
	}
	return best
}

// asTable takes a row as a table's column names.
func (r recogniser) asTable(h *head, row int) *shape {
	names, where := h.rows[row], fmt.Sprint(r.file.LineWord(), " ", h.lines[row])
	if len(names) > source.MaxColumns {
		return &shape{
			score: wideScore, err: fmt.Errorf("%s: more columns than the limit of %d", where, source.MaxColumns),
		}
	}
	if r.file.Kind == source.Text && h.hasRowNames(row) {
		names = slices.Concat([]string{""}, names)
	}
	s := r.newShape(names)
	r.Wishes = r.about(s)
	s.format, s.skip, s.where = r.chooseFormat(s), row+1, where
	if s.format.isLines() {
		return nil
	}
	l := newLayout(s, nil, r.Wishes)
	if s.kind == source.JSON && l.rank(r.Wishes) < wholeLog { // only then may a key like meta.time take a role
		s.header = newHeader(names, true)
		l = newLayout(s, nil, r.Wishes)
	}
	s.rank, s.score = l.rank(r.Wishes), 2+l.roleTally()*source.MaxColumns+min(len(names), 3)
	if s.rank > noAnswers || l.roleTally() > 0 || row < titleRows || s.format.questions != nil {
		h.fillSamples(row, s.own)
		copy(l.all, s.own)
		// A row of data would pass for headings too, so a wide table's must be the first row of its width.
		isFirst := !slices.ContainsFunc(h.rows[:row], func(above []string) bool {
			return len(above) >= len(h.rows[row])
		})
		r.findQuestions(l, isFirst || l.namesLearners())
	}
	switch named := s.format.matches(s); {
	case s.questions != nil && !named && r.chosen.Rules.Wide == nil && !r.Complete:
		s.rank, s.score = wholeLog, wideScore
	case s.questions != nil, named, s.rank == wholeLog && (l.has(read.Item) || l.has(read.Skill)):
		s.rank, s.score = wholeLog, tableScore
	case l.roleTally() == 0 && slices.ContainsFunc(names, read.IsNumber):
		s.err = option.Errorf("%s: %w; add a header, or name the format with {Format} to see where the file "+
			"departs from it", where, errNoHeader)
	}
	return s
}

var errNoHeader = errors.New("this is neither a row of column names nor part of a whole learner in a line format")

func (r recogniser) newShape(names []string) *shape {
	s := &shape{kind: r.file.Kind, header: newHeader(names, r.file.Kind == source.Parquet), partitions: r.partitions}
	for _, name := range names {
		s.own = append(s.own, column{name: name})
	}
	return s
}

// namesLearners reports whether the file, or a folder above it, has a column of learners.
func (l *layout) namesLearners() bool {
	return l.has(read.User) && !isImplied(l.all[l.columns[read.User][0]].name)
}

func (l *layout) rank(w Wishes) rank {
	outcome := l.hasOutcome() || l.refused[read.Correct] && w.KeepUnanswered && (l.has(read.Item) || l.has(read.Skill))
	inFile := l.namesLearners()
	switch {
	case l.has(read.User) && outcome && (inFile || l.hasOutcome()):
		return wholeLog
	case inFile && (l.has(read.Item) || l.has(read.Skill)):
		return onlyLearners
	case outcome && !l.refused[read.Correct], l.has(read.Answer) && l.has(read.Item) && !l.has(read.Skill):
		return onlyOutcomes
	}
	return noAnswers
}

// findQuestions makes the layout's shape wide, if the user, the format or its cells say that it is.
func (r recogniser) findQuestions(l *layout, mayBeWide bool) {
	s, long := l.shape, l.hasOutcome() && (l.has(read.Item) || l.has(read.Skill))
	switch wide := r.chosen.Rules.Wide; {
	case r.Complete && (r.Given.Questions != nil || s.format.questions == nil):
		s.questions = questionsAt(s.own, withMarks, func(place int) bool {
			return slices.Contains(r.Given.Questions, s.own[place].name)
		})
	case slices.Equal(r.Given.Rules.Wide, []string{read.None}):
	case wide != nil && (r.Given.Rules.Wide != nil || !long):
		// One heading that fits a pattern is more likely a side table's "question".
		if questions, missing := l.namedQuestions(r.Wishes); (missing == "" || r.Given.Rules.Wide == nil) &&
			(len(questions) > 1 || !strings.Contains(strings.Join(wide, ""), "*")) {
			s.questions = questions
		}
	case s.format.questions != nil:
		s.questions, s.byPattern = s.patternQuestions(), true
	case s.format == wideTable, s.format == anyTable && r.Given.Format == "" && mayBeWide && !long &&
		!r.asks(read.Correct):
		if len(s.own) > 1 && !all(s.header.names[1:], read.IsRightOrWrong) && (!read.IsNumber(s.own[0].name) ||
			s.format == wideTable) {
			s.questions = l.seenQuestions(r.Wishes)
			s.questionsGuessed = s.questions != nil
		}
	}
	if len(s.questions) == 0 {
		s.questions = nil
		return
	}
	if s.format == anyTable {
		s.format = wideTable
	}
	for place, name := range s.header.names {
		if total := s.format.total; total != nil && total.MatchString(name) && !s.format.questions.MatchString(name) {
			s.total = append(s.total, place)
		}
	}
	// pandas and R head the learners' ids with nothing. Where those only count the rows, they are none.
	if first := &s.own[0]; first.name == "" && len(first.sample) > 0 && !slices.Contains([]string{"", "0", "1"},
		first.sample[0]) {
		first.name = "row name"
		s.header = newHeader(namesOf(s.own), false)
	}
}

// asLines scores a line format by how many lines at the file's start keep to it.
func (r recogniser) asLines(f *format, h *head) *shape {
	best := &shape{}
	for skip := range min(titleRows, len(h.rows)) {
		lines, start := f.lines, skip
		if f.namedLines != nil {
			lines, start = f.linesNamedIn(h.rows[skip]), skip+1
		}
		fitting := 0
		if lines != nil {
			h.next = start
			fitting = lines.Fit(h)
		}
		if lines != nil && (fitting > 0 || r.Given.Format == f.name || f.namedLines != nil) {
			s := r.newShape(append([]string{"user"}, lines.Lists...))
			s.format, s.lines, s.skip, s.where = f, lines, start, "line 1"
			s.rank, s.score = wholeLog, linesScore+fitting
			if f.namedLines != nil { // a header says more than any fit
				s.score += wideScore / 2
			}
			best = better(best, s)
		}
		// Rows of numbers are data, however damaged, and never a title. Nor is a table's header.
		if row := h.rows[skip]; len(row) > 0 && (read.IsNumber(row[0]) || read.IsNumber(row[len(row)-1]) &&
			len(row) > 2 || h.isOverTable(skip)) {
			break
		}
	}
	return best
}
