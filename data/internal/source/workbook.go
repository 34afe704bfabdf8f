package source

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/xuri/excelize/v2"
)

func openWorkbook(disk *os.File, stream io.Reader) (_ *File, err error) {
	defer catchDamage(Workbook, &err)
	content, size, err := randomAccess(disk, stream)
	if err != nil {
		return nil, err
	}
	parts, err := zip.NewReader(content, size)
	if err != nil {
		return nil, fmt.Errorf("damaged or incomplete zip or xlsx file: %w", err)
	}
	book, err := excelize.OpenReader(io.NewSectionReader(content, 0, min(size, MaxUnpacked)),
		excelize.Options{UnzipSizeLimit: MaxUnpacked})
	if err != nil {
		return nil, fmt.Errorf("cannot be read as an xlsx workbook: %w", err)
	}
	f := &File{Kind: Workbook, closers: []io.Closer{book}}
	for _, name := range book.GetSheetList() {
		merged := sync.OnceValues(func() ([]span, error) { return mergedSpans(parts, name) })
		f.Views = append(f.Views, View{Sheet: name, Open: func() (_ Rows, err error) {
			defer catchDamage(Workbook, &err)
			rows, err := book.Rows(name)
			if err != nil {
				return nil, err
			}
			f.closers = slices.Insert(f.closers, 0, io.Closer(rows))
			ahead, err := merged()
			return &sheet{rows: rows, merged: spans{ahead: ahead}}, err
		}})
	}
	if len(f.Views) == 0 {
		f.Close()
		return nil, errors.New("not an xlsx workbook: save it as xlsx or CSV, or unpack it if it is an archive")
	}
	if props, err := book.GetWorkbookProps(); err == nil && props.Date1904 != nil {
		f.Date1904 = *props.Date1904
	}
	return f, nil
}

// sheet gives cells as they are stored, not as they are shown, so dates are serial numbers.
type sheet struct {
	rows   *excelize.Rows
	row    int
	merged spans
}

func (s *sheet) Line(int) int { return s.row }

func (s *sheet) Next() (_ []string, err error) {
	defer catchDamage(Workbook, &err)
	if !s.rows.Next() {
		if err := s.rows.Error(); err != nil {
			return nil, err
		}
		return nil, io.EOF
	}
	s.row++
	cells, err := s.rows.Columns(excelize.Options{RawCellValue: true})
	return s.merged.fill(s.row, cells), err
}
