package chart

import (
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

// inkOn is a colour that shows against a value's shade.
func inkOn(value float64) color.Color {
	if value > 0.56 {
		return color.White
	}
	return ink
}
