package play

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"slices"

	"github.com/steptwo/steptwo/internal/conversation"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

// noID stands in for the id of a call that must have none, until ids are given.
const noID = "\x00"

// A Mint makes ids and signatures from a seed. The seed covers the
// conversation so far and the turn's content, so a request's first
// serving always gets the same reply, and different conversations get different ids.
type Mint uint64

// Next returns the next of its numbers.
func (m *Mint) Next() uint64 {
	*m += 0x9e3779b97f4a7c15
	return conversation.Mix(uint64(*m), uint64(*m)>>29)
}

const (
	alphanumeric = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	hexadecimal  = "0123456789abcdef"
)

func (m *Mint) id(prefix string, length int, alphabet string) string {
	id := append(make([]byte, 0, 64), prefix...)
	var bits uint64
	for i := range length {
		if i%8 == 0 {
			bits = m.Next()
		}
		id = append(id, alphabet[int(bits&0xff)*len(alphabet)>>8])
		bits >>= 8
	}
	return string(id)
}

// signature returns base64 that always has a plus, a slash and padding, the
// characters that careless handling changes.
func (m *Mint) signature() string {
	raw := append(make([]byte, 0, 64), 0x12, 0xef, 0xbf)
	for range 5 {
		raw = binary.LittleEndian.AppendUint64(raw, m.Next())
	}
	return base64.StdEncoding.EncodeToString(raw)
}

// identify gives a turn its ids and signatures.
func (b *builder) identify() {
	r, t, turn := b.r, b.turn, b.Turn
	seed := conversation.Mix(conversation.Mix(conversation.MixText(r.Context, t.name()), uint64(t.number)), uint64(b.position))
	if t.next == t {
		// A loop that trims its history is at the same context at every step.
		seed = conversation.Mix(seed, uint64(r.Step))
	}
	for i := range turn.Parts {
		if part := &turn.Parts[i]; part.Kind == wire.KindCall {
			seed = conversation.MixText(conversation.MixText(seed, part.Name), part.Text.Source())
		}
	}
	if len(turn.Parts) > 0 {
		seed = conversation.MixText(conversation.Mix(seed, uint64(len(turn.Parts))), turn.Parts[len(turn.Parts)-1].Text.Source())
	}
	traits, form, thinking := r.Profile.Traits, r.Profile.CallIDs(), b.thinking
	thinking.OnCall = thinking.OnCall && (thinking.Demanded || slices.ContainsFunc(t.content, func(p scenarios.Part) bool { return p.Reasoning != "" }))
	var m, items Mint
	// Each serving has ids of its own, by which twin conversations are told apart.
	for tree := &b.judge.Tree; turn.ID == "" || tree.ByID(turn.ID) != nil; seed = conversation.Mix(seed, tree.Serial()) {
		m, items = Mint(seed), Mint(conversation.Mix(seed, 1))
		turn.ID = items.id(traits.ReplyPrefix, 24, alphanumeric)
	}
	search := pausedSearch(r.Prior)
	for i := range turn.Parts {
		part := &turn.Parts[i]
		switch part.Kind {
		case wire.KindCall:
			switch part.ID {
			case noID:
				part.ID = ""
			case "":
				part.ID = m.id(form.Prefix, form.Length, alphanumeric)
			}
			if thinking.OnCall {
				part.Signature, thinking.OnCall = items.signature(), false
			}
		case wire.KindReasoning:
			if thinking.Signed {
				part.Signature = items.signature()
			}
		case wire.KindServerCall:
			if traits.ServerCallPrefix != "" {
				search = items.id(traits.ServerCallPrefix, 24, alphanumeric)
			} else {
				search = items.id(form.Prefix, cmp.Or(form.Length, 8), alphanumeric)
			}
			part.ID = search
		case wire.KindServerResult:
			part.ID = search
		}
		if prefix := traits.ItemPrefixes[part.Kind]; prefix != "" {
			detail := part.More()
			detail.ItemID = items.id(prefix, 48, hexadecimal)
			if part.Detail = &detail; part.Kind == wire.KindServerCall {
				part.ID = detail.ItemID
			}
		}
	}
}

// pausedSearch returns the id of the search at which the prior turn paused,
// whose result opens this one.
func pausedSearch(prior *wire.Turn) string {
	if prior != nil && len(prior.Parts) > 0 {
		if last := &prior.Parts[len(prior.Parts)-1]; last.Kind == wire.KindServerCall {
			return last.ID
		}
	}
	return ""
}
