package chart

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Mark is a sign on a cell of a heat map.
type Mark uint8

// The marks. Mixed stands for both outcomes in one cell.
const (
	Unmarked Mark = iota
	Right
	Wrong
	Mixed
)

var markNames = [...]string{Right: "answered right", Wrong: "answered wrong", Mixed: "some right, some wrong"}

// Cell is one value from 0 to 1.
type Cell struct {
	Value float64
	Mark  Mark
}

// HeatMap is a grid of values from 0 to 1, with a colour bar.
type HeatMap struct {
	Frame
	Rows  []string
	Cells [][]Cell // by column, then row
	// Column names a column. Only a few are asked for.
	Column func(int) string
	// Scale names the values.
	Scale string
}

// shades is how many colours the values are rounded to. A cell is a thick stroke and all of one shade
// make one path, a fraction of the size of the library's shape for each cell.
const shades = 50

// SVG draws the chart.
func (h HeatMap) SVG() string {
	const namedColumns, heatRow = 9, 20
	p := h.newPlot()
	h.nameRows(p, h.Rows)
	var ticks plot.ConstantTicks
	for column := 0; column < len(h.Cells); column += (len(h.Cells) + namedColumns - 1) / namedColumns {
		ticks = append(ticks, plot.Tick{Value: float64(column), Label: h.Column(column)})
	}
	// The axis runs on past the cells to leave room for the colour bar.
	p.X.Min, p.X.Max = -0.5, 1.09*float64(len(h.Cells))-0.5
	p.X.Tick.Marker, p.X.Width = ticks, 0
	p.Add(painter(h.paintCells), painter(h.paintScale))

	var key []entry
	var used [len(markNames)]bool
	for _, column := range h.Cells {
		for _, cell := range column {
			used[cell.Mark] = true
		}
	}
	for mark := Right; mark <= Mixed; mark++ {
		if used[mark] {
			key = append(key, entry{markNames[mark], []plot.Thumbnailer{mark}})
		}
	}
	return h.render(p, vg.Length(max(len(h.Rows), 4))*heatRow+axisHeight+lineHeight, key)
}

func (h HeatMap) paintCells(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	at := func(column float64, row int) vg.Point {
		return vg.Point{X: snap(x(column)), Y: y(float64(len(h.Rows) - 1 - row))}
	}
	var byShade [shades + 1]vg.Path
	for row := range h.Rows {
		for column, cells := range h.Cells {
			if level := math.Round(cells[row].Value * shades); level >= 0 && level <= shades {
				byShade[int(level)].Move(at(float64(column)-0.5, row))
				// Neighbours overlap a little, or viewers show a hairline between them.
				byShade[int(level)].Line(at(float64(column)+0.5, row).Add(vg.Point{X: 0.5}))
			}
		}
	}
	for level, path := range byShade {
		if len(path) > 0 {
			c.SetLineStyle(draw.LineStyle{Color: shade(float64(level) / shades), Width: y(1) - y(0) - 1})
			c.Stroke(path)
		}
	}
	for column, cells := range h.Cells {
		for row, cell := range cells {
			cell.Mark.paint(&c, at(float64(column), row), inkOn(cell.Value))
		}
	}
}

// snap rounds to half points, which take fewer digits.
func snap(x vg.Length) vg.Length { return vg.Length(math.Round(float64(2*x)) / 2) }

func (h HeatMap) paintScale(c draw.Canvas, _ *plot.Plot) {
	left, step := c.Max.X-44, c.Size().Y/shades
	for level := range shades {
		bottom := c.Min.Y + vg.Length(level)*step
		c.SetColor(shade((float64(level) + 0.5) / shades))
		c.Fill(vg.Rectangle{Min: vg.Point{X: left, Y: snap(bottom)}, Max: vg.Point{X: left + 10, Y: snap(min(bottom+step+1, c.Max.Y))}}.Path())
	}
	style := lettering(9, ink)
	for i, name := range []string{"0%", "50%", "100%"} {
		style.YAlign = []text.YAlignment{text.YBottom, text.YCenter, text.YTop}[i]
		c.FillText(style, vg.Point{X: left + 13, Y: c.Min.Y + vg.Length(i)*c.Size().Y/2}, name)
	}
	c.FillText(lettering(9.5, muted), vg.Point{X: left, Y: c.Max.Y + 4}, h.Scale)
}

// Thumbnail implements plot.Thumbnailer.
func (m Mark) Thumbnail(c *draw.Canvas) { m.paint(c, c.Center(), ink) }

func (m Mark) paint(c *draw.Canvas, at vg.Point, colour color.Color) {
	const r = 2.5
	switch m {
	case Right:
		c.DrawGlyph(draw.GlyphStyle{Color: colour, Radius: r, Shape: draw.CircleGlyph{}}, at)
	case Wrong:
		c.StrokeLines(draw.LineStyle{Color: colour, Width: 1.2},
			[]vg.Point{{X: at.X - r, Y: at.Y - r}, {X: at.X + r, Y: at.Y + r}}, []vg.Point{{X: at.X - r, Y: at.Y + r}, {X: at.X + r, Y: at.Y - r}})
	case Mixed:
		c.DrawGlyph(draw.GlyphStyle{Color: colour, Radius: r, Shape: draw.SquareGlyph{}}, at)
	}
}
