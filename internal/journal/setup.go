package journal

// The entries of a run's setup that more than one reader of logs relies on.
const (
	// SetupConfig is the path of the configuration.
	SetupConfig = "config"
	// SetupRepo is set for a run in the cloud, and for no other.
	SetupRepo = "repository"
)
