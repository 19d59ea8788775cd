package rules

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/api/all"
	"github.com/steptwo/steptwo/stub/wire"
)

// These rules concern a request that cannot be decoded, or completed.
var (
	MalformedRequest = define(Rule{
		ID: "malformed-request", Summary: "sent a body that cannot be read", Class: wire.Refused, Cause: Serialiser,
		Why: "Every provider refuses a body that is not one JSON object, or is too large.",
		Fix: "build the body with a JSON encoder",
	})
	NotHeld = define(Rule{
		ID: "not-held", Summary: "referred to a cached prompt, conversation or reply that it had deleted", Class: wire.Refused, Cause: Loop,
		Why: "The provider no longer has the history or the tools that the request leaves out.",
		Fix: "delete it only after its last use, or create another",
	})
	unknownPath = define(Rule{
		ID: "unknown-path", Summary: "called a URL that no API has", Class: wire.Broken, Cause: Loop,
		Why: "The base URL is usually wrong, or the endpoint is not in the cassette. A GET that the client may do without is only advice.",
		Fix: "check the base URL and the method; give other endpoints a reply under `endpoints` in a scenario, or record them",
	})
)

// UnknownPath says that no API has an endpoint. Clients often look for one and do
// without it, and one that cannot will fail by itself, so a GET is only advice.
func UnknownPath(method, path string) wire.Finding {
	var paths []string
	for _, codec := range all.Codecs() {
		address, _ := url.Parse(codec.URL(&wire.Request{Model: "MODEL"}))
		paths = append(paths, address.Path)
	}
	finding := unknownPath.Finding(0, "no API has the endpoint %s %s", Excerpt(method), Excerpt(path))
	if method == http.MethodGet && !slices.ContainsFunc(paths, func(known string) bool { return strings.HasSuffix(path, known[strings.LastIndexAny(known, "/:"):]) }) {
		finding.Class = wire.Advice
		return finding
	}
	finding.Message += "\na model's turn is a POST to one of"
	for row := range slices.Chunk(paths, 3) {
		finding.Message += "\n  " + strings.Join(row, "   ")
	}
	return finding
}
