package rules

import (
	"net/http"
	"regexp"
	"slices"

	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/stub/wire"
)

// UnexplainedRefusal is the one rule that reads a recorded status.
var UnexplainedRefusal = define(Rule{
	ID: "unexplained-refusal", Summary: "got an error in a recording, and no rule explains it", Class: wire.Advice, Cause: Loop,
	Why: "The provider has a rule that steptwo lacks, so a live run would pass where the provider fails. Errors about keys, quotas, rate limits and unknown models are left out.",
	Fix: "correct the request as the provider's message says, unless the test is meant to provoke this error",
})

// aboutAccess matches errors that are not about the request's content. Providers
// send some of them with status 400.
var aboutAccess = regexp.MustCompile(`(?i)api.?key|credential|quota|billing|credit balance|rate.?limit|location is not supported|on-demand throughput|` +
	`model.not.found|(invalid|unknown|no such|not a valid) model|model names?\b|` +
	`model(s/\S+| identifier| \S+)? (is |was |does )?(invalid|not found|not exist|has been (deprecated|decommissioned))`)

var namesModel = regexp.MustCompile(`(?i)model|deployment`)

// CheckRecordedError points out a recorded refusal that a request's findings do not explain.
func CheckRecordedError(recorded *wire.Error, findings []wire.Finding) []wire.Finding {
	if recorded == nil || !refusesContent(recorded) || slices.ContainsFunc(findings, func(f wire.Finding) bool { return f.Class != wire.Advice }) {
		return nil
	}
	const most = 240
	return []wire.Finding{UnexplainedRefusal.Finding(0, "the provider answered %d: %s", recorded.Status, phrase.Shorten(phrase.Printable(recorded.Message), most))}
}

func refusesContent(e *wire.Error) bool {
	said := e.Code + " " + e.Message
	switch e.Status {
	case http.StatusUnauthorized, http.StatusPaymentRequired, http.StatusForbidden, http.StatusProxyAuthRequired,
		http.StatusRequestTimeout, http.StatusTooManyRequests:
		return false
	case http.StatusNotFound, http.StatusGone:
		return !namesModel.MatchString(said)
	}
	return e.Status/100 == 4 && !aboutAccess.MatchString(said)
}
