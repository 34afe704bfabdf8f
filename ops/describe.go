package ops

import (
	"fmt"
	"reflect"
	"strings"
)

// Describe differs between any two graphs that would compute or train differently from the same weights.
func (g *Graph) Describe() string {
	w := &strings.Builder{}
	for _, node := range g.Nodes {
		fmt.Fprintf(w, "%T %d", node.Op, node.Width)
		for _, in := range node.In {
			fmt.Fprint(w, " <", in.ID)
		}
		for _, p := range node.Op.Params() {
			fmt.Fprint(w, " ", p.Name)
		}
		if op := reflect.Indirect(reflect.ValueOf(node.Op)); op.Kind() == reflect.Struct {
			for _, field := range op.Fields() {
				if field.CanInt() || field.CanUint() || field.CanFloat() || field.Kind() == reflect.Bool {
					fmt.Fprint(w, " ", field)
				}
			}
		}
	}
	for _, p := range g.Params {
		fmt.Fprintln(w, p.Name, p.Rows, p.Cols, p.RateScale, p.DecayScale)
	}
	return w.String()
}
