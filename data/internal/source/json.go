package source

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
)

const (
	// keyObjects is how many objects are searched for column names, within MaxLine bytes.
	keyObjects = 10_000
	// maxDepth is how deep keys are named. Anything deeper stays JSON text.
	maxDepth = 6
)

var (
	objectsStart = regexp.MustCompile(`^\s*(\[\s*)?\{\s*["}]`)
	pairsStart   = regexp.MustCompile(`^\s*\[\s*[\[\]]`)
	listOfObject = regexp.MustCompile(`^\[\s*\{`)
	// wrappers are the keys under which a file of one object lists its rows.
	wrappers = []string{"statements", "data", "records", "results", "rows", "answers", "events"}
)

// jsonOpener returns the reader for a text that starts like JSON, or nil.
func jsonOpener(start []byte) func(io.Reader) (Rows, error) {
	switch {
	case objectsStart.Match(start):
		return openObjects
	case pairsStart.Match(start):
		return func(r io.Reader) (Rows, error) { return &pairs{lines: newLines(r)}, nil }
	}
	return nil
}

// cellText spells a JSON value as a cell. Numbers and lists stay as they were written.
func cellText(value json.RawMessage) string {
	if len(value) > 1 && value[0] == '"' && bytes.IndexByte(value, '\\') < 0 {
		return string(value[1 : len(value)-1])
	}
	var text string
	if len(value) > 0 && (value[0] == '"' || value[0] == 'n') && json.Unmarshal(value, &text) == nil {
		return text
	}
	return string(value)
}

// fields are an object's values by key.
type fields map[string]json.RawMessage

// flatten names nested values like "actor.account.name". A list of objects becomes a list for each of their keys.
func (f fields) flatten(prefix string, into fields) {
	for key, value := range f {
		var inner fields
		var list []fields
		switch name := prefix + key; {
		case strings.Count(prefix, ".") >= maxDepth:
			into[name] = value
		case value[0] == '{' && json.Unmarshal(value, &inner) == nil:
			inner.flatten(name+".", into)
		case value[0] == '[' && listOfObject.Match(value) && json.Unmarshal(value, &list) == nil:
			transpose(name, list, into)
		default:
			into[name] = value
		}
	}
}

func transpose(name string, list []fields, into fields) {
	lists := map[string][][]byte{}
	for _, element := range list {
		for key, value := range element {
			lists[key] = append(lists[key], value)
		}
	}
	keys := slices.Sorted(maps.Keys(lists))
	for i, column := range listColumns(name, keys) {
		into[column] = slices.Concat([]byte("["), bytes.Join(lists[keys[i]], []byte(",")), []byte("]"))
	}
}

// listColumns names the columns that a list of records becomes. The field that identifies a record takes
// the list's own name, so that skills of {id, weight} are their ids.
func listColumns(list string, fields []string) (names []string) {
	for _, field := range fields {
		names = append(names, list+"."+field)
	}
	for _, ending := range []string{"id", "key", "code", "name", strings.TrimSuffix(strings.ToLower(list), "s"), ""} {
		endsSo := func(field string) bool { return strings.HasSuffix(strings.ToLower(field), ending) }
		if i := slices.IndexFunc(fields, endsSo); i >= 0 {
			names[i] = list
			break
		}
	}
	return names
}

type object struct {
	fields fields
	line   int
	nested bool // it may hold other objects
}

// objects reads an object a row, under a header of their keys.
type objects struct {
	cutter      objectCutter
	ahead       []object
	line        int
	keys, cells []string
	// places numbers the keys, and filled lists the cells of the latest row, so that a row costs only what it holds.
	places map[string]int
	filled []int
}

func openObjects(r io.Reader) (Rows, error) {
	o := &objects{cutter: objectCutter{in: buffered(r), line: 1}, line: 1}
	for total := 0; len(o.ahead) < keyObjects && total < MaxLine; {
		next, size, err := o.decode()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		o.ahead = append(o.ahead, next)
		total += size
	}
	if len(o.ahead) == 1 {
		o.ahead = o.ahead[0].unwrapped()
	}
	o.nameColumns()
	return o, nil
}

// manyKeys is more than a table has columns, unless some keys are data.
const manyKeys = 1000

func (o *objects) nameColumns() {
	counts := map[string]int{}
	for _, next := range o.ahead {
		for key := range next.flat() {
			counts[key]++
		}
	}
	// A key that no role needs may hold a map with keys without number, so the deepest are dropped first.
	o.keys = slices.Sorted(maps.Keys(counts))
	slices.SortStableFunc(o.keys, func(a, b string) int { return strings.Count(a, ".") - strings.Count(b, ".") })
	if len(o.keys) > manyKeys { // nothing then need look past a row's first cells
		isRare := func(key string) int { return min(len(o.ahead)/(2*counts[key]), 1) }
		slices.SortStableFunc(o.keys, func(a, b string) int { return isRare(a) - isRare(b) })
	}
	o.keys = o.keys[:min(len(o.keys), MaxColumns)]
	o.places = make(map[string]int, len(o.keys))
	for place, key := range o.keys {
		o.places[key] = place
	}
}

func (o object) flat() fields {
	if !o.nested {
		return o.fields
	}
	flat := make(fields, 2*len(o.fields))
	o.fields.flatten("", flat)
	return flat
}

// unwrapped is the rows that an object lists, or else the object itself.
func (o object) unwrapped() (rows []object) {
	for _, key := range wrappers {
		var list []fields
		if listOfObject.Match(o.fields[key]) && json.Unmarshal(o.fields[key], &list) == nil {
			for _, row := range list {
				rows = append(rows, object{row, o.line, true})
			}
			return rows
		}
	}
	return []object{o}
}

func (o *objects) decode() (next object, size int, err error) {
	text, line, err := o.cutter.next()
	next.line, next.nested = line, bytes.LastIndexByte(text, '{') > 0
	if err == nil && json.Unmarshal(text, &next.fields) != nil {
		err = notAnObject(line)
	}
	return next, len(text), err
}

func (o *objects) Line(int) int { return o.line }

func (o *objects) Next() (_ []string, err error) {
	if o.cells == nil {
		o.cells = make([]string, len(o.keys))
		return o.keys, nil
	}
	var next object
	if len(o.ahead) > 0 {
		next, o.ahead = o.ahead[0], o.ahead[1:]
	} else if next, _, err = o.decode(); err != nil {
		return nil, err
	}
	o.line = next.line
	for _, place := range o.filled {
		o.cells[place] = ""
	}
	o.filled = o.filled[:0]
	for key, value := range next.flat() {
		if place, named := o.places[key]; named {
			o.cells[place] = cellText(value)
			o.filled = append(o.filled, place)
		}
	}
	return o.cells, nil
}
