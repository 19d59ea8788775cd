package api

import "github.com/steptwo/steptwo/stub/wire"

// A Word is a field, role or type that shows which API a request was written for,
// such as tool_use. It lets a finding say "tool_use is Anthropic's type".
type Word struct {
	// Kind is wire.UnknownField, wire.UnknownRole or wire.UnknownType: the
	// flaw that the word causes on another API.
	Kind    wire.FlawKind
	Area    wire.Area
	Name    string
	Meaning Meaning
	// Own is set if no other API or host has it.
	Own bool
}

// Meaning links the words that different APIs use for one thing.
type Meaning string

// The meanings, worded to fit the sentence "it holds …".
const (
	MeansHistory       Meaning = "the history"
	MeansSystem        Meaning = "the system text"
	MeansContent       Meaning = "a message's content"
	MeansAssistant     Meaning = "the model's turn"
	MeansText          Meaning = "text"
	MeansImage         Meaning = "an image"
	MeansReasoning     Meaning = "reasoning"
	MeansCall          Meaning = "a call"
	MeansArguments     Meaning = "a call's arguments"
	MeansResult        Meaning = "a result"
	MeansResultID      Meaning = "the id that a result answers"
	MeansResultContent Meaning = "a result's content"
	MeansErrorFlag     Meaning = "a result's error flag"
	MeansTools         Meaning = "the tool list"
	MeansTool          Meaning = "a tool definition"
	MeansSchema        Meaning = "a tool's schema"
	MeansChoice        Meaning = "the tool choice"
	MeansMustCall      Meaning = "the demand for a call"
	MeansNamedCall     Meaning = "the demand for one tool"
	MeansSingleCall    Meaning = "the ban on parallel calls"
	MeansMaxTokens     Meaning = "the token limit"
	MeansStop          Meaning = "the stop sequences"
	MeansOutput        Meaning = "the output format"
	MeansThinking      Meaning = "the reasoning settings"
	MeansCacheMark     Meaning = "a cache marker"
	MeansStreamOptions Meaning = "the stream options"
)
