package cpu

type positions struct {
	site
	table  weight
	places int
}

// eachLap yields the runs of a pass's rows that read the table from its start.
func (k *positions) eachLap(yield func(first, rows int) bool) {
	for first, window := range k.pass.eachWindow {
		for t := 0; t < int(window.Len); t += k.places {
			if !yield(first+t, min(k.places, int(window.Len)-t)) {
				return
			}
		}
	}
}

func (k *positions) forward() {
	for first, rows := range k.eachLap {
		copy(k.out.At(first, 0).Data[:rows*k.node.Width], k.table.Data)
	}
}

func (k *positions) backward() {
	for first, rows := range k.eachLap {
		k.Add(1, rows*k.node.Width, k.table.gradient(), k.table.gradient(), k.dOut.At(first, 0))
	}
}
