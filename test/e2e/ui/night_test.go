package ui

import (
	"fmt"
	"net/url"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	. "github.com/onsi/gomega"
)

func TestThePageFollowsAPatchNight(t *testing.T) {
	t.Parallel()
	r := newRig(t, "permits")
	r.addNodes("east", "n1", "n2", "n3")
	r.addNodes("west", "n4", "n5")
	r.setPolicy("all", "{settleFor: 1h, ignore: [{matchLabels: {ifo.kubevirt.io/subject-name: cache}}]}")
	r.setTask("shop", "db", "{nodes: [n1], message: from n1 to n9, progress: 40, parent: {kind: Store, namespace: shop, name: main}}")
	r.setTask("shop", "cache", "{nodes: [n2]}")
	r.setTask("default", "report", "{nodes: [n2], state: stuck}")
	r.startManager("PERMITS=true", "PROOF_INTERVAL=1h")
	r.AwaitRuleSets(t)
	_, address := r.serve(r.viewer(nil))
	r.open(address)

	// Only what the policy counts blocks.
	r.Eventually(r.statesAfterRounds).Should(Equal(states{"n1": "Blocked", "n2": "Free", "n3": "Free", "n4": "Free", "n5": "Free"}))
	r.Expect(r.texts("#zones h2")()).To(Equal([]string{"east 3 nodes", "west 2 nodes"}))
	r.Expect(r.texts("#proof")()).To(ConsistOf(MatchRegexp(`^Live Last proof \d+s ago$`)))
	r.click("[data-node=n2]")
	r.awaitText("#panel", "No operation blocks this node", "1 Failing, 1 ignored by a policy", "Policies all")
	r.click("[data-node=n1]")
	r.awaitText("#panel", "1 operation blocks this node", "Copying", "Task/shop/db", "from n1 to n9", "40%")

	// A blocker shows with no round, but its end needs one.
	r.setTask("default", "backup", "{nodes: [n3]}")
	r.Eventually(r.states).Should(HaveKeyWithValue("n3", "Blocked"))
	r.Expect(r.Run(t, "kubectl-ifo", "check", "--node=n3").Code).To(Equal(1)) // Its round is the last that was asked for.
	r.setTask("default", "backup", "{nodes: [n3], state: done}")
	r.Eventually(r.states).Should(HaveKeyWithValue("n3", "Checking"))
	r.Consistently(r.states, 5*time.Second).Should(And(HaveKeyWithValue("n3", "Checking"), HaveKeyWithValue("n4", "Free")))
	r.Eventually(r.statesAfterRounds).Should(HaveKeyWithValue("n3", "Free"))

	r.awaitText("#budgets", "all", "0 of 1 in use")
	granted := r.ask("n4", "patch-night", "kernel")
	r.Eventually(r.states).Should(HaveKeyWithValue("n4", "Out"))
	r.ask("n5", "patch-night", "kernel")
	r.awaitText("[data-node=n5]", "Waiting", "for the budget")
	r.awaitText("#budgets", "1 of 1 in use")
	r.Patch(t, granted, "spec: {released: true}")
	r.Eventually(r.states).Should(HaveKeyWithValue("n4", "Recovering"))
	r.awaitText("#queue li", "Waiting n5 patch-night", "n4 is recovering")

	r.testKeyboard()
	r.testFiltersInTheAddress()
	r.testTimeline()
	r.testPast()
	r.testHostileText()
	r.testNarrowAndDark()
	r.testFaultInThePage()
}

func (r *rig) testKeyboard() {
	r.visit("")
	r.Eventually(r.states).Should(HaveLen(5))
	r.search(kb.Tab)
	r.Expect(r.focus()).To(HavePrefix("n1"))
	r.press(kb.ArrowRight, kb.Enter)
	r.awaitText("#panel:focus", "n2")
	r.press(kb.Escape)
	r.Expect(r.texts("#panel")()).To(BeEmpty())
	r.Consistently(r.focus, time.Second).Should(HavePrefix("n2"), "updates leave the focus alone")
	r.press(kb.End, kb.Tab)
	r.Expect(r.focus()).To(HavePrefix("Recovering"), "the grid is one stop")

	r.press("2")
	r.Eventually(r.texts("[role=treeitem] .subject")).Should(HaveLen(7))
	r.search("db")
	r.Expect(r.texts("[role=treeitem] .name")()).To(Equal([]string{"tasks", "shop", "main", "db"}))
	r.tabTo("#tree")
	r.press(kb.End, kb.Enter)
	r.awaitText("#panel", "Copying", "Task/shop/db", "task-rules")
	r.press(kb.Escape, kb.ArrowLeft, kb.ArrowLeft)
	r.Expect(r.focus()).To(ContainSubstring("main"))
	r.Expect(r.texts("[role=treeitem] .name")()).To(Equal([]string{"tasks", "shop", "main"}))
	r.press(kb.ArrowRight, kb.ArrowRight)
	r.Expect(r.focus()).To(ContainSubstring("db"))
}

func (r *rig) tabTo(selector string) {
	r.Eventually(func() ([]string, error) {
		r.press(kb.Tab)
		return r.texts(selector + ":focus")()
	}).ShouldNot(BeEmpty())
}

