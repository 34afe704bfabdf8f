package chart

import (
	"image/color"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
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
			fill = band(part, len(b.Parts))
			key = append(key, entry{b.Parts[part], []plot.Thumbnailer{swatch{fill}}})
		}
		bars := &plotter.BarChart{Values: make([]float64, len(b.Bars)), Width: rowHeight - 5, Color: fill,
			Horizontal: true}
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
		names = append(names, bar.Name)
		notes.Labels = append(notes.Labels, bar.Note)
		notes.TextStyle = append(notes.TextStyle, style)
	}
	p.Add(notes)
	nameRows(p, names)
	p.X.Min, p.X.Max, p.X.Tick.Marker = 0, 1, roundTicks{percent: true}
	return b.render(p, vg.Length(len(b.Bars))*rowHeight+axisHeight, key)
}

// Histogram counts percents in bins of five.
type Histogram struct {
	Frame
	Percents []int
}

// SVG draws the chart. Each bar has its count above it, and is tall enough to see however few it holds.
func (h Histogram) SVG() string {
	const bins, leastShare = 20, 0.012
	var counts [bins]int
	most := 1
	for _, percent := range h.Percents {
		bin := max(0, min(percent*bins/100, bins-1))
		counts[bin]++
		most = max(most, counts[bin])
	}
	bars := &plotter.Histogram{FillColor: hues[0]}
	labels := &plotter.Labels{Offset: vg.Point{Y: 2}}
	style := lettering(7.5, ink)
	style.XAlign = text.XCenter
	for bin, n := range counts {
		if n > 0 {
			middle, height := (float64(bin)+0.5)/bins, max(float64(n), leastShare*float64(most))
			bars.Bins = append(bars.Bins, plotter.HistogramBin{Min: middle - 0.46/bins, Max: middle + 0.46/bins,
				Weight: height})
			labels.XYs = append(labels.XYs, Point{X: middle, Y: height})
			labels.Labels = append(labels.Labels, strconv.Itoa(n))
			labels.TextStyle = append(labels.TextStyle, style)
		}
	}
	p := h.newPlot()
	p.Add(grid(false, true), bars, labels)
	p.X.Min, p.X.Max, p.Y.Min = 0, 1, 0
	p.X.Tick.Marker, p.Y.Tick.Marker = roundTicks{percent: true}, roundTicks{whole: true}
	return h.render(p, 200, nil)
}
