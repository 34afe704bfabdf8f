package cpu

import "cldkt-gpu/ops"

// fetch brings a pass's outcomes and ids into cache. Windows lie anywhere in the data, and each kernel would otherwise wait
// for them one at a time. Its result means nothing, and only keeps the compiler from dropping the loads.
//
//go:noinline
func fetch(in *ops.Inputs, windows []ops.Window) (nothing int) {
	const line = 64
	for _, w := range windows {
		first, last := int(w.Start), int(w.Start+w.Len-1)
		nothing += int(in.Outcomes[first]) + int(in.Outcomes[last])
		for c := range in.Columns {
			for row := first; row < last; row += line / 4 {
				nothing += int(in.Columns[c].Key(row))
			}
			nothing += int(in.Columns[c].Key(last))
		}
	}
	return nothing
}
