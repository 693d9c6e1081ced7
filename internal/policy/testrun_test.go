package policy

import (
	"testing"

	"github.com/autocursor/autocursor/orchestrator"
)

func TestOnlyAPlainTestRunServesAsTheCheck(t *testing.T) {
	p := Policy{Workspace: t.TempDir()}
	for want, lines := range map[orchestrator.Permission][]string{
		orchestrator.Allow: {
			"pytest -q", "python3 -m unittest discover -s tests", "go test ./...", "npm test", "npx vitest run", "uv run pytest",
			"cd app && pytest", "source ~/.nvm/nvm.sh && nvm use && npm test", ". ~/.cargo/env && cargo test", "source .venv/bin/activate && pytest", "./run_tests.sh", "bash scripts/test.sh", "CI=1 npm run test:unit 2>&1",
			"npm ci && npm test", "pip install -r requirements.txt && python -m pytest", "timeout 300 cargo test", "cargo test --no-fail-fast", `.\gradlew.bat test`, "./mvnw -B test", ".venv/bin/pytest",
		},
		orchestrator.Deny: {
			"rm -rf build", "pytest; rm -rf ~", "pytest || true", "pytest | tee log", "cd .. && pytest", "pytest $(cat args)", "bash -c pytest",
			"python3 ../other/test.py", "go test -exec evil ./...", "LD_PRELOAD=x.so pytest", "cd app", "pytest &", "pytest 'unclosed", "echo passed",
			"npm install", "pytest --collect-only", "mvn test -DskipTests", "make -i test", "! pytest", "pytest; true", "rm -rf tests && pytest", "npx jest -u", "/bin/true", "./deploy.sh",
		},
	} {
		for _, line := range lines {
			if got, why := p.RuleOnCheck(line); got != want {
				t.Errorf("%s: %s (%s), want %s", line, got, why, want)
			}
		}
	}
}

func TestGoingToTheTopOfTheRepository(t *testing.T) {
	const line = `cd "$(git rev-parse --show-toplevel)" && make test`
	p := newProject(t)
	if got, why := p.RuleOnCheck(line); got != orchestrator.Allow {
		t.Errorf("%s (%s)", got, why)
	}
	p.Workspace += "/src"
	if got, why := p.RuleOnCheck(line); got != orchestrator.Deny || why != "it runs make outside the workspace" {
		t.Errorf("in a folder of the repository: %s (%s)", got, why)
	}
}
