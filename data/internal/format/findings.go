package format

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"cldkt-gpu/internal/chunked"
)

// Findings is what shows only once all of a log's files are read.
type Findings struct {
	Habits
	// Source names the files.
	Source string
	// Rows counts all that were read, those in LeftOut too.
	Rows, PartialScores int
	LeftOut             map[Reason]int
	Notes               []string
	// Taken says of each row of data whether it became a Row. It is empty without Options.MapRows.
	Taken chunked.List[bool]

	// Times, in Unix milliseconds, and Orders have an element for each Row, or none at all.
	Times  chunked.List[float64]
	Orders chunked.List[int64]
	// HasOrder says that some row has an order, and OrderIsID that rows which share one are one event.
	HasOrder, OrderIsID bool
	// IfUnsorted is the error to give should the times jump up and down, as durations would.
	IfUnsorted error

	// SkillNames holds, by id, the names that a side table gives.
	SkillNames map[string]string
	// HasFolds says that there is a column of folds, and FoldFault why it cannot be used.
	HasFolds  bool
	FoldFault string
	// Numbered says that learners have no ids, only their places in a file.
	Numbered bool
	// Wide says that each Row is a whole answer, being a cell of a wide table.
	Wide bool

	ownSeparator string   // the format's
	sideSkills   []string // the cells of a side table, which show their separator even where no row uses them
}

// finish completes the Findings.
func (r *Reader) finish(logs []*input, passedOver []string) error {
	l := r.first.layout
	if r.Source = logs[0].Name; len(logs) > 1 {
		r.Source += fmt.Sprintf(" and %d more", len(logs)-1)
	}
	notes, err := r.tally.findings(r.options)
	if err = cmp.Or(r.finishJoins(), err); err != nil {
		return fmt.Errorf("%s: %w", r.Source, err)
	}
	r.Format, r.Columns, r.Notes = l.format.name, r.columnsUsed(), slices.Concat(l.notes, r.Notes, notes)
	if passedOver != nil {
		r.Notes = append(r.Notes, "not read, as they hold no answers and nothing that the log needs: "+quoteSome(passedOver, 3))
	}
	r.Unused = slices.Compact(namesOf(pick(l.all, l.unused())))
	r.Spelling.PassScore, r.PartialScores = r.options.passScore(), r.tally.partial
	r.HasFolds, r.Wide = l.has(foldRole), l.questions != nil
	r.Numbered, r.ownSeparator = l.format.numbered, l.format.separator
	orderName := plainName(l.name(orderRole))
	r.OrderIsID = strings.HasSuffix(orderName, "id") || orderName == "actionnum"
	if r.clock.present() {
		err = r.finishTimes()
	}
	r.clock, r.first = clock{}, nil // and with it the side tables
	return err
}

func (r *Reader) finishJoins() error {
	l := r.first.layout
	for _, j := range l.joins {
		s := j.side
		switch name := s.inputs[0].Name; {
		case s.lost > 0 && s.met == 0 && !r.options.isTrained():
			return fmt.Errorf("no row finds its key, such as %s, in the column %s of %s: name the key with --join LOG_COLUMN=ITS_COLUMN",
				Quote(s.example), Quote(s.keyName()), name)
		case s.lost > 0:
			r.Notes = append(r.Notes, fmt.Sprintf("%s lacks the %s of %d of the log's rows, such as %s", name, s.keyName(), s.lost, Quote(s.example)))
		}
		for _, place := range s.kept {
			if slices.Contains(s.gather, place) {
				for _, cell := range s.column(place) {
					r.sideSkills = append(r.sideSkills, cell)
				}
			} else if j.namesSkills && slices.Contains(s.firstWins, place) {
				r.SkillNames = maps.Collect(s.column(place))
			}
		}
	}
	slices.Sort(r.sideSkills)
	r.sideSkills = slices.Compact(r.sideSkills)
	return nil
}

func (r *Reader) finishTimes() error {
	c, name := &r.clock, r.first.name(timeRole)
	if err := c.resolve(); err != nil {
		return err
	}
	r.Spelling.TimeUnit, r.Spelling.DateOrder, r.RelativeTimes, r.CoarseTimes = c.unit, c.order, c.relative, !c.tellsAttemptsApart() || r.first.format.roundsTimes
	if c.note != "" {
		r.Notes = append(r.Notes, c.note)
	}
	r.Times, c.times = c.times, chunked.List[float64]{}
	if !c.unitAssumed {
		return nil
	}
	r.Notes = append(r.Notes, fmt.Sprintf("the times are not dates, so their unit is taken to be %q; for another, give --time-unit s, ms, us or ns", c.unit))
	// Small numbers in a column called "time" are more often how long an answer took than when it was given.
	const longestDuration = 1e6
	if !r.options.asks(timeRole) && plainName(name) == "time" && c.greatest.value < longestDuration {
		r.IfUnsorted = fmt.Errorf("the column %s could hold durations, not times: give --columns time=none if it does, "+
			"or --columns time=%s to sort by it", Quote(name), name)
	}
	return nil
}

func (r *Reader) columnsUsed() map[string]string {
	columns := map[string]string{}
	for role := range roleCount {
		switch {
		case r.first.refused[role]:
			columns[role.String()] = None
		case role == orderRole && !r.HasOrder:
		case r.first.has(role):
			columns[role.String()] = r.first.name(role)
		}
	}
	return columns
}

// SplitSkills decides what stands between the skills of a cell, from all the distinct cells, and notes
// it in the Spelling. It returns the function that splits one.
func (r *Reader) SplitSkills(cells []string) func(cell string) []string {
	trained, cells := r.options.Trained, slices.Concat(cells, r.sideSkills)
	separator := cmp.Or(r.ownSeparator, trained.Spelling.SkillSeparator)
	if trained.Format == r.Format {
		separator = trained.Spelling.SkillSeparator
	}
	separator = cmp.Or(r.options.Spelling.SkillSeparator, separator)
	if separator == "" && trained.Format == "" {
		var doubt string
		if separator, doubt = r.IDs.inferSeparator(cells); doubt != "" {
			r.Notes = append(r.Notes, doubt)
		}
	}
	r.Spelling.SkillSeparator = separator
	for i := 0; i < len(cells) && r.Spelling.SkillSeparator == ""; i++ {
		if _, isList := r.IDs.list(cells[i]); !isList {
			r.Spelling.SkillSeparator = separatorIn(cells[i])
		}
	}
	return func(cell string) []string { return r.IDs.SplitSkills(cell, separator) }
}
