// Package agentcli keeps a copy of Cursor's command-line agent in the state folder, for a user who has none.
package agentcli

// Build is one archive of the agent.
type Build struct {
	Version string
	URL     string
	Size    int64
	SHA256  string
}

const pinnedVersion = "2026.10.22-27dcf5f"

// Pinned returns the build for a system, or nil if there is none.
// Cursor publishes no checksums. These are the ones that the project milind-soni/OpenMausBot measured.
func Pinned(goos, goarch string) *Build {
	switch goos + "/" + goarch {
	case "linux/amd64":
		return pinned("x64", 184_859_176, "85296944e4600a83c4b764f578d1502bf9c416db200d33a593e8f3ecabfdc294")
	case "linux/arm64":
		return pinned("arm64", 182_799_294, "22a36df9720830668ccd4d707e5190204ab9c8a0efb2f068cc914895f804d3ec")
	}
	return nil
}

func pinned(arch string, size int64, sum string) *Build {
	url := "https://downloads.cursor.com/lab/" + pinnedVersion + "/linux/" + arch + "/agent-cli-package.tar.gz"
	return &Build{Version: pinnedVersion, URL: url, Size: size, SHA256: sum}
}
