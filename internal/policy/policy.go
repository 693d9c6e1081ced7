// Package policy guards the commands that are read from Cursor.
package policy

import (
	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/orchestrator"
)

// Policy rules on commands for one workspace.
type Policy struct {
	// Workspace is the project's folder, or "" if it is not known.
	Workspace string
}

// RuleOnCheck allows a plain test runner, or a script inside the workspace.
func (p Policy) RuleOnCheck(command string) (orchestrator.Permission, string) {
	if err := p.plainTestRun(command); err != nil {
		return orchestrator.Deny, err.Error()
	}
	return orchestrator.Allow, "it runs the project's tests"
}

// RuleOnApproval allows what would serve as a check, and asks about the rest.
func (p Policy) RuleOnApproval(a cursor.Approval) (orchestrator.Permission, string) {
	if a.Command == "" || a.Partial || p.plainTestRun(a.Command) != nil {
		return orchestrator.Ask, "it is not a plain test run"
	}
	return orchestrator.Allow, "it runs the project's tests"
}
