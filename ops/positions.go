package ops

// Positions gives row t of a window the row t of a table, which starts again if the window is longer.
type Positions struct{ Table *Param }

// Params implements Op.
func (o Positions) Params() []*Param { return []*Param{o.Table} }

// Positions records the look-up. Its table is a dense parameter, since nearly every step reads all of it.
func (g *Graph) Positions(table *Param) *Node {
	table.requireShape(table.Rows, table.Cols)
	return g.record(Positions{table}, table.Cols, 0)
}
