// Package textfile reads saved text files as UTF-8, and replaces them safely.
package textfile

import (
	"bytes"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode drops a byte order mark and converts the UTF-16 that one announces.
// Data without a mark comes back unchanged, even if it is not valid UTF-8.
func Decode(data []byte) ([]byte, error) {
	if !MayBeMarked(data) { // spare the copy
		return data, nil
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}

// NewReader is [Decode] for a file that is read as a stream.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// MayBeMarked reports whether data may begin with a byte order mark.
func MayBeMarked(data []byte) bool { return len(data) > 0 && data[0] >= 0xEF }

// Rereadable returns what is left of r in a form that can be read many times. A
// regular file stays on disk. Anything else, such as a pipe, is read into
// memory, up to one byte past the limit.
func Rereadable(r io.Reader, limit int64) (*io.SectionReader, error) {
	if file, ok := r.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			start, err := file.Seek(0, io.SeekCurrent)
			return io.NewSectionReader(file, start, info.Size()-start), err
		}
	}
	data, err := io.ReadAll(io.LimitReader(r, limit+1))
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), err
}
