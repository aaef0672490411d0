package ui

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/test/controlplane"
)

// page is a tab in a browser of its own. The test fails if the page logs anything, or makes a request to another address.
type page struct {
	*WithT
	t   testing.TB
	ctx context.Context

	mutex               sync.Mutex
	opened              []string
	problems, requested []string
	// offline says that the test has cut the page off, so that its requests may fail.
	offline bool
}

// findBrowser returns the program that IFO_BROWSER names, or else Chromium or Chrome from PATH.
func findBrowser(t testing.TB) string {
	if name := os.Getenv("IFO_BROWSER"); name != "" {
		path, err := exec.LookPath(name)
		controlplane.Must(t, err, "finding IFO_BROWSER")
		return path
	}
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	controlplane.Missing(t, "Chromium or Chrome, on PATH or in IFO_BROWSER")
	return ""
}

func newPage(t testing.TB) *page {
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(findBrowser(t)), chromedp.UserDataDir(controlplane.TempDir(t)), chromedp.NoFirstRun, chromedp.DisableGPU,
		chromedp.WSURLReadTimeout(3 * time.Minute),     // On a busy machine, a first start can take longer than the default 20 s.
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // Chromium does not start as root without it.
		chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-sync", true), chromedp.Flag("disable-quic", true),
	})
	p := &page{WithT: NewWithT(t), t: t}
	allocator, stopBrowser := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(stopBrowser)
	p.ctx, _ = chromedp.NewContext(allocator, chromedp.WithListener(p.note))
	t.Cleanup(func() {
		_ = chromedp.Cancel(p.ctx) // stopBrowser kills one that does not close.
		p.checkConduct()
	})
	p.do(chromedp.EmulateViewport(1280, 800))
	return p
}

func (p *page) note(event any) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		p.requested = append(p.requested, e.Request.URL)
	case *runtime.EventExceptionThrown:
		p.problems = append(p.problems, e.ExceptionDetails.Text+" "+e.ExceptionDetails.Exception.Description)
	case *runtime.EventConsoleAPICalled:
		p.problems = append(p.problems, fmt.Sprint("console.", e.Type))
	case *log.EventEntryAdded: // The browser reports here what the Content-Security-Policy refuses.
		if !p.offline || e.Entry.Source != "network" {
			p.problems = append(p.problems, e.Entry.Text+" "+e.Entry.URL)
		}
	}
}

func (p *page) checkConduct() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.Expect(p.problems).To(BeEmpty())
	if len(p.opened) > 0 {
		p.Expect(p.requested).To(ContainElement(HaveSuffix("/events")))
	}
	for _, address := range p.requested {
		p.Expect(slices.ContainsFunc(p.opened, func(base string) bool { return strings.HasPrefix(address, base) })).To(BeTrue(), "a request to "+address)
	}
}

func (p *page) expectFailedRequests() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.offline = true
}

// beforePluginEnds keeps the page as a failed test left it, since it is about to lose its connection.
func (p *page) beforePluginEnds() {
	if p.expectFailedRequests(); p.t.Failed() {
		text, _ := p.texts("body")()
		p.t.Logf("The page: %.3000s", text)
	}
}

func (p *page) open(address string) {
	p.t.Helper()
	base, _, _ := strings.Cut(address, "?")
	p.mutex.Lock()
	p.opened = append(p.opened, base)
	p.mutex.Unlock()
	p.do(chromedp.Navigate(address))
}

// visit changes the address as the Back button does, which is quicker than loading the page again.
func (p *page) visit(query string) {
	p.t.Helper()
	p.do(chromedp.Evaluate[chromedp.Void](fmt.Sprintf("history.pushState(null, '', %q); dispatchEvent(new Event('popstate'))", "?"+query)))
}

func (p *page) do(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	controlplane.Must(p.t, chromedp.Do(p.ctx, actions...), "driving the browser")
}

func (p *page) press(keys ...string) {
	p.t.Helper()
	p.do(chromedp.KeyEvent(strings.Join(keys, "")))
}

// search presses "/" as one event, as a keyboard does: press would send its character even though the page cancels it.
func (p *page) search(text string) {
	p.t.Helper()
	p.do(command("Input.dispatchKeyEvent", map[string]string{"type": "keyDown", "key": "/", "text": "/"}), chromedp.KeyEvent(text))
}

func (p *page) preferScheme(scheme string) {
	p.t.Helper()
	p.do(command("Emulation.setEmulatedMedia", map[string][]map[string]string{"features": {{"name": "prefers-color-scheme", "value": scheme}}}))
}

// command is one of the DevTools protocol's.
func command[T any](method string, parameters T) chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		return target.Call(ctx, method, parameters, nil)
	})
}

// click uses the mouse, once the element is there.
func (p *page) click(selector string) {
	p.t.Helper()
	p.Eventually(p.texts(selector)).ShouldNot(BeEmpty())
	centre := value[[2]float64](p, fmt.Sprintf(`(() => {
		const element = document.querySelector(%q);
		element.scrollIntoView({block: 'nearest'});
		const box = element.getBoundingClientRect();
		return [box.x + box.width / 2, box.y + box.height / 2];
	})()`, selector))
	p.do(chromedp.MouseClickXY(centre[0], centre[1]))
}

// evaluated returns a function that evaluates JavaScript in the page, for Eventually.
func evaluated[T any](p *page, expression string) func() (T, error) {
	return func() (T, error) {
		return chromedp.Run(p.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	}
}

func value[T any](p *page, expression string) T {
	p.t.Helper()
	result, err := evaluated[T](p, expression)()
	controlplane.Must(p.t, err, "evaluating "+expression)
	return result
}

// texts gives what the user can read in each element that fits a selector, on one line.
func (p *page) texts(selector string) func() ([]string, error) {
	return evaluated[[]string](p, fmt.Sprintf(`[...document.querySelectorAll(%q)].map((e) => e.innerText.replace(/\s+/g, ' ').trim())`, selector))
}

// awaitText waits until some element that fits the selector has all the parts in its text.
func (p *page) awaitText(selector string, parts ...string) {
	p.t.Helper()
	matchers := []OmegaMatcher{}
	for _, part := range parts {
		matchers = append(matchers, ContainSubstring(part))
	}
	p.Eventually(p.texts(selector)).Should(ContainElement(And(matchers...)))
}

// states gives the word on each node's tile, by node.
func (p *page) states() (map[string]string, error) {
	return evaluated[map[string]string](p, `Object.fromEntries([...document.querySelectorAll('.tile')].map((tile) => tile.title.split(': ')))`)()
}

// query gives the parameters in the address bar.
func (p *page) query() url.Values {
	p.t.Helper()
	values, err := url.ParseQuery(strings.TrimPrefix(value[string](p, "location.search"), "?"))
	controlplane.Must(p.t, err, "reading the address")
	return values
}

// focus gives the text of what has the keyboard's focus, or of the cursor within it.
func (p *page) focus() (string, error) {
	return evaluated[string](p, `(document.getElementById(document.activeElement.getAttribute('aria-activedescendant')) ?? document.activeElement).innerText`)()
}
