package cassettes

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/andybalholm/brotli"

	"github.com/steptwo/steptwo/internal/textfile"
)

var errBomb = errors.New("decompresses past the limit")

// decompressors undo each content coding. They start no goroutine, and need no Close.
var decompressors = map[string]func(io.Reader) (io.Reader, error){
	"gzip": textfile.Gzip.NewReader, "x-gzip": textfile.Gzip.NewReader, "zstd": textfile.Zstd.NewReader,
	"br": func(r io.Reader) (io.Reader, error) { return brotli.NewReader(r), nil },
	"deflate": func(r io.Reader) (io.Reader, error) {
		// Servers send it with and without the zlib header.
		data := bufio.NewReader(r)
		if start, _ := data.Peek(2); len(start) == 2 && start[0]&0x0f == 8 && binary.BigEndian.Uint16(start)%31 == 0 {
			return zlib.NewReader(data)
		}
		return flate.NewReader(data), nil
	},
}

// codings lists a message's content codings in the order in which to undo them.
func codings(h http.Header) []string {
	var list []string
	for _, value := range h["Content-Encoding"] {
		for name := range strings.SplitSeq(strings.ToLower(value), ",") {
			if name = strings.TrimSpace(name); name != "" && name != "identity" {
				list = append(list, name)
			}
		}
	}
	slices.Reverse(list)
	return list
}

func dropFraming(h http.Header) {
	delete(h, "Content-Encoding")
	delete(h, "Transfer-Encoding")
	delete(h, "Content-Length")
}

// An inflater decompresses within one file's allowance.
type inflater struct{ limit, used int64 }

func newInflater(fileSize int) *inflater {
	return &inflater{limit: min(textfile.MaxDecompressedSize+textfile.MaxExpansion*int64(fileSize), MaxFileSize)}
}

// measure counts what a decompressor gives against the allowance, and keeps none of it.
func (z *inflater) measure(r io.Reader) (int64, error) {
	size, err := io.Copy(io.Discard, io.LimitReader(r, z.limit-z.used+1))
	if z.used += size; z.used > z.limit {
		return 0, fmt.Errorf("%w of %d MB", errBomb, z.limit>>20)
	}
	return size, err
}

// inflate returns what it could decompress, even with an error.
func (z *inflater) inflate(coding string, data []byte) ([]byte, error) {
	r, err := decompressors[coding](bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	// Large output is measured before it is kept, so a bomb costs no memory.
	const small = 4 << 20
	out, err := io.ReadAll(io.LimitReader(r, small))
	size := int64(len(out))
	z.used += size
	if size == small && err == nil || z.used > z.limit {
		var rest int64
		if rest, err = z.measure(r); errors.Is(err, errBomb) {
			return nil, err
		}
		size += rest
	}
	if size > small {
		out = make([]byte, size)
		r, _ = decompressors[coding](bytes.NewReader(data)) // it opened above
		_, _ = io.ReadFull(r, out)                          // err holds the outcome
	}
	return out, err
}

// decodeBody undoes a body's compression. Headers are only a hint: recorders
// keep Content-Encoding over a decoded body, and filters drop or overwrite it.
func (z *inflater) decodeBody(h http.Header, body []byte) ([]byte, error) {
	list := codings(h)
	defer dropFraming(h)
	if len(body) == 0 {
		return nil, nil
	}
	archive := func() bool {
		kind := h.Get("Content-Type")
		return len(list) == 0 && contains(kind, "zip", "zstd", "tar", "octet-stream")
	}
	for i := range max(len(list), 1) {
		coding, certain := "", len(list) > 0
		switch signed := textfile.CompressionOf(body); {
		case signed != nil && !archive():
			coding = signed.Name
		case len(list) == 0:
			return body, nil
		case list[i] == "deflate":
			coding, certain = "deflate", false
		case list[i] == "br" || !utf8.Valid(body):
			coding, certain = "br", false // the one coding that has no signature
		default:
			continue
		}
		out, err := z.inflate(coding, body)
		switch {
		case err == nil && (certain || len(out) > 0 || len(body) <= 8 && !utf8.Valid(body)):
			body = out
		case certain || errors.Is(err, errBomb):
			return out, fmt.Errorf("%s: %w", coding, err)
		}
	}
	return body, nil
}

// normalize brings an interaction, as a recorder stored it, to the form that
// the types promise.
func (z *inflater) normalize(in *Interaction) error {
	req, res := &in.Request, &in.Response
	req.Method, req.URL = strings.ToUpper(strings.TrimSpace(req.Method)), strings.TrimSpace(req.URL)
	body, err := z.decodeBody(req.Header, req.Body)
	if err != nil {
		return errorAt(in.Line, "request body: %w", err)
	}
	req.Body = body
	body, err = z.decodeBody(res.Header, res.Body)
	if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
		return errorAt(in.Line, "response body: %w", err)
	}
	res.Body = body
	res.Broken = res.Broken || err != nil || res.Status == 0
	if !res.chunksCover() { // decompressed, or edited since
		res.Chunks = nil
	}
	return nil
}

// decodeBase64 accepts white space and missing padding.
func decodeBase64(text string) ([]byte, error) {
	text = strings.ReplaceAll(text, " ", "")
	return base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "=\r\n"))
}
