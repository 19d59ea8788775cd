package cassettes

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/steptwo/steptwo/internal/textfile"
	"github.com/steptwo/steptwo/internal/values"
)

// ErrEmpty is wrapped by the error for saving a cassette with no interactions.
var ErrEmpty = errors.New("no exchange was recorded")

// Save writes the cassette to path as a go-vcr file, without credentials, and
// creates the folders above it. The file is replaced whole or not at all, and
// never if it is not a cassette. It is compressed if its name ends in ".zst" or
// ".gz". The cassette itself is not changed.
func (c *Cassette) Save(path string, redact ...Redaction) error {
	if err := c.validate(); err != nil {
		return fmt.Errorf("%s was not written: %w", path, err)
	}
	return textfile.Replace(path, cassetteFile, func(w io.Writer) error {
		return textfile.Compress(path, w, func(w io.Writer) error { return c.Write(w, redact...) })
	})
}

// Write is like [Cassette.Save], but writes to w.
func (c *Cassette) Write(w io.Writer, redact ...Redaction) error {
	if err := c.validate(); err != nil {
		return err
	}
	s, out := c.scrubber(redact), bufio.NewWriter(w)
	_, _ = out.WriteString(fileHeader(c.Synthetic, s.withoutSecrets(c.Values))) // Flush reports a failure to write
	var entry []byte
	for i, in := range c.Interactions {
		var err error
		if entry, err = appendEntry(entry[:0], s.scrub(in)); err != nil {
			return err
		}
		_, _ = out.WriteString(entryHeader(i))
		_, _ = out.Write(entry)
	}
	return out.Flush()
}

func (c *Cassette) validate() error {
	if len(c.Interactions) == 0 {
		return ErrEmpty
	}
	for name, text := range c.Values {
		if err := values.Check(name, text); err != nil {
			return err
		}
	}
	for i, in := range c.Interactions {
		if in.Request.URL == "" || !validStatus(in.Response.Status) {
			return fmt.Errorf("interaction %d needs a URL and a valid status", i)
		}
	}
	return nil
}

func (c *Cassette) scrubber(redact []Redaction) *scrubber {
	s := newScrubber(redact)
	for i := range c.Interactions {
		s.learn(&c.Interactions[i])
	}
	return s
}

// cassetteFile goes by a file's start, so that a damaged cassette can be
// recorded again, and a long one is not read.
var cassetteFile = textfile.Kind{Name: "a cassette", Holds: func(r io.Reader) bool {
	text, err := textfile.Uncompressed(r)
	if err != nil {
		return false
	}
	start, err := io.ReadAll(io.LimitReader(text, 1<<20))
	if errors.Is(err, io.ErrUnexpectedEOF) && len(start) > 0 { // an archive that was cut short
		err = nil
	}
	if err == nil && !cassetteStart().Match(start) {
		_, err = Parse("", start)
	}
	return err == nil
}}

var cassetteStart = sync.OnceValue(func() *regexp.Regexp {
	const (
		// Comments, document and conflict markers, and keys such as the version.
		preamble = `(?:(?:[#%].*|---.*|[<=>|]{7}.*|\w+: .*|values:|  [\w-]+: .*|\s*)\n)*`
		list     = `(?:(?:http_)?interactions|requests):\s*(?:\[\]|- +(?:id|request|response|body):|\z)`
		inJSON   = `\s*\{\s*(?:"\w+"\s*:[^,{\[]+,\s*)*(?:"(?:http_)?interactions"\s*:\s*\[|"log"\s*:\s*\{(?s:.*)"entries")`
	)
	return regexp.MustCompile(`\A(?:` + preamble + list + `|` + inJSON + `|httprr trace |\s*(?:---\s*)?\z)`)
})

// A file is a fileHeader, then an entryHeader and an entry for each interaction.
func fileHeader(synthetic bool, held map[string]string) string {
	header := "---\nversion: 2\n"
	if synthetic {
		header += "synthetic: true\n"
	}
	return header + formatValues(held) + "interactions:\n"
}

func entryHeader(id int) string { return "- id: " + strconv.Itoa(id) + "\n" }

// The file is go-vcr's, with four more keys, which go-vcr ignores. The status
// code follows the body, so a file that was cut short does not load.
type (
	vcrInteraction struct {
		Request  vcrRequest  `yaml:"request"`
		Response vcrResponse `yaml:"response"`
	}
	vcrMessage struct {
		Proto         string      `yaml:"proto"`
		ProtoMajor    int         `yaml:"proto_major"`
		ProtoMinor    int         `yaml:"proto_minor"`
		ContentLength int         `yaml:"content_length"`
		Headers       http.Header `yaml:"headers"`
		Body          string      `yaml:"body"` // left empty, for appendBody to fill in
	}
	vcrRequest struct {
		Method  string     `yaml:"method"`
		URL     string     `yaml:"url"`
		Host    string     `yaml:"host"`
		Message vcrMessage `yaml:",inline"`
	}
	vcrResponse struct {
		Message  vcrMessage `yaml:",inline"`
		Chunks   string     `yaml:"chunks,omitempty"`
		Broken   bool       `yaml:"broken,omitempty"`
		Duration string     `yaml:"duration"`
		Status   string     `yaml:"status"`
		Code     int        `yaml:"code"`
	}
)

// appendEntry writes an interaction that has been scrubbed.
func appendEntry(out []byte, in Interaction) ([]byte, error) {
	req, res := &in.Request, &in.Response
	host := ""
	if u, err := url.Parse(req.URL); err == nil {
		host = u.Host
	}
	entry := vcrInteraction{
		Request: vcrRequest{Method: req.Method, URL: req.URL, Host: host, Message: newMessage(req.Header, req.Body)},
		Response: vcrResponse{
			Message:  newMessage(res.Header, res.Body),
			Chunks:   formatChunks(res.Chunks),
			Broken:   res.Broken,
			Duration: formatDuration(res.Duration),
			Status:   strings.TrimSpace(strconv.Itoa(res.Status) + " " + http.StatusText(res.Status)),
			Code:     res.Status,
		},
	}
	text, err := yaml.Dump([]vcrInteraction{entry}, yaml.WithLineWidth(-1))
	if err != nil {
		return nil, err
	}
	text[0] = ' ' // the item's dash is in its entryHeader
	out = slices.Grow(out, len(text)+(len(req.Body)+len(res.Body))*9/8)
	for _, body := range [][]byte{req.Body, res.Body} {
		const key, empty = "\n    body: ", "''"
		before, after, _ := bytes.Cut(text, []byte(key+empty))
		out, text = appendBody(append(append(out, before...), key...), body), after
	}
	return append(out, text...), nil
}

func newMessage(h http.Header, body []byte) vcrMessage {
	return vcrMessage{Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1, ContentLength: len(body), Headers: h}
}

// formatChunks writes "size+delay" for each chunk. As one value, a long stream's
// chunks take one line of a diff and next to no time to load.
func formatChunks(chunks []Chunk) string {
	words := make([]string, len(chunks))
	for i, c := range chunks {
		words[i] = strconv.Itoa(c.Size) + "+" + formatDuration(c.After)
	}
	return strings.Join(words, " ")
}

func formatDuration(d time.Duration) string {
	return strings.Replace(max(d, 0).String(), "µ", "u", 1)
}
