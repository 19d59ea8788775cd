package api

import (
	"container/list"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/steptwo/steptwo/internal/mint"
	"github.com/steptwo/steptwo/stub/wire"
)

// A Store is what the provider of one run holds for its clients. It is safe for concurrent use.
type Store struct {
	// Named lists the models that the run's scenarios and cassettes name.
	Named func() []string
	// Served returns the exchange whose turn had an id, while the transcript holds it.
	Served func(id string) *wire.Exchange
	// Memory is about the most bytes in objects. Past it, the least recently used are dropped.
	Memory int

	mu      sync.Mutex
	objects map[string]*list.Element
	recent  list.List
	bytes   int
	ids     atomic.Uint64
}

// An Object is something that a client has had the provider keep, such as a conversation or a cache.
type Object struct {
	// JSON describes it, and Items holds the JSON of each thing in it.
	JSON  string
	Items []string
	// Request holds a cached prompt's system text, tools and messages.
	Request *wire.Request
	// Deleted is set once the client has deleted it. An id that is merely unknown
	// may have been created outside this run, so only this gives an error.
	Deleted bool

	id   string
	size int
}

// Models lists an API's usual model and the run's. Any other can still be looked up and used.
func (s *Store) Models(usual string) []string {
	names := append(s.Named(), usual)
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

// NewID returns an id that the store has not given before.
func (s *Store) NewID(prefix string, length int) string {
	return new(mint.Source(mint.Mix(0, s.ids.Add(1)))).ID(prefix, length, mint.Hexadecimal)
}

// Use hands an object to a function, which may change it, and reports whether
// there was one. With create, a missing one is made.
func (s *Store) Use(id string, create bool, use func(*Object)) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	place, found := s.objects[id]
	if !found && !create {
		return false
	} else if !found {
		if s.objects == nil {
			s.objects = map[string]*list.Element{}
		}
		// A copy, or the id would keep the body that it is part of.
		id = strings.Clone(id)
		place = s.recent.PushBack(&Object{id: id})
		s.objects[id] = place
	}
	object := place.Value.(*Object)
	use(object)
	size := 256 + len(object.JSON)
	for _, item := range object.Items {
		size += len(item)
	}
	if object.Request != nil {
		size += 2 * len(object.Request.Body)
	}
	s.bytes, object.size = s.bytes+size-object.size, size
	for s.recent.MoveToBack(place); s.bytes > s.Memory && s.recent.Len() > 1; {
		s.remove(s.recent.Front())
	}
	return found
}

// IsDeleted reports whether a client has deleted the object with this id.
func (s *Store) IsDeleted(id string) (deleted bool) {
	s.Use(id, false, func(o *Object) { deleted = o.Deleted })
	return deleted
}

// Delete removes an object, and reports whether there was one.
func (s *Store) Delete(id string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	place, found := s.objects[id]
	if found {
		s.remove(place)
	}
	return found
}

func (s *Store) remove(place *list.Element) {
	object := s.recent.Remove(place).(*Object)
	s.bytes -= object.size
	delete(s.objects, object.id)
}
