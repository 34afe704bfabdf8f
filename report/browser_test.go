package report

import (
	"bytes"
	"context"
	"encoding/xml"
	"fmt"
	"image/png"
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

	"cldkt-gpu/model"
)

// tab is a page in headless Chromium. A console message or a request for anything fails the test.
type tab struct {
	*testing.T
	ctx       context.Context
	downloads string
}

func openBrowser(t *testing.T) tab {
	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on PATH")
	}
	downloads := t.TempDir()
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.DisableGPU,
		chromedp.WindowSize(1200, 900), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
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
	b.await(condition, func() bool { return must(chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean("+condition+")")))(b) })
}

func (b tab) await(what string, done func() bool) {
	b.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.Fatal("gave up waiting for ", what)
		}
	}
}

// click first brings its target clear of the page's fixed headings.
func (b tab) click(selector string) {
	b.Helper()
	b.expect(fmt.Sprintf(`(document.querySelector(%q).scrollIntoView({block: "center"}), true)`, selector))
	b.do(chromedp.Click(selector))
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

// expectExports checks that a figure saves as well-formed SVG with this text, and as a PNG with a drawing on it.
func (b tab) expectExports(figure, text string, width int) {
	b.Helper()
	var svg struct {
		XMLName xml.Name `xml:"http://www.w3.org/2000/svg svg"`
		Texts   []string `xml:"g>text"`
	}
	if err := xml.Unmarshal(b.save(figure, "svg"), &svg); err != nil || !slices.Contains(svg.Texts, text) {
		b.Errorf("%s: the SVG lacks %q: %q, %v", figure, text, svg.Texts, err)
	}
	picture, coloured := must(png.Decode(bytes.NewReader(b.save(figure, "png"))))(b), 0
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

func TestInChromium(t *testing.T) {
	b := openBrowser(t)
	r := trainedReport(t, model.Default, smallClass.log(t))
	r.Learners, r.Limits.WholeClass, r.Limits.Shown = awkwardNames, 2, 2
	path, _ := written(t, r)
	b.do(chromedp.Navigate("file://" + path))

	const heatMap, untouched = `#chosen figure.wide`, `!document.querySelector("img, i, #injected") && document.scripts.length == 1`
	showing := func(text string) string {
		return fmt.Sprintf(`document.querySelector(%q)?.textContent.includes(%q)`, heatMap, "Mastery over time: "+text)
	}
	b.expect(showing(awkwardNames[0]) + " && " + untouched)
	b.expect(`document.querySelectorAll("figure svg").length == 10 && document.querySelector("header").textContent.includes("<i>class</i>.csv")`)
	b.expect(`document.documentElement.scrollWidth <= innerWidth`)
	for i, shown := range []string{awkwardNames[1], "caf\ufffd \ufffd", "bell\ufffd line\ufffd"} {
		b.click(fmt.Sprintf(`[data-learner="%d"]`, i+1))
		b.expect(showing(shown) + " && " + untouched)
	}
	b.do(chromedp.SetValue("#picker", "1"))
	b.expect(showing(awkwardNames[1]))
	b.expectExports(heatMap, "Mastery over time: "+awkwardNames[1], 3333)
	b.expectExports(`[data-file="roc"]`, "ROC curve", 1625)

	b.do(chromedp.Navigate("file://" + comparisonPage(t)))
	b.expect(`!document.querySelector("b") && document.querySelector("td").textContent.includes("<b>first</b>")`)
	b.expectExports(`[data-file="validation-auc"]`, "<b>first</b>", 1625)
}
