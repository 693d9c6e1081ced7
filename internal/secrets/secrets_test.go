package secrets

import (
	"strings"
	"testing"
)

// random makes up the body of a token, so that no scanner finds one in this file.
func random(n int) string { return strings.Repeat("a1B2c3Xy", n)[:n] }

func TestTokensAreMasked(t *testing.T) {
	for _, token := range []string{
		"sk-" + random(48), "sk-proj-a_b-" + random(100), "sk-ant-api03-" + random(95), "sk-or-v1-" + random(64), "AIza" + random(35),
		"ghp_" + random(36), "github_pat_" + random(82), "glpat-" + random(20), "xoxb-123-" + random(24), "sk_live_" + random(24),
		"AKIA" + strings.ToUpper(random(16)), "npm_" + random(36), "hf_" + random(34), "pypi-Ag" + random(60), "gsk_" + random(52),
		"key_" + strings.Repeat("0f", 32), "123456789:AA" + random(33), "eyJ" + random(20) + ".eyJ" + random(30) + "." + random(43),
		"-----BEGIN RSA PRIVATE KEY-----\n" + random(64) + "\nabc=\n-----END RSA PRIVATE KEY-----",
	} {
		for _, around := range []string{"%", "use % here", `KEY="%"`, `'one\n%'`} {
			if got, want := New(nil).Mask(strings.Replace(around, "%", token, 1)), strings.Replace(around, "%", hidden, 1); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	}
}

func TestSecretsAreFoundByTheirSurroundings(t *testing.T) {
	for _, around := range []string{
		"Authorization: Bearer %", "DB_PASSWORD=%", "api_key   = '%'", `{"accessToken": "%"}`, "postgres://app:%@db/shop",
		"-----BEGIN PRIVATE KEY-----\n%\n…\n1 failed in 0.1s",
	} {
		if got, want := New(nil).Mask(strings.Replace(around, "%", random(64), 1)), strings.Replace(around, "%", hidden, 1); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestKnownKeysAreMaskedWhateverTheirShape(t *testing.T) {
	m := New(map[string]string{"A": "plain words", "B": "plain words and more", "C": "ollama"})
	if got := m.Mask("plain words and more, plain words, ollama"); got != "[secret], [secret], ollama" {
		t.Errorf("got %q", got)
	}
}

func TestOrdinaryTextIsLeftAlone(t *testing.T) {
	for _, text := range []string{
		"commit 3f786850e387550fdab836ed7e6dc881de23001b",
		"sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
		"id 123e4567-e89b-12d3-a456-426614174000",
		"token = request.headers.get_authorization()",
		`api_key = os.environ["OPENAI_API_KEY"]`,
		"task-list-with-a-rather_long_name_in_the_middle and sk-learn",
		"pypi-publish-workflow-for-all-the-packages-of-the-project",
		"postgres://postgres:postgres@localhost/test",
		"E  assert pem.startswith('-----BEGIN PRIVATE KEY-----')\n1 failed, 2 passed in 0.1s",
	} {
		if got := New(nil).Mask(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func BenchmarkMaskAMegabyte(b *testing.B) {
	m, text := New(nil), strings.Repeat("tests/test_cart.py::test_total PASSED [ 50%]\n", 1<<20/45)
	for b.Loop() {
		m.Mask(text)
	}
}

func TestPasswordsThatPeopleChoose(t *testing.T) {
	for around, secret := range map[string]string{
		"DB_PASSWORD=% next": "correct-horse-battery", "DB_PASSWORD=%": "hunter2pw;sudo&(x)|<y>", `+export JWT_SECRET="%"`: "two plain words", "  MYSQL_PASSWORD: %": "hunter2pw",
		"postgres://app:%@db": "hunter2pw", "redis://:%@cache:6379": "p@ssw0rd", "SENDGRID_KEY=%": "SG." + random(12), "use %": "SG." + random(22) + "." + random(43),
	} {
		if got, want := New(nil).Mask(strings.Replace(around, "%", secret, 1)), strings.Replace(around, "%", hidden, 1); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	for _, text := range []string{
		`password = "secret"`, `login(password="wrong-password")`, "sort_key=name", "SORT_KEY=created_at", "DB_PASSWORD=$DB_PASSWORD", "SECRET_KEY=test-secret pytest",
		`API_TOKEN=os.environ["T"]`, "SECRET_KEY: process.env.SECRET_KEY,", "PASSWORD_MIN_LENGTH=12345678", "http://user:pass@example.com", "postgres://app:${PW}@db",
	} {
		if got := New(nil).Mask(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestFilesThatHoldSecrets(t *testing.T) {
	for name, want := range map[string]bool{
		".envrc": true, "deploy/prod.env": true, "a/.env.local": true, ".npmrc": true, "config/secrets.yml": true, "tls.key": true,
		".env.example": false, "sample.env": false, "env.py": false, "src/vite.env.d.ts": false, "secrets.go": false,
	} {
		if InFile(name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
}

func TestTheStartOfAKeyIsHiddenToo(t *testing.T) {
	m := New(map[string]string{"KEY": "plainvaluexyzabcdefgh"})
	if got := m.MaskKnown("It is plainvaluexyzabc"); got != "It is "+hidden || m.Mask("a plain value") != "a plain value" {
		t.Errorf("got %q", got)
	}
}
