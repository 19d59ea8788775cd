// Package all registers the codecs. A new API is added here.
package all

import (
	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/api/anthropic"
	"github.com/steptwo/steptwo/internal/api/bedrock"
	"github.com/steptwo/steptwo/internal/api/gemini"
	"github.com/steptwo/steptwo/internal/api/ollama"
	"github.com/steptwo/steptwo/internal/api/openaichat"
	"github.com/steptwo/steptwo/internal/api/openairesponses"
)

var codecs = []api.Codec{openaichat.Codec, openairesponses.Codec, anthropic.Codec, gemini.Codec, bedrock.Codec, ollama.Codec}

// Codecs returns the codec of every API. The caller must not change the list.
func Codecs() []api.Codec { return codecs }
