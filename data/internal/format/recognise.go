package format

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"cldkt-gpu/data/internal/source"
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
	questions       []question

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
	columns := []column{{name: fileColumn}, {name: folderColumn}, {name: rowColumn}}
	if s.questions == nil {
		return columns
	}
	cells := column{name: cellColumn}
	for _, q := range s.questions[:min(len(s.questions), headRows)] {
		cells.sample = append(cells.sample, s.own[q.column].sample...)
	}
	return append(columns, column{name: questionColumn}, cells)
}

// recogniser finds a file's delimiter or sheet, its header and its format.
type recogniser struct {
	Options
	file       *source.File
	partitions []column
}

// recognise returns the shape that fits best, however badly.
func (r recogniser) recognise() (*shape, error) {
	best, inWorkbook := &shape{err: errEmpty}, r.file.Kind == source.Workbook
	var sheets, logSheets []string
	chosen := func(sheet string) bool { return !inWorkbook || r.Sheet == "" || strings.EqualFold(sheet, r.Sheet) }
	for i, view := range r.file.Views {
		if sheets = append(sheets, view.Sheet); !chosen(view.Sheet) {
			continue
		}
		s := r.recogniseView(view)
		if s.view = i; s.rank == wholeLog {
			logSheets = append(logSheets, view.Sheet)
		}
		if best = better(best, s); best.score == tableScore && !inWorkbook {
			break
		}
	}
	switch {
	case !slices.ContainsFunc(sheets, chosen) && len(sheets) > 1:
		return nil, fmt.Errorf("--sheet %s: the sheets are %s", Quote(r.Sheet), quoteAll(sheets))
	case !slices.ContainsFunc(sheets, chosen):
		// The sheet may be that of another workbook, to which this is a side table.
		err := fmt.Errorf("--sheet %s: the only sheet is %s", Quote(r.Sheet), Quote(sheets[0]))
		if best = r.recogniseView(r.file.Views[0]); best.rank == wholeLog {
			return nil, err
		}
	case inWorkbook && len(logSheets) > 1:
		return nil, fmt.Errorf("several sheets hold answers (%s); choose one with --sheet NAME", quoteAll(logSheets))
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
		if f.lines != nil && best.score < tableScore && (r.Format == "" || r.Format == f.name) {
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
		return &shape{score: wideScore, err: fmt.Errorf("%s: more columns than the limit of %d", where, source.MaxColumns)}
	}
	if r.file.Kind == source.Text && h.hasRowNames(row) {
		names = slices.Concat([]string{""}, names)
	}
	s := r.newShape(names)
	if s.format, s.skip, s.where = r.formatOf(s), row+1, where; s.format.lines != nil {
		return nil
	}
	l := newLayout(s, nil, r.Options)
	if s.kind == source.JSON && l.rank(r.Options) < wholeLog { // only then may a key like meta.time take a role
		s.header = newHeader(names, true)
		l = newLayout(s, nil, r.Options)
	}
	s.rank, s.score = l.rank(r.Options), 2+l.roleTally()*source.MaxColumns+min(len(names), 3)
	if s.rank > noAnswers || l.roleTally() > 0 || row < titleRows || s.format.questions != nil {
		h.fillSamples(row, s.own)
		copy(l.all, s.own)
		// A row of data would pass for headings too, so a wide table's must be the first row of its width.
		isFirst := !slices.ContainsFunc(h.rows[:row], func(above []string) bool { return len(above) >= len(h.rows[row]) })
		r.findQuestions(l, isFirst || l.namesLearners())
	}
	switch named := s.format.matches(s); {
	case s.questions != nil && !named && r.rules().Wide == nil:
		s.rank, s.score = wholeLog, wideScore
	case s.questions != nil, named, s.rank == wholeLog && (l.has(itemRole) || l.has(skillRole)):
		s.rank, s.score = wholeLog, tableScore
	case l.roleTally() == 0 && slices.ContainsFunc(names, isNumber):
		s.err = fmt.Errorf("%s: %w", where, errNoHeader)
	}
	return s
}

var errNoHeader = errors.New("this is neither a row of column names nor part of a whole learner in a line format; " +
	"add a header, or name the format with --format to see where the file departs from it")

func (r recogniser) newShape(names []string) *shape {
	s := &shape{kind: r.file.Kind, header: newHeader(names, r.file.Kind == source.Parquet), partitions: r.partitions}
	for _, name := range names {
		s.own = append(s.own, column{name: name})
	}
	return s
}

func (r recogniser) formatOf(s *shape) *format {
	// A model of 0.1.0 goes on reading as plain tables the formats that were then plain tables.
	asTrained := r.keepsOldReading() && r.Trained.Format == anyTable.name
	for _, name := range r.Trained.Columns {
		found, _ := find([]section{{header: s.header}}, name, userRole)
		asTrained = asTrained && (found != nil || name == None)
	}
	return formats[slices.IndexFunc(formats, func(f *format) bool {
		return r.Format == f.name || r.Format == "" && (f == anyTable || !asTrained && f.matches(s))
	})]
}

// namesLearners reports whether the file, or a folder above it, has a column of learners.
func (l *layout) namesLearners() bool {
	return l.has(userRole) && !isImplied(l.all[l.columns[userRole][0]].name)
}

func (l *layout) rank(o Options) rank {
	outcome := l.hasOutcome() || l.refused[correctRole] && o.KeepUnanswered && (l.has(itemRole) || l.has(skillRole))
	inFile := l.namesLearners()
	switch {
	case l.has(userRole) && outcome && (inFile || l.hasOutcome()):
		return wholeLog
	case inFile && (l.has(itemRole) || l.has(skillRole)):
		return onlyLearners
	case outcome && !l.refused[correctRole], l.has(answerRole) && l.has(itemRole) && !l.has(skillRole):
		return onlyOutcomes
	}
	return noAnswers
}

// findQuestions makes the layout's shape wide, if the user, the format or its cells say that it is.
func (r recogniser) findQuestions(l *layout, mayBeWide bool) {
	s, long := l.shape, l.hasOutcome() && (l.has(itemRole) || l.has(skillRole))
	switch wide := r.rules().Wide; {
	case slices.Equal(r.Rules.Wide, []string{None}):
	case wide != nil && (r.Rules.Wide != nil || !long):
		// One heading that fits a pattern is more likely a side table's "question".
		if questions, missing := l.namedQuestions(r.Options); (missing == "" || r.Rules.Wide == nil) &&
			(len(questions) > 1 || !strings.Contains(strings.Join(wide, ""), "*")) {
			s.questions = questions
		}
	case s.format.questions != nil:
		s.questions = patternQuestions(s.own, s.format.questions)
	case s.format == wideTable, s.format == anyTable && r.Format == "" && mayBeWide && !long && !r.asks(correctRole):
		if len(s.own) > 1 && !all(s.header.names[1:], isRightOrWrong) && (!isNumber(s.own[0].name) || s.format == wideTable) {
			s.questions = l.seenQuestions(r.Options)
		}
	}
	if s.questions == nil {
		return
	}
	if s.format == anyTable {
		s.format = wideTable
	}
	// pandas and R head the learners' ids with nothing. Where those only count the rows, they are none.
	if first := &s.own[0]; first.name == "" && len(first.sample) > 0 && !slices.Contains([]string{"", "0", "1"}, first.sample[0]) {
		first.name = "row name"
		s.header = newHeader(namesOf(s.own), false)
	}
}

// asLines scores a line format by how many lines at the file's start keep to it.
func (r recogniser) asLines(f *format, h *head) *shape {
	best, outcomes := &shape{}, 1+slices.Index(f.lines, outcomesLine)
	for skip := range min(titleRows, len(h.rows)) {
		h.next = skip
		records, fitting := lineRecords{rows: h, format: f}, 0
		for {
			record, err := records.next()
			if err != nil || slices.ContainsFunc(record.cells[outcomes], func(s string) bool { return !isNumber(s) && s != "" }) {
				break
			}
			fitting += 1 + len(f.lines)
			if !slices.ContainsFunc(record.cells[outcomes], func(s string) bool { return s != "0" && s != "1" }) {
				fitting += 1 + len(f.lines)
			}
		}
		if fitting > 0 || r.Format == f.name {
			s := r.newShape(append([]string{"user"}, f.lines...))
			s.format, s.skip, s.where, s.rank, s.score = f, skip, "line 1", wholeLog, linesScore+fitting
			best = better(best, s)
		}
		// Rows of numbers are data, however damaged, and never a title. Nor is a table's header.
		if row := h.rows[skip]; len(row) > 0 && (isNumber(row[0]) || isNumber(row[len(row)-1]) && len(row) > 2 || h.isOverTable(skip)) {
			break
		}
	}
	return best
}
