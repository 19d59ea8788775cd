package cassettes

import (
	"encoding/hex"
	"net/http"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"
)

// canonical copies h with its names in canonical form.
func canonical(h http.Header) http.Header {
	out := make(http.Header, len(h))
	for name, values := range h {
		name = http.CanonicalHeaderKey(name)
		out[name] = append(out[name], values...)
	}
	return out
}

func interactionList(root *yaml.Node) *yaml.Node {
	return field(root, "interactions", "http_interactions")
}

// readVCR reads the family of formats that descend from Ruby's VCR.
func readVCR(root *yaml.Node, z *inflater) (*Cassette, error) {
	c := &Cassette{Format: "vcrpy", Synthetic: isTrue(field(root, "synthetic"))}
	list := interactionList(root)
	if list == nil {
		return c.readColumns(field(root, "requests"), field(root, "responses"), z)
	}
	first := field(item(list, 0), "request")
	switch version := text(field(root, "version")); {
	case field(root, "http_interactions") != nil:
		c.Format = "vcr"
	case first != nil && field(first, "path") != nil && field(first, "url", "uri") == nil && field(first, "host") == nil:
		return nil, ErrNotCassette // a Pact contract
	case first == nil && version != "1" && version != "2":
		return nil, ErrNotCassette
	case field(first, "url") != nil || version == "2":
		c.Format = "go-vcr"
	}
	if list.Kind != yaml.SequenceNode {
		return nil, errorAt(list.Line, "expected a list of interactions; is the file cut short?")
	}
	for _, n := range list.Content {
		if err := c.add(n.Line, field(n, "request"), field(n, "response"), z); err != nil {
			return nil, err
		}
	}
	// VCR writes the status before the body, so only its last key shows a cut.
	if last := item(list, max(len(list.Content)-1, 0)); c.Format == "vcr" &&
		field(item(list, 0), "recorded_at") != nil && field(last, "recorded_at") == nil && field(root, "recorded_with") == nil {
		return nil, errorAt(last.Line, "the interaction has no recorded_at; is the file cut short?")
	}
	return c, nil
}

