package ops

// Features reads the node's Width columns of Inputs.Features, starting at From.
type Features struct{ From int }

// Params implements Op.
func (Features) Params() []*Param { return nil }

// Features records a read of width feature columns.
func (g *Graph) Features(from, width int) *Node {
	require(from >= 0 && width > 0, "no features at %d+%d", from, width)
	return g.record(Features{From: from}, width, 0)
}

// Gather is the mean of the table rows that a column lists for the answer, or zeros if it lists
// none. With ByOutcome, id i reads table row 2i + outcome.
type Gather struct {
	Table     *Param
	Column    int
	ByOutcome bool
}

// Params implements Op.
func (o Gather) Params() []*Param { return []*Param{o.Table} }

// TableRow is the row of the table that an id stands for, in an answer with this outcome.
func (o Gather) TableRow(id int32, outcome uint8) int {
	if o.ByOutcome {
		return 2*int(id) + int(outcome)
	}
	return int(id)
}

// Gather records a look-up by the ids of a column.
func (g *Graph) Gather(table *Param, column int) *Node {
	return g.gather(Gather{Table: table, Column: column})
}

// GatherByOutcome records a look-up by id and outcome. The result holds the row's own answer, so
// it may reach the logit only through a later row.
func (g *Graph) GatherByOutcome(table *Param, column int) *Node {
	return g.gather(Gather{Table: table, Column: column, ByOutcome: true})
}

func (g *Graph) gather(op Gather) *Node {
	require(op.Table.Table, "%s is not a table", op.Table.Name)
	return g.record(op, op.Table.Cols, 0)
}
