package provider

// EvidenceDate is the day on which the refusals' sources were last read.
const EvidenceDate = "2027-01-02"

// Sources that several providers' refusals cite. Others are cited in place: a
// GitHub issue as owner/repo#N, and anything else by its URL.
const (
	// The folders of other projects' recordings, to which a file's path is added.
	rigRecordings      = "https://github.com/0xPlaygrounds/rig/blob/b75850e89949/tests/cassettes/"
	pydanticRecordings = "https://github.com/pydantic/pydantic-ai/blob/4fda38988f29/tests/models/cassettes/"
	genaiRecordings    = "https://github.com/maruel/genai/blob/66b63e62283f/providers/"

	// These are enough as evidence that a provider accepts something. A refusal must cite the file.
	byRig      = "recorded by 0xPlaygrounds/rig"
	byPydantic = "recorded by pydantic/pydantic-ai"
)
