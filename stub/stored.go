package stub

import (
	"github.com/steptwo/steptwo/internal/api/all"
	"github.com/steptwo/steptwo/internal/ledger"
)

// maxShelved bounds each of a shelf's two halves, in turns and in bytes.
const (
	maxShelved      = 1024
	maxShelvedBytes = 1 << 20
)

// A shelf keeps forgotten turns that a request may yet name by their id. Such
// a request has no echo from which the turn could be built again.
type shelf struct {
	newer, older           map[string]*ledger.Entry
	newerBytes, olderBytes int
}

func (s *shelf) put(entry *ledger.Entry) {
	nameable := entry.Thread != nil || all.For(entry.Asked.API).Traits().StoresReplies
	if !nameable || entry.Unstored || entry.Failed || entry.Continued > 0 {
		return
	}
	if s.newer == nil || len(s.newer) == maxShelved || s.newerBytes > maxShelvedBytes {
		*s = shelf{newer: map[string]*ledger.Entry{}, older: s.newer, olderBytes: s.newerBytes}
	}
	s.newer[entry.Turn.ID] = entry
	s.newerBytes += 768 + bytesPerToken*entry.Turn.OutputTokens
}

// recallStored puts back the forgotten turn that a request names. The caller
// holds the lock.
func (s *Stub) recallStored(id string) {
	shelved := s.progress.shelf.newer[id]
	if shelved == nil {
		shelved = s.progress.shelf.older[id]
	}
	if shelved != nil && s.ledger.Stored(id) == nil {
		s.restore(new(*shelved))
	}
}
