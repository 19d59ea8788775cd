package cassettes

import (
	"bytes"
	"iter"
	"regexp"
)

// A namedValue is the place of a field's value, still escaped, in a body.
type namedValue struct {
	name       []byte
	start, end int
}

var (
	formStart = regexp.MustCompile(`^[\w.%-]+=`)
	formField = regexp.MustCompile(`([^&=]+)=([^&\s]+)`)
	xmlField  = regexp.MustCompile(`<(\w+)>\s*([^<\s]+)\s*</`)
)

func isForm(body []byte) bool {
	return len(body) > 0 && body[0] != '{' && formStart.Match(body[:min(len(body), 64)])
}

// namedValues yields the text fields of a form, of XML, or of JSON at any depth
// and within any framing.
func namedValues(body []byte) iter.Seq[namedValue] {
	return func(yield func(namedValue) bool) {
		if form := isForm(body); form || bytes.HasPrefix(bytes.TrimSpace(body), []byte("<")) {
			pattern := xmlField
			if form {
				pattern = formField
			}
			for _, m := range pattern.FindAllSubmatchIndex(body, -1) {
				if !yield(namedValue{body[m[2]:m[3]], m[4], m[5]}) {
					return
				}
			}
			return
		}
		for at := 0; at < len(body); {
			colon := bytes.IndexByte(body[at:], ':')
			if colon < 0 {
				return
			}
			before := bytes.TrimRight(body[at:at+colon], " ")
			at = len(body) - len(bytes.TrimLeft(body[at+colon+1:], " \t\r\n"))
			name, quoted := bytes.CutSuffix(before, []byte(`"`))
			if !quoted || at == len(body) || body[at] != '"' {
				continue
			}
			end := at + 1
			for ; end < len(body) && body[end] != '"' && body[end] >= ' '; end++ {
				if body[end] == '\\' {
					end++
				}
			}
			end = min(end, len(body))
			if !yield(namedValue{name[bytes.LastIndexByte(name, '"')+1:], at + 1, end}) {
				return
			}
			at = end
		}
	}
}
