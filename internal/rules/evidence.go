package rules

// EvidenceDate is the day on which the dossiers' sources were last read.
const EvidenceDate = "2027-01-02"

// Sources that several stances cite. Others are cited in place, as
// owner/repo#N for a GitHub issue.
const (
	quoted = "quoted in public repositories"

	byRig       = "recorded by 0xPlaygrounds/rig"
	byPydantic  = "recorded by pydantic/pydantic-ai"
	byMirascope = "recorded by Mirascope/mirascope"
	byGenai     = "recorded by maruel/genai"

	replayProbes   = `published probes, "Anthropic Messages API: live thinking, replay, tools, caching" (2026-10-12)`
	variantProbes  = `published probes, "The variants each piece needs, read from the recorded exchanges" (2026-10-14)`
	nameProbes     = `published probes, "tool-name limits, measured against the real API"`
	aegisProbes    = "probes by aegis-gateway/aegis-ai-gateway (2026-08-28)"
	paigasusProbes = "probes by SMK1085/paigasus-helikon (2026-11-20)"

	openAISpec         = "https://github.com/openai/openai-openapi/blob/master/openapi.yaml"
	openAIStrictGuide  = "https://developers.openai.com/api/docs/guides/structured-outputs"
	claudeErrorGuide   = "https://platform.claude.com/docs/en/api/errors"
	claudeToolGuide    = "https://platform.claude.com/docs/en/agents-and-tools/tool-use/troubleshooting-tool-use"
	claudeServerGuide  = "https://platform.claude.com/docs/en/agents-and-tools/tool-use/server-tools"
	claudeSystemGuide  = "https://platform.claude.com/docs/en/build-with-claude/mid-conversation-system-messages"
	claudeThinkGuide   = "https://platform.claude.com/docs/en/build-with-claude/thinking"
	geminiSigningGuide = "https://ai.google.dev/gemini-api/docs/thought-signatures"
	mistralValidator   = "https://github.com/mistralai/mistral-common/blob/bc022b9/src/mistral_common/protocol/instruct/validator.py"
	ollamaRoutes       = "https://github.com/ollama/ollama/blob/fb3076099/server/routes.go"
	ollamaCompatible   = "https://github.com/ollama/ollama/blob/fb3076099/openai/openai.go"
)
