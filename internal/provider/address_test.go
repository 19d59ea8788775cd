package provider

import (
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestHostsMatchAsGlobs(t *testing.T) {
	for _, p := range All() {
		for _, pattern := range p.Hosts {
			assert.LessOrEqual(t, strings.Count(pattern, "*"), 1, pattern)
			for _, text := range []string{"", "eu", "a.b."} {
				host := strings.Replace(pattern, "*", text, 1)
				for _, host := range []string{host, host + ".example", "x" + host, host[1:], host[:len(host)-1], strings.Replace(host, "..", ".", 1)} {
					want, _ := path.Match(pattern, host)
					assert.Equal(t, want, matches(pattern, host), "%s against %s", host, pattern)
				}
			}
		}
	}
}
