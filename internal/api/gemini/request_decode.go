package gemini

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

// The objects that hold settings, as the prefixes of their dotted names.
const (
	inGeneration = "generationConfig"
	inThinking   = "generationConfig.thinkingConfig"
	inToolConfig = "toolConfig"
	inCalling    = "toolConfig.functionCallingConfig"
)

const jsonMediaType = "application/json"

func (codec) DecodeRequest(d *api.Decoder, body jsontree.Node) {
	var contents, system, tools, toolConfig, generation jsontree.Node
	for key, value := range fields(body) {
		switch key {
		case "contents":
			contents = value
		case "systemInstruction":
			system = given(value, system)
		case "tools":
			tools = value
		case "toolConfig":
			toolConfig = given(value, toolConfig)
		case "generationConfig":
			generation = given(value, generation)
		case "model":
			d.Model = cmp.Or(d.Model, strings.TrimPrefix(value.Str(), "models/"))
		case "cachedContent":
			d.CacheName = value.Str()
			d.Remote = d.Remote || d.CacheName != ""
			d.Set("", value)
		case "store":
			d.Set(wire.Store, value)
		case "safetySettings", "labels", "modelArmorConfig", "serviceTier", "continuationToken":
			d.Set("", value)
		default:
			d.Set("", value)
			d.UnknownField("", value)
		}
	}
	if d.Allow("", generation, jsontree.Object) {
		readGeneration(d, generation)
	}
	if d.Allow("", system, jsontree.Object) {
		readParts(d, "systemInstruction", system)
		d.System = d.TakeParts()
	}
	d.Area = wire.InTools
	for tool := range repeated(tools) {
		if d.Expect("tools", tool, jsontree.Object) {
			readTool(d, tool)
		}
	}
	d.Area = wire.InChoice
	if d.Allow("", toolConfig, jsontree.Object) {
		readToolConfig(d, toolConfig)
	}
	d.Area = wire.InHistory
	readHistory(d, body, contents)
}

// given returns a value unless it is null, so that "tool_config": null does not hide "toolConfig".
func given(value, earlier jsontree.Node) jsontree.Node {
	if value.Given() {
		return value
	}
	return earlier
}

func readHistory(d *api.Decoder, body, contents jsontree.Node) {
	if !contents.Given() {
		d.Missing("", body, "contents")
	}
	d.NoteIfEmpty("", contents)
	d.Reserve(contents.Len())
	for content := range repeated(contents) {
		if !d.Expect("contents", content, jsontree.Object) {
			continue
		}
		role, name := readRole(d, content.Get("role"))
		readParts(d, cmp.Or(name, "user"), content)
		d.EndMessage(role, name, content)
	}
}

func readRole(d *api.Decoder, node jsontree.Node) (wire.Role, string) {
	name := node.Str()
	switch strings.ToLower(name) {
	case "user", "":
		d.Allow("", node, jsontree.String)
		return wire.RoleUser, name
	case "model":
		return wire.RoleAssistant, name
	}
	d.UnknownRole(node)
	return api.MeantRole(name), name
}

// readParts adds a content's parts.
func readParts(d *api.Decoder, within string, content jsontree.Node) {
	var parts jsontree.Node
	for key, value := range content.Members() {
		if key == "parts" {
			parts = value
		} else if key != "role" {
			d.UnknownField(within, value)
		}
	}
	for node := range repeated(parts) {
		d.Add(readPart(d, node))
	}
	if !parts.Given() {
		d.Missing(within, content, "parts")
	}
	d.NoteIfEmpty(within, parts)
}

func readGeneration(d *api.Decoder, config jsontree.Node) {
	var thinking jsontree.Node
	for key, value := range fields(config) {
		switch key {
		case "maxOutputTokens":
			d.Set(wire.MaxTokens, value)
		case "temperature":
			d.Set(wire.Temperature, value)
		case "topP":
			d.Set(wire.TopP, value)
		case "topK":
			d.Set(wire.TopK, value)
		case "stopSequences":
			d.Set(wire.StopSequences, value)
		case "seed":
			d.Set(wire.Seed, value)
		case "candidateCount":
			d.Set(wire.Candidates, value)
		case "thinkingConfig":
			thinking = given(value, thinking)
		case "responseSchema", "responseJsonSchema":
			if value.Given() {
				d.Output.Schema, d.Output.SchemaAt, d.Output.Subset = value.Raw(), value.At(), key == "responseSchema"
			}
		case "responseMimeType":
			if value.Str() == jsonMediaType {
				d.Output.JSON = true
			} else {
				d.SetNested(inGeneration, value)
			}
		default:
			d.UnknownField(inGeneration, value)
			fallthrough
		case "presencePenalty", "frequencyPenalty", "logprobs", "responseLogprobs", "responseModalities",
			"responseFormat", "mediaResolution", "speechConfig", "imageConfig", "audioTimestamp", "routingConfig",
			"modelSelectionConfig", "modelConfig", "enableAffectiveDialog", "enableEnhancedCivicAnswers",
			"translationConfig", "audioTranscriptionConfig":
			d.SetNested(inGeneration, value)
		}
	}
	readThinking(d, thinking)
}

