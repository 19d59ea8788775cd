package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/conversation"
	"github.com/steptwo/steptwo/internal/provider"
	"github.com/steptwo/steptwo/stub/wire"
)

var (
	changedSignature = newFault("changed-signature", wire.Broken, "an issued signature comes back changed")
	changedRedacted  = newFault("changed-redacted", wire.Broken, "issued redacted reasoning comes back changed")
	foreignSignature = newFault("foreign-signature", "", "a signature comes from another maker's model")
	thinkingRebound  = newFault("thinking-rebound", "", "signed reasoning comes back under other system text or tools")

	_ = define(Rule{
		ID: "bad-signature", About: aboutReasoning, Summary: "changed a reasoning signature, or sent it with another model, system text or tools",
		Why:   "Providers verify signatures. steptwo can check only those that it played or saw recorded, and passes the rest.",
		Cause: Parser, Fix: keepSignature,
		area: wire.InHistory, phase: contentPhase, faults: []*fault{changedSignature, changedRedacted, foreignSignature, thinkingRebound}, check: checkSignatures,
	})
)

// placeholders are the signatures that Google documents for history that its
// models did not write, plain and in base64.
var placeholders = []string{
	"skip_thought_signature_validator", "c2tpcF90aG91Z2h0X3NpZ25hdHVyZV92YWxpZGF0b3I",
	"context_engineering_is_the_way_to_go", "Y29udGV4dF9lbmdpbmVlcmluZ19pc190aGVfd2F5X3RvX2dv",
}

// IsPlaceholder reports whether a signature is one of those that Google documents.
func IsPlaceholder(signature string) bool {
	plain := strings.NewReplacer("/", "_", "=", "").Replace(signature)
	return slices.Contains(placeholders, plain)
}

func hasSignature(parts []wire.Part, signature string) bool {
	return slices.ContainsFunc(parts, func(part wire.Part) bool { return part.Signature == signature })
}

func checkSignatures(p *pass) {
	p.checkForeignSignatures()
	e := p.echoed()
	if e == nil || p.count > 0 {
		return
	}
	for _, back := range p.Parent.Echo {
		if back.Signature == "" || hasSignature(e.said, back.Signature) || IsPlaceholder(back.Signature) {
			continue
		}
		lost := slices.IndexFunc(e.said, func(said wire.Part) bool {
			return said.Kind == back.Kind && said.Signature != "" &&
				!slices.ContainsFunc(p.Parent.Echo, func(other *wire.Part) bool { return other.Signature == said.Signature })
		})
		if lost >= 0 {
			p.reportSignature(&e.said[lost], back)
			return
		}
	}
	if asked := &p.Parent.Asked; asked.System != p.System || asked.ToolSet != p.ToolSet {
		if i := slices.IndexFunc(p.Parent.Echo, func(back *wire.Part) bool { return back.Signature != "" }); i >= 0 {
			p.report(violation{
				fault: thinkingRebound, at: p.Parent.Echo[i].At, cause: Loop,
				message: fmt.Sprintf("turn %d's reasoning was signed under other %s", p.Parent.Step, pick(asked.System != p.System, "system text", "tools")),
				fix:     `keep the system text and tools the same, or set thinking.block_binding.prefix_mismatch_behavior to "drop_block"`,
			})
		}
	}
}

// checkForeignSignatures looks for those that were issued on another API. The
// model must be another maker's too, since Claude's are good on every cloud.
func (p *pass) checkForeignSignatures() {
	if p.Parent == nil || !p.Profile.checks(foreignSignature) {
		return
	}
	var issuers map[string]*conversation.Node
	for n := range p.Parent.Lineage {
		if n.Asked.API == p.req.API || n.Turn == nil || !provider.OtherMakers(n.Turn.Model, p.req.Model) {
			continue
		}
		for i := range n.Turn.Parts {
			if signature := n.Turn.Parts[i].Signature; signature != "" {
				if issuers == nil {
					issuers = map[string]*conversation.Node{}
				}
				issuers[signature] = n
			}
		}
	}
	if issuers == nil {
		return
	}
	for _, part := range p.parts {
		if n := issuers[part.Signature]; n != nil && !p.excusesSignatures(part.Signature, part.Signature) {
			p.report(violation{
				fault: foreignSignature, at: part.At, cause: Serialiser, fix: "keep each signature with the model that issued it, and leave out other models' reasoning",
				message: fmt.Sprintf("%s issued this signature in turn %d, and %s cannot verify it", Excerpt(n.Turn.Model), n.Step, Excerpt(p.req.Model)),
			})
			return
		}
	}
}

func (p *pass) reportSignature(said, back *wire.Part) {
	if p.excusesSignatures(said.Signature, back.Signature) {
		return
	}
	how := "changed"
	if strings.Contains(said.Signature, back.Signature) {
		how = "cut short"
	}
	var rows table
	sent, echoed := aroundDifference(said.Signature, back.Signature)
	rows.add("sent", sent)
	rows.add("echoed", echoed)
	const shown = 4
	found := violation{
		fault: changedSignature, at: back.At, message: rows.under("turn %d's signature comes back %s", p.Parent.Step, how),
		vars: vars{"head": back.Signature[:min(shown, len(back.Signature))], "tail": back.Signature[max(0, len(back.Signature)-shown):]},
	}
	if back.Redacted {
		found.fault = changedRedacted
	}
	p.report(found)
}
