// Package secrets keeps keys out of prompts and logs.
package secrets

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/autocursor/autocursor/internal/lazy"
)

const hidden = "[secret]"

// minLength keeps values such as "1" or "ollama" from being masked wherever they occur.
const minLength = 8

// tokens are shapes that their issuers made recognisable. In a quoted string, one may follow a \n.
var tokens = lazy.MustCompile(`(\b|\\[nrt])(?:` + strings.Join([]string{
	`sk-(?:[a-z]+\d*-){0,3}[\w]{20}[\w-]*`, `sk-(?:proj|ant|or|svcacct|admin)-[\w-]{20,}`, `[sr]k_(?:live|test)_\w{16,}`, `AIza[\w-]{30,}`,
	`gh[pousr]_\w{30,}`, `github_pat_\w{30,}`, `glpat-[\w-]{20,}`, `xox[abeprs]-[\w-]{10,}`, `(?:AKIA|ASIA)[0-9A-Z]{16}\b`,
	`npm_[A-Za-z0-9]{36}`, `hf_[A-Za-z0-9]{30,}`, `pypi-Ag[\w-]{40,}`, `gsk_[A-Za-z0-9]{40,}`, `xai-[A-Za-z0-9]{40,}`, `(?:key|crsr)_[0-9a-f]{40,}`,
	`SG\.[\w-]{16,}\.[\w-]{16,}`, `whsec_[A-Za-z0-9]{24,}`, `shp(?:at|ss|ca)_[0-9a-f]{32}`, `do[opr]_v1_[0-9a-f]{64}`, `ya29\.[\w-]{30,}`, `GOCSPX-[\w-]{20,}`,
	`eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}`, `(?:bot)?\d{8,10}:AA[\w-]{30,}`,
}, "|") + `)`)

var (
	privateKey = lazy.MustCompile(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----|$)`)
	keyLine    = lazy.MustCompile(`[A-Za-z0-9+/]{60,}=*`)
)

// maxKeyBytes is more than any private key takes.
const maxKeyBytes = 16 << 10

// labelled finds a secret by what stands before it. The first group stays, and the second is the candidate.
var labelled = lazy.MustCompile(`(?i)(\bbearer +|\bauthorization: *(?:basic|token) +|` +
	`(?:api_?key|access_key|secret_key|secret|token|password|passwd)["']? *[=:] *["']?|hooks\.slack\.com/services/|discord\.com/api/webhooks/)([\w+/.~-]{16,}=*)`)

// Masker hides known keys and whatever looks like one.
type Masker struct{ known []string }

// New returns a Masker for the given values, by the name of their variable.
func New(known map[string]string) *Masker {
	return &Masker{slices.DeleteFunc(slices.Collect(maps.Values(known)), func(v string) bool { return len(v) < minLength })}
}

// minStart is how much of the start of a key is hidden even without the rest.
const minStart = 12

// MaskKnown hides only the keys that were given. It is quick, and leaves JSON valid.
func (m *Masker) MaskKnown(text string) string {
	var found []span
	for _, key := range m.known {
		found = append(found, spansOf(key, text)...)
	}
	if found == nil {
		return text
	}
	slices.SortFunc(found, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var b strings.Builder
	done := 0
	for _, s := range found {
		if s.start >= done { // else it overlaps the one before
			b.WriteString(text[done:s.start] + hidden)
		}
		done = max(done, s.end)
	}
	return b.String() + text[done:]
}

type span struct{ start, end int }

// spansOf also finds a key that is cut short, as in a reply that is still streaming.
func spansOf(key, text string) (found []span) {
	head := key
	if !strings.Contains(key, "://") { // an address begins like any other
		head = key[:min(len(key), minStart)]
	}
	for start := 0; ; start++ {
		i := strings.Index(text[start:], head)
		if i < 0 {
			return found
		}
		start += i
		n := len(head)
		for n < len(key) && start+n < len(text) && text[start+n] == key[n] {
			n++
		}
		found = append(found, span{start, start + n})
	}
}

// Mask returns text with every secret replaced by "[secret]".
func (m *Masker) Mask(text string) string {
	if len(text) < minLength {
		return text
	}
	text = privateKey.ReplaceAllStringFunc(m.MaskKnown(text), hidePrivateKey)
	text = tokens.ReplaceAllString(text, "${1}"+hidden)
	text = hideSettings(hideURLPasswords(text))
	return labelled.ReplaceAllStringFunc(text, func(match string) string {
		parts := labelled.FindStringSubmatch(match)
		if !looksRandom(parts[2]) {
			return match
		}
		return parts[1] + hidden
	})
}

// hidePrivateKey keeps what follows a header that is only quoted, or a key that was cut short.
func hidePrivateKey(block string) string {
	if len(block) <= maxKeyBytes && strings.Contains(block, "-----END ") && strings.HasSuffix(block, "-----") && keyLine.MatchString(block) {
		return hidden
	}
	return keyLine.ReplaceAllString(block, hidden)
}

// looksRandom tells a credential from code, such as `token = request.headers.get`.
func looksRandom(s string) bool {
	isDigit := func(c byte) bool { return c >= '0' && c <= '9' }
	changes := 0
	for i := 1; i < len(s); i++ {
		if isDigit(s[i]) != isDigit(s[i-1]) {
			changes++
		}
	}
	return changes >= 4
}