func (r *rig) testFiltersInTheAddress() {
	operations := r.texts("[role=treeitem]:has(.operation) .name")
	for query, want := range map[string][]string{
		"":                          {"report", "cache", "db"},
		"class=Failing":             {"report"},
		"namespace=shop&node=n2":    {"cache"},
		"q=COPY+n9":                 {"db"},
		"phase=completed":           {"backup"},
		"component=tasks&phase=all": {"backup", "report", "cache", "db"},
	} {
		r.visit("view=operations&" + query)
		r.Eventually(operations).Should(ConsistOf(want), query)
	}
	r.visit("view=operations&namespace=gone&phase=nonsense&show=nonsense")
	r.awaitText(".empty", "Nothing fits the filters")
	r.Expect(value[string](r.page, "document.getElementById('choose-namespace').value")).To(Equal("gone"))

	r.visit("")
	r.click("#tally [href*=blocked]")
	r.search("east")
	r.Expect(r.query()).To(Equal(url.Values{"state": {"blocked"}, "q": {"east"}}))
	r.do(chromedp.Reload())
	r.Eventually(r.states).Should(Equal(states{"n1": "Blocked"}))
	r.click("[data-node=n1]")
	r.click("#panel .links a")
	r.Expect(r.query()).To(Equal(url.Values{"view": {"operations"}, "node": {"n1"}}))
	r.Eventually(operations).Should(ConsistOf("db"))
	r.do(chromedp.Evaluate[chromedp.Void]("history.back()"))
	r.awaitText("#panel", "1 operation blocks this node")
}

func (r *rig) testTimeline() {
	bars := evaluated[[]string](r.page, `[...document.querySelectorAll('.bar')].map((bar) => bar.closest('.lane').ariaLabel + ' ' + bar.title.split(',')[0])`)
	r.visit("view=timeline")
	r.Eventually(bars).Should(ConsistOf("n1 Copying db: Working", "n2 Copying cache: Working", "n2 Stuck report: Failing",
		"n3 Copying backup: Succeeded", "n4 Permit patch-night: Recovering", "n5 Permit patch-night: Waiting"))
	r.tabTo("#lanes")
	r.press(kb.End, kb.ArrowUp, kb.Enter)
	r.awaitText("#panel", "n4", "Holder patch-night", "Reason kernel", "Released")
	r.Expect(r.texts(".bar[aria-selected=true] .part")()).To(HaveLen(3), "waiting, granted and recovering")

	r.visit("view=timeline&by=namespace&q=copying")
	r.Eventually(bars).Should(ConsistOf("default Copying backup: Succeeded", "shop Copying db: Working", "shop Copying cache: Working"))
}

// testPast covers what the page makes of earlier operations, and of the nodes that one has left.
func (r *rig) testPast() {
	r.visit("show=node/n1")
	for _, state := range []string{"copying", "done"} {
		for i := range 4 {
			r.setTask("default", fmt.Sprint("short-", i), "{nodes: [], state: "+state+"}")
		}
	}
	r.awaitText("#panel li", "Task/shop/db", "Estimate: usually takes", "5 like it")

	r.setTask("shop", "db", "{nodes: [n5]}")
	r.Eventually(r.statesAfterRounds).Should(HaveKeyWithValue("n1", "Free"))
	r.click("#panel .links [href*=timeline]")
	r.awaitText(".lane[aria-label=n1]", "Copying db")
}

func (r *rig) testHostileText() {
	const markup = `<img src=x onerror=console.error(1)><b>&amp;`
	r.setTask("shop", "odd", fmt.Sprintf("{nodes: [n3], message: %q, parent: {kind: Store, namespace: shop, name: %q}}", markup+"\u202e", markup))
	r.ask("n2", markup, markup)
	for _, shown := range []struct{ query, selector, text string }{
		{"show=node/n3", "#panel", markup + `\u202e`},
		{"", "#queue .holder", markup},
		{"show=permit/n2", "#panel dd", markup},
		{"view=operations", ".row .name", markup},
		{"view=timeline", ".bar", markup},
		{"show=node/" + url.QueryEscape(markup), "#panel h2", markup},
	} {
		r.visit(shown.query)
		r.awaitText(shown.selector, shown.text)
		r.Expect(r.texts("img[src=x]")()).To(BeEmpty())
	}
}

func (r *rig) testNarrowAndDark() {
	r.do(chromedp.EmulateViewport(360, 700))
	for query, selector := range map[string]string{"show=node/n3": ".tile", "view=operations": ".row .name", "view=timeline": ".bar"} {
		r.visit(query)
		r.Eventually(r.texts(selector)).ShouldNot(BeEmpty())
		r.Expect(value[[]string](r.page, `[...document.querySelectorAll('html, .scroll, .windowed, #panel')]
			.filter((e) => e.scrollWidth > e.clientWidth).map((e) => e.id || e.className || e.tagName)`)).To(BeEmpty(), "nothing is wider than the window at "+query)
	}
	for scheme, brightness := range map[string]OmegaMatcher{"light": BeNumerically(">", 200), "dark": BeNumerically("<", 50)} {
		r.preferScheme(scheme)
		r.Expect(value[int](r.page, `Number(getComputedStyle(document.body).backgroundColor.match(/\d+/))`)).To(brightness, scheme)
	}
}

func (r *rig) testFaultInThePage() {
	r.visit("")
	r.do(chromedp.Evaluate[chromedp.Void]("document.getElementById('proof').append(document.createElement('font'))"))
	r.Eventually(r.texts("font")).Should(BeEmpty(), "what an extension adds is no fault")

	r.Expect(value[string](r.page, `import('./js/store.js').then(({store}) => {
		addEventListener('error', (event) => event.preventDefault(), {once: true});
		const nodes = store.nodes;
		store.nodes = undefined;
		dispatchEvent(new Event('resize'));
		store.nodes = nodes;
		return document.body.innerText;
	})`)).To(And(HavePrefix("Cannot tell, because of a fault in this page"), Not(ContainSubstring("Free"))))
	r.Eventually(r.states).Should(HaveLen(5))
}
