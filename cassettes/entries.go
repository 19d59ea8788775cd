package cassettes

import (
	"errors"
	"io"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

// An entryFormat is that of a JSON list, or of JSON Lines, with an interaction in each entry.
type entryFormat struct {
	name string
	is   func(*yaml.Node) bool
	read func(*yaml.Node, *Interaction) error
}

var entryFormats = []entryFormat{{"nock", isNock, readNock}, {"exvcr", isExVCR, readExVCR}, {"log", isLogged, readLogged}}

func formatOfEntry(n *yaml.Node) *entryFormat {
	for i := range entryFormats {
		if entryFormats[i].is(n) {
			return &entryFormats[i]
		}
	}
	return nil
}

func (s *scanner) readEntry(n *yaml.Node, read func(*yaml.Node, *Interaction) error) error {
	in := Interaction{Line: n.Line}
	if err := read(n, &in); err != nil {
		return err
	}
	return s.emit(in)
}

// readList reads a file that is one JSON list. Its first entry decides the format.
func (s *scanner) readList() error {
	r := s.newJSONReader()
	r.wholeBodies = true
	var format *entryFormat
	var mappings []*yaml.Node
	err := r.each(func() error {
		if format == nil && mappings == nil && r.PeekKind() != '{' {
			return ErrNotCassette
		}
		if mappings == nil {
			r.nodes = 0
		}
		n, err := r.node()
		switch {
		case err != nil:
			return err
		case mappings != nil || format == nil && isMapping(n):
			mappings = append(mappings, n)
			return nil
		case format == nil:
			if format = formatOfEntry(n); format == nil {
				return ErrNotCassette
			}
			s.format = format.name
		case format.name == "log" && !isLogged(n):
			return errorAt(n.Line, "the entry needs a request with a method and a URL, and a response with a status")
		}
		return s.readEntry(n, format.read)
	})
	if err == nil && format == nil {
		err = s.readMappings(mappings)
	}
	if err == nil {
		return r.end()
	}
	// Text such as "[section]" or a list of some other kind is not ours, even if it is cut short.
	if err = r.explain(err); s.format == "" && !cassetteKeys.Match(s.head) {
		return ErrNotCassette
	}
	return err
}

// readLog reads JSON Lines, of which the first has been read. A log has other
// records too, but none that has a request and is not an exchange.
func (r *jsonReader) readLog(n *yaml.Node) error {
	r.scanner.format, r.wholeBodies = "log", true
	for {
		if isLogged(n) {
			if err := r.scanner.readEntry(n, readLogged); err != nil {
				return err
			}
		} else if isKind(field(n, "request"), yaml.MappingNode) {
			return errorAt(n.Line, "the record needs a request with a method and a URL, and a response with a status")
		}
		r.nodes = 0
		var err error
		if n, err = r.node(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return r.explain(err)
		}
	}
}

func readStatus(code string, line int) (int, error) {
	code, _, _ = strings.Cut(code, " ")
	status, err := strconv.Atoi(strings.TrimSuffix(code, ".0"))
	if err != nil || !validStatus(status) {
		return 0, errorAt(line, "the response has no valid status code; is the file cut short?")
	}
	return status, nil
}