// readColumns reads LangChain's layout: all requests, then all responses.
func (c *Cassette) readColumns(requests, responses *yaml.Node, z *inflater) (*Cassette, error) {
	if !isKind(requests, yaml.SequenceNode) || field(item(requests, 0), "uri") == nil {
		return nil, ErrNotCassette
	}
	for i, request := range requests.Content {
		if err := c.add(request.Line, request, item(responses, i), z); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *Cassette) add(line int, request, response *yaml.Node, z *inflater) (err error) {
	in := Interaction{Line: line}
	req, res := &in.Request, &in.Response
	req.Method = strings.Clone(strings.TrimPrefix(text(field(request, "method")), ":")) // a Ruby symbol
	if req.URL = strings.Clone(text(field(request, "url", "uri"))); req.URL == "" {
		return errorAt(line, "the interaction has no request URL; is the file cut short?")
	}
	if !isKind(response, yaml.MappingNode) {
		return errorAt(line, "the interaction has no response; is the file cut short?")
	}
	status := field(response, "code", "status_code", "status")
	if isKind(status, yaml.MappingNode) {
		status = field(status, "code", "status_code")
	}
	code, _, _ := strings.Cut(text(status), " ")
	if res.Status, err = strconv.Atoi(strings.TrimSuffix(code, ".0")); err != nil || !validStatus(res.Status) {
		return errorAt(response.Line, "the response has no valid status code; is the file cut short?")
	}
	req.Header, res.Header = readHeader(field(request, "headers")), readHeader(field(response, "headers"))
	if req.Body, err = readBody(request, c.Format == "vcr", z); err != nil {
		return err
	}
	if res.Body, err = readBody(response, c.Format != "go-vcr", z); err != nil {
		return err
	}
	res.Duration = readDuration(text(field(response, "duration")))
	res.Broken = isTrue(field(response, "broken"))
	if res.Chunks, err = readChunks(field(response, "chunks")); err != nil {
		return err
	}
	err = z.normalize(&in)
	c.Interactions = append(c.Interactions, in)
	return err
}

func isTrue(n *yaml.Node) bool { return strings.EqualFold(text(n), "true") }

func readHeader(n *yaml.Node) http.Header {
	if n == nil {
		return http.Header{}
	}
	h := make(http.Header, len(n.Content)/2)
	pairs(n, func(key, value *yaml.Node) bool {
		name := strings.Clone(text(key))
		if value.Kind != yaml.SequenceNode || isPython(value) {
			h.Add(name, strings.Clone(text(value)))
			return true
		}
		for _, v := range value.Content {
			h.Add(name, strings.Clone(text(v)))
		}
		return true
	})
	return h
}

// readBody reads a message's body. If wrapped, a mapping says how the body is
// stored; otherwise it is the body, parsed.
func readBody(message *yaml.Node, wrapped bool, z *inflater) ([]byte, error) {
	if parsed := field(message, "parsed_body"); !isNull(parsed) {
		return appendJSON(nil, parsed), nil
	}
	n := field(message, "body", "content")
	if isKind(n, yaml.MappingNode) && !isPython(n) {
		// Cassetter, which reads and rewrites vcrpy's files, names the type.
		if kind, content := text(field(n, "type")), field(n, "content"); len(n.Content) == 4 && content != nil {
			switch kind {
			case "json":
				return appendJSON(nil, content), nil
			case "text":
				return scalar(content)
			case "binary":
				if data, err := hex.DecodeString(content.Value); err == nil {
					return data, nil
				}
				return base64Scalar(content)
			}
		} else if kind == "none" && len(n.Content) <= 4 {
			return nil, nil
		}
		if encoded := field(n, "base64_string"); wrapped && text(encoded) != "" {
			return base64Scalar(encoded)
		}
		if packed := field(n, "raw_gzip"); wrapped && packed != nil {
			return readRawGzip(packed, z)
		}
		if wrapped {
			n = field(n, "string")
		}
	}
	if n == nil || n.Kind == yaml.ScalarNode || isPython(n) {
		return scalar(n)
	}
	if first := item(n, 0); n.Kind == yaml.MappingNode || first != nil && !isBinary(first) {
		return appendJSON(nil, n), nil
	}
	var body []byte // an upload that was streamed in parts
	for _, part := range n.Content {
		data, err := scalar(part)
		if err != nil {
			return nil, err
		}
		body = append(body, data...)
	}
	return body, nil
}

// readRawGzip undoes R's memCompress, whose "gzip" is zlib.
func readRawGzip(n *yaml.Node, z *inflater) ([]byte, error) {
	data, err := base64Scalar(n)
	if err != nil || len(data) == 0 || data[0] != 0x78 {
		return data, err
	}
	if data, err = z.inflate("deflate", data); err != nil {
		return nil, &lineError{n.Line, err}
	}
	return data, nil
}

// readDuration accepts Go's notation and nanoseconds. go-vcr v1 leaves it empty.
func readDuration(s string) time.Duration {
	if d, err := time.ParseDuration(s); err == nil {
		return max(d, 0)
	}
	n, _ := strconv.ParseInt(s, 10, 64)
	return time.Duration(max(n, 0))
}

// readChunks reads what formatChunks writes.
func readChunks(n *yaml.Node) ([]Chunk, error) {
	var chunks []Chunk
	for word := range strings.FieldsSeq(text(n)) {
		count, delay, _ := strings.Cut(word, "+")
		size, sizeErr := strconv.Atoi(count)
		after, afterErr := time.ParseDuration(delay)
		if sizeErr != nil || afterErr != nil || after < 0 {
			return nil, errorAt(n.Line, "chunk %d is not a size and a delay, such as 120+15ms", len(chunks)+1)
		}
		chunks = append(chunks, Chunk{size, after})
	}
	return chunks, nil
}
