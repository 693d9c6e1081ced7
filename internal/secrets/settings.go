package secrets

import (
	"path"
	"strings"

	"github.com/autocursor/autocursor/internal/lazy"
)

var (
	urlPassword = lazy.MustCompile(`://([^\s:/@"']*):([^\s/"']+)@`)
	// setting is a variable as the environment, a .env file or a Compose file has it. Code puts spaces around its =.
	setting = lazy.MustCompile(`\b([A-Z0-9_]*(?:PASSWORD|PASSWD|PASSPHRASE|SECRET|TOKEN|APIKEY|_PASS|_PWD|_KEY|_KEY_BASE))(=|["']?: +)("[^"\n]*"|'[^'\n]*'|[^\s"'\\` + "`" + `]+)`)
	// secretKey tells API_KEY from SORT_KEY.
	secretKey = lazy.MustCompile(`(?:API|SECRET|ACCESS|PRIVATE|SIGNING|ENCRYPTION|MASTER|LICENSE|AUTH|APP)_KEY$`)
	// standIn is a reference to a secret, or a word that samples and tests use for one.
	standIn = lazy.MustCompile(`(?i)^[$%{<\[*/~]|^(?:test|dummy|fake|example|sample|change[_-]?(?:me|this)|your|xxx|placeholder)|^(?:my)?(?:pass|passwd|password|pwd?|secret|postgres|root|admin|guest|bar|undefined|required)$`)
	code    = lazy.MustCompile(`^[A-Za-z_][\w.]*[(\[]|^[A-Z_]+[,;)]*$|^[a-z_]+(?:\.[A-Za-z_]+)+[,;)]*$|^[A-Za-z_]+[,)]+$`)

	secretFile = lazy.MustCompile(`(?i)^(?:\.env(?:rc)?(?:[._-].*)?|.*\.env|.*\.env\.(?:local|dev\w*|prod\w*|staging)|\.flaskenv|\.dev\.vars|[._]netrc|\.npmrc|\.pypirc|\.pgpass|\.htpasswd|\.git-credentials|id_(?:rsa|dsa|ecdsa|ed25519)|` +
		`\.?(?:secrets?|credentials|service[_-]?account[\w-]*)\.(?:json|toml|ya?ml)|credentials|.*\.(?:pem|key|tfvars|tfstate))$`)
	sampleFile = lazy.MustCompile(`(?i)(?:^|[._-])(?:example|sample|template|dist|defaults)(?:\.env)?$`)
)

// InFile reports whether the file at a slash-separated path is of a kind that holds secrets, such as .env.
func InFile(name string) bool {
	return secretFile.MatchString(path.Base(name)) && !sampleFile.MatchString(path.Base(name))
}

func hideURLPasswords(text string) string {
	return urlPassword.ReplaceAllStringFunc(text, func(match string) string {
		parts := urlPassword.FindStringSubmatch(match)
		if user, password := parts[1], parts[2]; password == user || len(password) < 4 || isStandIn(password) {
			return match
		}
		return "://" + parts[1] + ":" + hidden + "@"
	})
}

func hideSettings(text string) string {
	if !strings.Contains(text, "PASS") && !strings.Contains(text, "KEY") && !strings.Contains(text, "SECRET") && !strings.Contains(text, "TOKEN") && !strings.Contains(text, "_PWD") {
		return text
	}
	return setting.ReplaceAllStringFunc(text, func(match string) string {
		parts := setting.FindStringSubmatch(match)
		name, sign, value := parts[1], parts[2], strings.Trim(parts[3], `"'`)
		switch {
		case len(value) < minLength, isStandIn(value), value == parts[3] && code.MatchString(value):
			return match
		case strings.HasSuffix(name, "_KEY") && !secretKey.MatchString(name) && !looksRandom(value):
			return match
		case sign != "=" && !strings.ContainsAny(value, "0123456789-"): // a type, or a sentence about the variable
			return match
		}
		return name + sign + strings.Replace(parts[3], value, hidden, 1)
	})
}

func isStandIn(value string) bool {
	return standIn.MatchString(value) && (!looksRandom(value) || strings.HasPrefix(value, "$"))
}
