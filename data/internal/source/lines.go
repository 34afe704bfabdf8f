package source

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
)

// lines splits text at LF, CRLF or CR.
type lines struct {
	scanner  *bufio.Scanner
	number   int
	searched int // bytes known to hold no line end, so that a long line is searched once
}

func newLines(r io.Reader) *lines {
	l := &lines{scanner: bufio.NewScanner(r)}
	l.scanner.Buffer(make([]byte, bufferSize), MaxLine)
	l.scanner.Split(l.split)
	return l
}

// next returns a line that lasts until the following call.
func (l *lines) next() ([]byte, error) {
	more := l.scanner.Scan()
	// Checked even with a line in hand: after a failed read that line may be cut short.
	if err := l.scanner.Err(); err != nil {
		if errors.Is(err, bufio.ErrTooLong) {
			err = fmt.Errorf("line %d is longer than the limit of %d MiB", l.number+1, MaxLine>>20)
		}
		return nil, err
	}
	if !more {
		return nil, io.EOF
	}
	l.number++
	return l.scanner.Bytes(), nil
}

func (l *lines) split(data []byte, atEOF bool) (int, []byte, error) {
	end := lineEnd(data, l.searched)
	l.searched = 0
	switch {
	case end+1 < len(data) && data[end] == '\r' && data[end+1] == '\n':
		return end + 2, data[:end], nil
	case end+1 < len(data), end < len(data) && (atEOF || data[end] == '\n'):
		return end + 1, data[:end], nil
	case atEOF && len(data) > 0:
		return end, data, nil
	}
	l.searched = end
	return 0, nil, nil
}

// lineEnd finds the next CR or LF, or returns len(data). It searches a window at a time so that a
// file with only one of the two is not searched far for the other.
func lineEnd(data []byte, from int) int {
	const windowSize = 256
	for ; from < len(data); from += windowSize {
		window := data[from:min(from+windowSize, len(data))]
		end := bytes.IndexByte(window, '\n')
		if end >= 0 {
			window = window[:end]
		}
		if cr := bytes.IndexByte(window, '\r'); cr >= 0 {
			end = cr
		}
		if end >= 0 {
			return from + end
		}
	}
	return len(data)
}
