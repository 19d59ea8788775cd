package api

import (
	"net/http"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/stub/wire"
)

// Layout says where an API wants the results of a turn.
type Layout uint8

// The layouts of results.
const (
	// MessageEach is one message for each result, straight after the calls.
	MessageEach Layout = iota
	// OneMessage is all results in the next user message, before other parts.
	OneMessage
	// Anywhere is one item for each result, at any place after its call.
	Anywhere
)

// Traits describes an API to the code that is shared by all of them.
type Traits struct {
	API wire.API
	// Title is the API's name in a sentence: "OpenAI Chat".
	Title string
	Owner wire.Provider
	// Model is a current model of the owner, for examples and conversions.
	Model string
	// ReasoningModel replaces Model for a loop that reasons, where Model cannot.
	ReasoningModel string
	// LegacyModel takes the legacy "functions". It is empty where the API has none.
	LegacyModel string
	// ModelMarks begin the names of the owner's models, where a body names one.
	ModelMarks []string
	// Resembles names an earlier API whose requests can be valid here too. See [Traits.Claims].
	Resembles wire.API
	// Opaque names the keys whose objects the decoder takes whole, unindexed.
	Opaque []string

	Layout Layout
	// PairsByOrder is set where calls need no id: results name the tool and
	// come in the calls' order.
	PairsByOrder bool
	// NamedResults is set where a result names its tool as well as its call.
	NamedResults bool
	// ObjectArguments is set where arguments travel as JSON, not in a string.
	ObjectArguments bool
	// FloatArguments is set where the API defines arguments' numbers as float64.
	FloatArguments bool
	// WholeCalls is set where a stream never cuts a call into fragments.
	WholeCalls bool
	// WholeCallDialect names a dialect that sends whole calls, where the others do not.
	WholeCallDialect string
	// Chunks is set where a stream does not open and close each part as a block,
	// so that two calls' fragments may alternate.
	Chunks bool
	// ToolPlan is set where the text beside calls travels in a field of its own, as in
	// Cohere's tool_plan, which a loop may leave out. A model that reasons sends it as reasoning.
	ToolPlan bool
	// ErrorFlag is set where a result can be marked as a failure.
	ErrorFlag bool
	// ResultMedia is set where a result can hold an image.
	ResultMedia bool
	// InlineMedia and LinkedMedia list the classes of media (see [MediaClass])
	// that a message can hold, and can name by a URL with one of LinkSchemes.
	InlineMedia, LinkedMedia, LinkSchemes []string
	// SystemMessages is set where system text is an ordinary message.
	SystemMessages bool
	// ServerTools is set where a turn can hold calls that the provider runs.
	ServerTools bool
	// WebSearch declares the provider's own search, where a turn holds its calls.
	WebSearch wire.Tool
	// StoresReplies is set where a later request can name a reply by its id, in PreviousField.
	StoresReplies bool
	PreviousField string
	// EffortIsNotThinking is set where asking for an effort does not turn reasoning on.
	EffortIsNotThinking bool
	// Budgeted is set where a request gives a token limit, and a budget for any reasoning.
	Budgeted bool
	// StrictOutput is set where an output schema can ask for strict mode.
	StrictOutput bool
	// ManySigners is set where signatures are those of whichever host serves the API.
	ManySigners bool
	// Overloaded is the status of a busy server, where it is not 503.
	Overloaded int
	// Settings gives the field for each shared setting that the API has.
	Settings map[wire.SettingKey]string

	// CallPrefix and ReplyPrefix begin the ids that the owner issues.
	CallPrefix, ReplyPrefix string
	// CallIDLength counts the characters after CallPrefix, where they are not 24.
	CallIDLength int
	// ServerCallPrefix replaces CallPrefix for the calls that the provider runs.
	ServerCallPrefix string
	// ItemPrefixes begin the item id of each kind of part, where items have ids.
	ItemPrefixes map[wire.Kind]string
	// ContentType is that of a whole reply, where it is not plain application/json.
	ContentType string
	// RequestIDHeader is the reply header that carries a request's id.
	RequestIDHeader string

	// Socket is nil unless the API is also served over a WebSocket.
	Socket *Socket
	// ClientTools describes the tools, other than functions, that the client runs.
	ClientTools []ClientTool
	// Compaction is nil unless the provider can summarise a history itself.
	Compaction *Compaction
	// Recall, if set, completes a request from what the provider holds, or returns
	// its error. Keep, if set, adds a served turn to that.
	Recall func(*Store, *wire.Request) *wire.Error
	Keep   func(*Reply)

	// Negotiate, if set, returns the dialect that a request's headers ask for.
	Negotiate func(http.Header) string

	// Words are the API's own names for what every API has.
	Words []Word
}

// SendsWholeCalls reports whether a stream in answer to a request never cuts a call.
func (t *Traits) SendsWholeCalls(req *wire.Request) bool {
	return t.WholeCalls || req.Dialect != "" && req.Dialect == t.WholeCallDialect
}

// Owns reports whether a model's name marks it as one of the owner's.
func (t *Traits) Owns(model string) bool {
	model = strings.ToLower(model)
	return slices.ContainsFunc(t.ModelMarks, func(mark string) bool { return strings.HasPrefix(model, mark) })
}

// Claims reports whether a request without its URL may be this API's, given the flaws
// that the API which it resembles finds. A Chat body with an odd field is more likely
// for a compatible host than for Cohere, unless it has Cohere's model or tool_plan.
func (t *Traits) Claims(model string, flaws []wire.Flaw) bool {
	return model == "" || t.Owns(model) || slices.ContainsFunc(flaws, func(f wire.Flaw) bool {
		return slices.ContainsFunc(t.Words, func(w Word) bool { return w.Kind == f.Kind && w.Area == f.Area && w.Name == f.Name && w.Own })
	})
}
