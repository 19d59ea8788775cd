package child

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/steptwo/steptwo/internal/provider"
)

// DummyKey stands in for every credential.
const DummyKey = "sk-steptwo-dummy-key"

// MCPPath is where a model's server has its probe tools.
const MCPPath = "/mcp"

// otherKeys belong to hosts that a sandbox does not stand in for. They are set
// even if unset, because a .env file fills in only what is missing.
var otherKeys = []string{
	"DASHSCOPE_API_KEY", "AI_GATEWAY_API_KEY", "VERCEL_AI_GATEWAY_API_KEY",
	"ALIBABA_API_KEY", "PYDANTIC_AI_GATEWAY_API_KEY", "PAIG_API_KEY",
	"DEEPINFRA_API_KEY", "SAMBANOVA_API_KEY", "NEBIUS_API_KEY", "NVIDIA_NIM_API_KEY", "MINIMAX_API_KEY", "ZAI_API_KEY", "CODESTRAL_API_KEY",
}

// withheld lead to real credentials. A dummy in their place would change how
// an SDK signs in: AWS's for Go sends a bearer token over HTTPS only.
var withheld = []string{
	"OPENAI_ADMIN_KEY", "OPENAI_CUSTOM_HEADERS", "CODEX_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN",
	"ANTHROPIC_CUSTOM_HEADERS", "ANTHROPIC_PROFILE", "ANTHROPIC_IDENTITY_TOKEN", "ANTHROPIC_IDENTITY_TOKEN_FILE",
	"ANTHROPIC_ENVIRONMENT_KEY", "ANTHROPIC_FOUNDRY_RESOURCE",
	"AZURE_OPENAI_AD_TOKEN", "AZURE_AD_TOKEN", "AZURE_CLIENT_SECRET", "AZURE_CLIENT_CERTIFICATE_PATH", "AZURE_FEDERATED_TOKEN_FILE",
	"AWS_PROFILE", "AWS_DEFAULT_PROFILE", "AWS_SESSION_TOKEN", "AWS_SECURITY_TOKEN", "AWS_BEARER_TOKEN_BEDROCK",
	"AWS_ACCESS_KEY", "AWS_SECRET_KEY", "AWS_ROLE_ARN", "AWS_WEB_IDENTITY_TOKEN_FILE",
	"AWS_CONTAINER_CREDENTIALS_FULL_URI", "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
	"AWS_CONTAINER_AUTHORIZATION_TOKEN", "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE",
	"AWS_USE_FIPS_ENDPOINT", "AWS_USE_DUALSTACK_ENDPOINT",
	"GOOGLE_VERTEX_API_KEY", "GOOGLE_PRIVATE_KEY", "GOOGLE_CREDENTIALS", "GOOGLE_OAUTH_ACCESS_TOKEN",
	"GOOGLE_VERTEX_AI_WEB_CREDENTIALS", "VERTEXAI_CREDENTIALS", "CLOUDSDK_AUTH_ACCESS_TOKEN", "CLOUDSDK_AUTH_CREDENTIAL_FILE_OVERRIDE",
}

// offline turns off uploads of traces, and searches for credentials.
var offline = Env{
	"OPENAI_AGENTS_DISABLE_TRACING=1", "LANGSMITH_TRACING=false", "LANGSMITH_TRACING_V2=false",
	"LANGCHAIN_TRACING=false", "LANGCHAIN_TRACING_V2=false", "LANGFUSE_TRACING_ENABLED=false", "LOGFIRE_SEND_TO_LOGFIRE=false",
	"OTEL_SDK_DISABLED=true", "CREWAI_DISABLE_TELEMETRY=true", "ANONYMIZED_TELEMETRY=false", "DO_NOT_TRACK=1",
	"LITELLM_LOCAL_MODEL_COST_MAP=True", "AWS_EC2_METADATA_DISABLED=true", "NO_GCE_CHECK=true", "METADATA_SERVER_DETECTION=none",
	"AWS_CONFIG_FILE=" + os.DevNull, "AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull,
}

// Google's libraries insist on credentials for Vertex, and without this file
// would find the user's own. It has them fetch a token from the sandbox.
const (
	tokenPath         = "/_steptwo/google-token"
	googleCredentials = `{"type":"external_account","audience":"steptwo","subject_token_type":"urn:ietf:params:oauth:token-type:jwt",` +
		`"token_url":%[1]q,"credential_source":{"url":%[1]q,"format":{"type":"json","subject_token_field_name":"access_token"}}}`
	googleToken = `{"access_token":"` + DummyKey + `","token_type":"Bearer","expires_in":3600}`
)

// A Sandbox serves a model on loopback, and has an environment in which SDKs
// find that model and no real credential. It does not confine the command.
type Sandbox struct {
	Env    Env
	server *http.Server
	folder string
}

