package schema

import "sync"

// entryBytes estimates what a cache entry, a compiled subschema or a
// remembered example costs beyond its text.
const entryBytes = 1024

// instructionBytes estimates what one instruction of a compiled pattern costs.
const instructionBytes = 64

var shared = cache{limit: maxCacheBytes}

// cache empties itself when full, so that a hit needs no bookkeeping.
type cache struct {
	mu      sync.RWMutex
	schemas map[string]*Schema
	bytes   int
	limit   int
}

func (c *cache) get(raw []byte) *Schema {
	c.mu.RLock()
	s := c.schemas[string(raw)]
	c.mu.RUnlock()
	if s != nil {
		return s
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	if s := c.schemas[string(raw)]; s != nil {
		return s
	}
	c.grow(len(raw) + entryBytes)
	if c.schemas == nil {
		c.schemas = map[string]*Schema{}
	}
	s = &Schema{source: string(raw)}
	c.schemas[s.source] = s
	return s
}

// charge accounts for memory that a schema took on after it was cached.
func (c *cache) charge(bytes int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.grow(bytes)
}

func (c *cache) grow(bytes int) {
	if c.bytes += bytes; c.bytes > c.limit {
		c.schemas, c.bytes = nil, bytes
	}
}
