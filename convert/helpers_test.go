package convert_test

import (
	"net/http"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/convert"
	"github.com/steptwo/steptwo/internal/api/all"
	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

// posted returns a request to an API's owner, which got no answer.
func posted(to wire.API, body []byte) cassettes.Interaction {
	codec := all.For(to)
	address := codec.URL(&wire.Request{Model: codec.Traits().Model})
	return cassettes.Interaction{Request: cassettes.Request{Method: http.MethodPost, URL: address, Body: body}}
}

// judged returns what the API's owner makes of a request body.
func judged(t require.TestingT, to wire.API, body []byte) stub.Exchange {
	checker, err := judge.Offline(judge.Rules{})
	require.NoError(t, err)
	exchange := checker.Recorded(new(posted(to, body))).Exchange
	require.NotNil(t, exchange.Request, string(body))
	return exchange
}

func isRefusal(f wire.Finding) bool { return f.Class == wire.Refused }

func noteLines(notes []convert.Note) string {
	var b strings.Builder
	for _, note := range notes {
		b.WriteString(note.String() + "\n")
	}
	return b.String()
}
