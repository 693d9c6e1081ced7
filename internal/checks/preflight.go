package checks

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Absent is a program that a check names and that cannot be found.
type Absent struct {
	Program string
	// MayAppear means that the agent could well create or install it within the project.
	MayAppear bool
}

var (
	builtins = strings.Fields(`. : [ alias break builtin command continue echo eval exec exit false kill printf pwd read return set shift
		shopt test time trap true type ulimit umask unset wait bg fg jobs disown hash getopts mapfile readarray dirs popd unalias times`)
	// movers change where later programs are found.
	movers = strings.Fields(`. source cd pushd eval`)
	// installs are words by which one part of a line may bring the program of the next.
	installs     = strings.Fields(`install ci add sync`)
	projectTools = strings.Fields(`python pip pytest tox nox coverage ruff mypy flake8 black pylint pyright flask django-admin behave
		jest vitest mocha eslint prettier tsc tsx playwright cypress`)
)

// Preflight looks for the programs of a check without running it. The error is for a line that no shell could run.
func (p Process) Preflight(ctx context.Context, command string) ([]Absent, error) {
	if runtime.GOOS == "windows" {
		return nil, nil // cmd's syntax and built-in commands are its own
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return nil, fmt.Errorf("it is not a valid shell line (%w)", err)
	}
	path, _ := p.searchPath(ctx, command)
	var absent []Absent
	certain, installed := true, false
	syntax.Walk(file, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.FuncDecl, *syntax.DeclClause, *syntax.IfClause:
			certain = false
		case *syntax.BinaryCmd:
			certain = certain && n.Op != syntax.OrStmt
		case *syntax.CallExpr:
			program := ""
			if len(n.Args) > 0 {
				program = n.Args[0].Lit()
			}
			setsPath := slices.ContainsFunc(n.Assigns, func(a *syntax.Assign) bool { return a.Name != nil && a.Name.Value == "PATH" })
			certain = certain && !setsPath && !slices.Contains(movers, program)
			if certain && program != "" && !strings.HasPrefix(program, "~") && !slices.Contains(builtins, program) && !p.finds(program, path) {
				inProject := strings.Contains(program, "/") && !filepath.IsAbs(program)
				absent = append(absent, Absent{program, inProject || installed || slices.Contains(projectTools, program)})
			}
			installed = installed || slices.ContainsFunc(n.Args, func(w *syntax.Word) bool { return slices.Contains(installs, w.Lit()) })
		}
		return certain
	})
	return absent, nil
}

func (p Process) finds(program string, path []string) bool {
	switch {
	case filepath.IsAbs(program):
		path = []string{""}
	case strings.Contains(program, "/"):
		path = []string{p.Dir}
	}
	return slices.ContainsFunc(path, func(dir string) bool {
		_, err := exec.LookPath(filepath.Join(dir, program))
		return err == nil
	})
}
