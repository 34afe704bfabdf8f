package store

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"io"
	"time"
	"unicode/utf8"

	"cldkt-gpu/data"
	"cldkt-gpu/internal/option"
	"cldkt-gpu/internal/table"
)

// Export writes every answer as a log. Each learner's history is as of one moment. With answer ids
// it gives the answers as they were sent, and without, with the skills that the model took for them.
func (s *Store) Export(ctx context.Context, w io.Writer, format table.Format, answerIDs bool) (Census, error) {
	scanner := s.scanner(ctx)
	heads, census, err := scanner.heads()
	if err != nil {
		return census, cmp.Or(ctx.Err(), err)
	}
	e := exporter{encoding: format.Encoding, answerIDs: answerIDs}
	if e.course, err = scanner.course(); err == nil {
		e.times, err = scanner.timeColumn(e.course)
	}
	if err != nil {
		return census, cmp.Or(ctx.Err(), err)
	}
	columns := table.Columns{}.With("user_id", table.Text).With("item_id", table.Text).With("skill_id", table.Text).
		With(e.times.name, e.times.Type).With("correct", table.Int).
		WithIf(len(e.course.SkillNames) > 0, "skill_name", table.Text).WithIf(answerIDs, "answer_id", table.Text)
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	runs := inBatches(heads)
	err = table.Table{Columns: columns, Blocks: len(runs), Fill: func(block int, rows table.Rows) {
		histories, err := scanner.sound(runs[block])
		for i := 0; i < len(histories) && err == nil; i++ {
			err = e.write(rows, histories[i])
		}
		if err != nil {
			fail(err)
		}
	}}.Write(ctx, w, format)
	return census, cmp.Or(context.Cause(ctx), err)
}

type exporter struct {
	encoding  table.Encoding
	answerIDs bool
	course    Course
	times     timeColumn
}

func (e exporter) write(rows table.Rows, h *history) error {
	name := string(h.name)
	if name == "" || len(name) > data.MaxIDBytes || !utf8.ValidString(name) || !e.encoding.Keeps(name) {
		name = h.key.alias()
	}
	for _, r := range h.records {
		if !e.answerIDs {
			r.ID, r.Skills = "", e.course.skillsOf(r)
		}
		cells := []string{r.Item, data.SkillCell(r.Skills, ""), r.ID}
		for _, cell := range cells {
			if !e.encoding.Keeps(cell) {
				return cannotKeep(cell)
			}
		}
		rows.Text(name)
		data.AddText(rows, cells[0])
		data.AddText(rows, cells[1])
		e.times.add(rows, r.Time)
		rows.Int(int64(r.Outcome()))
		if len(e.course.SkillNames) > 0 {
			data.AddText(rows, e.course.nameOf(r))
		}
		if e.answerIDs {
			data.AddText(rows, cells[2])
		}
	}
	return nil
}

func cannotKeep(id string) error {
	if !utf8.ValidString(id) {
		return fmt.Errorf("the id %.100q is not UTF-8, so only CSV can hold it", id)
	}
	return option.Errorf("a spreadsheet would run the id %.100q as a formula, so CSV cannot hold it: give {JSONL}, "+
		"or end {Out} in .jsonl or .parquet", id)
}

type timeColumn struct {
	name string
	data.TimeColumn
}

func (c timeColumn) add(rows table.Rows, t time.Time) {
	if c.Type == table.Time && t.UnixMilli() == 0 {
		rows.Empty()
	} else {
		c.Add(rows, t.UnixMilli())
	}
}

// A log with no times was stored at time 0.
var getFirstTime = &statement{text: `select min(moment) from cldkt_answers where moment <> 0`}

// timeColumn writes dates as dates, and other times as the numbers that clients send.
func (s *session) timeColumn(c Course) (timeColumn, error) {
	var first sql.NullInt64
	err := s.query(getFirstTime, nil, []any{&first}, nil)
	if c.Dated || first.Int64 <= 0 || !data.IsRelative(time.UnixMilli(first.Int64)) {
		return timeColumn{"timestamp", data.TimesIn("")}, err
	}
	if c.TimeUnit == "ms" {
		return timeColumn{"timestamp_ms", data.TimesIn("ms")}, err
	}
	return timeColumn{"timestamp_s", data.TimesIn("s")}, err
}
