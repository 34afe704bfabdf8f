package chart

import (
	"encoding/xml"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/rivo/uniseg"
)

func TestAnyNameGivesWellFormedSVG(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	pieces := []string{"<", "&", "]]>", `"`, "\x00", "\n", "\xff", "\xe5\x88", "\uffff", "分", "e\u0301", "👩‍🏫", "word ", "$x$"}
	for range 30 {
		var name string
		for range rng.IntN(60) {
			name += pieces[rng.IntN(len(pieces))]
		}
		frame := Frame{Title: name, Subtitle: []string{name}, Width: Half}
		for _, c := range []interface{ SVG() string }{
			Lines{Frame: frame, Lines: []Line{{Name: name, Points: []Point{{X: 1, Y: math.NaN()}, {X: 2, Y: 0.5}}}}},
			Bars{Frame: frame, Bars: []Bar{{Name: name, Shares: []float64{rng.Float64()}}}},
			Histogram{Frame: frame, Values: []float64{0, 1}},
			HeatMap{Frame: frame, Rows: []string{name}, Cells: [][]Cell{{{1, Right}}, {{0, Wrong}}}, Column: strconv.Itoa},
		} {
			svg := c.SVG()
			if err := xml.Unmarshal([]byte(svg), new(struct{})); err != nil || strings.Contains(svg, "NaN") {
				t.Fatalf("%T named %q: error %v, or NaN in %s", c, name, err, svg)
			}
		}
	}
}

func TestLongNamesKeepBothEnds(t *testing.T) {
	for _, middle := range []string{"x", "分"} {
		short := shorten("Unit 3 "+strings.Repeat(middle, 99)+" step 7", 30)
		if !strings.HasPrefix(short, "Unit 3 ") || !strings.HasSuffix(short, " step 7") || uniseg.StringWidth(short) > 30 {
			t.Errorf("shortened to %q", short)
		}
	}
}

func TestTicksSayWhereTheyStand(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for range 1000 {
		low := rng.Float64()
		high := low + math.Pow(10, 8*rng.Float64()-3)
		ticks := roundTicks{}.Ticks(low, high)
		if len(ticks) < 2 || len(ticks) > 8 {
			t.Fatalf("%v to %v has %d ticks", low, high, len(ticks))
		}
		for _, tick := range ticks {
			if value, err := strconv.ParseFloat(tick.Label, 64); err != nil || !(math.Abs(value-tick.Value) < 1e-6) {
				t.Fatalf("the tick at %v reads %q", tick.Value, tick.Label)
			}
		}
	}
}

// Colour-blind readers, and grey print, depend on this.
func TestShadesDarkenAllTheWay(t *testing.T) {
	last := math.Inf(1)
	for level := range shades + 1 {
		c := shade(float64(level) / shades)
		lightness := 0.299*float64(c.R) + 0.587*float64(c.G) + 0.114*float64(c.B)
		if !(lightness < last) {
			t.Errorf("shade %d is no darker than the one before", level)
		}
		last = lightness
	}
}
