package compat

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/internal/cli/agentinstall"
	"github.com/autocursor/autocursor/internal/cli/doctor"
	"github.com/autocursor/autocursor/internal/cli/hook"
	"github.com/autocursor/autocursor/internal/cli/inspect"
	"github.com/autocursor/autocursor/internal/cli/rollback"
	"github.com/autocursor/autocursor/internal/cli/runcmd"
	"github.com/autocursor/autocursor/internal/cli/runs"
	"github.com/autocursor/autocursor/internal/cli/serve"
	"github.com/autocursor/autocursor/internal/cli/wizard"
	"github.com/autocursor/autocursor/internal/cloud"
	"github.com/autocursor/autocursor/internal/cloud/github"
	"github.com/autocursor/autocursor/internal/config"
	"github.com/autocursor/autocursor/internal/memory"
	"github.com/autocursor/autocursor/internal/remote"
	"github.com/autocursor/autocursor/internal/remote/pairing"
	"github.com/autocursor/autocursor/internal/remote/team"
	"github.com/autocursor/autocursor/internal/runlog"
	"github.com/autocursor/autocursor/internal/runlog/replay"
	"github.com/autocursor/autocursor/internal/tasks/cloudagents"
	"github.com/autocursor/autocursor/internal/tasks/list"
	o "github.com/autocursor/autocursor/orchestrator"
	"github.com/autocursor/autocursor/regions"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

// sourceOf returns the files of a public package. Reading them also drops a test's cached result when one changes.
func sourceOf(t *testing.T, pkg string) (source string) {
	t.Helper()
	files, err := filepath.Glob("../../../" + pkg + "/*.go")
	must(t, err)
	for _, name := range files {
		if !strings.HasSuffix(name, "_test.go") {
			source += contentOf(t, name)
		}
	}
	return source
}

// The program is kept out of the module's build, so that a tool which renames a name everywhere leaves it alone.
func TestDocumentedGoNames(t *testing.T) {
	const program = "api/documented.go"
	contentOf(t, program)
	for _, pkg := range []string{"cursor", "cursor/channeltest", "orchestrator", "regions", "vision"} {
		sourceOf(t, pkg)
	}
	if out, err := exec.Command("go", "vet", program).CombinedOutput(); err != nil {
		t.Errorf("a name that the docs show has changed or gone (%v). Put it back:\n%s", err, out)
	}
}

var events = []o.Body{
	o.Start{}, o.Resumed{}, o.Seen{}, o.Waited{}, o.Noted{}, o.Performed{}, o.Delivered{}, o.Replied{}, o.Survey{}, o.Ruling{}, o.Answer{}, o.Steer{},
	o.Check{}, o.Opinion{}, o.Halt{}, o.FollowUp{}, o.Prompt{}, o.Order{}, o.Approval{}, o.CheckPlan{}, o.Verdict{}, o.Alert{}, o.End{},
	o.Trial{}, o.Evidence{}, o.Review{},
}

func TestRecordOfJSON(t *testing.T) {
	var today []string
	for _, body := range events {
		today = append(today, JSONOf("event "+body.Type(), body)...)
	}
	for subject, value := range map[string]any{
		"State": cursor.State{}, "calibrate": regions.Set{}, "runs": []replay.Summary{}, "replay --verify": replay.Verification{},
		"server's command": remote.Command{}, "server's result": remote.Result{}, "server's run": runlog.Run{},
		"calibrate --verify": wizard.Verification{}, "doctor": doctor.Report{}, "memory": memory.Memory{}, "models": []inspect.OfferedModel{},
		"policy": inspect.Ruling{}, "rollback": rollback.Result{}, "runs prune": []runs.Pruned{},
		"agent install": agentinstall.Result{}, "hooks": hook.Result{},
		"pair": serve.Invitation{}, "paired devices": []pairing.Device{}, "tasks": runcmd.Listing{}, "end of a list, tasks": []list.Result{},
		"cloud list": cloudagents.List{}, "cloud show": cloudagents.Detail{}, "cloud cancel": cloudagents.Cancelled{}, "cloud cleanup": cloudagents.CleanupRecord{},
		"cloud artifacts": []cloud.Artifact{}, "cloud downloads": []cloudagents.Download{}, "cloud models": []cloud.Model{},
		"cloud repositories": cloudagents.Repositories{}, "cloud branches": []github.Branch{}, "cloud capacity": cloud.Capacity{}, "cloud status": cloudagents.Status{},
		"serve --team": serve.TeamAddresses{}, "team's command": team.Command{}, "team's session": team.Session{}, "team's agents": team.Overview{},
		"team's status": team.Status{}, "team's repositories": team.Repositories{}, "team's cleanup": team.CleanupPlan{},
	} {
		today = append(today, JSONOf(subject, value)...)
	}
	constant := regexp.MustCompile(`(?m)^\t[A-Z]\w* +[A-Z]\w* += ("\w+")`) // such as a status or an outcome
	for _, pkg := range []string{"cursor", "orchestrator"} {
		for _, m := range constant.FindAllStringSubmatch(sourceOf(t, pkg), -1) {
			today = append(today, "a value of "+pkg+" may be "+m[1])
		}
	}
	Hold(t, "api/json.txt", today)

	for _, m := range regexp.MustCompile(`func \((\w+)\) Type\(\) string`).FindAllStringSubmatch(sourceOf(t, "orchestrator"), -1) {
		if !slices.ContainsFunc(events, func(b o.Body) bool { return reflect.TypeOf(b).Name() == m[1] }) {
			t.Errorf("add %s to this file's events, so that its JSON is recorded", m[1])
		}
	}
}

func TestRecordOfSettings(t *testing.T) {
	today := shape{"config.yaml", "yaml"}.of(reflect.TypeFor[config.Config](), "", nil)
	Hold(t, "api/config.txt", today)
}

// A ServeMux cannot list its patterns, so they are taken from the source, where each must be one literal.
func TestRecordOfRoutes(t *testing.T) {
	Hold(t, "api/routes.txt", routesOf(t, "web"))
	Hold(t, "api/team-routes.txt", routesOf(t, "team"))
}

func routesOf(t *testing.T, server string) (today []string) {
	files, err := filepath.Glob("../../remote/" + server + "/*.go")
	must(t, err)
	pattern, wildcard := regexp.MustCompile(`^(GET|POST|PUT|PATCH|DELETE) /\S*$`), regexp.MustCompile(`{\w+}`)
	for _, name := range slices.DeleteFunc(files, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		must(t, err)
		for node := range ast.Preorder(file) {
			if literal, ok := node.(*ast.BasicLit); ok {
				if text, _ := strconv.Unquote(literal.Value); pattern.MatchString(text) {
					today = append(today, wildcard.ReplaceAllString(text, "*"))
				}
			}
		}
	}
	return today
}
