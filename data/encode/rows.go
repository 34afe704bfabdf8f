package encode

import (
	"slices"

	"cldkt-gpu/internal/bulk"
	"cldkt-gpu/ops"
)

// Rows is some learners' answers, encoded one learner after another.
type Rows struct {
	ops.Inputs
	// Start[i] to Start[i+1] are the rows of learner i among them.
	Start []int32

	// The features that are not in own are those of these learners in the whole log, at these places.
	own      block
	whole    *wholeLog
	learners []int32
	places   ops.Places
}

// block holds some of the features of some rows.
type block struct {
	columns []int   // which features
	values  []int16 // (rows, len(columns))
}

func (b *block) row(r int) []int16 { return b.values[r*len(b.columns):][:len(b.columns)] }

// load puts a row's values in their places among all the features.
func (b *block) load(r int, described []int16) {
	values := b.row(r)
	for i, column := range b.columns {
		described[column] = values[i]
	}
}

func (b *block) store(r int, described []int16) {
	values := b.row(r)
	for i, column := range b.columns {
		values[i] = described[column]
	}
}

// extremes returns the least and the greatest of each column in some rows. It goes down the columns of a few
// rows at a time, which stay in cache meanwhile.
func (b *block) extremes(from, to int) (low, high []int16) {
	const rowsAtOnce = 128
	width := len(b.columns)
	low, high = slices.Clone(b.row(from)), slices.Clone(b.row(from))
	for some := range slices.Chunk(b.values[from*width:to*width], rowsAtOnce*width) {
		for column := range width {
			least, most := low[column], high[column]
			for i := column; i < len(some); i += width {
				least, most = min(least, some[i]), max(most, some[i])
			}
			low[column], high[column] = least, most
		}
	}
	return low, high
}

// newRows has room for so many rows of so many features, of which it holds the given ones itself.
func newRows(count, width int, own []int) *Rows {
	rows := &Rows{own: block{own, bulk.Make[int16](count * len(own))}}
	rows.Outcomes = bulk.Make[uint8](count)
	rows.Features = make([]ops.Feature, width)
	for i, column := range own {
		rows.Features[column] = ops.Feature{Values: rows.own.values, Stride: len(own), Offset: i}
	}
	return rows
}

// share takes the features that the rows do not hold from the rows of a whole log.
func (r *Rows) share(shared *wholeLog, learners []int32) {
	whole := shared.rows
	r.whole, r.learners = shared, learners
	r.places = bulk.Make[int32](len(r.Outcomes))[:0]
	for _, learner := range learners {
		for row := whole.Start[learner]; row < whole.Start[learner+1]; row++ {
			r.places = append(r.places, row)
		}
	}
	for _, column := range whole.own.columns {
		if r.Features[column].Values == nil {
			r.Features[column] = whole.Features[column]
			r.Features[column].Places = r.places
		}
	}
}

// addColumns adds the id columns, of which a curve reads only the first. An answer's set of skills is the same in
// every fold, so rows that share a whole log's features share that too.
func (r *Rows) addColumns(curves bool) {
	r.Columns = make([]ops.Column, basicColumns)
	if curves {
		r.Columns = r.Columns[:SkillColumn+1]
	}
	for c := range r.Columns {
		if r.whole != nil && !curves && (c == SkillColumn || c == AnswerColumn) {
			r.Columns[c] = ops.Column{Keys: r.whole.rows.Columns[c].Keys, Places: r.places}
		} else {
			r.Columns[c].Keys = bulk.Make[int32](len(r.Outcomes))
		}
	}
}

// loadShared gives a row those of its features that the whole log has.
func (r *Rows) loadShared(row int, described []int16) {
	if r.whole != nil {
		r.whole.rows.own.load(r.places.Of(row), described)
	}
}

// load gives a row all its features.
func (r *Rows) load(row int, described []int16) {
	r.loadShared(row, described)
	r.own.load(row, described)
}
