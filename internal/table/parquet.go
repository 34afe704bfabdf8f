package table

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
)

// rowsPerGroup bounds what the writer holds in memory.
const rowsPerGroup = 1 << 20

func (t Table) writeParquet(ctx context.Context, w io.Writer) error {
	// A schema keeps the order of a struct's fields, where it would sort those of a parquet.Group.
	var fields []reflect.StructField
	for i, column := range t.Columns {
		kind := [...]struct {
			value  any
			option string
		}{Text: {"", ",dict"}, Int: {int64(0), ""}, Float: {0.0, ""}, Probability: {float32(0), ""},
			Time: {int64(0), ",timestamp(millisecond)"}}[column.Type]
		tag := fmt.Sprintf(`parquet:"%s,optional%s"`, column.Name, kind.option)
		fields = append(fields, reflect.StructField{Name: fmt.Sprint("Column", i), Type: reflect.TypeOf(kind.value),
			Tag: reflect.StructTag(tag)})
	}
	schema := parquet.NewSchema("table", parquet.SchemaOf(reflect.New(reflect.StructOf(fields)).Interface()))
	writer := parquet.NewWriter(w, schema, parquet.Compression(&parquet.Snappy),
		parquet.MaxRowsPerRowGroup(rowsPerGroup))
	err := fillAll(ctx, t, func() *parquetRows { return &parquetRows{width: len(t.Columns)} },
		func(rows *parquetRows) error {
			_, err := writer.WriteRows(slices.Collect(slices.Chunk(rows.cells, rows.width)))
			return err
		})
	return cmp.Or(err, writer.Close())
}

type parquetRows struct {
	width int
	cells parquet.Row // of every row, end to end
}

func (r *parquetRows) add(value parquet.Value, defined int) {
	r.cells = append(r.cells, value.Level(0, defined, len(r.cells)%r.width))
}

// Text replaces bytes that are not UTF-8, for which readers would refuse the whole file.
func (r *parquetRows) Text(text string) {
	r.add(parquet.ByteArrayValue([]byte(strings.ToValidUTF8(text, "\ufffd"))), 1)
}

func (r *parquetRows) Int(n int64)           { r.add(parquet.Int64Value(n), 1) }
func (r *parquetRows) Float(x float64)       { r.add(parquet.DoubleValue(x), 1) }
func (r *parquetRows) Probability(p float32) { r.add(parquet.FloatValue(p), 1) }
func (r *parquetRows) Time(t time.Time)      { r.Int(t.UnixMilli()) }
func (r *parquetRows) Empty()                { r.add(parquet.NullValue(), 0) }
