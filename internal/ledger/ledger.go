// Package ledger remembers the turns that a model issued, and finds the one
// that a request continues. A conversation's position comes from its history
// alone, so retries and concurrent conversations need no set-up.
package ledger

import (
	"iter"

	"github.com/steptwo/steptwo/stub/wire"
)

// An Entry is a turn that was issued. Once it is in a ledger, only its counts
// change, under the lock that guards the ledger.
type Entry struct {
	Turn *wire.Turn
	// Asked outlines the request that the turn answered.
	Asked Outline
	// Conversation numbers the conversation, and Step that request within it.
	Conversation, Step int
	// Source and Position say where the turn came from, in its issuer's terms.
	Source   any
	Position int
	// Awaits is set when the conversation should go on after this turn.
	Awaits bool
	// Failed is set for an error or a broken stream: there is nothing to echo.
	Failed bool
	// Unstored is set when the client asked the provider not to keep the turn.
	Unstored bool
	// Thread is nil unless the provider keeps the request's tools and system text.
	Thread *Thread
	// Reported identifies the findings already made in this conversation.
	Reported []uint64

	// Served counts the times that the turn was issued, and Continued the
	// requests that went on from it.
	Served, Continued int

	// sibling is an earlier, different turn issued at the same context.
	sibling *Entry
	size    int
}

// maxSiblings bounds the search among turns issued at one context. Older ones
// are still found by their ids.
const maxSiblings = 64

// A Ledger holds issued turns. It is not safe for concurrent use.
type Ledger struct {
	// Live is set when the issuer is the stub, whose every turn is meant to be
	// continued. In a recording, a look-alike history may be a test's own.
	Live bool
	// MaxBytes bounds memory; 0 keeps everything. Evicted, if set, is told of
	// each entry that is let go.
	MaxBytes int
	Evicted  func(*Entry)

	// index finds an entry by its context, by an id that it holds, or by its calls.
	index         map[uint64]*Entry
	entries       []*Entry
	bytes         int
	conversations int
	// forgotten is a Bloom filter of the contexts of evicted entries.
	forgotten []uint64
}

const forgottenBits = 1 << 22

// MayHaveForgotten reports whether a turn issued at a context may have been
// evicted. It errs only towards yes.
func (l *Ledger) MayHaveForgotten(context uint64) bool {
	if l.forgotten == nil {
		return false
	}
	a, b := context%forgottenBits, context>>32%forgottenBits
	return l.forgotten[a/64]>>(a%64)&(l.forgotten[b/64]>>(b%64))&1 == 1
}

func (l *Ledger) noteForgotten(context uint64) {
	if l.forgotten == nil {
		l.forgotten = make([]uint64, forgottenBits/64)
	}
	for _, bit := range [...]uint64{context % forgottenBits, context >> 32 % forgottenBits} {
		l.forgotten[bit/64] |= 1 << (bit % 64)
	}
}

// Seeds keep the kinds of key in the index apart.
const (
	idSeed = iota + 2
	callsSeed
	heldSeed
)

func idKey(id string) uint64 { return MixText(idSeed, id) }

// keys yields every key of an entry other than its context.
func (e *Entry) keys(yield func(uint64) bool) {
	if e.Turn.ID != "" && !yield(idKey(e.Turn.ID)) {
		return
	}
	var names uint64
	for i := range e.Turn.Parts {
		part := &e.Turn.Parts[i]
		if id := idOf(part); id != "" && !yield(idKey(id)) {
			return
		}
		if part.Kind == wire.KindCall {
			names = MixText(Mix(names, callsSeed), part.Name)
		}
	}
	if names != 0 {
		yield(names)
	}
}

// idOf returns the id by which a part is known when it comes back.
func idOf(part *wire.Part) string {
	if part.ID == "" && part.Detail != nil {
		return part.Detail.ItemID
	}
	return part.ID
}

// Issue records that a turn was sent, and returns its entry. If the same turn
// was sent at the same point before, that entry is counted again.
func (l *Ledger) Issue(entry *Entry) *Entry {
	if l.index == nil {
		l.index = map[uint64]*Entry{}
	}
	for known := range l.At(entry.Asked.Context) {
		if l.Live && known.Source == entry.Source && known.Turn.ID == entry.Turn.ID {
			known.Served++
			l.noteLatest(known)
			return known
		}
	}
	if entry.Conversation == 0 {
		l.conversations++
		entry.Conversation = l.conversations
	}
	entry.Served, entry.sibling = 1, l.index[entry.Asked.Context]
	l.index[entry.Asked.Context] = entry
	for key := range entry.keys {
		l.index[key] = entry
	}
	l.noteLatest(entry)
	l.entries = append(l.entries, entry)
	entry.size = sizeOf(entry)
	l.bytes += entry.size
	for l.MaxBytes > 0 && l.bytes > l.MaxBytes && len(l.entries) > 1 {
		l.evictOldest()
	}
	return entry
}

// noteLatest makes a turn the last of the conversation that the provider holds.
func (l *Ledger) noteLatest(entry *Entry) {
	if entry.Asked.Held != 0 && !entry.Failed {
		l.index[entry.Asked.Held] = entry
	}
}

// At yields the turns issued at a context, latest first.
func (l *Ledger) At(context uint64) iter.Seq[*Entry] {
	return func(yield func(*Entry) bool) {
		entry := l.index[context]
		for n := 0; entry != nil && entry.size > 0 && n < maxSiblings && yield(entry); n++ {
			entry = entry.sibling
		}
	}
}

// Entries returns the turns that are remembered, oldest first.
func (l *Ledger) Entries() []*Entry { return l.entries }

// Bytes estimates the memory that the ledger holds.
func (l *Ledger) Bytes() int { return l.bytes }

func (l *Ledger) evictOldest() {
	entry := l.entries[0]
	l.entries[0] = nil
	l.entries = l.entries[1:]
	l.bytes -= entry.size
	// A later sibling still points here; this ends that chain.
	entry.size, entry.sibling = 0, nil
	forget := func(key uint64) bool {
		if l.index[key] == entry {
			delete(l.index, key)
		}
		return true
	}
	l.noteForgotten(entry.Asked.Context)
	forget(entry.Asked.Context)
	forget(entry.Asked.Held)
	entry.keys(forget)
	if l.Evicted != nil {
		l.Evicted(entry)
	}
}

// sizeOf estimates the memory that an entry holds, its index keys included.
func sizeOf(entry *Entry) int {
	size := 512
	for i := range entry.Turn.Parts {
		part := &entry.Turn.Parts[i]
		size += 192 + len(part.Text.Source()) + len(part.Signature)
	}
	return size
}
