package cassettes

import (
	"cmp"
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

// A vcrReader reads the family of formats that descend from Ruby's VCR. It is
// given a file's top-level mapping in parts, each with some of the interactions.
type vcrReader struct {
	*scanner
	version string
	// list is the line of the list of interactions, and notList is set if that is some other value.
	list          int
	notList, ruby bool
	// dated and signed say whether the first interaction has recorded_at, and the
	// file recorded_with. undated is the line of the latest interaction, if it has none.
	dated, signed bool
	undated       int
}

func (r *vcrReader) read(root *yaml.Node) error {
	r.synthetic = r.synthetic || isTrue(field(root, "synthetic"))
	if err := r.readValues(root); err != nil && interactionList(root) != nil {
		return err
	}
	r.version = cmp.Or(r.version, text(field(root, "version")))
	r.signed = r.signed || field(root, "recorded_with") != nil
	list := interactionList(root)
	if list != nil && field(field(root, "sops"), "mac") != nil {
		return errSops
	}
	if list == nil {
		return r.readColumns(field(root, "requests"), field(root, "responses"))
	}
	r.list, r.notList, r.ruby = list.Line, list.Kind != yaml.SequenceNode, field(root, "http_interactions") != nil
	for i := 0; !r.notList && i < len(list.Content); i++ {
		if err := r.readItem(list.Content[i]); err != nil {
			return err
		}
	}
	return nil
}

func (r *vcrReader) readItem(n *yaml.Node) error {
	request, response := field(n, "request"), field(n, "response")
	dated := field(n, "recorded_at") != nil
	if r.count == 0 {
		isPact := field(request, "path") != nil && field(request, "url", "uri", "host") == nil
		if !r.ruby && (isPact || request == nil && response == nil) {
			return ErrNotCassette
		}
		r.format, r.dated = r.formatOf(request), dated
	}
	if r.undated = n.Line; dated {
		r.undated = 0
	}
	return r.add(n.Line, request, response)
}

func (r *vcrReader) formatOf(firstRequest *yaml.Node) string {
	switch {
	case r.ruby:
		return "vcr"
	case field(firstRequest, "url") != nil || r.version == "2":
		return "go-vcr"
	}
	return "vcrpy"
}

// finish judges what only the whole file shows.
func (r *vcrReader) finish() error {
	switch {
	case r.ruby && r.dated && r.undated > 0 && !r.signed:
		// VCR writes the status before the body, so only its last key shows a cut.
		return errorAt(r.undated, "the interaction has no recorded_at; is the file cut short?")
	case r.count > 0:
		return nil
	case r.list == 0 || !r.ruby && r.version != "1" && r.version != "2":
		return ErrNotCassette
	case r.notList:
		return errorAt(r.list, "expected a list of interactions; is the file cut short?")
	}
	r.format = r.formatOf(nil)
	return nil
}

// readColumns reads LangChain's layout: all requests, then all responses.
func (r *vcrReader) readColumns(requests, responses *yaml.Node) error {
	if r.count > 0 || !isKind(requests, yaml.SequenceNode) || field(item(requests, 0), "uri") == nil {
		return nil
	}
	r.format = "vcrpy"
	for i, request := range requests.Content {
		if err := r.add(request.Line, request, item(responses, i)); err != nil {
			return err
		}
	}
	return nil
}

func (r *vcrReader) add(line int, request, response *yaml.Node) (err error) {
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
	if res.Status, err = readStatus(text(status), response.Line); err != nil {
		return err
	}
	req.Header, res.Header = readHeader(field(request, "headers")), readHeader(field(response, "headers"))
	if req.Body, err = readBody(request, r.format == "vcr", r.inflater); err != nil {
		return err
	}
	if res.Body, err = readBody(response, r.format != "go-vcr", r.inflater); err != nil {
		return err
	}
	res.Duration = readDuration(text(field(response, "duration")))
	res.Broken = isTrue(field(response, "broken"))
	if res.Chunks, err = readChunks(field(response, "chunks")); err != nil {
		return err
	}
	return r.emit(in)
}

func isTrue(n *yaml.Node) bool { return strings.EqualFold(text(n), "true") }

func readHeader(n *yaml.Node) http.Header {
	if n == nil {
		return http.Header{}
	}
	h := make(http.Header, len(n.Content)/2)
	// Node.js lists names and values in turn.
	for i := 0; n.Kind == yaml.SequenceNode && i+1 < len(n.Content); i += 2 {
		if name := text(n.Content[i]); name != "" {
			h.Add(name, text(n.Content[i+1]))
		}
	}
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
