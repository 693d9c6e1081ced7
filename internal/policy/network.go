package policy

import (
	"maps"
	"path"
	"slices"
	"strings"
)

var (
	localURL = pattern(`(?:https?://)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])(?::\d+)?(?:[/?].*)?`)
	// plainCurl leaves out the flags that read settings, change the route or write elsewhere.
	plainCurl = pattern(`-[sSfiIvLkXHdFowmuOGNbq46]|--(?:silent|show-error|fail.*|include|head|verbose|location|insecure|request|header|data.*|json|form|output|write-out|max-time|connect-timeout|retry.*|compressed|user)`)
	plainWget = pattern(`-[qOS]|--(?:quiet|spider|output-document|timeout|tries)`)
)

// download allows requests to a server on this machine, such as the one being built.
func (s *shell) download(c call) *stream {
	valued, plain, output := "-X -H -d -F -T -o -w -m -u -b --request --header --data --data-raw --data-binary --data-urlencode --json --form --upload-file --output --write-out --max-time --connect-timeout --retry --retry-delay --user", plainCurl, "-o --output"
	if c.name == "wget" {
		valued, plain, output = "-O -P --output-document --post-file", plainWget, "-O -P --output-document"
	}
	o, content := parse(c.args, valued, false), stream{unknown, true}
	for _, flag := range slices.Sorted(maps.Keys(o.flags)) {
		if !plain.MatchString(flag) {
			s.ask("%s %s is not known to be safe", c.name, flag)
		}
		for _, value := range o.flags[flag] {
			if at := strings.IndexAny(value, "@<"); at == 0 || at > 0 && (value[at-1] == '=' || flag == "--data-urlencode") {
				name, _, _ := strings.Cut(value[at+1:], ";")
				s.read(name)
			}
		}
	}
	each(o.values("-T --upload-file --post-file"), s.read)
	for _, name := range o.values(output) {
		if name != "-" {
			s.write(name)
			s.record(name, content)
		}
	}
	for _, url := range o.operands {
		if strings.HasPrefix(url, "file:") {
			s.guardSecret(pathIn(url))
		}
		if !localURL.MatchString(url) || isUnknown(url) {
			s.ask("it contacts %s", url)
		}
		if c.name == "curl" && o.has("-O") || c.name == "wget" && !o.has("-O --spider") {
			s.write(path.Base(url))
			s.record(path.Base(url), content)
		}
	}
	return &content
}
