package policy

import "strings"

// Version managers keep their scripts outside the workspace, and all that those do is choose a toolchain.
var (
	condaFolder      = `(?:opt/)?(?:(?:mini|ana)?conda|miniforge|mambaforge)\d?/(?:etc/profile\.d/(?:conda|mamba)\.sh|bin/activate)`
	homeActivation   = pattern(`\.(?:config/)?nvm/nvm\.sh|\.cargo/env|\.sdkman/bin/sdkman-init\.sh|\.asdf/asdf\.sh|\.[gr]vm/scripts/[gr]vm|\.ghcup/env|\.deno/env|\.local/bin/env|(?:\.virtualenvs|\.venvs|\.pyenv/versions)/[\w.-]+/bin/activate|` + condaFolder)
	systemActivation = pattern(`/(?:usr/local|opt/homebrew)/(?:opt/)?nvm/nvm\.sh|/usr/share/nvm/init-nvm\.sh|/usr/local/cargo/env|/` + condaFolder)
	choosesToolchain = pattern(`nvm (?:use|current|which)(?: --silent| --lts| lts/\S+| [\w.]+)*|fnm use(?: [\w.]+)?|sdk (?:use \w+ [\w.-]+|env|current)|(?:pyenv|rbenv) (?:shell|local|activate)(?: [\w.-]+)?|(?:conda|mamba) (?:activate(?: [\w.-]+)?|deactivate)`)
	printsActivation = pattern(`(?:pyenv|rbenv|nodenv) (?:init|virtualenv-init)(?: -| --path| bash| zsh)+|conda shell\.\w+ hook|fnm env(?: --use-on-cd)?`)
	managerFolders   = map[string]string{"NVM_DIR": ".nvm", "SDKMAN_DIR": ".sdkman", "PYENV_ROOT": ".pyenv", "CARGO_HOME": ".cargo"}
)

// activates reports whether name is a version manager's script, as it was installed.
func (s *shell) activates(name string) bool {
	_, fresh := s.written[s.locate(s.dirs[0], name, true)]
	rel, inHome := under(s.home, name)
	return !fresh && !strings.Contains(name, "..") && (inHome && homeActivation.MatchString(rel) || systemActivation.MatchString(name))
}

// manager knows the commands by which a version manager sets up the shell, and returns what they print.
func manager(c call) (stream, bool) {
	line := c.String()
	if line == "conda info --base" {
		return stream{text: "/opt/conda"}, true
	}
	return stream{}, choosesToolchain.MatchString(line) || printsActivation.MatchString(line)
}
