package rules

import "github.com/steptwo/steptwo/stub/wire"

// These rules concern a request that cannot be decoded.
var (
	MalformedRequest = define(Rule{
		ID: "malformed-request", Summary: "sent a body that cannot be read", Class: wire.Refused, Cause: Serialiser,
		Why: "Every provider refuses a body that is not one JSON object, or is too large.",
		Fix: "build the body with a JSON encoder",
	})
	unknownPath = define(Rule{
		ID: "unknown-path", Summary: "called an address that no API has", Class: wire.Broken, Cause: Loop,
		Why: "The base URL is usually wrong, or the endpoint is not in the cassette.",
		Fix: "check the base URL and the method; record other endpoints in a cassette",
	})
)

// UnknownPath says that no API has an endpoint.
func UnknownPath(method, path string) wire.Finding {
	return unknownPath.Finding(0, `no API has the endpoint %s %s
a model's turn is a POST to one of
  /v1/chat/completions   /v1/responses   /v1/messages   /api/chat
  /v1beta/models/MODEL:generateContent   /model/MODEL/converse`, Excerpt(method), Excerpt(path))
}