// NewSandbox serves a model, which [StandIn] has wrapped, on a free port. Its Env is made from env.
func NewSandbox(model http.Handler, env Env) (*Sandbox, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &Sandbox{server: &http.Server{Handler: model, ErrorLog: log.New(io.Discard, "", 0)}}
	go func() { _ = s.server.Serve(listener) }()
	baseURL := "http://" + listener.Addr().String()
	s.folder, err = os.MkdirTemp("", "steptwo-")
	credentials := filepath.Join(s.folder, "google.json")
	if err == nil {
		err = os.WriteFile(credentials, fmt.Appendf(nil, googleCredentials, baseURL+tokenPath), 0o600)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	s.Env = env.Sandboxed(baseURL)
	s.Env.Set("GOOGLE_APPLICATION_CREDENTIALS", credentials)
	return s, nil
}

// Node's AzureOpenAI refuses an endpoint beside OPENAI_BASE_URL. Unsetting that
// would send other clients to OpenAI, so it is hidden from that constructor alone.
const azurePreload = `process.env = new Proxy(process.env, {
  get: (env, name) => name === "OPENAI_BASE_URL" && /\bnew _?AzureOpenAI\b/.test(new Error().stack) ? undefined : env[name],
  set: (env, name, value) => Reflect.set(env, name, value),
});
`

// AdmitAzure lets a Node program pass an endpoint to OpenAI's Azure client.
func (s *Sandbox) AdmitAzure() error {
	preload := filepath.Join(s.folder, "azure.cjs")
	s.Env.Set("NODE_OPTIONS", strings.TrimSpace(fmt.Sprintf("%s --require %q", s.Env.Get("NODE_OPTIONS"), preload)))
	return os.WriteFile(preload, []byte(azurePreload), 0o600)
}

// Folder returns an empty one that lasts as long as the sandbox.
func (s *Sandbox) Folder() (string, error) { return os.MkdirTemp(s.folder, "state-") }

// Close stops the server at once.
func (s *Sandbox) Close() {
	_ = s.server.Close()
	_ = os.RemoveAll(s.folder)
}

// Sandboxed returns a copy in which SDKs find this server, and dummy keys. The
// server must be wrapped in [StandIn].
func (e Env) Sandboxed(baseURL string) Env {
	env := e.Toward(baseURL)
	for service := range provider.Services {
		for _, variable := range service.URLs {
			env.Set(variable.Name, baseURL+prefixOf(service)+variable.Path)
		}
		for _, key := range service.Keys {
			env.Set(key, DummyKey)
		}
	}
	env.Set("STEPTWO_MCP_URL", baseURL+MCPPath)
	env.Set(webSocketURL, "ws"+strings.TrimPrefix(baseURL, "http")+"/v1")
	for _, key := range otherKeys {
		env.Set(key, DummyKey)
	}
	for _, name := range withheld {
		env.unset(name)
	}
	for _, entry := range offline {
		name, value, _ := strings.Cut(entry, "=")
		env.Set(name, value)
	}
	// Google's libraries have no switch for their metadata server, only an address.
	env.Set("GCE_METADATA_HOST", strings.TrimPrefix(baseURL, "http://"))
	env.Set("GCE_METADATA_IP", strings.TrimPrefix(baseURL, "http://"))
	// The region may have come from the hidden configuration file.
	region := cmp.Or(e.Get("AWS_REGION"), e.Get("AWS_DEFAULT_REGION"), "us-east-1")
	env.Set("AWS_REGION", region)
	env.Set("AWS_DEFAULT_REGION", region)
	return env
}

// NamedKey begins the dummy keys of [Env.NameKeys]. It cannot be guessed, since a recording exchanges such a key for a real one.
var NamedKey = sync.OnceValue(func() string { return DummyKey + "." + rand.Text() + "." })

// NameKeys gives each dummy key the name of its variable, so that a recording can put the user's own in its place.
func (e Env) NameKeys() {
	for i, entry := range e {
		if name, value, _ := strings.Cut(entry, "="); value == DummyKey {
			e[i] = name + "=" + NamedKey() + name
		}
	}
}

// prefixOf marks a guest's requests, which would otherwise be judged by the rules
// of the API's owner.
func prefixOf(s *provider.Service) string {
	if !s.Guest {
		return ""
	}
	return "/" + string(s.Provider.Name)
}

// StandIn hands requests to the model with the URL that they were meant for.
func StandIn(model http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == tokenPath {
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, googleToken)
			return
		}
		if r.Header.Get("Metadata-Flavor") != "" {
			http.NotFound(w, r)
			return
		}
		// Only Claude takes the raw methods.
		if method, ok := strings.CutPrefix(r.URL.Path, provider.UnnamedModel); ok && (method == ":rawPredict" || method == ":streamRawPredict") {
			r = r.Clone(r.Context())
			r.URL.Path = strings.Replace(r.URL.Path, "/google/", "/anthropic/", 1)
		}
		first, _, more := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		for service := range provider.Services {
			if service.Guest && more && first == string(service.Provider.Name) {
				r = r.Clone(r.Context())
				// Only the kind of host matters to the rules.
				home := strings.Replace(cmp.Or(service.Home, "https://gateway.example"), "{region}", "us-east-1", 1)
				r.URL.Scheme, r.URL.Host, _ = strings.Cut(home, "://")
				http.StripPrefix(prefixOf(service), model).ServeHTTP(w, r)
				return
			}
		}
		model.ServeHTTP(w, r)
	})
}
