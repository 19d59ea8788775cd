package report

import (
	"errors"
	"slices"
	"sync"

	"github.com/steptwo/steptwo/internal/engine"
	"github.com/steptwo/steptwo/internal/secret"
	"github.com/steptwo/steptwo/stub"
)

// Scrubbed returns a copy whose findings, output and error hold no secret. Its
// requests and replies are as they were: each report scrubs what it quotes of them.
func (r Result) Scrubbed() Result {
	if r.secrets != nil {
		return r
	}
	// Most results have nothing to quote, and their transcripts need not be read.
	transcript, output := r.Transcript, r.Output
	r.secrets = sync.OnceValue(func() *secret.Scrubber {
		s := engine.Scrubber(transcript, r.Keys...)
		s.Learn([]byte(output))
		return s
	})
	scrub := func(text string) string {
		if text == "" {
			return ""
		}
		return r.secrets().Scrub(text)
	}
	r.Output, r.Verdict.Reason, r.Verdict.Findings = scrub(r.Output), scrub(r.Verdict.Reason), engine.ScrubFindings(r.Verdict.Findings, scrub)
	if r.Err != nil {
		r.Err = errors.New(scrub(r.Err.Error()))
	}
	if slices.ContainsFunc(transcript, func(e stub.Exchange) bool { return len(e.Findings) > 0 }) {
		r.Transcript = slices.Clone(transcript)
		for i := range transcript {
			r.Transcript[i].Findings = engine.ScrubFindings(transcript[i].Findings, scrub)
		}
	}
	return r
}

// A quoter makes the page's copies of a conversation's texts. It scrubs each
// before it cuts it, since a part of a secret cannot be recognised.
type quoter struct {
	*secret.Scrubber
	most int
}

func (q quoter) clip(text string) clipped { return clip(q.Scrub(text), q.most) }

func (q quoter) short(name string) string { return short(q.Scrub(name)) }
