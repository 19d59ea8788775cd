package rules

import (
	"maps"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/secret"
	"github.com/steptwo/steptwo/stub/wire"
)

// A Recording is what a cassette's earlier replies show. Publishers scrub
// replies and requests alike, so what the provider is recorded as issuing is
// not held against the loop that sent it back. The zero value is ready to use.
type Recording struct {
	// Replayed is set when the requests are live, and only the replies recorded.
	Replayed bool

	issued map[issuedID]int
}

type issuedID struct {
	provider wire.Provider
	id       string
}

// Clone returns a copy that can be added to.
func (r *Recording) Clone() *Recording {
	return &Recording{Replayed: r.Replayed, issued: maps.Clone(r.issued)}
}

// Note counts the ids of a turn that a provider issued.
func (r *Recording) Note(provider wire.Provider, turn *wire.Turn) {
	if r.issued == nil {
		r.issued = map[issuedID]int{}
	}
	for i := range turn.Parts {
		for _, id := range [...]string{turn.Parts[i].ID, turn.Parts[i].More().ItemID} {
			if id != "" {
				r.issued[issuedID{provider, id}]++
			}
		}
	}
}

// excusesID reports whether a bad id came from scrubbing, as when a cassette has
// REDACTED for every id. An id that the request repeats must have been recorded twice.
func (p *pass) excusesID(id string, repeated bool) bool {
	r := p.Recording
	return r != nil && (!r.Replayed && secret.IsRedaction(id) || r.issued[issuedID{p.Profile.Provider, id}] >= pick(repeated, 2, 1))
}

// excusesSignatures reports whether two recorded signatures differ because one
// was replaced or shortened for publication.
func (p *pass) excusesSignatures(said, back string) bool {
	edited := func(signature string) bool {
		return secret.IsRedaction(signature) || strings.Contains(signature, "...")
	}
	return p.Recording != nil && !p.Recording.Replayed && (edited(said) || edited(back))
}

// issuedUnsigned reports whether this model's recorded turn had parts of a kind,
// and no signature that the loop could have sent back.
func (p *pass) issuedUnsigned(kind wire.Kind) bool {
	if p.Parent == nil || !p.Parent.Recorded || p.Parent.Failed || p.Parent.Asked.Model != p.Model {
		return false
	}
	said := p.Parent.Turn.Parts
	return hasKind(said, kind) && !slices.ContainsFunc(said, func(part wire.Part) bool { return part.Signature != "" })
}
