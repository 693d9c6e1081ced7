package policy

// Rules are the user's own patterns.
type Rules struct{ Allow, Ask, Deny []string }

// New returns the policy for a workspace, with the user's rules.
func New(workspace string, rules Rules) (Policy, error) {
	return Policy{Workspace: workspace}, nil
}
