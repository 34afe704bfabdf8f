package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

const (
	parquetBatch    = 256
	unixJulianDay   = 2440588
	secondsPerDay   = 24 * 60 * 60
	maxDecimalScale = 76
)

func openParquet(disk *os.File, stream io.Reader) (_ *File, err error) {
	defer catchDamage(Parquet, &err)
	content, size, err := randomAccess(disk, stream)
	if err != nil {
		return nil, err
	}
	file, err := parquet.OpenFile(content, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, fmt.Errorf("damaged Parquet file: %w", err)
	}
	columns := parquetColumns(file.Schema())
	return &File{Kind: Parquet, Views: []View{{Open: func() (Rows, error) {
		return &parquetRows{columns: columns, groups: file.RowGroups(), batch: make([]parquet.Row, parquetBatch)}, nil
	}}}}, nil
}

// parquetColumns names nested fields as JSON's are named.
func parquetColumns(schema *parquet.Schema) (columns []parquetColumn) {
	var walk func(node parquet.Node, name string, inList bool)
	walk = func(node parquet.Node, name string, inList bool) {
		inList = inList || node.Repeated()
		if node.Leaf() {
			columns = append(columns, parquetColumn{name: name, list: inList, spell: speller(node.Type())})
			return
		}
		var names []string
		for _, field := range node.Fields() {
			names = append(names, field.Name())
		}
		if inList || len(names) == 1 && node.Fields()[0].Repeated() {
			names = listColumns(name, names) // a level of one field only wraps the elements, and adds no name
		} else {
			for i := range names {
				names[i] = name + "." + names[i]
			}
		}
		for i, field := range node.Fields() {
			walk(field, names[i], inList)
		}
	}
	for _, field := range schema.Fields() {
		walk(field, field.Name(), false)
	}
	return columns
}

// randomAccess holds in memory what is not a file on disk: Parquet and zip are read from their end.
func randomAccess(disk *os.File, stream io.Reader) (io.ReaderAt, int64, error) {
	if disk != nil {
		if info, err := disk.Stat(); err == nil && info.Mode().IsRegular() {
			return disk, info.Size(), nil
		}
	}
	content, err := io.ReadAll(io.LimitReader(stream, MaxUnpacked+1))
	if int64(len(content)) > MaxUnpacked {
		err = fmt.Errorf("piped or compressed, this kind of file has a limit of %d GiB: give it as a plain file",
			MaxUnpacked>>30)
	}
	return bytes.NewReader(content), int64(len(content)), err
}

type parquetColumn struct {
	name  string
	list  bool
	spell func([]byte, parquet.Value) []byte
	text  []byte
}

// cell spells a column's values in one row. A list is written as in JSON.
func (c *parquetColumn) cell(values []parquet.Value) string {
	c.text = c.text[:0]
	for _, v := range values {
		switch {
		case v.IsNull():
		case !c.list:
			c.text = c.spell(c.text, v)
		case v.Kind() == parquet.ByteArray:
			c.text = strconv.AppendQuote(append(c.text, ','), borrow(v.ByteArray()))
		default:
			c.text = c.spell(append(c.text, ','), v)
		}
	}
	if c.list && len(c.text) > 0 {
		c.text[0] = '['
		c.text = append(c.text, ']')
	}
	return borrow(c.text)
}

type parquetRows struct {
	columns     []parquetColumn
	groups      []parquet.RowGroup
	group       parquet.Rows
	batch, left []parquet.Row
	row         int
	cells       []string
}

func (p *parquetRows) Line(int) int { return p.row }

func (p *parquetRows) Next() (_ []string, err error) {
	defer catchDamage(Parquet, &err)
	if p.cells == nil {
		for _, column := range p.columns {
			p.cells = append(p.cells, column.name)
		}
		return p.cells, nil
	}
	for len(p.left) == 0 {
		if err := p.fill(); err != nil {
			return nil, err
		}
	}
	p.left[0].Range(func(column int, values []parquet.Value) bool {
		p.cells[column] = p.columns[column].cell(values)
		return true
	})
	p.left = p.left[1:]
	p.row++
	return p.cells, nil
}

func (p *parquetRows) fill() error {
	if p.group == nil {
		if len(p.groups) == 0 {
			return io.EOF
		}
		p.group, p.groups = p.groups[0].Rows(), p.groups[1:]
	}
	n, err := p.group.ReadRows(p.batch)
	if err != nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("damaged Parquet file after row %d: %w", p.row, err)
	}
	// The values point into the group's pages, so it is closed only once they are all used.
	p.left = p.batch[:n]
	if n == 0 {
		p.group.Close()
		p.group = nil
	}
	return nil
}

