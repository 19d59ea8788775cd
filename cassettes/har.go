package cassettes

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// A harEntry is read from the decoder's tokens, since a browser's HAR has
// hundreds of megabytes, mostly under keys that are skipped.
type harEntry struct {
	request, response harMessage
	answered          bool
	wait              float64 // milliseconds
}

type harMessage struct {
	method, url string
	status      float64
	headers     []harPair
	content     harContent
}

type harContent struct {
	mimeType, encoding string
	text               []byte
	params             []harPair
	hex                bool // Polly before version 6
}

type harPair struct{ name, value string }

// maxPairsSize bounds a list of headers or form fields, in which a tiny entry
// takes many times its size in memory.
const maxPairsSize = 8 << 20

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
			if err := r.harEntry(&entry); err != nil {
				return err
			}
			if err := entry.fill(&in); err != nil {
				return &lineError{in.Line, err}
			}
			return r.scanner.emit(in)
		})
	})
}

func (r *jsonReader) harEntry(e *harEntry) error {
	return r.object(func(name string) error {
		switch name {
		case "request":
			return r.harMessage(&e.request)
		case "response":
			e.answered = r.PeekKind() == '{'
			return r.harMessage(&e.response)
		case "timings":
			return r.object(func(name string) error {
				if name == "wait" {
					return r.number(&e.wait)
				}
				return r.SkipValue()
			})
		}
		return r.SkipValue()
	})
}

func (r *jsonReader) harMessage(m *harMessage) error {
	return r.object(func(name string) error {
		switch name {
		case "method":
			return r.string(&m.method)
		case "url":
			return r.string(&m.url)
		case "status":
			return r.number(&m.status)
		case "headers":
			return r.harPairs(&m.headers)
		case "postData", "content":
			return r.harContent(&m.content)
		}
		return r.SkipValue()
	})
}

func (r *jsonReader) harContent(c *harContent) error {
	return r.object(func(name string) (err error) {
		switch name {
		case "mimeType":
			c.mimeType, err = harText[string](r)
			return err
		case "text":
			c.text, err = harText[[]byte](r)
			return err
		case "encoding":
			return r.string(&c.encoding)
		case "params":
			return r.harPairs(&c.params)
		case "_isBinary":
			c.hex = r.PeekKind() == 't'
		}
		return r.SkipValue()
	})
}

func (r *jsonReader) harPairs(pairs *[]harPair) error {
	if r.PeekKind() != '[' {
		return r.null()
	}
	start := r.InputOffset()
	return r.each(func() error {
		if r.InputOffset()-start > maxPairsSize {
			return errorAt(r.nextLine(), "%s is over the limit of %d MB", r.StackPointer().Parent(), maxPairsSize>>20)
		}
		var p harPair
		err := r.object(func(name string) (err error) {
			switch name {
			case "name":
				return r.string(&p.name)
			case "value":
				p.value, err = harText[string](r)
				return err
			}
			return r.SkipValue()
		})
		if p != (harPair{}) {
			*pairs = append(*pairs, p)
		}
		return err
	})
}

// harText reads a string. Polly leaves some header values as numbers or arrays,
// and some bodies as objects; those keep their JSON.
func harText[T string | []byte](r *jsonReader) (text T, err error) {
	switch raw, err := r.ReadValue(); {
	case err != nil || raw.Kind() == 'n':
		return text, err
	case raw.Kind() == '"':
		// The only possible fault is invalid UTF-8, which is replaced.
		plain, _ := jsontext.AppendUnquote(make([]byte, 0, len(raw)), raw)
		return T(plain), nil
	default:
		return T(raw.Clone()), nil
	}
}

func (e *harEntry) fill(in *Interaction) (err error) {
	if e.request.url == "" || !e.answered {
		return errors.New("the entry needs a request with a URL, and a response")
	}
	req, res := &in.Request, &in.Response
	req.Method, req.URL = e.request.method, e.request.url
	req.Header = harHeader(e.request.headers, e.request.content.mimeType)
	if req.Body, _, err = e.request.content.body(req.Header); err != nil {
		return fmt.Errorf("request body: %w", err)
	}
	res.Status = int(min(max(e.response.status, 0), 1000)) // Playwright writes -1 for no answer
	if !validStatus(res.Status) {
		return errors.New("the response has no valid status code")
	}
	res.Duration = time.Duration(max(e.wait, 0) * float64(time.Millisecond))
	res.Header = harHeader(e.response.headers, e.response.content.mimeType)
	if res.Body, res.Chunks, err = e.response.content.body(res.Header); err != nil {
		return fmt.Errorf("response body: %w", err)
	}
	return nil
}

func harHeader(pairs []harPair, mimeType string) http.Header {
	h := make(http.Header, len(pairs))
	for _, p := range pairs {
		if !strings.HasPrefix(p.name, ":") { // browsers list HTTP/2's pseudo-headers
			h.Add(p.name, p.value)
		}
	}
	if mimeType != "" && h["Content-Type"] == nil {
		h.Set("Content-Type", mimeType)
	}
	return h
}

func (c *harContent) body(h http.Header) ([]byte, []Chunk, error) {
	if len(c.text) == 0 {
		form := url.Values{}
		for _, p := range c.params {
			form.Add(p.name, p.value)
		}
		return []byte(form.Encode()), nil, nil
	}
	decode, declared := hex.DecodeString, c.hex || c.encoding == "hex"
	if strings.EqualFold(c.encoding, "base64") {
		decode, declared = decodeBase64, true
	}
	if !declared && len(codings(h)) == 0 {
		return c.text, nil, nil
	}
	// Polly keeps a compressed or binary body as a JSON array of encoded
	// chunks. Early versions used hex and did not say so.
	var parts []string
	if c.text[0] != '[' || json.Unmarshal(c.text, &parts) != nil || len(parts) == 0 {
		if !declared {
			return c.text, nil, nil
		}
		body, err := decode(string(c.text))
		return body, nil, err
	}
	var body []byte
	var chunks []Chunk
	for _, part := range parts {
		data, err := decode(part)
		if err != nil && !declared {
			return c.text, nil, nil
		} else if err != nil {
			return nil, nil, err
		}
		body = append(body, data...)
		chunks = append(chunks, Chunk{Size: len(data)})
	}
	return body, chunks, nil
}
