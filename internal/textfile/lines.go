package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// Lines scans a text's lines, which end in LF, CRLF or CR and have at most this many bytes.
func Lines(r io.Reader, longest int) *bufio.Scanner {
	lines := bufio.NewScanner(WithLineFeeds(r))
	lines.Buffer(nil, longest)
	// After each read, ScanLines would search a long line again from its start.
	searched := 0
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if !atEOF && bytes.IndexByte(data[searched:], '\n') < 0 {
			searched = len(data)
			return 0, nil, nil
		}
		searched = 0
		return bufio.ScanLines(data, atEOF)
	})
	return lines
}

// WithLineFeeds reads a text whose lines may end in a lone CR, as if they ended in LF.
func WithLineFeeds(r io.Reader) io.Reader { return lineFeeder{bufio.NewReader(r)} }

type lineFeeder struct{ text *bufio.Reader }

func (f lineFeeder) Read(p []byte) (int, error) {
	n, err := f.text.Read(p)
	for rest := p[:n]; ; {
		i := bytes.IndexByte(rest, '\r')
		if i < 0 {
			return n, err
		}
		next := rest[i+1:]
		if len(next) == 0 && err == nil {
			if next, err = f.text.Peek(1); errors.Is(err, io.EOF) {
				err = nil
			}
		}
		if !bytes.HasPrefix(next, []byte("\n")) {
			rest[i] = '\n'
		}
		rest = rest[i+1:]
	}
}
