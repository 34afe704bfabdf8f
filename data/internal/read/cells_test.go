package read

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// FuzzCells holds the parsers of one cell to the standard library, and to themselves.
func FuzzCells(f *testing.F) {
	for _, cell := range []string{"2024-02-29 23:59:59", "2023-02-29T00:00:00Z", "12.0", "1e+05", "\u200b7.\u00a0",
		`{a,"b c"}`, "(1,)", `\'`, "1.00 / 2", "9:05 AM GMT+1"} {
		f.Add(cell)
	}
	f.Fuzz(func(t *testing.T, cell string) {
		cell = strings.TrimSpace(cell)
		if len(cell) > 200 {
			t.Skip("long cells add nothing")
		}
		if d, ok := new(DateParser).isoDate(cell); ok && len(cell) == len(time.DateTime) {
			want, err := time.Parse(time.DateTime, cell[:10]+" "+cell[11:])
			if err != nil || float64(want.UnixMilli()) != d.dayFirst {
				t.Errorf("%q is read as %v; package time gives %v, %v", cell, d.dayFirst, want, err)
			}
		}
		if id := TidyIDs.Respell(cell); TidyIDs.Respell(id) != id || (id == "") != (cell == "") {
			t.Errorf("%q becomes %q, and then %q", cell, id, TidyIDs.Respell(id))
		}
		if s, ok := parseScore(cell); ok && IsNumber(cell) && s.hasFull {
			t.Errorf("the number %q has full marks", cell)
		}
		for _, brackets := range []string{"[]", "()", "{}"} {
			written := brackets[:1] + strconv.Quote(cell) + ", 7" + brackets[1:]
			if list, _ := TidyIDs.List(written); !slices.Equal(list, []string{cell, "7"}) {
				t.Errorf("%s is read as %q", written, list)
			}
		}
		TidyIDs.SplitSkills(cell, "")
	})
}
