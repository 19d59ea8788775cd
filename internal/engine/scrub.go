package engine

import (
	"net/http"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/secret"
	"github.com/steptwo/steptwo/stub/wire"
)

// maxKeys bounds the clients' keys that are remembered.
const maxKeys = 64

// noteKeys remembers the credentials that a request carries, which a tool may print.
func (e *Engine) noteKeys(req *http.Request) {
	for key := range secret.KeysOf(req) {
		// A signature has spaces, and is new each time.
		if !strings.Contains(key, " ") && !slices.Contains(e.keys, key) {
			e.keys = append(e.keys[max(0, len(e.keys)-maxKeys):], key)
		}
	}
}

// Keys returns the credentials that requests have carried.
func (e *Engine) Keys() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.keys)
}

// Scrubber returns one that knows the secrets in a transcript, and any keys
// that its requests carried, so that it also removes their echoes.
func Scrubber(transcript wire.Transcript, keys ...string) *secret.Scrubber {
	s := &secret.Scrubber{}
	s.Add(keys...)
	learn := func(parts []wire.Part) {
		for i := range parts {
			s.Learn([]byte(parts[i].Content()))
		}
	}
	for i := range transcript {
		e := &transcript[i]
		if e.Turn != nil {
			learn(e.Turn.Parts)
		}
		switch req := e.Request; {
		case req == nil:
		case i == 0 || e.Prior == nil || len(e.Findings) > 0:
			s.Learn(req.Body)
		default: // the rest of its history has been read
			for j := len(req.Messages) - 1; j >= 0 && req.Messages[j].Role != wire.RoleAssistant; j-- {
				learn(req.Messages[j].Parts)
			}
		}
	}
	return s
}

// ScrubFindings returns a copy of the findings, with each of their texts scrubbed.
func ScrubFindings(findings []wire.Finding, scrub func(string) string) []wire.Finding {
	findings = slices.Clone(findings)
	for i := range findings {
		f := &findings[i]
		f.Message, f.Fix, f.Path, f.Refusal = scrub(f.Message), scrub(f.Fix), scrub(f.Path), ScrubError(f.Refusal, scrub)
	}
	return findings
}

// ScrubError is [ScrubFindings] for a failure, which may be nil.
func ScrubError(failure *wire.Error, scrub func(string) string) *wire.Error {
	if failure == nil {
		return nil
	}
	clean := *failure
	clean.Message = scrub(clean.Message)
	return &clean
}
