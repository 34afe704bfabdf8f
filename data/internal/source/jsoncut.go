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

	text            []byte // the object so far
	depth           int
	quoted, escaped bool
}

// next returns an object that lasts until the following call, and the line that it starts on.
func (c *objectCutter) next() (object []byte, line int, err error) {
	if err := c.skipToObject(); err != nil {
		return nil, 0, err
	}
	c.text = append(c.text[:0], '{')
	line = c.line
	c.depth, c.quoted, c.escaped = 1, false, false
	for c.depth > 0 {
		if _, err := c.in.Peek(1); errors.Is(err, io.EOF) {
			return nil, 0, notAnObject(line)
		} else if err != nil {
			return nil, 0, err
		}
		ahead, _ := c.in.Peek(c.in.Buffered())
		n := c.scan(ahead)
		c.text = append(c.text, ahead[:n]...)
		_, _ = c.in.Discard(n) // they are in the buffer
		switch last := c.text[len(c.text)-1]; {
		case len(c.text) > MaxLine:
			return nil, 0, fmt.Errorf("line %d: a JSON object is longer than the limit of %d MiB; write one answer "+
				"to an object", line, MaxLine>>20)
		case last == '\n' && c.quoted:
			return nil, 0, notAnObject(line)
		case last == '\n':
			c.line++
		case !c.quoted:
			c.nullNonFinite()
		}
	}
	return c.text, line, nil
}

// scan counts the bytes up to the end of the object, of a line, or of what may be NaN or Infinity.
func (c *objectCutter) scan(text []byte) int {
	for i, b := range text {
		switch {
		case b == '\n':
			return i + 1
		case c.quoted:
			c.quoted, c.escaped = c.escaped || b != '"', !c.escaped && b == '\\'
		case b == '"':
			c.quoted = true
		case b == '{':
			c.depth++
		case b == '}':
			c.depth--
			if c.depth == 0 {
				return i + 1
			}
		case b == 'N' || b == 'y':
			return i + 1
		}
	}
	return len(text)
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
