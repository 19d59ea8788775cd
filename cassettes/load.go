package cassettes

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/steptwo/steptwo/internal/textfile"
)

var errTooLarge = fmt.Errorf("larger than the limit of %d MB", MaxFileSize>>20)

// Load reads the cassette at path, as [Parse] does. The error for a missing
// file wraps [io/fs.ErrNotExist].
func Load(path string) (*Cassette, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > MaxFileSize {
		return nil, fmt.Errorf("%s: %w", path, errTooLarge)
	}
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err := data.ReadFrom(io.LimitReader(f, MaxFileSize+1)); err != nil {
		return nil, err
	}
	return Parse(path, data.Bytes())
}

// Parse reads a cassette in any known format, gzipped or not. The content
// decides the format; name is used in errors, which read "name:line: cause".
// The result shares no memory with data.
func Parse(name string, data []byte) (*Cassette, error) {
	c, err := parse(data)
	if at, ok := errors.AsType[*lineError](err); ok {
		return nil, fmt.Errorf("%s:%d: %w", name, at.line, at.cause)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	c.Name = name
	return c, nil
}

func parse(data []byte) (*Cassette, error) {
	if len(data) > MaxFileSize {
		return nil, errTooLarge
	}
	z := newInflater(len(data))
	var err error
	if bytes.HasPrefix(data, gzipMagic) {
		if data, err = z.inflate("gzip", data); err != nil {
			return nil, fmt.Errorf("gzip: %w", err)
		}
	}
	if data, err = textfile.Decode(data); err != nil {
		return nil, err
	}
	start := bytes.TrimSpace(data)
	switch {
	case len(start) == 0 || string(start) == "---":
		return nil, errors.New("the file is empty")
	case bytes.HasPrefix(start, []byte("httprr trace ")):
		return parseHTTPRR(data, z)
	case !mayBeCassette(start):
		return nil, ErrNotCassette
	case start[0] == '{':
		return parseJSON(data, z)
	}
	return parseYAML(data, z)
}

// mayBeCassette spares other files the parse, and their authors our opinion of
// their syntax. Data too short to tell may be a cassette cut before its first key.
func mayBeCassette(data []byte) bool {
	for _, key := range []string{`"log"`, "interactions", "requests"} {
		if bytes.Contains(data[:min(len(data), 256)], []byte(key)) {
			return true
		}
	}
	for _, key := range []string{"interactions:", `interactions"`, `"entries"`, "\nresponses:", `"responses"`} {
		if bytes.Contains(data, []byte(key)) {
			return true
		}
	}
	return len(data) < 32
}

// A lineError is a fault at a known line of the file.
type lineError struct {
	line  int
	cause error
}

func (e *lineError) Error() string { return fmt.Sprintf("line %d: %v", e.line, e.cause) }

func errorAt(line int, format string, args ...any) error {
	return &lineError{line, fmt.Errorf(format, args...)}
}

// A lineCounter gives the lines of offsets that mostly increase.
type lineCounter struct {
	data             []byte
	offset, newlines int
}

func (l *lineCounter) at(offset int) int {
	offset = min(offset, len(l.data))
	if offset < l.offset {
		l.offset, l.newlines = 0, 0
	}
	l.newlines += bytes.Count(l.data[l.offset:offset], []byte{'\n'})
	l.offset = offset
	return l.newlines + 1
}
