// Package kernels holds the CUDA sources, one file per operation, and their compiled form. Run
// `make fatbin` after changing a source.
package kernels

import _ "embed" // for Fatbin

// Fatbin is machine code for sm_75 to sm_90, and PTX for later cards.
//
//go:embed kernels.fatbin
var Fatbin string
