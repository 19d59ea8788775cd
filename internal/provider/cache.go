package provider

import "slices"

// A Cache is how a provider's prompt cache works for some models.
type Cache struct {
	// Models is set in the file of those models' maker.
	Models *Family
	// Marked is set where a prompt is stored only up to its cache marks, and not at every length.
	Marked bool
	// Implicit is set where the end of the prompt counts as a mark. Explicit, as
	// NAME=TEXT, turns that off for a request whose setting NAME contains TEXT.
	Implicit bool
	Explicit string
	// LookBack is how many blocks a read tries, from a mark backwards. 0 is all.
	LookBack int
	// Minimum is the fewest tokens that are stored, and Step what a read is rounded down to.
	Minimum, Step int
	// Read, Write and WriteHour are prices, where plain input costs 1. Without
	// Write, storing is free and is not reported.
	Read, Write, WriteHour float64
	// LosesAll, LosesSystem and LosesMessages name the settings whose change loses the prompt from there on.
	LosesAll, LosesSystem, LosesMessages []string
}

// These may be listed with settings' names, though a request has fields of its own for them.
const (
	ToolChoice    = "tool choice"
	ThinkingSetup = "reasoning settings"
	OutputSchema  = "output schema"
)

// unknownCache stands for a host of which nothing is known. Most keep prefixes, as OpenAI does.
var unknownCache = Cache{Minimum: 1024, Read: 0.1}

// Cache returns the one that serves a model, named in lower case.
func (p *Provider) Cache(model string) *Cache {
	hosts := []*Provider{p}
	if p.Resells {
		// What another reseller says of a model holds only there.
		hosts = append(hosts, slices.DeleteFunc(slices.Clone(providers), func(other *Provider) bool { return other.Resells })...)
	}
	for _, named := range []bool{true, false} {
		for _, host := range hosts {
			if i := slices.IndexFunc(host.Caches, func(c Cache) bool { return (c.Models != nil) == named && c.Models.Has(model) }); i >= 0 && (named || host == p) {
				return &host.Caches[i]
			}
		}
	}
	return &unknownCache
}

// from returns a copy for some models, with their minimum.
func (c Cache) from(minimum int, models *Family) Cache {
	c.Minimum, c.Models = minimum, models
	return c
}
