package policy

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	// nowhere stands for a workspace that is not known: only relative paths lead into it.
	nowhere = "/(unknown)/workspace"
	// scratch stands for what mktemp makes.
	scratch    = "/tmp/(mktemp)"
	maxMatches = 2000
)

var (
	drive         = regexp.MustCompile(`^[A-Za-z]:`)
	cmdVariable   = regexp.MustCompile(`%[A-Za-z]\w{2,}%`)
	harmlessSink  = pattern(`/dev/(?:null|stdout|stderr|stdin|tty|fd/\d+)|(?i:nul)`)
	temporaryPath = pattern(`(?:/private)?(?:/tmp|/var/tmp)/.+`)
	systemPath    = pattern(`/(?:usr|bin|sbin|lib\w*|opt|sys|nix/store|System|Library/(?:Developer|Java|Frameworks))(?:/.*)?|(?:/private)?/etc/(?:[\w-]*release|hosts|hostname|issue|resolv.conf|timezone|shells|debian_version)|` +
		`/proc/(?:\w+info|version|loadavg|uptime)|/dev/(?:u?random|zero)`)
	libraryPath = pattern(`(?:go|\.cargo/(?:registry|bin)|\.rustup|\.m2/repository|\.gradle/caches|\.nuget/packages|\.nvm|\.pyenv|\.rbenv|\.local/(?:lib|bin)|\.cursor/(?:plans|projects))(?:/.*)?`)
	secretPath  = regexp.MustCompile(`(?i)(?:^|/)(?:\.ssh|\.aws|\.gnupg|\.azure|\.kube|\.password-store|\.docker/config\.json|\.config/(?:gcloud|gh|op|autocursor|cursor|google-chrome|chromium)|\.mozilla|keychains|keyrings|` +
		`[._]netrc|\.pgpass|\.pypirc|\.git-credentials|\.vault-token|\.\w+_history|\.env(?:\.[\w.-]+)?$|\.envrc|id_(?:rsa|dsa|ecdsa|ed25519)|\.?credentials(?:\.(?:json|toml|ya?ml))?$|\.?secrets?\.(?:json|toml|ya?ml|env)|` +
		`service[_-]?account[\w-]*\.json|[^/]+\.(?:pem|key|p12|pfx|jks|keystore|kdbx|tfstate)$|etc/(?:g?shadow-?|sudoers[.\w]*|ssh|ssl/private)|proc/.*/(?:environ|mem)|run/secrets)(?:/|$)`)
	homeSecret  = pattern(`\.npmrc|\.yarnrc.*|\.m2/settings.xml|\.gradle/gradle.properties|\.docker|\.terraform\.d/.*`)
	sampleFile  = regexp.MustCompile(`(?i)\.env[\w.-]*\.(?:example|sample|template|dist|defaults)$`)
	secretNames = strings.Fields(".env .env.local .env.production .ssh .aws .gnupg .kube .netrc .git-credentials id_rsa id_ed25519")
	// steersTools are files whose content decides what Cursor or git may run.
	steersTools = pattern(`(?i)\.cursor/(?:mcp|hooks|cli|permissions|sandbox)\.json|\.autocursor(?:/.*)?`)
)

// places are the folders that paths are measured against, with links resolved.
type places struct{ root, home string }

func homeDir() string {
	if home, err := os.UserHomeDir(); err == nil {
		return filepath.ToSlash(home)
	}
	return "/(unknown)/home"
}

func newPlaces(workspace string) places {
	p := places{root: nowhere}
	p.home = p.locate("/", homeDir(), true)
	if full, err := filepath.Abs(workspace); workspace != "" && err == nil {
		p.root = p.locate("/", filepath.ToSlash(full), true)
	}
	return p
}

func isAbsolute(name string) bool { return path.IsAbs(name) || drive.MatchString(name) }

// locate resolves name one part at a time, as the system does, so that link/.. is the parent of the link's target.
func (p places) locate(dir, name string, followLast bool) string {
	if !isAbsolute(name) {
		name = dir + "/" + name
	}
	if isUnknown(name) || cmdVariable.MatchString(name) || len(name) > 4096 {
		return unknown
	}
	if clean := path.Clean(name); !strings.Contains(name, "..") && (strings.HasPrefix(clean, "/dev/") || strings.HasPrefix(clean, "/proc/") || systemFile(clean)) {
		return clean // these links would be resolved for us, not for the command
	}
	at, parts := "/", strings.Split(name, "/")
	if drive.MatchString(name) {
		at, parts = strings.ToUpper(name[:2]), strings.Split(name[2:], "/")
	}
	for i, links := 0, 0; i < len(parts); i++ {
		if isGlob(parts[i]) && parts[i][0] == '.' && i < len(parts)-1 && matches(parts[i], "..") {
			parts[i] = ".."
		}
		if parts[i] == ".." && (strings.HasSuffix(at, somewhere) || drive.MatchString(at) && len(at) == 2) {
			return unknown
		}
		next := path.Join(at, parts[i])
		if target, err := os.Readlink(next); err == nil && (followLast || i < len(parts)-1) {
			if links++; links > 40 || strings.HasPrefix(next, "/proc/") {
				return unknown
			}
			if target = filepath.ToSlash(target); drive.MatchString(target) {
				next, target = strings.ToUpper(target[:2]), target[2:]
			} else if next = at; path.IsAbs(target) {
				next = "/"
			}
			parts = slices.Insert(parts, i+1, strings.Split(target, "/")...)
		}
		at = next
	}
	return at
}

