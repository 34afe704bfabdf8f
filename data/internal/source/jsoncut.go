package source

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
)

// objectCutter cuts JSON text into its outermost objects, whether they stand on lines or in an array.
// json.Decoder cannot: it has no limit on a value, counts no lines, and stops at the NaN that Python writes.
type objectCutter struct {
	in      *bufio.Reader
	line    int // where the next byte stands
	inArray bool
	text    []byte
}

// next returns an object that lasts until the following call, and the line that it starts on.
func (c *objectCutter) next() (object []byte, line int, err error) {
	if err := c.skipToObject(); err != nil {
		return nil, 0, err
	}
	c.text, line = append(c.text[:0], '{'), c.line
	quoted, escaped := false, false
	for depth := 1; depth > 0; {
		b, err := c.in.ReadByte()
		switch {
		case errors.Is(err, io.EOF), b == '\n' && quoted:
			return nil, 0, notAnObject(line)
		case err != nil:
			return nil, 0, err
		case len(c.text) == MaxLine:
			return nil, 0, fmt.Errorf("line %d: a JSON object is longer than the limit of %d MiB; write one answer to an object", line, MaxLine>>20)
		}
		c.text = append(c.text, b)
		switch {
		case quoted:
			quoted, escaped = escaped || b != '"', !escaped && b == '\\'
		case b == '"':
			quoted = true
		case b == '{':
			depth++
		case b == '}':
			depth--
		case b == '\n':
			c.line++
		case b == 'N' || b == 'y':
			c.nullNonFinite()
		}
	}
	return c.text, line, nil
}

func (c *objectCutter) nullNonFinite() {
	for _, word := range []string{"NaN", "-Infinity", "Infinity"} {
		if before, found := bytes.CutSuffix(c.text, []byte(word)); found {
			c.text = append(before, "null"...)
		}
	}
}

func (c *objectCutter) skipToObject() error {
	for {
		b, err := c.in.ReadByte()
		switch {
		case errors.Is(err, io.EOF) && c.inArray:
			return fmt.Errorf("line %d: the file ends before its JSON array does", c.line)
		case err != nil, b == '{':
			return err
		case b == '\n':
			c.line++
		case b == '[' && !c.inArray, b == ']' && c.inArray:
			c.inArray = !c.inArray
		case b != ' ' && b != '\t' && b != '\r' && b != ',':
			return notAnObject(c.line)
		}
	}
}

func notAnObject(line int) error { return fmt.Errorf("line %d: this is not a whole JSON object", line) }
