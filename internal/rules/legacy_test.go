package rules

import "testing"

func TestHalfMigrated(t *testing.T) {
	const refused, broken, advice = "half-migrated refused", "half-migrated broken", "half-migrated advice"
	expectVerdicts(t, []verdict{
		{"all legacy", atChat, chatWith(functions, user, legacyCall, legacyResult), ""},
		{"a legacy result", atChat, chatWith(chatTools, user, chatCall, legacyResult), refused},
		{"a legacy result on a lenient host", atGeneric, chatWith(chatTools, user, chatCall, legacyResult), broken},
		{"a legacy result with an id", atChat, chatWith(chatTools, user, chatCall, with(chatResult, `"tool"`, `"function"`)), refused},
		{"a legacy echo", atChat, chatWith(chatTools, user, legacyCall, chatResult), refused},
		{"a legacy round", atChat, chatWith(chatTools, user, legacyCall, legacyResult), broken},
		{"a legacy result and no echo", atChat, chatWith(chatTools, user, legacyResult), broken},
		{"a current round", atChat, chatWith(functions, user, chatCall, chatResult), broken},
		{"old legacy turns", atChat, chatWith(chatTools, user, legacyCall, legacyResult, finalAnswer, user), advice},
		{"old legacy turns and a current one", atChat, chatWith(chatTools, user, legacyCall, legacyResult, user, chatCall, chatResult), advice},
		{"both lists", atChat, chatWith(chatTools+","+with(functions, `"f"`, `"g"`), user), broken},
		{"a legacy choice", atChat, chatWith(chatTools+`,"function_call":"auto"`, user), refused},
		{"a current choice", atChat, chatWith(functions+`,"tool_choice":"auto"`, user), refused},
		{"a nameless legacy result", atChat, chatWith(functions, user, legacyCall, `{"role":"function","content":"ok"}`), "wrong-shape refused"},
		{"to Anthropic", atAnthropic, claudeWith(functions, user, legacyCall, legacyResult), refused},
		{"a legacy result to Anthropic", atAnthropic, claudeWith("", user, claudeCall, legacyResult), refused},
		{"to Responses", atResponses, responsesWith("", user, legacyCall, legacyResult), refused},
		{"to Ollama", atOllama, chatWith(functions, user), broken},
	})
}
