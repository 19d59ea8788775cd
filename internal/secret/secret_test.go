package secret

import (
	"encoding/base64"
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

const alnum = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

// madeUp returns a source of random values. They are made at run time so that
// secret scanners find none in the repository.
func madeUp(seed uint64) func(alphabet string, size int) string {
	random := rand.New(rand.NewPCG(seed, 2))
	return func(alphabet string, size int) string {
		value := make([]byte, size)
		for i := range value {
			value[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(value)
	}
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

// places each hold a secret at the §.
var places = []string{
	`{"access_token":"§","expires_in":3600}`, `{"Credentials": {"SecretAccessKey": "§", "Expiration": "2026"}}`,
	`{'api_key': '§', 'n': 1}`, `{"token":"§"}`, `{"authorization_token":"§"}`, `{"auths":{"r.test":{"auth":"§"}}}`,
	`{"authentication":{"type":"api_key","key":"§"}}`, `[{"name":"DB_PASSWORD","value":"§"}]`, `{"key1": "§"}`,
	`{"type":"mcp","server_label":"a","headers":{"X-Team":"billing","X-Gate":"§"}}`,
	`{"type":"mcp","server_url":"https://tools.test/s/§/mcp"}`, `{"mcp_servers":[{"url":"https://mcp.tools.test/sse?k=§&v=2"}]}`,
	"PORT=80\nPGPASSWORD=§\nHOST=db", "DB_PASS=§", "export TOKEN='§'\n", `SECRET_KEY_BASE="§"`, "     3\tSTRIPE_KEY=§\n", "GITHUB_PAT=§ make",
	"AWS_BEARER_TOKEN_BEDROCK=§", "ENV NPM_TOKEN §\n", "//registry.test/:_authToken=§",
	"db:\n  password: §\n  port: 5432", "client_secret: |\n  §\nnext: 1", "- name: API_KEY\n  value: §\n", "aws_secret_access_key = §\n",
	`const apiKey = "§";`, `apiKey := "§"`, `api_key: str = "§"`, `:password => '§',`, `os.environ["API_KEY"] = "§"`, `os.Setenv("API_KEY", "§")`,
	`connect(user="ann", password="§")`, "<Password>§</Password>", `<add key="ApiKey" value="§"/>`, "**Password:** §\n", "My API key is §.",
	"login --password § --verbose", "login --api-key=§", "curl -u ann:§ https://a.test", "machine a.test login ann password §",
	"Server=db;User Id=ann;Password=§;Encrypt=true", "AccountName=a;AccountKey=§;EndpointSuffix=core.test",
	"postgres://ann:§@db.test:5432/app", "redis://:§@cache", "https://§@git.test/a.git", "https://hooks.slack.com/services/T01/B01/§",
	"Authorization: Bearer §\r\nAccept: */*", `curl -H "Authorization: Basic §" a.test`, `-H 'x-api-key: §'`, "sent Bearer § to it", "Cookie: theme=dark; sid=§",
	"https://a.test/v1?api_key=§&q=1", "(https://a.test/v1?q=1&key=§)", "https://a.blob.test/c?sv=2024&sp=r&sig=§", "https://a.test/?a=1&amp;token=§",
	"https://b.s3.test/o?Expires=1&Signature=§", "https://b.s3.test/o?X-Amz-Signature=§&X-Amz-Expires=60", "grant_type=x&client_secret=§&scope=all",
}

func TestPlaces(t *testing.T) {
	value := madeUp(1)(alnum, 32)
	for _, place := range places {
		text, want := strings.Replace(place, "§", value, 1), strings.Replace(place, "§", Placeholder, 1)
		for range 4 {
			assert.Equal(t, want, Scrub(text))
			assert.Equal(t, want, Scrub(want))
			text, want = `{"content":`+quote(text)+`}`, `{"content":`+quote(want)+`}`
		}
	}
}

func TestPasswordsThatPeopleChoose(t *testing.T) {
	for _, pair := range [][2]string{
		{"PGPASSWORD=§ psql", "swordfish"}, {"DB_PASS=§", "p@ss/w0rd!#"}, {"password: §\n", "hunter2"}, {"password: §\n", "swordfish"},
		{"password: §\n", "correct-horse-battery"}, {`{"password":"§"}`, "correct horse battery"}, {`{"password":"§"}`, `a\"b\\c9`},
		{"mysql://root:§@db/app", "p@ss/w:rd"}, {"amqp://ann:§@mq", "pw"}, {"the password is §.", "hunter22"}, {"JWT_SECRET=§", "keyboard-cat"},
		{"password = §\n", "Summer2026!"}, {"Uid=sa;Pwd=§;", "hunter2"}, {"DB_PASSWORD=§\n", "$ecr3t(1)"},
	} {
		assert.Equal(t, strings.Replace(pair[0], "§", Placeholder, 1), Scrub(strings.Replace(pair[0], "§", pair[1], 1)))
	}
}

func TestInnocentTextIsKept(t *testing.T) {
	random := madeUp(2)
	id := random(alnum, 32)
	for _, text := range []string{
		"src/projects/dashboard-app/locations.ts", "arn:aws:iam::918273645546:user/ann", "org-" + id[:24], "sk-learn-for-the-impatient-reader",
		"password = get_password()", "api_key=api_key,", "apiKey: process.env.OPENAI_API_KEY,", `API_KEY = os.environ["API_KEY"]`, `API_KEY=os.getenv("X")`,
		"password: string;", "password: str\n", "token: Option<String>,", "self.password = candidate\n", "Password: cfg.Password,", "if password == other:",
		"secret = base64.b64encode(raw)", "password: hashedPassword\n", "apiKey: await load()", "password: z.string().min(8),", "auth_token = v2.token",
		"def load(self, password=None):", "login(apiKey: string): void", "const secret = this.#client.secret || ''", "user.password = args[i+1]", "[Tag.END_TOKEN]: endTagInHead,",
		`TOKEN_RE = re.compile(r"^\s*([^=]+)")`, "const BARE_KEY = /[A-Za-z0-9_-]+/;", `HEX_PAT = "[0-9A-Fa-f]{1,4}"`, `CLIENT_SECRET = "clientSecret"`,
		"private_key: ed25519.Ed25519PrivateKey, n: int", "auth = `Basic ${Buffer.from(pair)}`", `{"turnToken":"` + id + `"}`,
		"({password:e,rawPassword:t,strength:n})", "fix auth ([3ba3736](https://a.test/c/3ba3736))", "TOKEN=$(vault-cli read)", `accountKey = "service_account"`,
		"apiKey = env[name]?.trim()", "this.secretKey=t,this.region=r||this.x", "AUTH=bearer MODEL=us.gpt-5x2", "this.token={cancelled:!1},e.length===0||this.items.x",
		"API_KEY=${API_KEY}", "API_KEY=$OTHER", "TOKEN=$(cat token.txt)", "token: ${{ secrets.TOKEN }}", "API_KEY=<your key>", "API_KEY=your-key-here", "API_KEY=\nPORT=8080",
		`"Authorization": f"Bearer {token}"`, "Authorization: Bearer $TOKEN", "Bearer authentication is used", "Authorization: Bearer YOUR_API_KEY",
		"PWD=/home/ann/app", "API_KEY_FILE=/run/secrets/key", "private_key: certs/server.pem", "MAX_TOKENS=100000000", `{"api_key_env":"OPENAI_API_KEY"}`,
		`{"password":{"type":"string"}}`, `{"password":"The user's password"}`, `{"required":["password","username2"]}`, `{"text":"Your password:","n":12345678,"a":"b"}`,
		`{"signature":"` + id + `"}`, `{"thoughtSignature":"` + id + `"}`, `{"nextPageToken":"` + id + `"}`, `{"prompt_cache_key":"` + id + `"}`, `{"key":"` + id + `"}`,
		`{"public_key":"` + id + `"}`, `{"token":"Hello","logprob":-0.1}`, `{"author":"` + id + `"}`, `{"secret":"banana"}`, `{"password":12345678}`,
		"--- PASS: TestLogin2 (0.00s)", "Password: must have eight characters", "the password is wrong", "docker run -u 1000:1000 app", "credentials: 'same-origin'",
		"https://a.test:8080/users/@ann", "git@git.test:a/b.git", "ssh://git@git.test/a", "postgres://user:password@localhost/db", "https://a.test/?key=name&sig=1",
		"-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----", "commit " + random("0123456789abcdef", 40),
		base64.StdEncoding.EncodeToString([]byte(random("\x00\x80\xff\x17abc", 3000))),
	} {
		for range 3 {
			assert.Equal(t, text, Scrub(text))
			text = quote(text)
		}
	}
}

func TestPrivateKeysKeepTheirLines(t *testing.T) {
	random := madeUp(7)
	for _, form := range []string{
		"-----BEGIN RSA PRIVATE KEY-----\n§\n§\n¶\n-----END RSA PRIVATE KEY-----\nnext",
		"     1\t-----BEGIN OPENSSH PRIVATE KEY-----\r\n     2\t§\r\n     3\t¶\r\n     4\t-----END OPENSSH PRIVATE KEY-----",
		"the last lines:\n§\n¶\n-----END PRIVATE KEY-----",
		"+-----BEGIN PRIVATE KEY-----\n+§\n+¶\n+-----END PRIVATE KEY-----",
		"-----BEGIN EC PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\n\n§\n¶",
		"-----BEGIN PGP PRIVATE KEY BLOCK-----\n\n§\n¶\n-----END PGP PRIVATE KEY BLOCK-----",
		"KEY=-----BEGIN PRIVATE KEY----- § ¶ -----END PRIVATE KEY-----",
		`{"private_key": "-----BEGIN PRIVATE KEY-----\n§\n¶\n-----END PRIVATE KEY-----\n"}`,
	} {
		text := strings.NewReplacer("§", "M"+random(alnum+"+/", 63), "¶", random(alnum, 10)+"==").Replace(form)
		want := strings.NewReplacer("§", Placeholder, "¶", Placeholder).Replace(form)
		assert.Equal(t, want, Scrub(text))
		assert.Equal(t, quote(want), Scrub(quote(text)))
	}
}

func TestAKeysLastLinesAreRemovedBeforeAKnownValue(t *testing.T) {
	random := madeUp(11)
	var s Scrubber
	value := random(alnum, 20)
	s.Add(value)
	assert.Equal(t, "REDACTED\n-----END PRIVATE KEY-----\nREDACTED", s.Scrub("M"+random(alnum, 63)+"\n-----END PRIVATE KEY-----\n"+value))
}

func TestKnownValues(t *testing.T) {
	key := madeUp(8)(alnum, 20)
	var s Scrubber
	s.Add("ollama", "test-key", "billing-service", "918273645546")
	s.Learn([]byte("DB_PASS=" + key))
	assert.Equal(t, "ollama test-key billing-service REDACTED, cut to REDACTED…", s.Scrub("ollama test-key billing-service "+key+", cut to "+key[:9]+"…"))
	assert.Equal(t, `{"n":918273645546,"s":"REDACTED"}`, s.Scrub(`{"n":918273645546,"s":"918273645546"}`))
	assert.Equal(t, key, Scrub(key), "another scrubber has not learnt it")
}

func TestMemoryIsBounded(t *testing.T) {
	random := madeUp(9)
	var s Scrubber
	s.Remember(Known{Value: "Ada", With: "NAME", Pinned: true})
	first, repeated := random(alnum, 30), random(alnum, 30)
	s.Add(first)
	for range 3 * mostKnown {
		before := s.Learnt()
		s.Add(random(alnum, 30), repeated)
		assert.Greater(t, s.Learnt(), before)
	}
	assert.Equal(t, "NAME REDACTED "+first, s.Scrub("Ada "+repeated+" "+first))
}

func TestMatches(t *testing.T) {
	for _, c := range []struct {
		recorded, live string
		want           bool
	}{
		{"DB_PASS=REDACTED\nPORT=80", "DB_PASS=hunter2\nPORT=80", true},
		{"DB_PASS=REDACTED\nPORT=80", "DB_PASS=hunter2\nPORT=81", false},
		{"DB_PASS=hunter2", "DB_PASS=hunter2", true},
		{"got REDACTED and REDACTED.", "got a1 and b2 and c3.", true},
		{"got REDACTED.", "got .", false},
		{"got REDACTED", "got a\nb", false},
		{"got a", "got ab", false},
	} {
		assert.Equal(t, c.want, Matches(c.recorded, c.live), "%+v", c)
	}
}

func TestComparableHidesWhatOnlyTheRecorderKnew(t *testing.T) {
	recorded, live := Comparable("as REDACTED\nPORT=80\nthen REDACTED", "as ann42\nPORT=81\nDB_PASS=hunter2\nthen bob7")
	assert.Equal(t, "as REDACTED\nPORT=80\nthen REDACTED", recorded)
	assert.Equal(t, "as REDACTED\nPORT=81\nDB_PASS=REDACTED\nthen REDACTED", live)
}

func TestAPlainNameCostsNothing(t *testing.T) {
	assert.Zero(t, testing.AllocsPerRun(10, func() { Scrub("get_weather") }))
}

func TestAStringThatEndsLikeAnAssignmentKeepsItsJSON(t *testing.T) {
	for _, text := range []string{`["x ,password:",12345678,"a"]`, `["this.password=",12345678,"a"]`, `[{"a":"password='ab"},{"b":"cd'"}]`} {
		assert.Equal(t, text, Scrub(text))
	}
}
