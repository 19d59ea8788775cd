package cassettes

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"net/textproto"
	"strconv"
	"strings"
)

// parseHTTPRR reads a header line and then records, each a line with two sizes
// followed by a request and a response of those sizes in HTTP/1 wire form.
func parseHTTPRR(data []byte, z *inflater) (*Cassette, error) {
	const space = " \t\r\n"
	lines := lineCounter{data: data}
	header, rest, _ := bytes.Cut(bytes.TrimLeft(data, space), []byte("\n"))
	if bytes.HasSuffix(header, []byte("\r")) {
		return nil, errorAt(1, "the line endings were converted to CRLF, so httprr's byte counts no longer hold; restore the file and add `*.httprr -text` to .gitattributes")
	}
	if string(bytes.TrimSpace(header)) != "httprr trace v1" {
		return nil, errorAt(1, "only version 1 of httprr's format is known")
	}
	c := &Cassette{Format: "httprr"}
	for {
		if rest = bytes.TrimLeft(rest, space); len(rest) == 0 {
			return c, nil
		}
		in := Interaction{Line: lines.at(len(data) - len(rest))}
		var sizes []byte
		sizes, rest, _ = bytes.Cut(rest, []byte("\n"))
		var n, m int
		if _, err := fmt.Sscanf(string(sizes), "%d %d", &n, &m); err != nil || n < 0 || m < 0 {
			return nil, errorAt(in.Line, "expected the sizes of a request and a response; was the file edited?")
		}
		if n > len(rest) || m > len(rest)-n {
			return nil, errorAt(in.Line, "the record is cut short: its sizes are %d and %d, but %d bytes remain", n, m, len(rest))
		}
		if err := readWire(&in, rest[:n], rest[n:n+m]); err != nil {
			return nil, &lineError{in.Line, err}
		}
		if err := z.normalize(&in); err != nil {
			return nil, err
		}
		c.Interactions = append(c.Interactions, in)
		rest = rest[n+m:]
	}
}

func readWire(in *Interaction, request, response []byte) error {
	start, header, body, err := readMessage(request)
	if err != nil {
		return fmt.Errorf("request: %w", err)
	}
	in.Request = Request{Method: start[0], URL: start[1], Header: header, Body: body}
	if host := header.Get("Host"); host != "" && strings.HasPrefix(start[1], "/") {
		in.Request.URL = "https://" + host + start[1]
	}
	start, header, body, err = readMessage(response)
	broken := errors.Is(err, io.ErrUnexpectedEOF)
	if err != nil && !broken {
		return fmt.Errorf("response: %w", err)
	}
	status, err := strconv.Atoi(start[1])
	if err != nil || !validStatus(status) {
		return errors.New("response: no valid status code")
	}
	in.Response = Response{Status: status, Header: header, Body: body, Broken: broken}
	return nil
}

// readMessage ignores Content-Length, which httprr's scrubbers leave stale.
func readMessage(wire []byte) (start []string, h http.Header, body []byte, err error) {
	r := bufio.NewReader(bytes.NewReader(wire))
	head := textproto.NewReader(r)
	line, _ := head.ReadLine()
	fields, err := head.ReadMIMEHeader()
	if start = strings.Fields(line); err != nil || len(start) < 2 {
		// The library's error would quote a header, which may be a credential.
		return nil, nil, nil, errors.New("not an HTTP message")
	}
	var content io.Reader = r
	if _, err := r.Peek(1); err == nil && strings.EqualFold(fields.Get("Transfer-Encoding"), "chunked") {
		content = httputil.NewChunkedReader(r)
	}
	body, err = io.ReadAll(content)
	return start, http.Header(fields), body, err
}