// speller returns the function that writes a type's values as a text file would have them.
func speller(t parquet.Type) func([]byte, parquet.Value) []byte {
	if t.LogicalType() == nil {
		return spellPlain
	}
	switch logical := t.LogicalType().Value.(type) {
	case *format.TimestampType:
		perSecond := int64(time.Second / logical.Unit.Value.Duration())
		return func(b []byte, v parquet.Value) []byte {
			return spellTime(b, v.Int64()/perSecond, v.Int64()%perSecond*(1e9/perSecond))
		}
	case *format.DateType:
		return func(b []byte, v parquet.Value) []byte {
			return time.Unix(int64(v.Int32())*secondsPerDay, 0).UTC().AppendFormat(b, time.DateOnly)
		}
	case *format.DecimalType:
		scale := min(max(int(logical.Scale), 0), maxDecimalScale)
		return func(b []byte, v parquet.Value) []byte { return spellDecimal(b, unscaled(v), scale) }
	case *format.TimeType:
		unit := logical.Unit.Value.Duration()
		return func(b []byte, v parquet.Value) []byte {
			return time.Time{}.Add(time.Duration(v.Int64())*unit).AppendFormat(b, "15:04:05.999999999")
		}
	case *format.IntType:
		if !logical.IsSigned && logical.BitWidth == 64 {
			return func(b []byte, v parquet.Value) []byte { return strconv.AppendUint(b, v.Uint64(), 10) }
		} else if !logical.IsSigned {
			return func(b []byte, v parquet.Value) []byte { return strconv.AppendUint(b, uint64(v.Uint32()), 10) }
		}
	case *format.UUIDType:
		return func(b []byte, v parquet.Value) []byte {
			u := v.ByteArray()
			return fmt.Appendf(b, "%x-%x-%x-%x-%x", u[:4], u[4:6], u[6:8], u[8:10], u[10:])
		}
	}
	return spellPlain
}

func spellPlain(b []byte, v parquet.Value) []byte {
	switch v.Kind() {
	case parquet.Boolean:
		return strconv.AppendBool(b, v.Boolean())
	case parquet.Int32:
		return strconv.AppendInt(b, int64(v.Int32()), 10)
	case parquet.Int64:
		return strconv.AppendInt(b, v.Int64(), 10)
	case parquet.Int96: // Spark's timestamps: nanoseconds of the day, then the Julian day
		parts := v.Int96()
		return spellTime(b, (int64(parts[2])-unixJulianDay)*secondsPerDay, int64(parts[1])<<32|int64(parts[0]))
	case parquet.Float:
		return spellFloat(b, float64(v.Float()), 32, 1<<24)
	case parquet.Double:
		return spellFloat(b, v.Double(), 64, 1<<53)
	default:
		return append(b, v.ByteArray()...)
	}
}

// spellFloat gives an exponent to a number too large for all its digits to be kept, so that it does not pass
// for an exact id.
func spellFloat(b []byte, n float64, bits int, exactBelow float64) []byte {
	if math.Abs(n) >= exactBelow {
		return strconv.AppendFloat(b, n, 'e', -1, bits)
	}
	return strconv.AppendFloat(b, n, 'f', -1, bits)
}

func spellDecimal(b []byte, unscaled *big.Int, scale int) []byte {
	if unscaled.Sign() < 0 {
		b = append(b, '-')
	}
	digits := unscaled.Abs(unscaled).String()
	digits = strings.Repeat("0", max(scale+1-len(digits), 0)) + digits
	b = append(b, digits[:len(digits)-scale]...)
	if fraction := strings.TrimRight(digits[len(digits)-scale:], "0"); fraction != "" {
		b = append(append(b, '.'), fraction...)
	}
	return b
}

func spellTime(b []byte, seconds, nanoseconds int64) []byte {
	return time.Unix(seconds, nanoseconds).UTC().AppendFormat(b, time.RFC3339Nano)
}

// unscaled is a decimal's digits as one number.
func unscaled(v parquet.Value) *big.Int {
	switch v.Kind() {
	case parquet.Int32:
		return big.NewInt(int64(v.Int32()))
	case parquet.Int64:
		return big.NewInt(v.Int64())
	default: // big-endian two's complement
		raw := v.ByteArray()
		n := new(big.Int).SetBytes(raw)
		if len(raw) > 0 && raw[0] >= 0x80 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
		}
		return n
	}
}
