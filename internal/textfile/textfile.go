// Package textfile reads saved text files as UTF-8, and replaces them safely.
package textfile

import (
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode drops a byte order mark and converts the UTF-16 that one announces.
// Data without a mark comes back unchanged, even if it is not valid UTF-8.
func Decode(data []byte) ([]byte, error) {
	if len(data) == 0 || data[0] < 0xEF { // no mark begins lower, so spare the copy
		return data, nil
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}

// NewReader is [Decode] for a file that is read as a stream.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}
