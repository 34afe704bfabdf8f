package sniff

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"cldkt-gpu/data/internal/read"
	"cldkt-gpu/data/internal/source"
)

// Score is a row of someone's predictions. What the file does not give is zero, or else as noted.
type Score struct {
	User, Item, Seed string
	// Position counts a learner's answers from 1.
	Position, Fold int
	Outcome        read.Outcome // or Unanswered
	P              float64      // or NaN
}

const (
	scoreUser = iota
	scoreP
	scorePosition
	scoreCorrect
	scoreItem
	scoreFold
	scoreSeed
)

var scoreNames = [...]string{
	scoreUser:     usual[read.User],
	scoreP:        "p probability prob p_correct y_prob prediction pred predicted y_pred y_score",
	scorePosition: "position", scoreCorrect: "correct y_true label", scoreItem: "item_id", scoreFold: "fold",
	scoreSeed: "seed",
}

// scoreColumns has the place of each of scoreNames, or -1.
type scoreColumns [len(scoreNames)]int

// ReadScores visits the predictions in files, folders and zip archives. An error from visit gets its place.
func ReadScores(paths []string, visit func(Score) error) error {
	listing := &source.Listing{}
	defer listing.Close()
	for _, path := range paths {
		if err := listing.AddPath(path); err != nil {
			return err
		}
	}
	for _, in := range listing.Inputs {
		if err := readScores(in, visit); err != nil {
			return fmt.Errorf("%s: %w", in.Name, err)
		}
	}
	return nil
}

func readScores(in source.Input, visit func(Score) error) error {
	file, err := in.Open("")
	if err != nil {
		return err
	}
	defer file.Close()
	view, header, columns, err := findScores(file)
	if err != nil {
		return err
	}
	file.Commit()
	rows, err := view.Open()
	for line := 0; err == nil; line++ {
		var row []string
		if row, err = rows.Next(); err != nil || line <= header || read.IsBlank(row) {
			continue
		}
		var score Score
		if score, err = columns.parse(row); err == nil {
			err = visit(score)
		}
		if err != nil {
			return fmt.Errorf("%s %d: %w", file.LineWord(), rows.Line(0), err)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// findScores looks for a header, under any delimiter or on any sheet.
func findScores(file *source.File) (view source.View, header int, columns scoreColumns, err error) {
	for _, view := range file.Views {
		h, _ := readHead(view) // the wrong delimiter may well fail, and the right one will again
		for i, row := range h.rows {
			names := newHeader(row, false)
			for column, usual := range scoreNames {
				columns[column] = -1
				for _, name := range slices.Backward(strings.Fields(usual)) {
					if places := names.find(name, false); places != nil {
						columns[column] = places[0]
					}
				}
				if columns[column] >= 0 && h.hasRowNames(i) {
					columns[column]++
				}
			}
			if columns[scoreUser] >= 0 && columns[scoreP] >= 0 &&
				max(columns[scorePosition], columns[scoreCorrect]) >= 0 {
				return view, i, columns, nil
			}
		}
	}
	return view, 0, columns, errors.New("predictions need the columns user_id, p, and position or correct")
}

func (c *scoreColumns) parse(row []string) (s Score, err error) {
	cell := func(column int) string {
		if c[column] < 0 || c[column] >= len(row) {
			return ""
		}
		return strings.TrimSpace(row[c[column]])
	}
	whole := func(column int, least, most int64, wanted string) int {
		n, ok := read.ParseWhole(cell(column))
		if c[column] >= 0 && (!ok || n < least || n > most) {
			err = fmt.Errorf("%s must be %s, not %s", strings.Fields(scoreNames[column])[0], wanted,
				read.Quote(cell(column)))
		}
		return int(n)
	}
	s = Score{User: cell(scoreUser), Item: cell(scoreItem), Seed: cell(scoreSeed), Outcome: read.Unanswered,
		P: math.NaN()}
	s.Position = whole(scorePosition, 1, math.MaxInt32, "a whole number that counts from 1")
	if !read.IsMissing(cell(scoreFold)) {
		s.Fold = whole(scoreFold, 0, read.Folds, "from 1 to 5")
	}
	switch {
	case strings.EqualFold(cell(scoreCorrect), "true"):
		s.Outcome = read.Right
	case strings.EqualFold(cell(scoreCorrect), "false"):
		s.Outcome = read.Wrong
	case c[scoreCorrect] >= 0:
		s.Outcome = read.Outcome(whole(scoreCorrect, 0, 1, "0 or 1"))
	}
	if p, ok := read.ParseNumber(cell(scoreP)); ok && p >= 0 && p <= 1 {
		s.P = math.Abs(p) // -0 would sort above 1
	} else if !read.IsMissing(cell(scoreP)) {
		err = fmt.Errorf("p must be a probability from 0 to 1, not %s", read.Quote(cell(scoreP)))
	}
	return s, err
}
