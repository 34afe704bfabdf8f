package source

import (
	"errors"
	"fmt"
	"io"

	"github.com/xuri/excelize/v2"
)

func openWorkbook(r io.Reader) (_ *File, err error) {
	defer catchDamage(Workbook, &err)
	book, err := excelize.OpenReader(io.LimitReader(r, MaxUnpacked), excelize.Options{UnzipSizeLimit: MaxUnpacked})
	if err != nil {
		return nil, fmt.Errorf("cannot be read as an xlsx workbook: %w", err)
	}
	var opened []*excelize.Rows
	f := &File{Kind: Workbook, close: func() error {
		for _, rows := range opened {
			rows.Close()
		}
		return book.Close()
	}}
	for _, name := range book.GetSheetList() {
		f.Views = append(f.Views, View{Sheet: name, Open: func() (_ Rows, err error) {
			defer catchDamage(Workbook, &err)
			rows, err := book.Rows(name)
			if err != nil {
				return nil, err
			}
			opened = append(opened, rows)
			return &sheet{rows: rows}, nil
		}})
	}
	if len(f.Views) == 0 {
		f.Close()
		return nil, errors.New("a zip archive, not an xlsx workbook: unzip it first")
	}
	if props, err := book.GetWorkbookProps(); err == nil && props.Date1904 != nil {
		f.Date1904 = *props.Date1904
	}
	return f, nil
}

// sheet gives cells as they are stored, not as they are shown, so dates are serial numbers.
type sheet struct {
	rows *excelize.Rows
	row  int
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
	return s.rows.Columns(excelize.Options{RawCellValue: true})
}
