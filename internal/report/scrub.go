package report

import (
	"errors"
	"slices"
	"sync"

	"github.com/steptwo/steptwo/internal/secret"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

// Scrubber returns one that knows the secrets in a transcript, and any keys
// that its requests carried, so that it also removes their echoes.
func Scrubber(transcript stub.Transcript, keys ...string) *secret.Scrubber {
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
			for _, message := range req.Messages[afterLastTurn(req):] {
				learn(message.Parts)
			}
		}
	}
	return s
}

// Scrubbed returns a copy whose findings, output and error hold no secret. Its
// requests and replies are as they were: each report scrubs what it quotes of them.
func (r Result) Scrubbed() Result {
	if r.secrets != nil {
		return r
	}
	// Most results have nothing to quote, and their transcripts need not be read.
	transcript, output := r.Transcript, r.Output
	r.secrets = sync.OnceValue(func() *secret.Scrubber {
		s := Scrubber(transcript, r.Keys...)
		s.Learn([]byte(output))
		return s
	})
	scrub := func(text string) string {
		if text == "" {
			return ""
		}
		return r.secrets().Scrub(text)
	}
	r.Output, r.Verdict.Reason, r.Verdict.Findings = scrub(r.Output), scrub(r.Verdict.Reason), ScrubFindings(r.Verdict.Findings, scrub)
	if r.Err != nil {
		r.Err = errors.New(scrub(r.Err.Error()))
	}
	if slices.ContainsFunc(transcript, func(e stub.Exchange) bool { return len(e.Findings) > 0 }) {
		r.Transcript = slices.Clone(transcript)
		for i := range transcript {
			r.Transcript[i].Findings = ScrubFindings(transcript[i].Findings, scrub)
		}
	}
	return r
}

// ScrubFindings returns a copy of the findings, with each of their texts scrubbed.
func ScrubFindings(findings []wire.Finding, scrub func(string) string) []wire.Finding {
	findings = slices.Clone(findings)
	for i := range findings {
		f := &findings[i]
		f.Message, f.Fix, f.Path, f.Refusal = scrub(f.Message), scrub(f.Fix), scrub(f.Path), scrubError(f.Refusal, scrub)
	}
	return findings
}

func scrubError(failure *wire.Error, scrub func(string) string) *wire.Error {
	if failure == nil {
		return nil
	}
	clean := *failure
	clean.Message = scrub(clean.Message)
	return &clean
}

// A quoter makes the page's copies of a conversation's texts. It scrubs each
// before it cuts it, since a part of a secret cannot be recognised.
type quoter struct {
	*secret.Scrubber
	most int
}

func (q quoter) clip(text string) clipped { return clip(q.Scrub(text), q.most) }

func (q quoter) short(name string) string { return short(q.Scrub(name)) }