func systemFile(name string) bool { return path.Dir(name) == "/etc" && systemPath.MatchString(name) }

func isGlob(name string) bool { return strings.ContainsAny(name, "*?[") }

func matches(glob, name string) bool {
	ok, err := path.Match(strings.ReplaceAll(glob, "[!", "[^"), name)
	return ok || err != nil && strings.Contains(glob, "[:")
}

// under returns full relative to dir, if it lies there.
func under(dir, full string) (string, bool) {
	if full == dir {
		return ".", true
	}
	return strings.CutPrefix(full, strings.TrimSuffix(dir, "/")+"/")
}

// inside does not take the whole of a workspace that is the home folder, or holds it, for a project.
func (p places) inside(full string) bool {
	_, ok := under(p.root, full)
	_, tooWide := under(p.root, p.home)
	return ok && (!tooWide || p.root == p.home && !strings.HasPrefix(full, p.home+"/."))
}

// targets returns all that name may be: from each folder that the shell may be in, and with patterns matched.
func (s *shell) targets(name string, followLast bool) []string {
	var all []string
	for _, dir := range s.dirs {
		full := s.locate(dir, name, followLast)
		all = append(all, full)
		if !isGlob(name) || full == unknown {
			continue
		}
		for _, match := range s.glob(dir, name) {
			all = append(all, s.locate(dir, match, followLast))
		}
	}
	return all
}

func (s *shell) glob(dir, name string) []string {
	found := []string{dir}
	if isAbsolute(name) {
		found = []string{""}
	}
	for part := range strings.SplitSeq(name, "/") {
		var next []string
		for _, at := range found {
			if !isGlob(part) {
				next = append(next, strings.TrimPrefix(at+"/"+part, "//"))
				continue
			}
			s.steps++
			entries, _ := os.ReadDir(at + "/") // what cannot be listed matches nothing
			for _, e := range entries {
				if matches(part, e.Name()) && (part[0] == '.' || e.Name()[0] != '.') {
					next = append(next, at+"/"+e.Name())
				}
			}
		}
		if found = next; len(found) > maxMatches || s.steps > maxSteps {
			return []string{unknown}
		}
		if len(found) == 1 && found[0] == "/" {
			found[0] = ""
		} else if len(found) == 1 && found[0] == "/"+part && drive.MatchString(part) {
			found[0] = part
		}
	}
	return found
}

func (p places) isSecret(full string) bool {
	rel, inWorkspace := under(p.root, full)
	if inHome, ok := under(p.home, full); ok && homeSecret.MatchString(inHome) {
		return true
	}
	if !inWorkspace {
		rel = full
	}
	if sampleFile.MatchString(rel) {
		return false
	}
	for part := range strings.SplitSeq(rel, "/") {
		if isGlob(part) && strings.Trim(part, "*?.") != "" || strings.HasPrefix(part, ".") && isGlob(part) {
			if slices.ContainsFunc(secretNames, func(name string) bool { return matches(part, name) }) {
				return true
			}
		}
	}
	return secretPath.MatchString(rel)
}

// isTemporary wants the path spelled out: ../x is a neighbour of the workspace, even in /tmp.
func (s *shell) isTemporary(name, full string) bool {
	if !temporaryPath.MatchString(full) || !temporaryPath.MatchString(name) || strings.Contains(name, "..") || isGlob(full) {
		return false
	}
	for _, kept := range []string{s.root, s.home} {
		_, holds := under(full, kept)
		_, beside := under(path.Dir(kept), full)
		if _, within := under(kept, full); holds || within || beside && temporaryPath.MatchString(path.Dir(kept)) {
			return false
		}
	}
	return true
}

func (s *shell) isLibrary(full string) bool {
	rel, inHome := under(s.home, full)
	return systemPath.MatchString(full) || inHome && libraryPath.MatchString(rel)
}

func (s *shell) guardSecret(name string) {
	if s.isSecret(path.Clean(name)) || slices.ContainsFunc(s.targets(name, true), s.isSecret) {
		s.deny("it reads %s, which holds secrets", name)
	}
}

