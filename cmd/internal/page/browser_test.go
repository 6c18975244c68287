package page

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"testing"
	"time"

	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"ohmem/cmd/internal/builtin/builtintest"
	"ohmem/cmd/internal/plugin"
	"ohmem/cmd/internal/unsaved"
)

// serve runs the page of a machine until the test ends.
func serve(t *testing.T, m *builtintest.Machine) (address, launcher string) {
	address, launcher, _ = serveHost(t, m.Client, unsaved.In(t.TempDir()))
	return address, launcher
}

// serveHost runs the page of any host until it is stopped or the test ends.
func serveHost(t *testing.T, host *plugin.Client, drafts unsaved.Folder) (address, launcher string, stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	ready, stopped := make(chan struct{}), make(chan error, 1)
	go func() {
		stopped <- Serve(ctx, Vault{Name: "atlas", Host: host, Unsaved: drafts}, Options{Ready: func(a, l string) { address, launcher = a, l; close(ready) }})
	}()
	select {
	case <-ready:
	case err := <-stopped:
		t.Fatal(err)
	}
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-stopped; err != nil {
			t.Error(err)
		}
		if _, err := os.Stat(launcher); err == nil {
			t.Error("the launcher outlived the page")
		}
	})
	t.Cleanup(stop)
	return address, launcher, stop
}

// A browser is Chromium showing one machine's page.
type browser struct {
	t       *testing.T
	ctx     context.Context
	address string
}

// chromium is shared, since starting it costs more than any test.
var chromium struct {
	starting sync.Mutex
	ctx      context.Context
	stop     context.CancelFunc
}

func TestMain(m *testing.M) {
	m.Run()
	if chromium.stop != nil {
		chromium.stop()
	}
}

func startChromium(t *testing.T) {
	chromium.starting.Lock()
	defer chromium.starting.Unlock()
	if chromium.ctx != nil {
		return
	}
	program, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.WindowSize(1280, 900), chromedp.WSURLReadTimeout(time.Minute),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		// Each of these starts a process or a frame for every tab or page, which costs more than the page itself.
		chromedp.Flag("disable-features", "Translate,SpareRendererForSitePerProcess,RenderDocument,WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,PreloadTopChromeWebUI"),
	)
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, quit := chromedp.NewContext(allocator)
	chromium.ctx, chromium.stop = ctx, func() { quit(); release() }
	browser{t: t, ctx: ctx}.do(chromedp.Navigate("about:blank"))
}

// newTab opens a tab that passes for a hidden one, so that no live update comes between two steps of a test.
func newTab(t *testing.T, address string) browser {
	startChromium(t)
	ctx, cancel := chromedp.NewContext(chromium.ctx)
	t.Cleanup(cancel)
	ctx, cancel = context.WithTimeout(ctx, 3*time.Minute)
	t.Cleanup(cancel)
	const hide = `Object.defineProperty(document, "hidden", {get: () => !window.watched})`
	if _, err := chromedp.Call(ctx, cdppage.AddScriptToEvaluateOnNewDocument, cdppage.AddScriptToEvaluateOnNewDocumentParams{Source: hide}); err != nil {
		t.Fatal(err)
	}
	return browser{t, ctx, address}
}

// browse opens a machine's page in a new tab.
func browse(t *testing.T, m *builtintest.Machine) browser {
	address, _ := serve(t, m)
	b := newTab(t, address)
	b.open("memory")
	return b
}

func TestTheLauncherLeadsToThePage(t *testing.T) {
	t.Parallel()
	m, _ := builtintest.Pair(t)
	address, launcher := serve(t, m)
	newTab(t, address).do(chromedp.Navigate("file://"+launcher), chromedp.WaitVisible(`//h1[.="Overview"]`))
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

// follow does something that loads a page, and waits for it.
func (b browser) follow(step chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if _, err := chromedp.RunResponse(b.ctx, step); err != nil {
		b.t.Fatal(err)
	}
}

func (b browser) open(ref string) {
	b.t.Helper()
	b.follow(chromedp.Navigate(b.address + ref))
}

func eval[T any](b browser, expression string) T {
	b.t.Helper()
	v, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression))
	if err != nil {
		b.t.Fatal(err)
	}
	return v
}

// control finds the first element of some kinds by its label.
func (b browser) control(kinds, label string) string {
	b.t.Helper()
	xpath := fmt.Sprintf(`(//*[%s][normalize-space(text())=%q])[1]`, kinds, label)
	if !eval[bool](b, fmt.Sprintf(`document.evaluate(%q, document, null, XPathResult.BOOLEAN_TYPE).booleanValue`, xpath)) {
		b.t.Fatalf("there is no %q in:\n%s", label, b.text())
	}
	return xpath
}

func (b browser) click(label string) {
	b.t.Helper()
	b.follow(chromedp.Click(b.control("self::a or self::button[not(@disabled)]", label)))
}

// confirm clicks a button that asks first.
func (b browser) confirm(label string) {
	b.t.Helper()
	b.do(chromedp.Click(b.control("self::summary", label+"…")))
	b.click(label)
}

// write types at the end of the editor.
func (b browser) write(keys string) {
	b.t.Helper()
	eval[bool](b, `(t => { t.focus(); t.selectionStart = t.value.length; return true })(document.querySelector("textarea"))`)
	b.do(chromedp.KeyEvent(keys))
}

func (b browser) text() string { return eval[string](b, "document.body.innerText") }

func (b browser) sees(parts ...string) {
	b.t.Helper()
	builtintest.Contains(b.t, b.text(), parts...)
}

func (b browser) editorHolds(want string) {
	b.t.Helper()
	if got := eval[string](b, `document.querySelector("textarea").value`); got != want {
		b.t.Fatalf("the editor holds %q, want %q", got, want)
	}
}
