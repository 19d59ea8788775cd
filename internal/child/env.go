package child

import (
	"cmp"
	"runtime"
	"slices"
	"strings"
)

// An Env is a list of NAME=value entries, as from os.Environ.
type Env []string

func cutName(entry, name string) (value string, ok bool) {
	if len(entry) <= len(name) || entry[len(name)] != '=' {
		return "", false
	}
	key := entry[:len(name)]
	return entry[len(name)+1:], key == name || runtime.GOOS == "windows" && strings.EqualFold(key, name)
}

// Get returns a variable's value, or "".
func (e Env) Get(name string) string {
	for _, entry := range slices.Backward(e) {
		if value, ok := cutName(entry, name); ok {
			return value
		}
	}
	return ""
}

// Set gives a variable its one value.
func (e *Env) Set(name, value string) {
	e.unset(name)
	*e = append(*e, name+"="+value)
}

func (e *Env) unset(name string) {
	*e = slices.DeleteFunc(*e, func(entry string) bool {
		_, ok := cutName(entry, name)
		return ok
	})
}

// Without webSocketURL, OpenAI's Agents SDK opens its sockets at OPENAI_BASE_URL.
const webSocketURL = "OPENAI_WEBSOCKET_BASE_URL"

// Toward returns a copy that names a local server in STEPTWO_URL, and lets
// clients reach it past any HTTP proxy.
func (e Env) Toward(baseURL string) Env {
	env := slices.Clone(e)
	env.Set("STEPTWO_URL", baseURL)
	env.unset("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS")
	env.unset(webSocketURL)
	// Clients differ in which spelling they read first.
	for _, names := range [...][2]string{{"NO_PROXY", "no_proxy"}, {"no_proxy", "NO_PROXY"}} {
		direct := cmp.Or(e.Get(names[0]), e.Get(names[1]))
		if direct != "*" {
			direct = strings.TrimPrefix(direct+",127.0.0.1,localhost", ",")
		}
		env.Set(names[0], direct)
	}
	return env
}

// Changes returns the variables that differ from those of an earlier environment. One that is gone is nil.
func (e Env) Changes(earlier Env) map[string]*string {
	changes := map[string]*string{}
	for _, entry := range earlier {
		if name, _, _ := strings.Cut(entry, "="); name != "" && !slices.Contains(e, entry) {
			changes[name] = nil
		}
	}
	for _, entry := range e {
		if name, value, _ := strings.Cut(entry, "="); !slices.Contains(earlier, entry) {
			changes[name] = &value
		}
	}
	return changes
}
