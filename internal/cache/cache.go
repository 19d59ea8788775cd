// Package cache models a provider's prompt cache: how much of a request is read
// from it and written to it, and what that costs. It has no clock, so nothing
// expires, and a cache that is best effort never misses by chance.
package cache

import (
	"bytes"
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/provider"
	"github.com/steptwo/steptwo/stub/wire"
)

// A Store holds what earlier requests left. The zero value is empty.
type Store struct {
	// prompts are the latest whole ones, for a cache that keeps any length, and
	// entries the latest marked prefixes, for one that does not.
	prompts [][]prefix
	entries []uint64
}

// The most that a store keeps.
const (
	maxPrompts = 8
	maxEntries = 256
)

// A Request is a request with what a cache needs to know about it.
type Request struct {
	*wire.Request
	Rules *provider.Cache
	Spell Spelling
	// Input is its size in tokens. Held is how many of those the provider holds,
	// and then the request is only what follows them.
	Input, Held int
	// Before is the use of the step that it follows, if the provider held some of either's history.
	Before *Use
}

// A Use is what one request reads and writes, in tokens.
type Use struct {
	Input, Read, Written int
	// Hour is how much of what is written lasts an hour.
	Hour int
	// Kept is how much of it a later request could read, and Marks counts its marks.
	Kept, Marks int
	// LastMark is the place of the latest in the request's body.
	LastMark int

	// Partial is set if the provider held some of its history.
	Partial bool

	// head identifies what comes before its messages, and whole the latest prompt that was sent in full.
	head, whole uint64
	// prompt and entries are what it leaves in a store.
	prompt  []prefix
	entries []uint64
}

// Use returns what a request would read and write. The store may be nil, and is not changed.
func (s *Store) Use(r Request) Use {
	use := Use{Input: r.Input, Marks: len(r.CacheMarks), Partial: r.Held > 0}
	if r.Input < r.Rules.Minimum && r.CacheName == "" {
		return use
	}
	if s == nil {
		s = new(Store)
	}
	list, head, headHash := prefixes(r.Request, r.Rules, r.Spell)
	if len(list) == 0 {
		return use
	}
	// The blocks' estimates are scaled, so that they add up to the request's own size.
	own := int(list[len(list)-1].tokens)
	size := func(i int) int {
		if i < 0 {
			return 0
		}
		return int(list[i].tokens) * (r.Input - r.Held) / max(own, 1)
	}
	if use.head = headHash; r.Rules.Marked {
		s.useMarks(&use, r, list, size)
	} else {
		use.prompt, use.Read, use.Kept = list, size(s.longest(list)), r.Input
	}
	if use.whole = list[len(list)-1].hash; r.Held > 0 {
		// What the provider holds comes between the head and the request's own messages.
		use.Read, use.Kept, use.whole = min(use.Read, size(head-1)), r.Input, r.Before.whole
		if r.Before.head == use.head {
			use.Read = min(r.Before.Kept, r.Input)
		}
	} else if r.Before != nil && slices.ContainsFunc(list, func(p prefix) bool { return p.hash == r.Before.whole }) {
		// A stored conversation is sent in full again. What was added to it piece by piece is taken to be the same.
		use.Read = max(use.Read, min(r.Before.Kept, r.Input))
	}
	if use.Read -= use.Read % max(r.Rules.Step, 1); use.Read < r.Rules.Minimum {
		use.Read = 0
	}
	if r.CacheName != "" {
		// What a named cache holds is all that the request itself does not.
		use.Read = max(use.Read, size(head-1), r.Input-own)
	}
	if r.Rules.Write > 0 {
		use.Written, use.Hour = max(0, use.Kept-use.Read), max(0, use.Hour-use.Read)
	}
	return use
}

// longest returns the place of the last prefix that an earlier prompt has too, or -1.
func (s *Store) longest(list []prefix) int {
	most := 0
	for _, old := range s.prompts {
		most = max(most, sort.Search(min(len(old), len(list)), func(i int) bool { return old[i].hash != list[i].hash }))
	}
	return most - 1
}

func (s *Store) useMarks(use *Use, r Request, list []prefix, size func(int) int) {
	mark := func(i, at int) {
		for back := i; back >= 0 && (r.Rules.LookBack == 0 || i-back < r.Rules.LookBack) && size(back) > use.Read; back-- {
			if slices.Contains(s.entries, list[back].hash) {
				use.Read = size(back)
			}
		}
		if size(i)+r.Held < r.Rules.Minimum {
			return
		}
		if use.entries = append(use.entries, list[i].hash); size(i) >= use.Kept {
			use.Kept, use.LastMark = size(i), at
		}
		if marker, _, _ := bytes.Cut(r.Body[at:], []byte("}")); at > 0 && bytes.Contains(marker, []byte(`"1h"`)) {
			use.Hour = max(use.Hour, size(i))
		}
	}
	// Providers refuse a request with more marks than this.
	const most = 8
	for _, at := range r.CacheMarks[:min(len(r.CacheMarks), most)] {
		mark(marked(r.Request, list, at), at)
	}
	if name, text, _ := strings.Cut(r.Rules.Explicit, "="); r.Rules.Implicit && !strings.Contains(api.Named(r.Request, name), text) {
		mark(len(list)-1, 0)
		use.Marks++
	}
}

// marked returns the block that a marker at some place in the body stands on: the
// last that begins before it. One among the settings stands on the whole prompt.
func marked(req *wire.Request, list []prefix, at int) int {
	if slices.ContainsFunc(req.Settings, func(s wire.Setting) bool { return s.At == at }) {
		return len(list) - 1
	}
	best := 0
	for i := range list {
		if begins := int(list[i].at); begins <= at && (begins >= int(list[best].at) || int(list[best].at) > at) {
			best = i
		}
	}
	return best
}

// Keep stores what a request has written, once it has been served. It returns
// the store, which is made if it was nil and is needed.
func (s *Store) Keep(use *Use) *Store {
	if use.prompt == nil && use.entries == nil {
		return s
	}
	s = cmp.Or(s, new(Store))
	if prompt := use.prompt; prompt != nil {
		s.prompts = slices.DeleteFunc(s.prompts, func(old []prefix) bool {
			return len(old) <= len(prompt) && old[len(old)-1].hash == prompt[len(old)-1].hash
		})
		s.prompts = append(s.prompts[max(0, len(s.prompts)+1-maxPrompts):], prompt)
	}
	s.entries = slices.DeleteFunc(s.entries, func(old uint64) bool { return slices.Contains(use.entries, old) })
	s.entries = append(s.entries[max(0, len(s.entries)-maxEntries):], use.entries...)
	use.prompt, use.entries = nil, nil
	return s
}

// Bytes estimates the memory that a store holds.
func (s *Store) Bytes() (size int) {
	if s == nil {
		return 0
	}
	for _, prompt := range s.prompts {
		size += 16 * cap(prompt)
	}
	return size + 8*cap(s.entries)
}
