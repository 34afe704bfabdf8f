package ops

// FeatureUnit is the value of 1 in a [Feature]. Fixed point halves a large log's memory and
// gives every back end the same input bits.
const FeatureUnit = 1.0 / 2048

// Inputs is a whole encoded data set, one row per answer, each learner's rows together and in order.
//
// A card keeps one copy of each slice for all its sessions, so do not change a slice that a card has been given.
// Only the CPU reads the inputs afresh at each call.
type Inputs struct {
	Outcomes []uint8 // (rows), 0 or 1
	Columns  []Column
	Features []Feature
}

// Places has each row's place in a slice that the Inputs of several folds share. If it is nil, the slice is
// these Inputs' own, and a row's place is its number.
type Places []int32

// Of returns the place of one row.
func (p Places) Of(row int) int {
	if p == nil {
		return row
	}
	return int(p[row])
}

// Feature gives each row a number, in units of FeatureUnit. It is one column of a matrix, and
// the features of one matrix have the same Stride and Places.
type Feature struct {
	Values         []int16 // (places, Stride)
	Stride, Offset int
	Places         Places
}

// At returns the number of one row.
func (f *Feature) At(row int) int16 { return f.Values[f.Places.Of(row)*f.Stride+f.Offset] }

// Column gives each row a list of ids, possibly empty.
type Column struct {
	// Keys is (places). A negative key is the empty list. If Start is nil, any other key is the
	// row's only id; if not, key k stands for Members[Start[k]:Start[k+1]].
	Keys    []int32
	Start   []int32
	Members []int32
	Places  Places
}

// Key returns the key of one row.
func (c *Column) Key(row int) int32 { return c.Keys[c.Places.Of(row)] }

// IDs returns the list of one row.
func (c *Column) IDs(row int) []int32 {
	place := c.Places.Of(row)
	switch key := c.Keys[place]; {
	case key < 0:
		return nil
	case c.Start == nil:
		return c.Keys[place : place+1]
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
