package read

import "slices"

// Question is a column of a wide table, which has a row for each learner.
type Question struct {
	Column int
	Item   string
	Full   float64 // its marks, or 0 if the table does not say
}

// IsFullMarks knows the row in which a gradebook gives each question's marks.
func IsFullMarks(label string) bool {
	labels := []string{"pointspossible", "maxpoints", "maxscore", "maxmarks", "maximum", "fullmarks", "outof"}
	return slices.Contains(labels, PlainName(label))
}

// eachQuestion gives a wide table's row once for each of its questions.
func (t *table) eachQuestion(add func(*table) error) error {
	label := t.cell(User)
	if IsMissing(label) || t.Roles[User].Places[0] >= t.Own {
		label = trim(t.row[0])
	}
	givesMarks := IsFullMarks(label)
	t.sumsUp = givesMarks || IsTotal(label)
	total := t.firstFilled(t.Total)
	marked := total != "" && total != dash
	for i := range t.asked {
		t.question = &t.asked[i]
		cell := t.row[t.question.Column]
		if givesMarks {
			t.question.Full, _ = ParseNumber(trim(cell))
		}
		if marked && trim(cell) == dash {
			cell = "0" // the question was skipped
		}
		t.row[t.impliedAt+3], t.row[t.impliedAt+4] = t.question.Item, cell
		t.join()
		if err := add(t); err != nil {
			return err
		}
	}
	return nil
}
