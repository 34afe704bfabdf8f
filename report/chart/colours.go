package chart

import (
	"fmt"
	"image/color"

	"gonum.org/v1/plot/vg"
)

// hues are Okabe and Ito's colours, which stay distinct under each kind of colour blindness.
var hues = []color.NRGBA{
	{0x00, 0x72, 0xb2, 0xff}, {0xd5, 0x5e, 0x00, 0xff}, {0x00, 0x9e, 0x73, 0xff}, {0xe6, 0x9f, 0x00, 0xff},
	{0xcc, 0x79, 0xa7, 0xff}, {0x56, 0xb4, 0xe9, 0xff}, {0x22, 0x22, 0x22, 0xff},
}

// dashes tell lines apart in grey print. With the hues they give 28 styles.
var dashes = [][]vg.Length{nil, {6, 2}, {2, 2}, {7, 2, 2, 2}}

// ramp is Brewer's yellow-green-blue scale. It darkens all the way, so lightness alone carries the value.
var ramp = []color.NRGBA{
	{255, 255, 217, 255}, {237, 248, 177, 255}, {199, 233, 180, 255}, {127, 205, 187, 255}, {65, 182, 196, 255},
	{29, 145, 192, 255}, {34, 94, 168, 255}, {37, 52, 148, 255}, {8, 29, 88, 255},
}

// shade is the ramp's colour for a value from 0 to 1.
func shade(value float64) color.NRGBA {
	at := value * float64(len(ramp)-1)
	i := min(int(at), len(ramp)-2)
	mix := func(from, to uint8) uint8 { return uint8(float64(from) + (at-float64(i))*(float64(to)-float64(from))) }
	from, to := ramp[i], ramp[i+1]
	return color.NRGBA{mix(from.R, to.R), mix(from.G, to.G), mix(from.B, to.B), 255}
}

// band is the shade of one of so many equal ranges.
func band(i, of int) color.NRGBA { return shade((float64(i) + 0.7) / (float64(of) + 0.3)) }

// Palette is the same style for figures that a browser draws.
type Palette struct {
	Ink    string        `json:"ink"`
	Muted  string        `json:"muted"`
	Rule   string        `json:"rule"`
	Hues   []string      `json:"hues"`
	Dashes [][]vg.Length `json:"dashes"`
	// Shades has one for each percent.
	Shades []string `json:"shades"`
	Bands  []string `json:"bands"`
}

// NewPalette has shades for so many bands.
func NewPalette(bands int) Palette {
	hex := func(c color.NRGBA) string { return fmt.Sprintf("#%02X%02X%02X", c.R, c.G, c.B) }
	p := Palette{Ink: hex(ink), Muted: hex(muted), Rule: hex(rule), Dashes: dashes}
	for _, hue := range hues {
		p.Hues = append(p.Hues, hex(hue))
	}
	for percent := range 101 {
		p.Shades = append(p.Shades, hex(shade(float64(percent)/100)))
	}
	for i := range bands {
		p.Bands = append(p.Bands, hex(band(i, bands)))
	}
	return p
}
