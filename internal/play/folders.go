package play

import (
	"regexp"
	"strings"
	"sync"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/internal/values"
	"github.com/steptwo/steptwo/stub/wire"
)

// SetValue gives a cassette's value its text for this run. It must come before the first request.
func (p *Player) SetValue(name, text string) {
	p.config.Values = values.Merged(p.config.Values, map[string]string{name: text})
}

// localise moves the cassettes to where the loop is working. That is known only
// once it asks: a test may change its folder first, and a coding agent, which a
// script may have started anywhere, tells the model its own.
func (p *Player) localise(r *judge.Request) {
	if p.config.Shared || len(p.recordings.cassettes) == 0 {
		return
	}
	if !p.located {
		p.followStatedFolder(r)
	}
	if p.landmark == nil || r.Request == nil {
		return
	}
	if folder := p.landmark.folderIn(r.Request.Body); folder != "" {
		p.landmark = nil
		p.SetValue(values.Cwd, folder)
		p.recordings = p.recordings.reload(p.recordings.cassettes, p.judge, func(s *source) *cassettes.Cassette {
			if s.local.Values[values.Cwd] == folder {
				return s.local
			}
			return s.cassette.With(p.config.Values)
		})
	}
}

func (p *Player) followStatedFolder(r *judge.Request) {
	then, now := p.recordings.statedFolder(), ""
	if then != "" && r.Request != nil {
		now = statedFolder(r.Request)
	}
	if _, given := values.Merged(p.config.Values)[values.Cwd]; then == "" && !given {
		p.landmark = landmarkOf(p.recordings.cassettes[0])
	}
	first := !p.asked
	if p.asked, p.located = true, then == "" || now != ""; !first && now == "" {
		return
	}
	p.recordings = p.recordings.reload(p.recordings.cassettes, p.judge, func(s *source) *cassettes.Cassette {
		local := s.local
		if now == "" || now == then {
			return local.With(p.config.Values)
		}
		stated := *local
		stated.Values = values.Merged(local.Values, map[string]string{statedName: then})
		return stated.With(values.Merged(p.config.Values, map[string]string{statedName: now}))
	})
}

// missingValues returns a finding for each cassette that has a value which the run does not give.
func (p *Player) missingValues() (findings []wire.Finding) {
	for _, cassette := range p.recordings.cassettes {
		if len(cassette.Values) == 0 || p.config.Shared {
			continue
		}
		if missing := values.Lacking(p.config.Values, cassette.Values); len(missing) > 0 {
			findings = append(findings, rules.ValuesMissing(cassette.Name, missing, values.Lacking(cassette.Values, p.config.Values)))
		}
	}
	return findings
}

// statedName sorts before every other value, and so decides among equal ones.
const statedName = "-"

// statedFolder returns the first that a recorded opening states, or "".
func (all *recordings) statedFolder() string {
	for _, root := range all.roots {
		if root.asked() != nil {
			if folder := statedFolder(root.asked()); folder != "" {
				return folder
			}
		}
	}
	return ""
}

var workingFolder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:\bcwd|\bwork(?:ing|space)(?: in the)? director(?:y|ies))(?: is)?\W{1,12}?((?:/|[a-z]:[\\/])[^\r\n<"'` + "`" + `]{3,})`)
})

// statedFolder returns the working folder that a request's own words give, or "".
func statedFolder(req *wire.Request) string {
	texts := req.System
	for i := 0; i < len(req.Messages) && req.Messages[i].Role != wire.RoleAssistant; i++ {
		texts = append(texts[:len(texts):len(texts)], req.Messages[i].Parts...)
	}
	for _, part := range texts {
		// The pattern is slow, and a system text long.
		for _, word := range []string{"cwd", "CWD", "irector"} {
			if part.Kind != wire.KindText || !strings.Contains(part.Text.Source(), word) {
				continue
			}
			text := part.Text.String()
			for at := 0; strings.Contains(text[at:], word); at++ {
				const before, after = 24, 1100
				at += strings.Index(text[at:], word)
				near := text[max(0, at-before):min(len(text), at+after)]
				if !strings.ContainsAny(near[:min(len(near), 2*before+len(word))], `/\`) {
					continue
				}
				if m := workingFolder().FindStringSubmatch(near); m != nil {
					folder, _, _ := strings.Cut(m[1], ". ")
					return strings.TrimRight(folder, " .,;)*")
				}
			}
		}
	}
	return ""
}