func (s *shell) read(name string) {
	if name == "-" || harmlessSink.MatchString(name) {
		return
	}
	s.guardSecret(name)
	for _, full := range s.targets(name, true) {
		_, holdsHome := under(full, s.home)
		switch {
		case s.inside(full) || s.isLibrary(full) || s.isTemporary(name, full):
		case full == unknown:
			s.ask("which file it reads is only known once it runs")
		case holdsHome:
			s.deny("it reads all of %s, secrets included", name)
		default:
			s.ask("it reads %s, outside the workspace", name)
		}
	}
}

// mention rules on an argument that a tool may read or write.
func (s *shell) mention(name string) {
	if harmlessSink.MatchString(name) {
		return
	}
	if strings.ContainsAny(name, "/*?") || strings.HasPrefix(name, ".") {
		s.guardSecret(name)
	}
	for _, full := range s.targets(name, true) {
		if full == unknown {
			s.ask("an argument is only known once it runs")
		} else if rel, _ := under(s.root, full); !s.inside(full) && !s.isTemporary(name, full) || inGitFolder(rel) {
			s.ask("it works on %s, which is not among the project's files", name)
		}
	}
}

func inGitFolder(rel string) bool {
	return slices.ContainsFunc(strings.Split(strings.ToLower(rel), "/"), func(part string) bool {
		return part == ".git" || strings.HasPrefix(part, ".") && matches(part, ".git")
	})
}

func (s *shell) write(name string) {
	if harmlessSink.MatchString(name) {
		return
	}
	for _, full := range s.targets(name, true) {
		rel, _ := under(s.root, full)
		switch {
		case s.isTemporary(name, full):
		case !s.inside(full):
			s.outside("changes", name, full)
		case inGitFolder(rel) || steersTools.MatchString(rel):
			s.ask("it changes %s, which steers git or Cursor", name)
		case s.isSecret(full) && exists(full):
			s.ask("it changes %s, which no checkpoint may hold", name)
		}
	}
}

func (s *shell) outside(verb, name, full string) {
	switch {
	case full == unknown:
		s.ask("what it %s is only known once it runs", verb)
	case s.root == nowhere && isAbsolute(name) && strings.HasPrefix(full, s.home+"/") && !strings.HasPrefix(full, s.home+"/."):
		s.ask("it %s %s, and the workspace is not known", verb, name)
	default:
		s.deny("it %s %s, outside the workspace", verb, name)
	}
}

func (s *shell) remove(name string) {
	for _, full := range s.targets(name, false) {
		rel, _ := under(s.root, full)
		_, ours := s.written[full]
		switch {
		case full == s.root:
			s.deny("it removes the workspace itself")
		case strings.HasPrefix(full, scratch):
		case s.isTemporary(name, full):
			if !ours && !s.made[full] || exists(full) {
				s.ask("it removes %s, outside the workspace", name)
			}
		case !s.inside(full):
			s.outside("removes", name, full)
		case rel == ".git/index.lock":
			s.ask("it removes git's lock")
		case inGitFolder(rel):
			s.deny("it removes the history in %s", name)
		case strings.Trim(rel, "*?./"+somewhere) == "" && rel != somewhere:
			s.ask("it empties the workspace")
		case s.isSecret(full) || steersTools.MatchString(rel):
			s.ask("it removes %s, which no checkpoint may hold", name)
		}
	}
}

func exists(full string) bool {
	_, err := os.Lstat(full)
	return err == nil
}

// record remembers what the line writes, in case it goes on to run it.
func (s *shell) record(name string, content stream) {
	if full := s.locate(s.dirs[0], name, true); !harmlessSink.MatchString(full) {
		s.written[full] = s.written[full].plus(content)
	}
}

func (s *shell) content(name string) stream {
	if content, ok := s.written[s.locate(s.dirs[0], name, true)]; ok {
		return content
	}
	return stream{text: unknown, downloaded: name == fetched}
}

// moveTo changes folder. It reports whether that is sure to work.
func (s *shell) moveTo(name string) bool {
	sure := true
	for i, dir := range s.dirs {
		full := s.locate(dir, name, true)
		// The shell's cd takes .. before links, and other programs after.
		if strings.Contains(name, "..") && !isAbsolute(name) && full != s.locate("/", path.Join(dir, name), true) {
			full = unknown
		}
		if isGlob(name) && slices.ContainsFunc(s.targets(name, true), func(t string) bool { return !s.inside(t) }) {
			full = unknown
		}
		info, err := os.Stat(full)
		sure = sure && (err == nil && info.IsDir() || s.made[full] || full == s.root || full == scratch)
		s.dirs[i] = full
	}
	return sure
}

// atWork is for programs that act on the folder they are started in.
func (s *shell) atWork(name string) {
	if dir := s.dirs[0]; !s.inside(dir) && !strings.HasPrefix(dir, scratch) {
		s.ask("it runs %s outside the workspace", name)
	}
}
