package secret

import (
	"iter"
	"net/http"
	"strings"
)

// KeysOf yields the credentials in the places of a request where providers take them.
func KeysOf(r *http.Request) iter.Seq[string] {
	return func(yield func(string) bool) {
		if r.URL.RawQuery != "" {
			for _, key := range r.URL.Query()["key"] {
				if key != "" && !yield(key) {
					return
				}
			}
		}
		for _, name := range [...]string{"Authorization", "X-Api-Key", "Api-Key", "X-Goog-Api-Key"} {
			for _, key := range r.Header[name] {
				if scheme, token, _ := strings.Cut(key, " "); strings.EqualFold(scheme, "Bearer") {
					key = strings.TrimSpace(token)
				}
				if key != "" && !yield(key) {
					return
				}
			}
		}
	}
}
