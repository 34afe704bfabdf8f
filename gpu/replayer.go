//go:build gpu

package gpu

import (
	"cmp"
	"encoding/binary"
	"slices"

	"gorgonia.org/cu"

	"cldkt-gpu/gpu/driver"
)

// replayLengths is how many batches each of a replayer's graphs runs.
var replayLengths = [...]int{leastLap, 4, 1}

// replayer runs a program on the queue's next batches, many in one replay.
type replayer struct {
	// The program starts with begin_batch, whose last argument is its turn within a replay. Advance ends a
	// replay, and its last argument is how many batches that ran.
	program program
	advance *launch
	// Each graph is built at its first use, as a short job needs only the last.
	graphs [len(replayLengths)]driver.Graph
}

func (r *replayer) run(batches int, module cu.Module, stream cu.Stream) (err error) {
	for i, length := range replayLengths {
		for ; batches >= length; batches -= length {
			if r.graphs[i] == (driver.Graph{}) {
				if r.graphs[i], err = r.build(length, module); err != nil {
					return err
				}
			}
			if err := r.graphs[i].Launch(stream); err != nil {
				return err
			}
		}
	}
	return nil
}

// build repeats the program. Its first launch waits for all of the turn before, as advance does for the last.
func (r *replayer) build(length int, module cu.Module) (driver.Graph, error) {
	once, err := append(slices.Clip(r.program), r.advance).nodes(module)
	if err != nil {
		return driver.Graph{}, err
	}
	turn, advance := once[:len(r.program)], once[len(r.program)]
	var nodes []driver.Node
	var ends []int
	for i := range length {
		first := len(nodes)
		for _, node := range turn {
			node.After = shifted(node.After, first)
			nodes = append(nodes, node)
		}
		nodes[first].Args, nodes[first].After = withLast(turn[0].Args, i), ends
		ends = shifted(advance.After, first)
	}
	advance.Args, advance.After = withLast(advance.Args, length), ends
	return driver.NewGraph(append(nodes, advance))
}

func shifted(places []int, by int) (moved []int) {
	for _, place := range places {
		moved = append(moved, place+by)
	}
	return moved
}

func withLast(args [][]byte, value int) [][]byte {
	changed := slices.Clone(args)
	changed[len(changed)-1] = binary.LittleEndian.AppendUint32(nil, uint32(value))
	return changed
}

func (r *replayer) destroy() (err error) {
	for _, graph := range r.graphs {
		err = cmp.Or(err, graph.Destroy())
	}
	return err
}
