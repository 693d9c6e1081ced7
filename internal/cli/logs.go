package cli

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/autocursor/autocursor/internal/config"
	"github.com/autocursor/autocursor/internal/journal"
)

// FindLog returns the log that args names, by its path or its run's name, or else the latest.
func (a *App) FindLog(args []string) (string, error) {
	runs, err := a.Registry()
	if err != nil {
		return "", err
	}
	if len(args) == 0 {
		if latest, ok := runs.Latest(); ok {
			return latest.Log, nil
		}
		if logs := a.logsBesideConfig(); len(logs) > 0 {
			return logs[len(logs)-1], nil
		}
		return "", BadInputf("there has been no run yet: start one with `autocursor run`, or name a log")
	}
	if _, err := os.Stat(args[0]); !errors.Is(err, fs.ErrNotExist) {
		return filepath.Abs(args[0])
	}
	entries, _ := runs.Entries() // without them, the name is simply not known
	logs := a.logsBesideConfig()
	for _, e := range entries {
		logs = append(logs, e.Log)
	}
	if i := slices.IndexFunc(logs, func(log string) bool { return journal.NameOf(log) == args[0] || filepath.Base(log) == args[0] }); i >= 0 {
		return logs[i], nil
	}
	return "", BadInputf("there is no log %s: leave it out for the latest run", args[0])
}

// logsBesideConfig finds logs that were put there from elsewhere, the one written last at the end.
func (a *App) logsBesideConfig() []string {
	cfg, err := config.Load(config.Options{Path: a.ConfigPath, Lenient: true})
	if err != nil {
		return nil
	}
	return journal.LogsIn(cfg.OutputRoot(""))
}
