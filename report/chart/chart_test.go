package chart

import (
	"encoding/xml"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rivo/uniseg"
)

func TestAnyNameGivesWellFormedSVG(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	pieces := []string{"<", "&", "]]>", `"`, "\x00", "\n", "\xff", "\xe5\x88", "\uffff", "分", "e\u0301", "👩‍🏫",
		"word ", "$x$"}
	for range 30 {
		var name string
		for range rng.IntN(60) {
			name += pieces[rng.IntN(len(pieces))]
		}
		frame := Frame{Title: name, Subtitle: []string{name}}
		for _, c := range []interface{ SVG() string }{
			Lines{Frame: frame, Lines: []Line{{Name: name, Points: []Point{{X: 1, Y: math.NaN()}, {X: 2, Y: 0.5}}}}},
			Bars{Frame: frame, Bars: []Bar{{Name: name, Shares: []float64{rng.Float64()}}}},
			Histogram{Frame: frame, Percents: []int{0, 100}},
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
		if !strings.HasPrefix(short, "Unit 3 ") || !strings.HasSuffix(short, " step 7") ||
			uniseg.StringWidth(short) > 30 {
			t.Errorf("shortened to %q", short)
		}
	}
}

func TestLabelsKeepWhatTellsNamesApart(t *testing.T) {
	var names, wanted []string
	for _, verb := range []string{"adding", "dividing", "分数"} {
		for _, step := range []string{"step 1", "step 2"} {
			names = append(names, "Mathematics, year 8, number: "+verb+" fractions with unlike denominators, "+step+
				" of the word problems in the book")
			wanted = append(wanted, verb+".*"+step)
		}
	}
	for i, label := range Labels(names, 40) {
		if !regexp.MustCompile("^Math.*" + wanted[i]).MatchString(label) {
			t.Errorf("%q lacks %q", label, wanted[i])
		}
	}
}

func TestNoTwoLabelsAreAlike(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	pieces := []string{"a", " ", " #2", "\xff", "\xfe", "分", "e\u0301", "…", strings.Repeat("long ", 9)}
	for range 300 {
		names := make([]string, 1+rng.IntN(30))
		for i := range names {
			for range rng.IntN(7) {
				names[i] += pieces[rng.IntN(1+rng.IntN(len(pieces)))] + strings.Repeat(pieces[len(pieces)-1],
					rng.IntN(2))
			}
		}
		labels := Labels(names, 36)
		widest := slices.MaxFunc(labels, func(a, b string) int { return uniseg.StringWidth(a) - uniseg.StringWidth(b) })
		slices.Sort(labels)
		if len(slices.Compact(labels)) != len(names) || uniseg.StringWidth(widest) > 36+len(" #30") {
			t.Fatalf("%q are labelled %q", names, labels)
		}
	}
}

func TestAHistogramShowsEveryCount(t *testing.T) {
	svg := Histogram{Percents: append(slices.Repeat([]int{72}, 19_997), 3, 100, 100)}.SVG()
	for _, count := range []string{">1<", ">19997<", ">2<"} {
		if !strings.Contains(svg, count) {
			t.Errorf("no bar reads %s", count)
		}
	}
	bars := regexp.MustCompile(`d="M[\d.]+,([\d.]+)L[^L]+L[\d.]+,([\d.]+)L[^"]+" style="fill:#0072B2`).
		FindAllStringSubmatch(svg, -1)
	for _, bar := range bars {
		bottom, _ := strconv.ParseFloat(bar[1], 64)
		if top, _ := strconv.ParseFloat(bar[2], 64); !(math.Abs(top-bottom) > 1.5) {
			t.Errorf("a bar is %v points tall", top-bottom)
		}
	}
	if len(bars) != 3 {
		t.Errorf("found %d bars", len(bars))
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
	for level := range 51 {
		c := shade(float64(level) / 50)
		lightness := 0.299*float64(c.R) + 0.587*float64(c.G) + 0.114*float64(c.B)
		if !(lightness < last) {
			t.Errorf("shade %d is no darker than the one before", level)
		}
		last = lightness
	}
}
