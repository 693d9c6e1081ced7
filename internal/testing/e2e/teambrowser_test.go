//go:build linux

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/autocursor/autocursor/internal/testing/standin/cloudapi"
	"github.com/autocursor/autocursor/internal/testing/standin/xtest"
)

// leavesBy taps something that loads another page.
func (p phone) leavesBy(selector, text string) {
	p.u.t.Helper()
	p.wants(`window.isOld = true`)
	p.tap(selector, text)
	p.u.until("the next page has loaded", func() bool {
		loaded, _ := chromedp.Run(p.ctx, chromedp.Evaluate[bool](`!window.isOld && document.readyState === "complete"`)) // it fails between two pages
		return loaded
	})
	p.collectFaults()
}

func (p phone) signsInAs(login string) {
	p.u.t.Helper()
	p.leavesBy("a", "Sign in with GitHub")
	p.leavesBy("a", "Authorize as "+login)
}

func (p phone) chooses(name, option string) {
	p.u.t.Helper()
	p.wants(fmt.Sprintf(`((o) => o && (o.selected = true) && o.dispatchEvent(new Event("change", {bubbles: true})))(
		$$("[name=%s] option").find((o) => o.text === %q))`, name, option))
}

func (p phone) launches(task string) {
	p.u.t.Helper()
	p.tap("a", "New cloud run")
	p.write("textarea", task)
	p.chooses("repository", "acme/shop · connected to Cursor")
	p.chooses("branch", "main")
	p.shoot("team-form")
	p.tap("button", "Launch")
	p.sees(".agent", task)
}

func TestTeam_InABrowser(t *testing.T) {
	atBothSizes(t, func(t *testing.T) {
		xtest.Need(t, "chromium")
		c := newCompany(t, accounts...)
		if strings.HasSuffix(t.Name(), "desktop") {
			c.usePostgres()
		}
		s := c.serve()
		ann, other := c.openBrowser(s.process), c.openBrowser(s.process)
		ann.do(chromedp.Navigate(s.url))
		ann.sees("h1", "autocursor")
		ann.shoot("team-sign-in")
		ann.signsInAs("ann")
		ann.sees(".blank", "No cloud runs yet")
		fix, release := waiting(pushesTheFix)
		fix.Artifacts = map[string]string{"artifacts/notes.txt": "notes"}
		annsTask := c.task("Make <Total> show 42", pushes("41"), fix)
		ann.launches(annsTask)
		ann.tap(".agent a", annsTask)
		ann.sees(".turn", "Failing")
		ann.sees(".own-chat", "run_terminal_cmd")
		ann.sees(".pull", "unit")
		ann.shoot("team-live")
		annsPage := evaluate[string](ann.tab, "location.href")

		other.do(chromedp.Navigate(annsPage))
		other.signsInAs("eve")
		other.sees("[role=alert]", "not on this team's list")
		other.shoot("team-refused")
		other.do(chromedp.Navigate("about:blank"), chromedp.Navigate(annsPage))
		other.signsInAs("bob")
		other.sees(".blank", "There is no such run")
		other.wants(`window.tried = fetch("/api/commands", {method: "POST", body: JSON.stringify({id: "1", kind: "cancel_cloud_agent", target: location.hash.slice(7)})})
			.then((r) => window.tried = r.status)`)
		other.wants(`window.tried === 404`)
		other.tap("a.round", "")
		other.sees(".blank", "No cloud runs yet")
		bobsTask := c.task("Tidy up the checkout", cloudapi.Turn{Endless: true})
		other.launches(bobsTask)
		other.wants(`$$(".agent").length === 1`)
		other.tap(".agent button", "Cancel")
		other.tap("dialog button", "Cancel the run")
		other.sees(".agent", "Interrupted")
		other.tap(".agent button", "Retry")
		other.tap("dialog button", "Launch again")
		other.sees(".agent", "Cursor is at work")
		other.sees(".agent", "a retry")
		other.shoot("team-list")
		other.tap("a", "Status")
		other.sees(".setting", "Working")
		other.shoot("team-status")

		release()
		ann.sees(".run [role=status]", "Done")
		ann.sees(".artifact", "notes.txt")
		ann.sees(".pull", "Passed")
		ann.shoot("team-done")
		ann.tap(".setting button", "Clean up")
		ann.sees("dialog", "Pull request #1 will be closed")
		ann.shoot("team-cleanup")
		ann.tap("dialog button", "Clean up")
		ann.sees(".setting", "was deleted")
		ann.tap("a.round", "")
		ann.wants(`find(".agent", "Done") && $$(".agent").length === 1`)
		ann.tap(".account", "ann")
		ann.leavesBy("dialog button", "Sign out")
		ann.sees("a", "Sign in with GitHub")

		other.tap("a.round", "")
		c.setVariables("ALLOWED_GITHUB_USERS=ann")
		other.sees("[role=alert]", "Your session has ended")
		other.wants(fmt.Sprintf(`!document.body.textContent.includes(%q)`, bobsTask))
	})
}
