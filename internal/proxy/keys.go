package proxy

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/steptwo/steptwo/internal/provider"
	"github.com/steptwo/steptwo/internal/secret"
)

// keyShapes describes the credentials that each provider issues.
var keyShapes = sync.OnceValue(func() map[*provider.Provider]*regexp.Regexp {
	shapes := map[*provider.Provider]*regexp.Regexp{}
	for _, host := range provider.All() {
		if host.Keys != "" {
			shapes[host] = regexp.MustCompile(host.Keys)
		}
	}
	return shapes
})

// checkKeys refuses a request whose destination is inferred, unless its
// credentials can be meant for that host. A provider's own host gets only keys
// of its own shape, since a base URL in a .env file is hidden from us. A host
// that the user named gets any but those known to be another provider's.
func (rt router) checkKeys(r *http.Request, service *provider.Service, host string, named bool) error {
	shape := keyShapes()[service.Provider]
	for key := range secret.KeysOf(r) {
		switch {
		case shape != nil && shape.MatchString(key):
		case (named || shape == nil) && (rt.holds(service, key) || !rt.isAnothers(service, key)):
		default:
			return fmt.Errorf("a request's key does not look like one for %s, so it was not sent there: name its host with --upstream, or in $%s",
				host, service.URLs[0].Name)
		}
	}
	return nil
}

// holds reports whether the user's environment has this key for the service.
func (rt router) holds(service *provider.Service, key string) bool {
	return slices.ContainsFunc(service.Keys, func(name string) bool { return strings.TrimSpace(rt.env.Get(name)) == key })
}

func (rt router) isAnothers(service *provider.Service, key string) bool {
	return slices.ContainsFunc(slices.Collect(provider.Services), func(other *provider.Service) bool {
		shape := keyShapes()[other.Provider]
		return other.Provider != service.Provider && (rt.holds(other, key) || shape != nil && shape.MatchString(key))
	})
}

func isSigV4(r *http.Request) bool { return strings.HasPrefix(r.Header.Get("Authorization"), "AWS4-") }
