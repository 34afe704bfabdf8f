package chart

import (
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	rowHeight  = 16
	axisHeight = 36
)

// Bar is one row of Bars.
type Bar struct {
	Name string
	// Shares lie end to end, and add up to at most 1.
	Shares []float64
	// Note follows the bar.
	Note string
}

// Bars is a ranking, from the top down, on a scale of 0 to 100%.
type Bars struct {
	Frame
	Bars []Bar
	// Parts names the shares of a bar that has several, lowest band first.
	Parts []string
}

// SVG draws the chart.
func (b Bars) SVG() string {
	p := b.newPlot()
	p.Add(grid(true, false))
	var key []entry
	var below *plotter.BarChart
	top, ends := len(b.Bars)-1, make([]Point, len(b.Bars))
	for part := range max(1, len(b.Parts)) {
		fill := color.Color(hues[0])
		if len(b.Parts) > 0 {
			fill = shade((float64(part) + 0.7) / (float64(len(b.Parts)) + 0.3))
			key = append(key, entry{b.Parts[part], []plot.Thumbnailer{swatch{fill}}})
		}
		bars := &plotter.BarChart{Values: make([]float64, len(b.Bars)), Width: rowHeight - 5, Color: fill, Horizontal: true}
		for i, bar := range b.Bars {
			bars.Values[top-i] = bar.Shares[part]
			ends[i] = Point{X: min(1, ends[i].X+bar.Shares[part]), Y: float64(top - i)}
		}
		if below != nil {
			bars.StackOn(below)
		}
		p.Add(bars)
		below = bars
	}
	notes, names, style := &plotter.Labels{XYs: ends, Offset: vg.Point{X: 4, Y: 1}}, []string{}, lettering(8.5, muted)
	style.YAlign = text.YCenter
	for _, bar := range b.Bars {
		names, notes.Labels, notes.TextStyle = append(names, bar.Name), append(notes.Labels, bar.Note), append(notes.TextStyle, style)
	}
	p.Add(notes)
	b.nameRows(p, names)
	p.X.Min, p.X.Max, p.X.Tick.Marker = 0, 1, roundTicks{percent: true}
	return b.render(p, vg.Length(len(b.Bars))*rowHeight+axisHeight, key)
}

// Histogram counts values from 0 to 1.
type Histogram struct {
	Frame
	Values []float64
}

// SVG draws the chart.
func (h Histogram) SVG() string {
	const bins = 20
	bars := &plotter.Histogram{Bins: make([]plotter.HistogramBin, bins), FillColor: hues[0], LineStyle: draw.LineStyle{Color: color.White, Width: 1}}
	for i := range bars.Bins {
		bars.Bins[i].Min, bars.Bins[i].Max = float64(i)/bins, float64(i+1)/bins
	}
	for _, value := range h.Values {
		bars.Bins[max(0, min(int(value*bins), bins-1))].Weight++
	}
	p := h.newPlot()
	p.Add(grid(false, true), bars)
	p.X.Tick.Marker, p.Y.Tick.Marker = roundTicks{percent: true}, roundTicks{whole: true}
	return h.render(p, 200, nil)
}
