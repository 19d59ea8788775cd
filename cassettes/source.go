package cassettes

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/steptwo/steptwo/internal/textfile"
)

// headSize is how much of a file's text is held. Most cassettes are smaller.
const headSize = 256 << 10

// A source is a file's text, decompressed and in UTF-8. It can be read any number of times.
type source struct {
	// head is the start of the text, or all of it if whole is set.
	head  []byte
	whole bool
	// inflater has what is left of the file's allowance, for its bodies.
	inflater *inflater

	file        io.ReaderAt
	size        int64
	compression *textfile.Compression
	// marked is set if the text may have a byte order mark, and returns if its lines end in CR alone.
	marked, returns bool
}

func openSource(file io.ReaderAt, size int64) (*source, error) {
	if size > MaxFileSize {
		return nil, errTooLarge
	}
	s := &source{file: file, size: size, inflater: newInflater(int(size))}
	if err := s.readHead(size); err != nil {
		return nil, err
	}
	if s.compression = textfile.CompressionOf(s.head); s.compression != nil {
		// Measuring first keeps a bomb, or a cut archive, from the parsers.
		var err error
		if size, err = s.inflater.measure(s.open()); err == nil {
			err = s.readHead(size)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.compression.Name, err)
		}
	}
	if s.marked = textfile.MayBeMarked(s.head); s.marked {
		size *= 2 // UTF-8 may be the longer
		if err := s.readHead(size); err != nil {
			return nil, err
		}
	}
	if s.returns = !bytes.Contains(s.head, []byte("\n")) && bytes.Contains(s.head, []byte("\r")); s.returns {
		return s, s.readHead(size)
	}
	return s, nil
}

// readHead reads the start of a text of at most this size.
func (s *source) readHead(size int64) error {
	head := bytes.NewBuffer(make([]byte, 0, min(size, headSize)+bytes.MinRead))
	_, err := head.ReadFrom(io.LimitReader(s.open(), headSize))
	s.head, s.whole = head.Bytes(), head.Len() < headSize
	return err
}

func (s *source) open() io.Reader {
	var r io.Reader = io.NewSectionReader(s.file, 0, s.size)
	if s.compression != nil {
		unzipped, err := s.compression.NewReader(r)
		if err != nil {
			return failedReader{err}
		}
		r = unzipped
	}
	if s.marked {
		r = textfile.NewReader(r)
	}
	if s.returns {
		r = textfile.WithLineFeeds(r)
	}
	return r
}

type failedReader struct{ err error }

func (r failedReader) Read([]byte) (int, error) { return 0, r.err }

// text reads the text from its start.
func (s *source) text() io.Reader {
	if s.whole {
		return bytes.NewBuffer(s.head) // which the JSON decoder reads in place
	}
	return bufio.NewReaderSize(s.open(), 64<<10)
}

// A lineCounter follows a parser through the text, to give the lines of
// offsets that mostly increase.
type lineCounter struct {
	source   *source
	text     *bufio.Reader
	offset   int64
	newlines int
}

// at returns the line of the first byte, from offset on, that is not in skip.
func (l *lineCounter) at(offset int64, skip string) int {
	if l.text == nil || offset < l.offset {
		*l = lineCounter{source: l.source, text: bufio.NewReader(l.source.text())}
	}
	for l.offset < offset {
		part, _ := l.text.Peek(int(min(offset-l.offset, int64(l.text.Size()))))
		if len(part) == 0 {
			break
		}
		l.newlines += bytes.Count(part, []byte{'\n'})
		l.offset += int64(len(part))
		_, _ = l.text.Discard(len(part))
	}
	// Only peeking leaves this offset free to be asked for again.
	line := l.newlines + 1
	for n := 1; ; n++ {
		next, err := l.text.Peek(n)
		if err != nil || strings.IndexByte(skip, next[n-1]) < 0 {
			return line
		} else if next[n-1] == '\n' {
			line++
		}
	}
}

// appendLine appends the next line, with its line break, however long it is.
func appendLine(to []byte, r *bufio.Reader) ([]byte, error) {
	for {
		part, err := r.ReadSlice('\n')
		if to = append(to, part...); err != bufio.ErrBufferFull { //nolint:errorlint // It is never wrapped.
			return to, err
		}
	}
}
