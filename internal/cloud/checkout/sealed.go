package checkout

import (
	"encoding/base64"
	"os"

	"github.com/autocursor/autocursor/internal/cloud"
	"github.com/autocursor/autocursor/internal/workspace/git"
)

// Sealed is the origin of a clone that a server makes for somebody else, with their token. Git then has none of the
// server's settings or credentials, contacts nothing but address, and writes a link as a plain file.
func Sealed(repo cloud.Repo, branch, address, token string) Origin {
	return Origin{Repo: repo, Branch: branch, url: address, token: token}
}

func (o Origin) isSealed() bool { return o.token != "" }

// gitIn returns the git of a clone of the origin.
func (o Origin) gitIn(dir string) git.Runner {
	if !o.isSealed() {
		return gitIn(dir)
	}
	// In the environment, the token is neither on the disk nor in the list of processes.
	header := "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte("x-access-token:"+o.token))
	return gitIn(dir).WithEnv(git.NoUserSettings...).
		WithEnv("HOME="+os.DevNull, "GIT_ASKPASS=", "SSH_ASKPASS=", "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=http."+o.url+".extraHeader", "GIT_CONFIG_VALUE_0="+header).
		WithConfig("core.symlinks=false", "http.followRedirects=false")
}
