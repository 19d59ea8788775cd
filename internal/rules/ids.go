package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/stub/wire"
)

var (
	idEmpty      = newFault("id-empty", "", "a call's id is empty")
	idTooLong    = newFault("id-too-long", "", "a call's id is too long")
	idCharacters = newFault("id-characters", "", "a call's id has characters other than letters, digits and the allowed punctuation")
	idNotIssued  = newFault("id-not-issued", "", "a call's id does not have the length and characters of the provider's own")
	idRepeated   = newFault("id-repeated", wire.Advice, "two calls of one turn have the same id")

	_ = define(Rule{
		ID: "bad-call-id", About: aboutCalls, Summary: "sent a call id that the provider does not take",
		Why:   "Ids that a loop makes up, or brings from another provider, must fit this one's form. Ids that a recording's publisher replaced with placeholders are not judged.",
		Cause: Serialiser, Fix: "keep the provider's own ids; map any others to its form, in both call and result",
		area: wire.InHistory, phase: namingPhase, faults: []*fault{idEmpty, idTooLong, idCharacters, idNotIssued, idRepeated}, check: checkCallIDs,
	})

	itemPrefix     = newFault("item-prefix", "", "an item's id does not begin as its type's ids do")
	itemCharacters = newFault("item-characters", "", "an item's id has characters other than letters, digits and the allowed punctuation")
	itemRepeated   = newFault("item-repeated", "", "two items have the same id")

	_ = define(Rule{
		ID: "bad-item-id", Summary: "sent an item id that the provider does not take",
		Why:   "An item's id is not its call_id. It names an item that the provider made, so it cannot be invented or used twice.",
		Cause: Serialiser, Fix: "send each item once, under the id that it came with or with none",
		area: wire.InHistory, phase: namingPhase, faults: []*fault{itemPrefix, itemCharacters, itemRepeated}, check: checkItemIDs,
	})

	itemNotStored = newFault("item-not-stored", "", "store is false, and reasoning comes back by its id alone")

	_ = define(Rule{
		ID: "item-not-stored", Summary: "named a reasoning item that the provider never stored",
		Why:   "With store set to false, reasoning exists only in its encrypted content.",
		Cause: Serialiser, Fix: "send each reasoning item back with its encrypted_content",
		area: wire.InHistory, phase: contentPhase, faults: []*fault{itemNotStored}, check: checkStored,
	})
)

var alphanumeric = func() (set [256]bool) {
	for c := range set {
		set[c] = 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
	}
	return set
}()

// madeOf reports whether a name has only ASCII letters, digits and this punctuation.
func madeOf(name, punctuation string) bool {
	for i := range len(name) {
		if !alphanumeric[name[i]] && strings.IndexByte(punctuation, name[i]) < 0 {
			return false
		}
	}
	return true
}

func onlyHas(punctuation string) string {
	return "letters, digits and " + strings.Join(strings.Split(punctuation, ""), " ")
}

var callIDKeys = []string{"id", "call_id", "toolUseId"}

func checkCallIDs(p *pass) {
	punctuation, patterned := p.Profile.allows(idCharacters)
	limit, fixed := p.Profile.limit(idTooLong), p.Profile.checks(idNotIssued)
	calls := p.pairs().calls
	for i := 0; i < len(calls) && p.count == 0; i++ {
		call := &calls[i]
		if i == call.group {
			p.clearSeen()
		}
		if call.Legacy || call.message < 0 {
			continue
		}
		found := violation{at: call.At, name: call.ID, size: len(call.ID)}
		var seen string
		switch id := call.ID; {
		case id == "":
			found.fault, seen = idEmpty, "is empty"
		case fixed && (len(id) != p.Profile.CallIDs().Length || !madeOf(id, "")):
			found.fault, seen = idNotIssued, fmt.Sprintf("is not %d letters or digits", p.Profile.CallIDs().Length)
		case patterned && !madeOf(id, punctuation):
			found.fault, seen = idCharacters, "has characters other than "+onlyHas(punctuation)
		case p.repeatsID(calls, i):
			found.fault, seen = idRepeated, "is also that of another call in its turn"
		case len(id) > limit:
			found.fault, seen = idTooLong, "has "+Count(len(id), "character")
		default:
			continue
		}
		if p.wouldReport(found) && !p.excusesID(call.ID, found.fault == idRepeated) {
			found.message = fmt.Sprintf("the id %q of the call to %s %s", Excerpt(call.ID), Excerpt(call.Name), seen)
			if found.fault != idRepeated {
				found.within = p.pointerTo(call.At, call.ID, callIDKeys...)
			}
			p.report(found)
		}
	}
}

// repeatsID reports whether an earlier call of the same turn has this call's id.
func (p *pass) repeatsID(calls []pairedCall, i int) bool {
	alone := calls[i].group == i && (i+1 == len(calls) || calls[i+1].group != i)
	if alone || p.Profile.Traits.PairsByOrder {
		return false
	}
	_, repeated := p.seen[calls[i].ID]
	p.seen[calls[i].ID] = i
	return repeated
}

func checkItemIDs(p *pass) {
	punctuation, _ := p.Profile.allows(itemCharacters)
	p.clearSeen()
	for i, part := range p.parts {
		if part.Detail == nil || part.Detail.ItemID == "" {
			continue
		}
		id := part.Detail.ItemID
		first, repeated := p.seen[id]
		if repeated && first == i {
			continue
		}
		p.seen[id] = i
		found := violation{at: p.req.Messages[i].At, within: "/id", name: id}
		prefix := ""
		if part.Detail.Raw == "" && (part.Kind == wire.KindCall || part.Kind == wire.KindReasoning) {
			prefix = strings.TrimSuffix(p.Profile.Traits.ItemPrefixes[part.Kind], "_")
		}
		switch {
		case !madeOf(id, punctuation):
			found.fault, found.message = itemCharacters, "has characters other than "+onlyHas(punctuation)
		case !strings.HasPrefix(id, prefix):
			found.fault, found.message, found.vars = itemPrefix, "does not begin with "+prefix, vars{"prefix": prefix}
		case repeated:
			found.fault, found.message = itemRepeated, fmt.Sprintf("is also that of item %d", first)
		case p.alreadyStored(id):
			found.fault, found.message = itemRepeated, "is already in the response that previous_response_id names"
			found.fix = "with previous_response_id, send only what is new"
		}
		if found.fault != nil && !p.excusesID(id, found.fault == itemRepeated) {
			found.message = fmt.Sprintf("the item id %q %s", Excerpt(id), found.message)
			p.report(found)
			return
		}
	}
}

// alreadyStored reports whether an item is part of the response that the request continues.
func (p *pass) alreadyStored(id string) bool {
	if p.req.PreviousID == "" || p.Parent == nil || p.Parent.Turn.ID != p.req.PreviousID {
		return false
	}
	said := p.Parent.Turn.Parts
	return slices.ContainsFunc(said[:min(len(said), maxCompared)], func(part wire.Part) bool { return part.More().ItemID == id })
}

func checkStored(p *pass) {
	if !api.Unstored(p.req) {
		return
	}
	for _, part := range p.parts {
		if part.Kind != wire.KindReasoning || part.Signature != "" || part.More().ItemID == "" {
			continue
		}
		// An earlier request may have stored it.
		if p.Parent != nil && !p.Parent.Unstored && slices.Contains(p.Parent.Echo, part) {
			return
		}
		p.report(violation{
			fault: itemNotStored, at: part.At, name: part.Detail.ItemID,
			message: fmt.Sprintf("store is false, and the reasoning item %s has no encrypted content", Excerpt(part.Detail.ItemID)),
		})
		return
	}
}
