package txt

import (
	"crypto/sha256"
	"fmt"
	"regexp"
)

// credential matches a token, a private key, the password in a URL, and a value after a key such as password or a SAS
// URL's sig. Its groups are the parts around the secret. None of them matches what Hide returns.
var credential = regexp.MustCompile(secret.String() + `|-----BEGIN [A-Z ]*PRIVATE KEY-----[^"]*|(://[^\s/:@\[]+:)[^\s/@\[]+(@)|` +
	`((?i:\bsig|password|passwd|pwd|secret|token|(?:api|account|access|private)[-_]?key|connection[-_]?string)=)[^\s"',;&\[]{6,}`)

// IsHidden reports whether a text is a digest from Hide.
var IsHidden = regexp.MustCompile(`^\[hidden:[0-9a-f]{16}\]$`).MatchString

// Hide replaces a text with a digest, which still shows whether two texts are the same. Hiding it again changes nothing.
func Hide(text string) string {
	if text == "" || IsHidden(text) {
		return text
	}
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("[hidden:%x]", sum[:8])
}

// Redact hides the parts of a text that look like credentials.
func Redact(text string) string {
	return credential.ReplaceAllStringFunc(text, func(found string) string {
		around := credential.FindStringSubmatch(found)
		return around[1] + around[3] + Hide(found) + around[2]
	})
}

// HasCredential reports whether Redact would hide anything.
func HasCredential(text string) bool { return credential.MatchString(text) }
