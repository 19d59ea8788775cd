// Package convert moves tool definitions, requests, stored conversations and
// cassettes from one model API to another, and says what the move costs.
//
// Every function returns notes beside its result: what was lost, added or
// changed, and what the target would still refuse. Converting a result again
// changes nothing.
package convert

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/api/all"
	"github.com/steptwo/steptwo/internal/provider"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/stub/wire"
)

// Options says what to convert to. Set To, Provider or both.
type Options struct {
	// To is the API to write. The default is the input's API if that is one of
	// Provider's own, and otherwise Provider's usual one.
	To wire.API
	// Provider is the host whose demands apply. The default is the API's owner.
	Provider wire.Provider
	// Model is the model that a whole request names. The default is the input's
	// model if the target has it, and otherwise a current one.
	Model string
	// From is the input's API. The default is to tell it from the content.
	From wire.API
	// StrictSchemas rewrites each tool's schema to qualify for strict mode,
	// and turns that on.
	StrictSchemas bool
}

// ErrRemoteHistory is wrapped by the error for a request that continues
// history which only its provider holds.
var ErrRemoteHistory = errors.New("part of the conversation is held by the provider")

// ErrAmbiguous is wrapped by the error for an input that needs [Options.From].
var ErrAmbiguous = errors.New("the input's API is unclear")

// A converter holds one conversion's options and notes.
type converter struct {
	Options
	home *provider.Provider
	notebook
	// tried holds the results of [auditor.isRead].
	tried map[uint64]bool
	// unplanned holds the turns whose plan, the text before their calls, the loop did not send back.
	unplanned map[*wire.Turn]bool
}

func newConverter(o Options) (*converter, error) {
	var errs [3]error
	if o.To != "" {
		o.To, errs[0] = wire.ParseAPI(string(o.To))
	}
	if o.From != "" {
		o.From, errs[1] = wire.ParseAPI(string(o.From))
	}
	if o.Provider != "" {
		o.Provider, errs[2] = provider.Parse(string(o.Provider))
	}
	home := provider.Named(o.Provider)
	switch err := cmp.Or(errs[:]...); {
	case err != nil:
		return nil, err
	case o.To == "" && o.Provider == "":
		return nil, errors.New("name an API or a provider to convert to")
	case o.To != "" && o.Provider != "" && home.API(o.To) == nil:
		return nil, fmt.Errorf("%s is not known to serve %s: its usual API is %s", o.Provider, o.To, home.APIs[0].Name)
	}
	return &converter{Options: o, home: home}, nil
}

// newReader returns a converter that only reads. From may be empty.
func newReader(from wire.API) (*converter, error) {
	// A target only breaks ties between readings.
	return newConverter(Options{To: wire.APIs()[0], From: from})
}

// target returns the codec to write for an input of this API.
func (c *converter) target(from wire.API) api.Codec {
	switch {
	case c.To != "":
		return all.For(c.To)
	case c.home.Prefers(from):
		return all.For(from)
	}
	return all.For(c.home.APIs[0].Name)
}

// A job is the conversion of one request, or of a part of one.
type job struct {
	*converter
	// in is the input, which is never changed, and req the copy that is.
	in, req *wire.Request
	// base is the JSON pointer of the input within its document, and wrapper
	// the one that was put before its own to make it a request.
	base, wrapper string
	// renamed is the pointer that the input itself has in place of wrapper.
	renamed string

	source, dest *api.Traits
	codec        api.Codec
	form         *form
	profile      *rules.Profile
	demands      rules.Demands
	model        string
	// same is set when the API stays, so that only what must change does.
	same bool
	// whole is set for a request that could be sent.
	whole bool
	// recorded is set in a cassette, where a loop's mistakes must survive.
	recorded bool
	// findings are those on the recorded request, as it was sent.
	findings []wire.Finding
	// signaturesHold is set when the target can verify the input's signatures.
	signaturesHold bool
	// absorbed leads from a message that was merged into another to that one, by offset.
	absorbed map[int]int
}

// newJob plans the conversion of a request. Its provider is empty if not known.
func (c *converter) newJob(in *wire.Request, from wire.Provider, whole bool) *job {
	j := &job{converter: c, in: in, whole: whole, source: all.For(in.API).Traits(), codec: c.target(in.API)}
	j.dest = j.codec.Traits()
	j.form = formOf(j.dest.API)
	j.same = in.API == j.dest.API && in.Dialect == ""
	host := cmp.Or(c.Provider, j.dest.Owner)
	stays := j.same && (c.Provider == "" || c.Provider == from)
	if stays && from != "" {
		host = from
	}
	switch {
	case c.Model != "":
		j.model = c.Model
	case stays || in.Model != "" && j.hosts(in.Model, from):
		j.model = in.Model
	default:
		j.model = provider.Named(host).ModelOn(j.dest.API)
	}
	j.profile = rules.ProfileOf(host, j.dest, j.model)
	j.demands = j.profile.Demands()
	j.signaturesHold = j.same && !j.source.ManySigners || stays || rules.SameSigner(cmp.Or(in.Model, j.source.Model), j.model)
	return j
}

// hosts reports whether the target has the model that the input names.
func (j *job) hosts(model string, provider wire.Provider) bool {
	model = strings.ToLower(model)
	switch {
	case j.home.Mark != "":
		return strings.Contains(model, j.home.Mark)
	case j.same && (provider == "" || len(j.dest.ModelMarks) == 0):
		return true
	}
	return j.home.Model == "" && (j.dest.Owns(model) || j.source.Owner == j.dest.Owner && j.source.Owns(model))
}

// made reports whether the recorded loop made a mistake, which conversion must then not cover up.
func (j *job) made(rule string) bool {
	return slices.ContainsFunc(j.findings, func(f wire.Finding) bool { return f.Rule == rule && f.Class != wire.Advice })
}

// note records something about the value at an offset of the input.
func (j *job) note(kind Kind, at int, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	j.add(kind, text, text, func() string { return j.pointer(j.in.Path(at)) })
}

func (j *job) pointer(inRequest string) string {
	if rest, ok := strings.CutPrefix(inRequest, j.wrapper); ok {
		return j.base + j.renamed + rest
	}
	return j.base + inRequest
}

// normalise makes the neutral request that the target's encoder can write as it is.
func (j *job) normalise() error {
	if !j.same && j.in.PreviousID != "" {
		return fmt.Errorf("%w: %s names %s; convert a cassette that has the earlier responses", ErrRemoteHistory, cmp.Or(j.source.PreviousField, "the request"), rules.Excerpt(j.in.PreviousID))
	}
	if !j.same && j.in.Remote {
		return fmt.Errorf("%w: the request names a stored conversation, prompt, cache or item in place of its content", ErrRemoteHistory)
	}
	req := *j.in
	j.req = &req
	req.API, req.Dialect, req.Legacy = j.dest.API, "", false
	req.System, req.Tools, req.Settings = slices.Clone(req.System), slices.Clone(req.Tools), slices.Clone(req.Settings)
	req.Messages = slices.Clone(req.Messages)
	for i := range req.Messages {
		req.Messages[i].Parts = slices.Clone(req.Messages[i].Parts)
	}
	j.adaptSettings()
	j.adaptHistory()
	j.adaptTools()
	return nil
}
