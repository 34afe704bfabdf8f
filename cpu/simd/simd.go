// Package simd holds the CPU's vector kernels: a matrix product, and row kernels that apply one
// formula to each element of a (rows, cols) block. Any shape works. The kernels are described in
// gen, which writes the assembly and the plain Go.
package simd

//go:generate go run -C gen .

// Mat is a row-major view of floats. Stride 0 repeats one row, and a kernel that adds to such a
// view sums over rows.
type Mat struct {
	Data   []float32
	Stride int
}

// Flat views a slice as a single row.
func Flat(data []float32) Mat { return Mat{Data: data} }

// At is the view that starts at a row and column.
func (m Mat) At(row, col int) Mat { return Mat{m.Data[row*m.Stride+col:], m.Stride} }

// Repeat is the view in which every row is the given one.
func (m Mat) Repeat(row int) Mat { return Flat(m.Data[row*m.Stride:]) }

// Row returns the first cols elements of a row.
func (m Mat) Row(row, cols int) []float32 { return m.Data[row*m.Stride:][:cols] }

// mustHold is the bounds check that assembly does not make.
func (m Mat) mustHold(rows, cols int) { _ = m.Data[(rows-1)*m.Stride+cols-1] }

// Available lists the instruction sets that this processor runs, fastest first and plain Go last.
// GODEBUG=cpu.avx512f=off or cpu.avx2=off hides one.
func Available() []*Set { return append(vectorSets(), &setGo) }
