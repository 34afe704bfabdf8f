//go:build !linux

package device

import "math"

func addressSpaceLeft() int64 { return math.MaxInt64 }
