package api

import "bytes"

// ContentType tells a reply's media type from its body.
func ContentType(body []byte) string {
	switch first := FirstByte(body); {
	case len(body) > 0 && body[0] == 0:
		return "application/vnd.amazon.eventstream"
	case first == '{' && bytes.Contains(body, []byte("}\n{")):
		return "application/x-ndjson"
	case first == '{' || first == '[':
		return "application/json"
	}
	return "text/event-stream"
}
