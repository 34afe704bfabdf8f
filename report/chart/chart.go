// Package chart draws the report's kinds of figure as SVG, with gonum/plot, in one colour-blind safe
// style. A figure holds its own title and key, so it stands alone once exported.
package chart

import (
	"bytes"
	"image/color"
	"strings"

	xfont "golang.org/x/image/font"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Sizes are in points.
const (
	width      = 390 // half of a page, and still legible on a phone
	margin     = 8
	lineHeight = 14
	keyWidth   = 20 // of the sample beside a name in a key
)

// Frame is what every figure has.
type Frame struct {
	Title    string
	Subtitle []string // in lines
	X, Y     string   // the axes' names
}

var (
	ink   = color.NRGBA{0x1f, 0x29, 0x37, 0xff}
	muted = color.NRGBA{0x5b, 0x65, 0x73, 0xff}
	rule  = color.NRGBA{0xe3, 0xe7, 0xec, 0xff}
)

func lettering(size vg.Length, c color.Color) text.Style {
	return text.Style{Color: c, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
		Handler: plot.DefaultTextHandler}
}

func (f Frame) newPlot() *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	p.X.Label.Text, p.Y.Label.Text = f.X, f.Y
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Label.TextStyle.Color = lettering(10, muted).Font, muted
		axis.Tick.Label.Font, axis.Tick.Label.Color = lettering(9.5, ink).Font, ink
		axis.Label.Padding, axis.Padding, axis.Tick.Length = 4, 2, 3
		axis.Color, axis.Tick.Color = muted, muted
	}
	return p
}

// entry is one name in a figure's key.
type entry struct {
	name   string
	sample []plot.Thumbnailer
}

// render draws the titles, then the key, then a plot of this height.
func (f Frame) render(p *plot.Plot, height vg.Length, key []entry) string {
	type placed struct {
		entry
		x, y vg.Length
	}
	style, top := lettering(9.5, ink), vg.Length(margin+lineHeight*(1+len(f.Subtitle)))
	style.YAlign = text.YCenter
	var places []placed
	names := make([]string, len(key))
	for i, e := range key {
		names[i] = e.name
	}
	x := vg.Length(width)
	for i, name := range fitted(names) {
		e, room := entry{name, key[i].sample}, keyWidth+4+style.Width(name)
		if x+room > width-margin {
			x = margin
			top += lineHeight
		}
		places = append(places, placed{e, x, top})
		x = x + room + 12
	}
	top += margin

	canvas := vgsvg.New(width, top+height+margin)
	c := draw.New(canvas)
	c.SetColor(color.White)
	c.Fill(c.Path())
	heading := lettering(12, ink)
	heading.Font.Weight = xfont.WeightBold
	c.FillText(heading, vg.Point{X: margin, Y: c.Max.Y - margin - 12}, shorten(f.Title, width/7))
	for i, line := range f.Subtitle {
		c.FillText(lettering(9.5, muted), vg.Point{X: margin, Y: c.Max.Y - vg.Length(margin+11+lineHeight*(i+1))},
			Printable(line))
	}
	for _, e := range places {
		at := vg.Point{X: e.x, Y: c.Max.Y - e.y + 3}
		box := draw.Canvas{Canvas: canvas,
			Rectangle: vg.Rectangle{Min: at.Add(vg.Point{Y: -4}), Max: at.Add(vg.Point{X: keyWidth, Y: 4})}}
		for _, sample := range e.sample {
			sample.Thumbnail(&box)
		}
		c.FillText(style, at.Add(vg.Point{X: keyWidth + 4, Y: 1}), e.name)
	}
	p.Draw(draw.Crop(c, margin, -margin, margin, -top))

	var svg bytes.Buffer
	_, _ = canvas.WriteTo(&svg) // a buffer takes every write
	return portableFonts.Replace(svg.String()[bytes.Index(svg.Bytes(), []byte("<svg")):])
}

// portableFonts adds the fonts that have Liberation's widths, for readers who lack it.
var portableFonts = strings.NewReplacer(`style="font-family:Liberation Sans;`,
	`style="font-family:Liberation Sans,Arial,Helvetica,sans-serif;`)

// swatch is a block of colour in a key.
type swatch struct{ color.Color }

// Thumbnail implements plot.Thumbnailer.
func (s swatch) Thumbnail(c *draw.Canvas) {
	c.SetColor(s.Color)
	c.Fill(c.Path())
}

// nameRows names the rows of a plot from the top down. The first is at len(names)-1.
func nameRows(p *plot.Plot, names []string) {
	ticks := make(plot.ConstantTicks, len(names))
	for i, label := range fitted(names) {
		ticks[i] = plot.Tick{Value: float64(len(names) - 1 - i), Label: label}
	}
	p.Y.Tick.Marker, p.Y.Tick.Length, p.Y.Width, p.Y.Tick.Width = ticks, 0, 0, 0
	p.Y.Min, p.Y.Max = -0.5, float64(len(names))-0.5
}
