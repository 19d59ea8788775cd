package api

import (
	"errors"
	"net/url"
	"strings"

	"github.com/steptwo/steptwo/internal/jsontree"
)

// An Endpoint is something that an API serves beside a model's turns, such as a token count.
type Endpoint struct {
	Method string
	// Path is the end of a request's path, so that any prefix will do. A segment
	// that is a star stands for any one.
	Path string
	// Answer writes the reply. A *wire.Error, such as a 404 for a deleted cache, goes
	// to the client as it is. Any other error means that the request is malformed.
	Answer func(*Call) error
	// Delivers is set if the reply is the turn that a background request asked for.
	Delivers bool
}

// ErrOtherWork says that a request only shares the endpoint's path, as a request
// for an image shares :predict with those for embeddings.
var ErrOtherWork = errors.New("not a request for this endpoint")

// Match reports whether a path is the endpoint's, and returns the segments in place of its stars.
func (e *Endpoint) Match(method, path string) (ids []string, ok bool) {
	path, pattern := strings.TrimSuffix(path, "/"), e.Path
	for method == e.Method {
		star := strings.LastIndexByte(pattern, '*')
		if path, ok = strings.CutSuffix(path, pattern[star+1:]); !ok || star < 0 {
			return ids, ok
		}
		start := strings.LastIndexByte(path, '/') + 1
		ids, path, pattern = append([]string{path[start:]}, ids...), path[:start], pattern[:star]
	}
	return nil, false
}

// A Call is a request to an [Endpoint], and the writer of its reply.
type Call struct {
	jsontree.Writer
	*Store
	URL *url.URL
	// IDs holds the segments in place of the endpoint's stars.
	IDs []string
	// Body is an object, or missing if the request has no body.
	Body jsontree.Node
	// ContentType is that of the reply, if it is not JSON.
	ContentType string
	// Cancelled is set to the id of a turn that the client no longer wants.
	Cancelled string
}

// Fixed returns an answer that is always the same.
func Fixed(json string) func(*Call) error {
	return func(c *Call) error {
		c.Raw(json)
		return nil
	}
}

// Every model has the same age, so that replies are deterministic.
const (
	ModelDate     = `"2025-01-01T00:00:00Z"`
	ModelUnixTime = "1735689600"
)

// ListModels returns an answer that lists an API's models after an opening.
func ListModels(usual, opening string, write func(w *jsontree.Writer, name string)) func(*Call) error {
	return func(c *Call) error {
		c.Raw(opening)
		for _, name := range c.Models(usual) {
			write(c.Next(), name)
		}
		c.Raw("]}")
		return nil
	}
}

// GetModel returns an answer that describes any model that is asked for.
func GetModel(write func(w *jsontree.Writer, name string)) func(*Call) error {
	return func(c *Call) error {
		write(&c.Writer, c.IDs[0])
		return nil
	}
}
