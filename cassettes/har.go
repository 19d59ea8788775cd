package cassettes

import (
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

type harEntry struct {
	Request struct {
		Method   string     `json:"method"`
		URL      string     `json:"url"`
		Headers  harPairs   `json:"headers"`
		PostData harContent `json:"postData"`
	} `json:"request"`
	Response *struct {
		Status  int        `json:"status"`
		Headers harPairs   `json:"headers"`
		Content harContent `json:"content"`
	} `json:"response"`
	Timings struct {
		Wait float64 `json:"wait"`
	} `json:"timings"`
}

type harPair struct {
	Name  string  `json:"name"`
	Value harText `json:"value"`
}

type harPairs []harPair

// maxPairsSize bounds a list of headers or form fields, in which a tiny entry
// takes many times its size in memory.
const maxPairsSize = 8 << 20

var errLongPairs = fmt.Errorf("is over the limit of %d MB", maxPairsSize>>20)

func (p *harPairs) UnmarshalJSON(raw []byte) error {
	if len(raw) > maxPairsSize {
		return errLongPairs
	}
	return json.Unmarshal(raw, (*[]harPair)(p), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

type harContent struct {
	MimeType harText  `json:"mimeType"`
	Text     harText  `json:"text"`
	Encoding string   `json:"encoding"`
	Params   harPairs `json:"params"`
	Hex      bool     `json:"_isBinary"` // Polly before version 6
}

// harText is a string's bytes. Polly leaves some header values as numbers or
// arrays, and some bodies as objects; those keep their JSON.
type harText []byte

func (t *harText) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	raw, err := d.ReadValue()
	switch {
	case err != nil:
		return err
	case raw.Kind() == '"':
		// The only possible fault is invalid UTF-8, which is replaced.
		*t, _ = jsontext.AppendUnquote(make([]byte, 0, len(raw)), raw)
	case raw.Kind() != 'n':
		*t = harText(raw.Clone())
	}
	return nil
}

// harLog reads the value of "log".
func (r *jsonReader) harLog() error {
	return r.members(func(name string) error {
		if name != "entries" || r.PeekKind() != '[' {
			return r.SkipValue()
		}
		r.scanner.format = "har"
		return r.each(func() error {
			in := Interaction{Line: r.nextLine()}
			var entry harEntry
			if err := json.UnmarshalDecode(r.Decoder, &entry); err != nil {
				return err
			}
			if err := entry.fill(&in); err != nil {
				return &lineError{in.Line, err}
			}
			return r.scanner.emit(in)
		})
	})
}

func (e *harEntry) fill(in *Interaction) (err error) {
	if e.Request.URL == "" || e.Response == nil {
		return errors.New("the entry needs a request with a URL, and a response")
	}
	req, res := &in.Request, &in.Response
	req.Method, req.URL = e.Request.Method, e.Request.URL
	req.Header = harHeader(e.Request.Headers, e.Request.PostData.MimeType)
	if req.Body, _, err = e.Request.PostData.body(req.Header); err != nil {
		return fmt.Errorf("request body: %w", err)
	}
	res.Status = max(e.Response.Status, 0) // Playwright writes -1 for no answer
	if !validStatus(res.Status) {
		return errors.New("the response has no valid status code")
	}
	res.Duration = time.Duration(max(e.Timings.Wait, 0) * float64(time.Millisecond))
	res.Header = harHeader(e.Response.Headers, e.Response.Content.MimeType)
	if res.Body, res.Chunks, err = e.Response.Content.body(res.Header); err != nil {
		return fmt.Errorf("response body: %w", err)
	}
	return nil
}

func harHeader(pairs []harPair, mimeType harText) http.Header {
	h := make(http.Header, len(pairs))
	for _, p := range pairs {
		if !strings.HasPrefix(p.Name, ":") { // browsers list HTTP/2's pseudo-headers
			h.Add(p.Name, string(p.Value))
		}
	}
	if len(mimeType) > 0 && h["Content-Type"] == nil {
		h.Set("Content-Type", string(mimeType))
	}
	return h
}

func (c *harContent) body(h http.Header) ([]byte, []Chunk, error) {
	if len(c.Text) == 0 {
		form := url.Values{}
		for _, p := range c.Params {
			form.Add(p.Name, string(p.Value))
		}
		return []byte(form.Encode()), nil, nil
	}
	decode, declared := hex.DecodeString, c.Hex || c.Encoding == "hex"
	if strings.EqualFold(c.Encoding, "base64") {
		decode, declared = decodeBase64, true
	}
	if !declared && len(codings(h)) == 0 {
		return c.Text, nil, nil
	}
	// Polly keeps a compressed or binary body as a JSON array of encoded
	// chunks. Early versions used hex and did not say so.
	var parts []string
	if c.Text[0] != '[' || json.Unmarshal(c.Text, &parts) != nil || len(parts) == 0 {
		if !declared {
			return c.Text, nil, nil
		}
		body, err := decode(string(c.Text))
		return body, nil, err
	}
	var body []byte
	var chunks []Chunk
	for _, part := range parts {
		data, err := decode(part)
		if err != nil && !declared {
			return c.Text, nil, nil
		} else if err != nil {
			return nil, nil, err
		}
		body = append(body, data...)
		chunks = append(chunks, Chunk{Size: len(data)})
	}
	return body, chunks, nil
}
