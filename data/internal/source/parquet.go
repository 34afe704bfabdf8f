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
	var columns []parquetColumn
	for _, path := range file.Schema().Columns() {
		leaf, _ := file.Schema().Lookup(path...)
		column := parquetColumn{name: path[len(path)-1], spell: speller(leaf.Node.Type())}
		if leaf.MaxRepetitionLevel > 0 {
			column.name, column.list = path[0], true
		}
		columns = append(columns, column)
	}
	return &File{Kind: Parquet, Views: []View{{Open: func() (Rows, error) {
		return &parquetRows{columns: columns, groups: file.RowGroups(), batch: make([]parquet.Row, parquetBatch)}, nil
	}}}}, nil
}

// randomAccess holds in memory what is not a file on disk: Parquet is read from its end.
func randomAccess(disk *os.File, stream io.Reader) (io.ReaderAt, int64, error) {
	if disk != nil {
		if info, err := disk.Stat(); err == nil && info.Mode().IsRegular() {
			return disk, info.Size(), nil
		}
	}
	content, err := io.ReadAll(io.LimitReader(stream, MaxUnpacked+1))
	if int64(len(content)) > MaxUnpacked {
		err = fmt.Errorf("piped or gzipped Parquet has a limit of %d GiB: give it as a plain file", MaxUnpacked>>30)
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
	if p.left = p.batch[:n]; n == 0 {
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
		return func(b []byte, v parquet.Value) []byte { return spellTime(b, int64(v.Int32())*secondsPerDay, 0) }
	case *format.DecimalType:
		scale := min(int(logical.Scale), maxDecimalScale)
		return func(b []byte, v parquet.Value) []byte {
			return strconv.AppendFloat(b, unscaled(v)/math.Pow10(scale), 'f', -1, 64)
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
		return strconv.AppendFloat(b, float64(v.Float()), 'f', -1, 32)
	case parquet.Double:
		return strconv.AppendFloat(b, v.Double(), 'f', -1, 64)
	default:
		return append(b, v.ByteArray()...)
	}
}

func spellTime(b []byte, seconds, nanoseconds int64) []byte {
	return time.Unix(seconds, nanoseconds).UTC().AppendFormat(b, time.RFC3339Nano)
}

// unscaled is a decimal's digits as one number.
func unscaled(v parquet.Value) float64 {
	switch v.Kind() {
	case parquet.Int32:
		return float64(v.Int32())
	case parquet.Int64:
		return float64(v.Int64())
	default: // big-endian two's complement
		raw := v.ByteArray()
		n := new(big.Int).SetBytes(raw)
		if len(raw) > 0 && raw[0] >= 0x80 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
		}
		f, _ := n.Float64()
		return f
	}
}
