package textfile

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// A compressed file may expand to MaxDecompressedSize, plus MaxExpansion times its size.
const (
	MaxDecompressedSize = 128 << 20
	MaxExpansion        = 20
)

// A Compression is a way to compress a whole file.
type Compression struct {
	Name, Extension string
	// NewReader starts no goroutine, so its result needs no Close.
	NewReader func(io.Reader) (io.Reader, error)

	magic     string
	newWriter func(io.Writer) (io.WriteCloser, error)
	// pad appends some kilobytes that stand for no text.
	pad func(io.Writer) error
}

const paddingSize = 32 << 10

var compressions = []*Compression{Gzip, Zstd}

// Gzip is the compression of .gz files.
var Gzip = &Compression{
	Name: "gzip", Extension: ".gz", magic: "\x1f\x8b",
	NewReader: func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) },
	newWriter: func(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriter(w), nil },
	pad: func(w io.Writer) error {
		member := gzip.NewWriter(w)
		member.Extra = make([]byte, paddingSize)
		return member.Close()
	},
}

// Zstd is the compression of .zst files.
var Zstd = &Compression{
	Name: "zstd", Extension: ".zst", magic: "\x28\xb5\x2f\xfd",
	NewReader: func(r io.Reader) (io.Reader, error) {
		return zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(MaxDecompressedSize))
	},
	// The window reaches back to the request before, which gzip's 32 KB does not.
	newWriter: func(w io.Writer) (io.WriteCloser, error) {
		return zstd.NewWriter(w, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(8<<20), zstd.WithEncoderLevel(zstd.SpeedBetterCompression))
	},
	pad: func(w io.Writer) error {
		skippable := binary.LittleEndian.AppendUint32([]byte("\x50\x2a\x4d\x18"), paddingSize)
		_, err := w.Write(append(skippable, make([]byte, paddingSize)...))
		return err
	},
}

func findCompression(is func(*Compression) bool) *Compression {
	if i := slices.IndexFunc(compressions, is); i >= 0 {
		return compressions[i]
	}
	return nil
}

// CompressionNamed returns the compression that a file's name asks for, or nil.
func CompressionNamed(path string) *Compression {
	return findCompression(func(c *Compression) bool { return strings.EqualFold(filepath.Ext(path), c.Extension) })
}

// CompressionOf returns the compression of a file that begins with these four bytes or more, or nil.
func CompressionOf(start []byte) *Compression {
	return findCompression(func(c *Compression) bool { return bytes.HasPrefix(start, []byte(c.magic)) })
}

// CheckCompression fails if a file's name promises a compression that is not written, or says nothing else.
func CheckCompression(path string) error {
	if ext := strings.ToLower(filepath.Ext(path)); slices.Contains([]string{".zstd", ".gzip", ".xz", ".bz2", ".br", ".lz4", ".zip"}, ext) {
		return fmt.Errorf("%s was not written: to have it compressed, end the name in .zst or .gz", path)
	} else if stem := path[:len(path)-len(ext)]; CompressionNamed(path) != nil && filepath.Ext(stem) == "" {
		return fmt.Errorf("%s was not written: it would not be found in a folder; name it as in %s.yaml%s", path, stem, ext)
	}
	return nil
}

// Compress passes what write produces to w, compressed if path's name asks for
// it. The same text always gives the same bytes.
func Compress(path string, w io.Writer, write func(io.Writer) error) error {
	if err := CheckCompression(path); err != nil {
		return err
	}
	c := CompressionNamed(path)
	if c == nil {
		return write(w)
	}
	// A compressor may write a few hundred bytes at a time.
	buffer := bufio.NewWriterSize(w, 64<<10)
	file := &countingWriter{to: buffer}
	packer, err := c.newWriter(file)
	if err != nil {
		return err
	}
	text := &countingWriter{to: packer}
	err = cmp.Or(write(text), packer.Close())
	// A reader would refuse as a bomb a file that is too small for its text.
	for err == nil && text.written > MaxDecompressedSize+MaxExpansion*file.written {
		err = c.pad(file)
	}
	if err != nil {
		return err
	}
	return buffer.Flush()
}

type countingWriter struct {
	to      io.Writer
	written int64
}

func (w *countingWriter) Write(p []byte) (int, error) {
	n, err := w.to.Write(p)
	w.written += int64(n)
	return n, err
}

// Uncompressed is [NewReader] for a file that may be compressed. The caller bounds what it reads.
func Uncompressed(r io.Reader) (io.Reader, error) {
	file := bufio.NewReader(r)
	start, _ := file.Peek(4)
	c := CompressionOf(start)
	if c == nil {
		return NewReader(file), nil
	}
	text, err := c.NewReader(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.Name, err)
	}
	return NewReader(text), nil
}
