package cassettes

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
	"gopkg.in/dnaeon/go-vcr.v3/cassette"

	"github.com/steptwo/steptwo/internal/textfile"
)

// ErrEmpty is wrapped by the error for saving a cassette with no interactions.
var ErrEmpty = errors.New("no exchange was recorded")

// Save writes the cassette to path as a go-vcr file, without credentials, and
// creates the folders above it. The file is replaced whole or not at all. The
// cassette itself is not changed.
func (c *Cassette) Save(path string, redact ...Redaction) error {
	return c.save(path, c.scrubber(redact))
}

// Write is like [Cassette.Save], but writes to w.
func (c *Cassette) Write(w io.Writer, redact ...Redaction) error {
	data, err := c.encode(c.scrubber(redact))
	if err == nil {
		_, err = w.Write(data)
	}
	return err
}

func (c *Cassette) scrubber(redact []Redaction) *scrubber {
	s := newScrubber(redact)
	for i := range c.Interactions {
		s.learn(&c.Interactions[i])
	}
	return s
}

func (c *Cassette) save(path string, s *scrubber) error {
	data, err := c.encode(s)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o777)
	}
	if err != nil {
		return fmt.Errorf("%s was not written: %w", path, err)
	}
	return textfile.Replace(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// The file is go-vcr's, with three more keys, which go-vcr ignores. The status
// code follows the body, so a file that was cut short does not load.
type (
	vcrFile struct {
		Version      int              `yaml:"version"`
		Synthetic    bool             `yaml:"synthetic,omitempty"`
		Interactions []vcrInteraction `yaml:"interactions"`
	}
	vcrInteraction struct {
		ID       int         `yaml:"id"`
		Request  vcrRequest  `yaml:"request"`
		Response vcrResponse `yaml:"response"`
	}
	vcrMessage struct {
		Proto         string      `yaml:"proto"`
		ProtoMajor    int         `yaml:"proto_major"`
		ProtoMinor    int         `yaml:"proto_minor"`
		ContentLength int         `yaml:"content_length"`
		Headers       http.Header `yaml:"headers"`
		Body          *yaml.Node  `yaml:"body"`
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

// encode is the only way from a cassette to bytes, so nothing escapes scrubbing.
func (c *Cassette) encode(s *scrubber) ([]byte, error) {
	if len(c.Interactions) == 0 {
		return nil, ErrEmpty
	}
	file := vcrFile{Version: cassette.CassetteFormatV2, Synthetic: c.Synthetic}
	var out bytes.Buffer
	for i, in := range c.Interactions {
		in = s.scrub(in)
		req, res := &in.Request, &in.Response
		if req.URL == "" || !validStatus(res.Status) {
			return nil, fmt.Errorf("interaction %d needs a URL and a valid status", i)
		}
		host := ""
		if u, err := url.Parse(req.URL); err == nil {
			host = u.Host
		}
		file.Interactions = append(file.Interactions[:0], vcrInteraction{
			ID:      i,
			Request: vcrRequest{Method: req.Method, URL: req.URL, Host: host, Message: newMessage(req.Header, req.Body)},
			Response: vcrResponse{
				Message:  newMessage(res.Header, res.Body),
				Chunks:   formatChunks(res.Chunks),
				Broken:   res.Broken,
				Duration: formatDuration(res.Duration),
				Status:   strings.TrimSpace(strconv.Itoa(res.Status) + " " + http.StatusText(res.Status)),
				Code:     res.Status,
			},
		})
		// The library takes fifty times the size of what it writes, so it gets one at a time.
		text, err := yaml.Dump(file, yaml.WithExplicitStart(true), yaml.WithLineWidth(-1))
		if err != nil {
			return nil, err
		}
		if i > 0 {
			_, text, _ = bytes.Cut(text, []byte("\ninteractions:\n"))
		}
		out.Write(text)
	}
	return out.Bytes(), nil
}

func newMessage(h http.Header, body []byte) vcrMessage {
	return vcrMessage{Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1, ContentLength: len(body), Headers: h, Body: bodyNode(body)}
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

// bodyNode picks the most readable style that every YAML reader gets right.
func bodyNode(body []byte) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: string(body), Style: yaml.SingleQuotedStyle}
	switch {
	case !utf8.Valid(body):
		n.Tag, n.Value, n.Style = "!!binary", base64.StdEncoding.EncodeToString(body), 0
	case bytes.ContainsAny(body, "\r\u0085\u2028\u2029") || len(body) > 0 && body[0] <= ' ':
		n.Style = yaml.DoubleQuotedStyle
	case bytes.Contains(body, []byte("\n")):
		n.Style = yaml.LiteralStyle
	}
	return n
}
