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

// readHTTPRR reads a header line and then records, each a line with two sizes
// followed by a request and a response of those sizes in HTTP/1 wire form.
func (s *scanner) readHTTPRR() error {
	r, line := bufio.NewReader(s.text()), 0
	// next returns the next line that is not blank.
	next := func() (text []byte, err error) {
		for err == nil && len(bytes.TrimSpace(text)) == 0 {
			text, err = r.ReadBytes('\n')
			line++
		}
		if errors.Is(err, io.EOF) {
			err = nil
		}
		return text, err
	}
	header, err := next()
	switch {
	case err != nil:
		return err
	case s.returns || bytes.HasSuffix(header, []byte("\r\n")):
		return errorAt(1, "the line endings were converted, so httprr's byte counts no longer hold; restore the file and add `*.httprr -text` to .gitattributes")
	case string(bytes.TrimSpace(header)) != "httprr trace v1":
		return errorAt(1, "only version 1 of httprr's format is known")
	}
	s.format = "httprr"
	var record bytes.Buffer
	for {
		sizes, err := next()
		if sizes = bytes.TrimSpace(sizes); err != nil || len(sizes) == 0 {
			return err
		}
		in := Interaction{Line: line}
		var n, m int64
		if _, err := fmt.Sscanf(string(sizes), "%d %d", &n, &m); err != nil || n < 0 || m < 0 {
			return errorAt(in.Line, "expected the sizes of a request and a response; was the file edited?")
		}
		record.Reset()
		size, err := record.ReadFrom(io.LimitReader(r, min(n, MaxFileSize)+min(m, MaxFileSize)))
		if err != nil {
			return err
		}
		if n > size || m > size-n {
			return errorAt(in.Line, "the record is cut short: its sizes are %d and %d, but %d bytes remain", n, m, size)
		}
		line += bytes.Count(record.Bytes(), []byte{'\n'})
		if err := readWire(&in, record.Bytes()[:n], record.Bytes()[n:]); err != nil {
			return &lineError{in.Line, err}
		}
		if err := s.emit(in); err != nil {
			return err
		}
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
