package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"cldkt-gpu/data"
	"cldkt-gpu/internal/option"
	"cldkt-gpu/internal/table"
)

// Log reads the store as a file of its export would be read.
func (s *Store) Log(ctx context.Context, o data.Options) (*data.Log, error) {
	from, to := io.Pipe()
	exported := make(chan error, 1)
	go func() {
		_, err := s.Export(ctx, to, table.Format{Encoding: table.PipedCSV}, false)
		to.CloseWithError(err)
		exported <- err
	}()
	log, err := data.ReadFrom(s.String(), from, o)
	from.Close()
	if cause := <-exported; cause != nil && !errors.Is(cause, io.ErrClosedPipe) {
		return nil, cause
	}
	return log, err
}

// Export writes every answer as a log. Each learner's history is as of one moment. A whole export is for another
// store: it has the answers as they were sent, with their ids, and the marks of those deleted. Any other has the
// skills that the model took for them.
func (s *Store) Export(ctx context.Context, w io.Writer, format table.Format, whole bool) (Census, error) {
	scanner := s.scanner(ctx)
	heads, census, err := scanner.heads()
	if err != nil {
		return census, cmp.Or(ctx.Err(), err)
	}
	e := exporter{encoding: format.Encoding, whole: whole}
	if err := e.prepare(scanner); err != nil {
		return census, cmp.Or(ctx.Err(), err)
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	runs := inBatches(heads)
	err = table.Table{Columns: e.columns(), Blocks: len(runs) + 1, Fill: func(block int, rows table.Rows) {
		var remark string
		if block == 0 {
			remark = e.firstRemark()
		}
		if block == len(runs) {
			e.writeRemarks(rows, remark)
		} else if err := e.writeLearners(rows, scanner, runs[block], remark); err != nil {
			fail(err)
		}
	}}.Write(ctx, w, format)
	return census, cmp.Or(context.Cause(ctx), err)
}

type exporter struct {
	customs
	encoding table.Encoding
	whole    bool
	// unit is that of the times, or "" for dates.
	unit  string
	times data.TimeColumn
	marks []mark
}

func (e *exporter) prepare(scanner *session) (err error) {
	if e.customs, err = scanner.customs(); err != nil {
		return err
	}
	if e.Skills, err = scanner.itemSkills(e.IDs); err != nil {
		return err
	}
	if e.RelativeTimes {
		if e.RelativeTimes, err = scanner.hasRelativeTimes(); err != nil {
			return err
		}
	}
	if e.RelativeTimes {
		e.Spelling.TimeUnit = cmp.Or(e.Spelling.TimeUnit, "s")
		e.unit = map[string]string{"s": "s", "ms": "ms", "us": "s", "ns": "s"}[e.Spelling.TimeUnit]
	}
	e.times = data.TimesIn(e.unit)
	if e.whole {
		e.marks, err = scanner.allMarks()
	}
	return err
}

func (e *exporter) columns() table.Columns {
	timeName := "timestamp"
	if e.unit != "" {
		timeName += "_" + e.unit
	}
	return table.Columns{}.With("user_id", table.Text).With("item_id", table.Text).With("skill_id", table.Text).
		With(timeName, e.times.Type).With("correct", table.Int).
		WithIf(len(e.SkillNames) > 0, "skill_name", table.Text).WithIf(e.whole, "answer_id", table.Text).
		With(data.ExportColumn, table.Text)
}

// firstRemark leaves out the skills' names, which have a column, and could make it too long for a spreadsheet.
func (e *exporter) firstRemark() string {
	said := preface{e.customs, len(e.marks)}
	said.SkillNames = nil
	if !e.whole {
		said.Imports = nil
	}
	text, _ := json.Marshal(said) // it holds only texts and finite numbers
	return string(text)
}

// writeLearners puts a remark in the first row.
func (e *exporter) writeLearners(rows table.Rows, scanner *session, heads []head, remark string) error {
	histories, err := scanner.sound(heads)
	if err != nil {
		return err
	}
	for _, h := range histories {
		name := string(h.name)
		if name == "" || len(name) > data.MaxIDBytes || !utf8.ValidString(name) || !e.encoding.Keeps(name) {
			name = h.key.alias()
		}
		for _, r := range h.records {
			if err := e.writeAnswer(rows, name, r, remark); err != nil {
				return err
			}
			remark = ""
		}
	}
	return nil
}

func (e *exporter) writeAnswer(rows table.Rows, learner string, r Record, remark string) error {
	if !e.whole {
		r.ID, r.Skills = "", e.skillsOf(r)
	}
	skills := data.SkillCell(r.Skills, "")
	for _, cell := range []string{r.Item, skills, r.ID} {
		if !e.encoding.Keeps(cell) {
			return cannotKeep(cell)
		}
	}
	rows.Text(learner)
	data.AddText(rows, r.Item)
	data.AddText(rows, skills)
	if r.IsUndated() && !e.RelativeTimes {
		rows.Empty()
	} else {
		e.times.Add(rows, r.Time.UnixMilli())
	}
	rows.Int(int64(r.Outcome()))
	if len(e.SkillNames) > 0 {
		data.AddText(rows, e.nameOf(r))
	}
	if e.whole {
		data.AddText(rows, r.ID)
	}
	data.AddText(rows, remark)
	return nil
}

// writeRemarks gives rows of their own to the marks, and to a first remark that had no answer to stand beside.
func (e *exporter) writeRemarks(rows table.Rows, first string) {
	if !e.whole {
		return
	}
	others := len(e.columns()) - 1
	for _, remark := range append([]string{first}, remarksOf(e.marks)...) {
		if remark == "" {
			continue
		}
		for range others {
			rows.Empty()
		}
		rows.Text(remark)
	}
}

func cannotKeep(id string) error {
	if !utf8.ValidString(id) {
		return fmt.Errorf("the id %.100q is not UTF-8, so only CSV can hold it", id)
	}
	return option.Errorf("a spreadsheet would run the id %.100q as a formula, so CSV cannot hold it: give {JSONL}, "+
		"or end {Out} in .jsonl or .parquet", id)
}
