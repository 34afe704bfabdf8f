package ops

// FeatureUnit is the value of 1 in [Inputs.Features]. Fixed point halves a large log's memory and
// gives every back end the same input bits.
const FeatureUnit = 1.0 / 2048

// Inputs is a whole encoded data set, one row per answer, each learner's rows together and in order.
type Inputs struct {
	Outcomes []uint8 // (rows), 0 or 1
	Columns  []Column
	// Features is (rows, FeatureWidth), in units of FeatureUnit.
	Features     []int16
	FeatureWidth int
}

// Column gives each row a list of ids, possibly empty.
type Column struct {
	// Keys is (rows). A negative key is the empty list. If Start is nil, any other key is the
	// row's only id; if not, key k stands for Members[Start[k]:Start[k+1]].
	Keys    []int32
	Start   []int32
	Members []int32
}

// IDs returns the list of one row.
func (c *Column) IDs(row int) []int32 {
	switch key := c.Keys[row]; {
	case key < 0:
		return nil
	case c.Start == nil:
		return c.Keys[row : row+1]
	default:
		return c.Members[c.Start[key]:c.Start[key+1]]
	}
}

// Window is a run of at least one consecutive row of one learner.
type Window struct {
	Start, Len int32
	// Slot is the learner's row in the [State] buffer, used only under Load or Save.
	Slot int32
	// Load continues from the slot, in place of the start of a history. No gradient flows into it.
	Load bool
	// Save leaves the state after the last row in the slot.
	Save bool
}

// Batch is windows that run side by side. Several may load one slot, but a slot that one of them
// saves is used by no other.
type Batch []Window

// Rows counts the batch's answers.
func (b Batch) Rows() int {
	rows := 0
	for _, w := range b {
		rows += int(w.Len)
	}
	return rows
}
