package simd

func vectorSets() []*Set { return []*Set{&setNEON} }
