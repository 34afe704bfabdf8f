package report

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/xml"
	"fmt"
	"image/png"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// tab is a page in headless Chromium. A console message or a request for anything fails the test.
type tab struct {
	testing.TB
	ctx       context.Context
	downloads string
}

func openBrowser(t testing.TB) tab {
	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on PATH")
	}
	downloads := t.TempDir()
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.DisableGPU,
		chromedp.WindowSize(1200, 900), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update",
			true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))...)
	t.Cleanup(cancel)

	var mu sync.Mutex
	var faults []string
	ctx, cancel = chromedp.NewContext(ctx, chromedp.WithListener(func(event any) {
		mu.Lock()
		defer mu.Unlock()
		switch e := event.(type) {
		case *runtime.EventConsoleAPICalled:
			faults = append(faults, fmt.Sprint("console: ", e.Type))
		case *runtime.EventExceptionThrown:
			faults = append(faults, fmt.Sprint(e.ExceptionDetails.Text, e.ExceptionDetails.Exception))
		case *log.EventEntryAdded:
			faults = append(faults, e.Entry.Text)
		case *network.EventRequestWillBeSent:
			if e.Type != network.ResourceTypeDocument && !strings.HasPrefix(e.Request.URL, "data:") {
				faults = append(faults, "request for "+e.Request.URL)
			}
		}
	}))
	t.Cleanup(func() {
		cancel()
		mu.Lock()
		defer mu.Unlock()
		if len(faults) > 0 {
			t.Errorf("the browser reported %q", faults)
		}
	})
	b := tab{t, ctx, downloads}
	b.do()
	must(chromedp.CallBrowser(ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
		Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: downloads}))(t)
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

// expect waits for a JavaScript condition.
func (b tab) expect(condition string) {
	b.Helper()
	b.await(condition, func() bool { return evaluate[bool](b, "Boolean("+condition+")") })
}

func evaluate[T any](b tab, expression string) T {
	b.Helper()
	return must(chromedp.Run(b.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise)))(b)
}

// open loads a page afresh, and waits for its first view.
func (b tab) open(address string) {
	b.Helper()
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate("file://"+address))
	b.expect(`document.querySelector("main h2")?.checkVisibility()`)
}

// expectView waits for the view with this heading.
func (b tab) expectView(heading string) {
	b.Helper()
	b.expect(fmt.Sprintf(`document.querySelector("#view h2")?.textContent === %q`, heading))
}

// texts reads every element that a selector finds.
func (b tab) texts(selector string) []string {
	b.Helper()
	return evaluate[[]string](b, fmt.Sprintf(`[...document.querySelectorAll(%q)].map((element) => element.textContent)`,
		selector))
}

func (b tab) expectTexts(selector string, want ...string) {
	b.Helper()
	if got := b.texts(selector); !slices.Equal(got, want) {
		b.Errorf("%s reads %q, want %q", selector, got, want)
	}
}

func (b tab) press(keys string) {
	b.Helper()
	b.do(chromedp.KeyEvent(keys))
}

// tabTo presses Tab until a selector has the focus. Every stop on the way must show that it has it.
func (b tab) tabTo(selector string) {
	b.Helper()
	for range 200 {
		b.press(kb.Tab)
		if !evaluate[bool](b,
			`document.activeElement === document.body ||
			parseFloat(getComputedStyle(document.activeElement).outlineWidth) >= 2 &&
			getComputedStyle(document.activeElement).outlineStyle !== "none" &&
			document.activeElement.checkVisibility()`) {
			b.Fatal("the focus does not show on ", evaluate[string](b, "document.activeElement.outerHTML"))
		}
		if evaluate[bool](b, fmt.Sprintf("document.activeElement.matches(%q)", selector)) {
			return
		}
	}
	b.Fatal("Tab does not reach ", selector)
}

// expectNothingCutOff looks for anything that reaches past the window, or past its card.
func (b tab) expectNothingCutOff(view string) {
	b.Helper()
	cut := evaluate[[]string](b, `[...document.querySelectorAll("body :not(svg *), svg text")].filter((element) => {
		const box = element.getBoundingClientRect(),
			frame = (element.parentElement.closest("svg, .card") ?? document.body).getBoundingClientRect();
		return box.width > 0 && (box.right > frame.right + 1 || box.left < frame.left - 1);
	}).map((element) => element.outerHTML.slice(0, 150))`)
	if len(cut) > 0 ||
		evaluate[bool](b, "document.documentElement.scrollWidth > document.documentElement.clientWidth") {
		b.Errorf("%s is cut off: %q", view, cut[:min(len(cut), 3)])
	}
}

func (b tab) await(what string, done func() bool) {
	b.Helper()
	for deadline := time.Now().Add(20 * time.Second); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.Fatal("gave up waiting for ", what)
		}
	}
}

// click first brings its target clear of the page's fixed headings. If it follows a link, it waits for the view.
func (b tab) click(selector string) {
	b.Helper()
	at := evaluate[[]float64](b, fmt.Sprintf(`((element) => {
		window.shown = location.hash;
		addEventListener("hashchange", () => { window.shown = location.hash }, { once: true });
		element.scrollIntoView({ block: "center" });
		const [{ x, y, width, height }] = element.getClientRects();
		return [x + width / 2, y + height / 2];
	})(document.querySelector(%q))`, selector))
	b.do(chromedp.MouseClickXY(at[0], at[1]))
	b.expect("window.shown === location.hash")
}

// save clicks a figure's button and returns the file that arrives.
func (b tab) save(figure, format string) []byte {
	b.Helper()
	b.click(fmt.Sprintf(`%s [data-save="%s"]`, figure, format))
	var files []string
	b.await("a file of "+figure, func() bool {
		files = must(filepath.Glob(filepath.Join(b.downloads, "*."+format)))(b)
		return len(files) == 1 && must(os.Stat(files[0]))(b).Size() > 0
	})
	defer os.Remove(files[0])
	return must(os.ReadFile(files[0]))(b)
}

// expectExports checks that a figure saves as well-formed SVG with this text, and as a PNG of 300 dpi with a drawing on
// it.
func (b tab) expectExports(figure, text string, width int) {
	b.Helper()
	var svg struct {
		XMLName xml.Name `xml:"http://www.w3.org/2000/svg svg"`
		Texts   []string `xml:"text"`
		Grouped []string `xml:"g>text"`
	}
	if err := xml.Unmarshal(b.save(figure, "svg"), &svg); err != nil ||
		!slices.Contains(append(svg.Texts, svg.Grouped...), text) {
		b.Errorf("%s: the SVG lacks %q: %q, %v", figure, text, svg.Texts, err)
	}
	file := b.save(figure, "png")
	_, tag, _ := bytes.Cut(file, []byte("pHYs"))
	if len(tag) < 9 || math.Round(0.0254*float64(binary.BigEndian.Uint32(tag))) != 300 ||
		!bytes.Equal(tag[:4], tag[4:8]) || tag[8] != 1 {
		b.Errorf("%s: the PNG is not tagged as 300 dpi", figure)
	}
	picture, coloured := must(png.Decode(bytes.NewReader(file)))(b), 0
	size := picture.Bounds().Size()
	for i := 0; i < size.X*size.Y; i += 7 {
		if red, _, blue, _ := picture.At(i%size.X, i/size.X).RGBA(); blue > red+0x4000 {
			coloured++
		}
	}
	if size.X != width || coloured < 100 {
		b.Errorf("%s: the PNG is %v, with %d blue dots among those read", figure, size, coloured)
	}
}
