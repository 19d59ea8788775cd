package cassettes

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const sealed = "ENC[AES256_GCM,data:bWFkZQ==,iv:dXA=,tag:dXA=,type:str]"

func TestFilesThatMayHideACassetteAreDamaged(t *testing.T) {
	pointer := "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat("0", 64) + "\nsize 12345\n"
	sound := vcrpy("body: x", "content: y")
	for _, c := range [][2]string{
		{pointer, "f: the file is a git-lfs pointer"},
		{"\ufeff" + strings.ReplaceAll(pointer, "\n", "\r\n"), "git-lfs pointer"},
		{"/annex/objects/SHA256E-s12--00.yaml\n", "git-annex pointer"},
		{"\x00GITCRYPT\x00\x8f\x12", "git-crypt"},
		{"$ANSIBLE_VAULT;1.1;AES256\n3132\n", "ansible-vault"},
		{"age-encryption.org/v1\n-> X25519 bWFkZQ\n", "encrypted by age"},
		{"-----BEGIN AGE ENCRYPTED FILE-----\nYWdl\n", "encrypted by age"},
		{"-----BEGIN PGP MESSAGE-----\n\nhQEM\n", "PGP"},
		{"U2FsdGVkX1+made+up\n", "transcrypt"},
		{"\x85\x01\x0c\x03\xe1\x7f", "not text"},
		{"{\x9c\x03\xe1\x7f", "not text"},
		{strings.Repeat("\x00", 4096), "not text"},
		{strings.Replace(sound, "200", "'"+sealed+"'", 1), "sops"},
		{vcrpy("body: "+sealed, "content: y") + "sops:\n  mac: " + sealed + "\n", "sops"},
		{`{"data": "` + sealed + `", "sops": {}}`, "sops"},
		{`{"model": "` + sealed + `", "messages": [{"role": "` + sealed + `"}]}`, "sops"},
		{"<<<<<<< HEAD\n" + sound + "=======\n" + sound + ">>>>>>> main\n", "f:1: a merge conflict marker"},
		{"<<<<<<< HEAD\r\n" + har("", ""), "f:1: a merge conflict marker"},
		{vcrpy("body: 'a\n<<<<<<< HEAD\n      b\n=======\n      c\n>>>>>>> main\n      d'", "content: y"), "f:4: a merge conflict marker"},
		{strings.Replace(httprr("\r\n"), "\n", "\n<<<<<<< HEAD\n", 1), "f:2: a merge conflict marker"},
		{"{\n<<<<<<< HEAD\n\"model\": \"m\"\n}", "f:2: a merge conflict marker"},
		{`{"messages": [{"role": "us`, "f:1: the JSON is cut short"},
		{"```json\n" + har("", "") + "\n```\n", "remove the Markdown fence"},
		{"// mine\n" + har("", ""), "remove the // comment"},
		{sound + sound, "f:10: a second cassette"},
		{"```yaml\n" + sound + "```\n", "remove the Markdown fence"},
	} {
		_, err := Parse("f", []byte(c[0]))
		assert.ErrorContains(t, err, c[1], "%q", c[0])
		assert.NotErrorIs(t, err, ErrNotCassette, "%q", c[0])
	}
}

func TestACutCassetteIsNeverAnotherKindOfFile(t *testing.T) {
	one := []Interaction{simple(question, answer)}
	for _, file := range []string{
		string(written(t, &Cassette{Interactions: one})), string(written(t, &Cassette{Interactions: one, Synthetic: true})),
		vcrpy("body: x", "content: y"), ruby("string: x"), har("", ""), samples()["vcrpy/json"], httprr("\r\n"), compress("gzip", har("", "")),
	} {
		for end := range file {
			_, err := Parse("f", []byte(file[:end]))
			require.NotErrorIs(t, err, ErrNotCassette, "%q", file[:end])
		}
	}
}

func TestAProjectsOwnFilesAreNotDamaged(t *testing.T) {
	for _, file := range []string{
		"resources:\n  requests:\n    cpu: {{ .Values.cpu }}\n{{- end }}\n",
		"requests: {{ .Values.requests | toYaml }}: x\n",
		"{\n  // the level\n  \"log\": {\"level\": 1},\n  \"entries\": [],\n}\n",
		"swagger: '2.0'\nresponses:\n  a: *undefined\n",
		`{"log": {"entries": [{"message": "started"}, "stopped"]}}`,
		`{"version": 1, "interactions": [{"user": "Hello"}]}`,
		"password: " + sealed + "\nsops:\n  mac: " + sealed + "\n",
		"password: !vault |\n  $ANSIBLE_VAULT;1.1;AES256\n  3132\n",
		"help: |\n  <<<<<<< HEAD\n  opens a conflict\n",
		"name: caf\xe9\n", "version: 2\n", "{}", "[]", "null", "{\"a\": 1}\n{\"a\": 2}\n", "{{ x }}", "a: [",
	} {
		_, err := Parse("f", []byte(file))
		assert.ErrorIs(t, err, ErrNotCassette, "%q", file)
	}
}

func TestABodyMayQuoteAConflict(t *testing.T) {
	const diff = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> main\n"
	for _, file := range []string{string(written(t, &Cassette{Interactions: []Interaction{simple("", diff)}})), httprr("\r\n" + diff)} {
		c, err := Parse("f", []byte(file))
		require.NoError(t, err)
		assert.Equal(t, diff, string(c.Interactions[0].Response.Body))
	}
}