func readThinking(d *api.Decoder, config jsontree.Node) {
	reasoning := wire.Reasoning{At: config.At()}
	for key, value := range fields(config) {
		switch key {
		case "includeThoughts":
			reasoning.Summary = value.Bool()
		case "thinkingLevel":
			if level := value.Str(); level != "" && !strings.EqualFold(level, "THINKING_LEVEL_UNSPECIFIED") {
				reasoning.Mode, reasoning.Effort = wire.ReasoningOn, strings.ToLower(level)
			}
		case "thinkingBudget":
			// Proto JSON takes a number in a string too.
			switch budget, err := strconv.ParseFloat(api.Payload(value).String(), 64); {
			case err != nil:
			case budget == 0:
				reasoning.Mode = wire.ReasoningOff
			case budget < 0:
				reasoning.Mode = wire.ReasoningAdaptive
			default:
				reasoning.Mode, reasoning.Budget = wire.ReasoningOn, int(min(budget, 1<<31-1))
			}
		default:
			d.SetNested(inThinking, value)
			d.UnknownField("thinkingConfig", value)
		}
	}
	d.Reasoning = reasoning
}

// readTool reads one entry of the tool list, which can hold many tools.
func readTool(d *api.Decoder, entry jsontree.Node) {
	const within = "tool"
	for key, value := range fields(entry) {
		switch key {
		case "functionDeclarations":
			for declaration := range repeated(value) {
				if d.Expect(key, declaration, jsontree.Object) {
					readDeclaration(d, declaration)
				}
			}
		case "function":
			d.UnknownField(within, value)
			readDeclaration(d, value)
		case "name":
			d.UnknownField(within, value)
			readDeclaration(d, entry)
		case "type", "description", "parameters", "inputSchema", "strict":
			d.UnknownField(within, value)
		default:
			d.UnknownField(within, value)
			fallthrough
		case "retrieval", "computerUse", "fileSearch", "googleSearch", "googleMaps", "codeExecution",
			"enterpriseWebSearch", "googleSearchRetrieval", "parallelAiSearch", "urlContext", "mcpServers", "exaAiSearch":
			if value.Given() {
				var raw jsontree.Writer
				raw.Raw("{").Key(key).Raw(value.Raw()).Raw("}")
				tool := wire.Tool{Type: key, Raw: string(raw.Buf), At: value.At()}
				if kind := traits.ClientTool(&tool); kind != nil {
					tool.Name = kind.Name
				}
				d.Tools = append(d.Tools, tool)
			}
		}
	}
}

func readDeclaration(d *api.Decoder, node jsontree.Node) {
	const within = "functionDeclaration"
	tool := wire.Tool{At: node.At()}
	var name jsontree.Node
	for key, value := range fields(node) {
		switch key {
		case "name":
			name = value
		case "description":
			tool.Description = value.Text()
		case "inputSchema":
			d.UnknownField(within, value)
			fallthrough
		case "parameters", "parametersJsonSchema":
			// Only "parameters" is a message; the other takes any JSON value.
			if subset := key == "parameters"; value.Given() && (!subset || d.Expect(within, value, jsontree.Object)) {
				tool.Schema, tool.SchemaAt, tool.Subset = value.Raw(), value.At(), subset
			}
		case "response", "responseJsonSchema", "behavior":
		default:
			d.UnknownField(within, value)
		}
	}
	tool.Name, tool.NameAt = readName(d, within, node, name), name.At()
	d.Tools = append(d.Tools, tool)
}

func readToolConfig(d *api.Decoder, config jsontree.Node) {
	var calling jsontree.Node
	for key, value := range fields(config) {
		switch key {
		case "functionCallingConfig":
			calling = given(value, calling)
		default:
			d.UnknownField(inToolConfig, value)
			fallthrough
		case "retrievalConfig", "includeServerSideToolInvocations":
			d.SetNested(inToolConfig, value)
		}
	}
	const within = "functionCallingConfig"
	if !d.Allow(inToolConfig, calling, jsontree.Object) {
		return
	}
	d.Choice.At = calling.At()
	for key, value := range fields(calling) {
		switch key {
		case "mode":
			switch enum(value, "", "AUTO", "ANY", "NONE", "VALIDATED", "VALIDATED") {
			case "AUTO", "VALIDATED":
				d.Choice.Mode = wire.ChoiceAuto
			case "ANY":
				d.Choice.Mode = wire.ChoiceRequired
			case "NONE":
				d.Choice.Mode = wire.ChoiceNone
			case "", "MODE_UNSPECIFIED":
			default:
				d.UnknownType(within, value)
			}
		case "allowedFunctionNames":
			for name := range repeated(value) {
				d.Choice.Names = append(d.Choice.Names, name.Str())
			}
		default:
			d.UnknownField(within, value)
			fallthrough
		case "streamFunctionCallArguments":
			d.SetNested(inCalling, value)
		}
	}
}
