package cpu

import (
	"cldkt-gpu/cpu/simd"
	"cldkt-gpu/ops"
)

// pooling runs ops.Pool. It lists the members of all the pass's rows, end to end.
type pooling struct {
	site
	op     ops.Pool
	weight weight

	members         []member
	ends            []int      // of each row's members
	shares, dShares simd.Mat   // (members, 1)
	scores          []simd.Mat // by input, (rows, 1); the backward pass puts their gradients here
}

type member struct{ input, row int }

func newPooling(at site, op ops.Pool) *pooling {
	rows := at.plan.passRows
	most := rows * (len(at.node.In) + op.Recall)
	k := &pooling{site: at, op: op, members: make([]member, most), ends: make([]int, rows), shares: matrix(most, 1),
		dShares: matrix(most, 1)}
	if op.Weight != nil {
		k.weight = at.weight(op.Weight)
	}
	for range at.node.In {
		k.scores = append(k.scores, matrix(rows, 1))
	}
	return k
}

func (k *pooling) listMembers() {
	k.members, k.ends = k.members[:0], k.ends[:0]
	own := k.op.Own(len(k.node.In))
	for first, window := range k.pass.eachWindow {
		column, start := &k.inputs.Columns[k.op.Column], int(window.Start)
		for t := range int(window.Len) {
			key := column.Key(start + t)
			for input := range own {
				k.members = append(k.members, member{input, first + t})
			}
			for earlier, wanted := t-1, k.op.Recall; earlier >= 0 && wanted > 0; earlier-- {
				if column.Key(start+earlier) == key {
					k.members = append(k.members, member{own, first + earlier})
					wanted--
				}
			}
			k.ends = append(k.ends, len(k.members))
		}
	}
}

// eachList yields each row with the range of its members.
func (k *pooling) eachList(do func(row, from, to int)) {
	from := 0
	for row, to := range k.ends {
		do(row, from, to)
		from = to
	}
}

func (k *pooling) valueOf(m member) simd.Mat { return k.in(m.input).At(m.row, 0) }

func (k *pooling) forward() {
	width, shares := k.node.Width, k.shares.Data
	k.listMembers()
	for input := 0; input < len(k.scores) && k.op.Weight != nil; input++ {
		k.dots(width, k.scores[input], k.in(input), k.weight.Repeat(0))
	}
	k.eachList(func(_, from, to int) {
		largest := k.scores[0].Data[k.members[from].row]
		for i := from; i < to; i++ {
			shares[i] = k.scores[k.members[i].input].Data[k.members[i].row]
			largest = max(largest, shares[i])
		}
		for i := from; i < to; i++ {
			shares[i] -= largest
		}
	})
	k.Exp(1, len(k.members), k.shares, k.shares)
	clear(k.out.Data[:k.size()])
	k.eachList(func(row, from, to int) {
		total := float32(0)
		for _, share := range shares[from:to] {
			total += share
		}
		for i := from; i < to; i++ {
			shares[i] /= total
			k.ScaleAdd(1, width, k.out.At(row, 0), k.valueOf(k.members[i]), k.shares.At(i, 0))
		}
	})
}

func (k *pooling) backward() {
	k.eachList(func(row, from, to int) {
		for i := from; i < to; i++ {
			dIn, _ := k.dIn(k.members[i].input)
			k.ScaleAdd(1, k.node.Width, dIn.At(k.members[i].row, 0), k.dOut.At(row, 0), k.shares.At(i, 0))
		}
	})
	if k.op.Weight != nil {
		k.backThroughScores()
	}
}

func (k *pooling) backThroughScores() {
	rows, width, shares, dShares := k.pass.rows, k.node.Width, k.shares.Data, k.dShares.Data
	clear(dShares[:len(k.members)])
	for _, dScores := range k.scores {
		clear(dScores.Data[:rows])
	}
	k.eachList(func(row, from, to int) {
		mean := float32(0)
		for i := from; i < to; i++ {
			k.DotAdd(1, width, k.dShares.At(i, 0), k.dOut.At(row, 0), k.valueOf(k.members[i]))
			mean += shares[i] * dShares[i]
		}
		for i := from; i < to; i++ {
			k.scores[k.members[i].input].Data[k.members[i].row] += shares[i] * (dShares[i] - mean)
		}
	})
	for input, dScores := range k.scores {
		dIn, _ := k.dIn(input)
		k.ScaleAdd(rows, width, dIn, k.weight.Repeat(0), dScores)
		k.AddTransposedProduct(1, width, rows, k.weight.gradient(), dScores, k.in(input))
	}
}
