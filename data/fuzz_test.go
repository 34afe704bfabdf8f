package data

import (
	"strings"
	"testing"
)

// FuzzRead demands an error that names the file, or a sound log that accounts for every row.
func FuzzRead(f *testing.F) {
	for _, c := range formatCases {
		f.Add(c.text, uint8(0))
	}
	for _, c := range mechanismCases {
		f.Add(c.files[1], uint8(0))
	}
	f.Add(clean, uint8(1))
	f.Add(withDates("02/01/2006 15:04"), uint8(2))
	f.Add(rows("user,item,skill,order_id,time,correct,fold a,q,3_7,1,5,1,0 a,q,3,,,,0 b,,[1],2,45000.5,50%,1"),
		uint8(2))
	f.Fuzz(func(t *testing.T, text string, choices uint8) {
		o := Options{KeepUnanswered: choices&2 != 0}
		o.MapRows = true
		if choices&1 != 0 {
			o.Protocol = Paper
		}
		if asked := int(choices>>2) - 1; asked >= 0 && asked < len(Formats()) {
			o.Format = Formats()[asked]
		}
		l, err := readText(text, o)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "log.csv") {
				t.Fatalf("%q does not name the file", err)
			}
			return
		}
		checkShape(t, l)
	})
}

// FuzzReadWithRules does the same for two files, under any rules.
func FuzzReadWithRules(f *testing.F) {
	for _, c := range mechanismCases {
		if r := c.o.Rules; len(c.files) == 4 {
			f.Add(c.files[1], c.files[3], strings.Join(r.Wide, ","), strings.Join(r.Join, ","),
				strings.Join(r.Where, ","), c.o.Columns["user"])
		}
	}
	f.Add(rows("who,Q1,Q2,kind a,1,0,x b,0,1,y"), rows("code,skill Q1,x"), "Q1..Q2", "@question=code", "kind!=y",
		"who+@row")
	f.Fuzz(func(t *testing.T, log, side, wide, join, where, user string) {
		o := Options{MapRows: true,
			Rules: Rules{Wide: strings.Fields(wide), Join: strings.Fields(join), Where: strings.Fields(where)}}
		if user != "" {
			o.Columns = map[string]string{"user": user}
		}
		if l, err := readText(zipped(t, "log.csv", log, "side.csv", side), o); err == nil {
			checkShape(t, l)
		}
	})
}
