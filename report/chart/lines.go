package chart

import (
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Point is one point of a line.
type Point = plotter.XY

// Line is one named series. Points that are not numbers are left out.
type Line struct {
	Name   string
	Points []Point
	// Dots are drawn in the line's colour.
	Dots []Point
}

// Lines is a line chart.
type Lines struct {
	Frame
	Lines []Line
	// Diagonal fixes both axes at 0 to 1, and draws y = x.
	Diagonal bool
	// WholeX keeps the horizontal axis's marks to whole numbers.
	WholeX bool
}

// SVG draws the chart.
func (l Lines) SVG() string {
	p := l.newPlot()
	p.X.Tick.Marker, p.Y.Tick.Marker = roundTicks{whole: l.WholeX}, roundTicks{}
	p.Add(grid(true, true))
	if l.Diagonal {
		p.Add(&plotter.Line{XYs: []Point{{}, {X: 1, Y: 1}},
			LineStyle: draw.LineStyle{Color: muted, Width: 0.6, Dashes: dashes[2]}})
	}
	var key []entry
	for i, series := range l.Lines {
		hue := hues[i%len(hues)]
		line := &plotter.Line{XYs: finite(series.Points),
			LineStyle: draw.LineStyle{Color: hue, Width: 1.6, Dashes: dashes[i%len(dashes)]}}
		dots := series.Dots
		if len(line.XYs) == 1 {
			dots = line.XYs
		}
		p.Add(line, &plotter.Scatter{
			XYs: finite(dots), GlyphStyle: draw.GlyphStyle{Color: hue, Radius: 2.8, Shape: draw.CircleGlyph{}},
		})
		if series.Name != "" {
			key = append(key, entry{series.Name, []plot.Thumbnailer{line}})
		}
	}
	if l.Diagonal {
		p.Y.Min, p.Y.Max = 0, 1
	} else if p.Y.Min <= p.Y.Max {
		room := max(0.06*(p.Y.Max-p.Y.Min), 0.002)
		p.Y.Min -= room
		p.Y.Max += room
	}
	height := vg.Length(200)
	if l.Diagonal {
		height = 270
	}
	return l.render(p, height, key)
}

func finite(points []Point) plotter.XYs {
	return slices.DeleteFunc(slices.Clone(points), func(p Point) bool { return plotter.CheckFloats(p.X, p.Y) != nil })
}

func grid(vertical, horizontal bool) *plotter.Grid {
	g, style := &plotter.Grid{}, draw.LineStyle{Color: rule, Width: 0.6}
	if vertical {
		g.Vertical = style
	}
	if horizontal {
		g.Horizontal = style
	}
	return g
}

// roundTicks marks an axis at steps of 1, 2 or 5 times a power of ten. The library's own choice
// often gives three marks, or half an epoch.
type roundTicks struct{ whole, percent bool }

// Ticks implements plot.Ticker.
func (r roundTicks) Ticks(low, high float64) (ticks []plot.Tick) {
	const mostSteps = 7
	step := math.Pow(10, math.Floor(math.Log10((high-low)/mostSteps)))
	if r.whole {
		step = max(step, 1)
	}
	for _, factor := range []float64{2, 2.5, 2} {
		if (high-low)/step > mostSteps {
			step *= factor
		}
	}
	decimals := max(0, int(math.Ceil(-math.Log10(step)-1e-9)))
	for n := int(math.Ceil(low/step - 1e-9)); float64(n) <= high/step+1e-9; n++ {
		value := float64(n) * step
		text := strconv.FormatFloat(value, 'f', decimals, 64)
		if r.percent {
			text = strconv.FormatFloat(100*value, 'f', max(0, decimals-2), 64) + "%"
		}
		ticks = append(ticks, plot.Tick{Value: min(max(value, low), high), Label: text})
	}
	return ticks
}
