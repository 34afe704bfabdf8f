package source

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// span is cells of one column that are merged from row to row.
type span struct {
	column, first, last int
	text                string
}

// spans gives each row under a merged cell that cell's text. Cells merged across are titles, and stay one.
type spans struct{ ahead, open []span }

func (s *spans) fill(row int, cells []string) []string {
	for ; len(s.ahead) > 0 && s.ahead[0].first <= row; s.ahead = s.ahead[1:] {
		if next := s.ahead[0]; next.column < len(cells) && len(s.open) < MaxColumns {
			next.text = cells[next.column]
			s.open = append(s.open, next)
		}
	}
	s.open = slices.DeleteFunc(s.open, func(open span) bool { return open.last < row })
	for _, open := range s.open {
		if len(cells) > 0 {
			cells = append(cells, make([]string, max(open.column+1-len(cells), 0))...)
			cells[open.column] = open.text
		}
	}
	return cells
}

var mergeTag = regexp.MustCompile(`^(?:\w+:)?mergeCell\s[^>]*ref=["'](\w+):(\w+)`)

// mergedSpans searches a sheet's XML. excelize would load the whole sheet, at a hundred times the size of
// the log, and lay out a matrix as large as the ranges.
func mergedSpans(book *zip.Reader, sheet string) (found []span, err error) {
	content, err := openSheet(book, sheet)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer content.Close()
	for in := bufio.NewReaderSize(content, bufferSize); !errors.Is(err, io.EOF); {
		var tag []byte
		if tag, err = in.ReadSlice('<'); err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull) {
			return nil, err
		}
		if !bytes.Contains(tag, []byte("mergeCell")) {
			continue
		}
		if corners := mergeTag.FindSubmatch(tag); corners != nil {
			column, first, _ := excelize.CellNameToCoordinates(string(corners[1]))
			if _, last, _ := excelize.CellNameToCoordinates(string(corners[2])); column > 0 && last > first {
				found = append(found, span{column: column - 1, first: first, last: last})
			}
		}
	}
	slices.SortFunc(found, func(a, b span) int { return a.first - b.first })
	return found, nil
}

func openSheet(book *zip.Reader, name string) (fs.File, error) {
	var index struct {
		Sheets []struct {
			Name string `xml:"name,attr"`
			ID   string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
		Parts []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:"Target,attr"`
		} `xml:"Relationship"`
	}
	for _, part := range []string{"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} {
		text, err := fs.ReadFile(book, part)
		if err == nil {
			err = xml.Unmarshal(text, &index)
		}
		if err != nil {
			return nil, err
		}
	}
	for _, sheet := range index.Sheets {
		for _, part := range index.Parts {
			if sheet.Name == name && part.ID == sheet.ID {
				return book.Open(path.Join("xl", strings.TrimPrefix(part.Target, "/xl/")))
			}
		}
	}
	return nil, fs.ErrNotExist
}
