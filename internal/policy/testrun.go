package policy

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

var (
	wrapper = regexp.MustCompile(`^(?:(?:uv|poetry|pipenv|pdm|hatch) run|bundle exec|npx|pnpm exec|bunx)(?: |$)`)
	runner  = regexp.MustCompile(`^(?:pytest|py\.test|tox|nox|jest|vitest|mocha|ava|rspec|phpunit|ctest|bats|prove|` +
		`(?:python[\d.]*|py|coverage run)(?: -[uB])? (?:-m (?:pytest|unittest|doctest|tox)|manage\.py test)|node --test|playwright test|cargo nextest run|` +
		`(?:go|cargo|dotnet|deno|bun|mix|swift|flutter|dart|zig build|rake|just|sbt) test|make (?:test|check)[\w-]*$|` +
		`(?:npm|yarn|pnpm|bun)(?: run)? test(?::[\w:-]+)?|(?:mvnw?|gradlew?)(?: -[\w-]+| clean)* (?:test|verify|check))(?: |$)`)
	interpreter = regexp.MustCompile(`^(?:python[\d.]*|py|node|tsx|ts-node|bash|sh|zsh|ruby|php|perl|lua|pwsh)$`)
	// runsOthers are flags by which a runner starts a program of the caller's choosing.
	runsOthers = regexp.MustCompile(`^--?(?:exec|toolexec|vettool|ldflags|eval|script-shell|node-options|import|loader|experimental-loader|config=.*runner.*|[DP]exec\..*|build-and-test|test-command)(?:=|$)`)
	// harmlessVariable leaves out those that make a program load or start another.
	harmlessVariable = regexp.MustCompile(`^(?:CI|NODE_ENV|PYTHONPATH|PYTHONDONTWRITEBYTECODE|PYTHONUNBUFFERED|CGO_ENABLED|RUST_BACKTRACE|NO_COLOR|FORCE_COLOR|TZ|LANG|DEBUG|TESTING|DJANGO_SETTINGS_MODULE|\w+_ENV|FLASK_APP)$`)
	activation       = regexp.MustCompile(`(?:^|/)(?:bin|Scripts)/activate$`)
)

var errNotPlain = errors.New("it is not a plain command: pipes, redirections, variables and anything but && are not run")

// plainTestRun says why a line is more than a test run within the workspace, or returns nil.
func (p Policy) plainTestRun(line string) error {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return fmt.Errorf("it is not a valid shell line (%w)", err)
	}
	if len(file.Stmts) != 1 {
		return errNotPlain
	}
	calls, err := chain(file.Stmts[0])
	if err != nil {
		return err
	}
	dir, tests := ".", false
	for _, args := range calls {
		switch {
		case args[0] == "cd" && len(args) == 2 && args[1] != "-":
			if dir, err = p.within(dir, args[1]); err != nil {
				return err
			}
		case (args[0] == "source" || args[0] == ".") && len(args) == 2 && activation.MatchString(args[1]):
			if _, err := p.within(dir, args[1]); err != nil {
				return err
			}
		default:
			if err := p.testCall(dir, args); err != nil {
				return err
			}
			tests = true
		}
	}
	if !tests {
		return errors.New("it runs no tests")
	}
	return nil
}

// chain returns the words of `a && b && c`, if they are all literal.
func chain(stmt *syntax.Stmt) ([][]string, error) {
	for _, r := range stmt.Redirs {
		if r.Op != syntax.DplOut || r.Word.Lit() != "1" { // 2>&1 is harmless
			return nil, errNotPlain
		}
	}
	if stmt.Negated || stmt.Background || stmt.Coprocess {
		return nil, errNotPlain
	}
	switch cmd := stmt.Cmd.(type) {
	case *syntax.BinaryCmd:
		if cmd.Op != syntax.AndStmt {
			return nil, errNotPlain
		}
		first, err1 := chain(cmd.X)
		second, err2 := chain(cmd.Y)
		if err1 != nil {
			return nil, err1
		}
		return append(first, second...), err2
	case *syntax.CallExpr:
		args, err := literalCall(cmd)
		return [][]string{args}, err
	}
	return nil, errNotPlain
}

func literalCall(call *syntax.CallExpr) ([]string, error) {
	literal := len(call.Args) > 0
	syntax.Walk(call, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.ParamExp, *syntax.CmdSubst, *syntax.ArithmExp, *syntax.ProcSubst, *syntax.ExtGlob:
			literal = false
		case *syntax.Lit:
			literal = literal && !strings.HasPrefix(n.Value, "~")
		case *syntax.Assign:
			literal = literal && n.Name != nil && n.Name.Value != "BASH_ENV" && harmlessVariable.MatchString(n.Name.Value)
		}
		return literal
	})
	if !literal {
		return nil, errNotPlain
	}
	args, err := expand.Fields(nil, call.Args...)
	if err != nil || len(args) == 0 {
		return nil, errNotPlain
	}
	return args, nil
}

func (p Policy) testCall(dir string, args []string) error {
	for _, arg := range args[1:] {
		if runsOthers.MatchString(arg) {
			return fmt.Errorf("%s runs another program", arg)
		}
		if _, err := p.within(dir, pathIn(arg)); err != nil {
			return err
		}
	}
	if prefix := wrapper.FindString(strings.Join(args, " ")); prefix != "" && len(args) > len(strings.Fields(prefix)) {
		args = args[len(strings.Fields(prefix)):]
	}
	program := args[0]
	if strings.Contains(program, "/") {
		_, err := p.within(dir, program) // a script, or a program of the project's own environment
		if !interpreter.MatchString(path.Base(program)) || err != nil {
			return err
		}
		program = path.Base(program)
	}
	switch {
	case runner.MatchString(strings.Join(append([]string{program}, args[1:]...), " ")):
		return nil
	case interpreter.MatchString(program) && len(args) > 1 && !strings.HasPrefix(args[1], "-") && strings.ContainsAny(args[1], "./"):
		return nil // its path was checked with the other arguments
	}
	return fmt.Errorf("%s is neither a test runner nor a script in the workspace", strings.Join(args[:min(2, len(args))], " "))
}

// pathIn returns the part of an argument that may name a file.
func pathIn(arg string) string {
	if _, value, ok := strings.Cut(arg, "="); ok && strings.HasPrefix(arg, "-") {
		return value
	}
	if len(arg) > 2 && arg[0] == '-' && arg[1] != '-' {
		return arg[2:]
	}
	return arg
}

// within returns name relative to the workspace, and fails if it leads out of it, by a link or otherwise.
func (p Policy) within(dir, name string) (string, error) {
	outside := fmt.Errorf("%s is outside the workspace", name)
	if p.Workspace == "" {
		if rel := path.Join(dir, name); !path.IsAbs(name) && filepath.IsLocal(rel) {
			return rel, nil
		}
		return "", outside
	}
	full := name
	if !filepath.IsAbs(name) {
		full = filepath.Join(p.Workspace, dir, name)
	}
	// A virtual environment's python is a link to the system's, and is fine.
	if resolved, err := filepath.EvalSymlinks(full); err == nil && !interpreter.MatchString(filepath.Base(full)) {
		full = resolved
	}
	rel, err := filepath.Rel(p.Workspace, full)
	if err != nil || !filepath.IsLocal(rel) {
		return "", outside
	}
	return rel, nil
}
