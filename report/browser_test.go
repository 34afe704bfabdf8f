package report

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"cldkt-gpu/model"
)

const (
	heatMapFigure = `figure[data-file^="mastery-"]`
	firstColumn   = `#view .table td:first-child a`
)

// school is a page of over a thousand learners, open in a browser.
type school struct {
	tab
	numbers
	path string
}

func TestInChromium(t *testing.T) {
	b := openBrowser(t)
	r := trainedReport(t, model.Default, shape{learners: 1100, skills: 16, answers: 40, timed: true}.log(t))
	r.Limits.Cells = 100_000
	path, page := written(t, r)
	n := numbersIn(t, page)
	for name, try := range map[string]func(school){
		"search": school.search, "tables": school.tables, "links": school.links, "keyboard": school.keyboard,
		"cells": school.cells,
		"phone": school.phone, "hostile ids": school.hostileIDs, "print": school.print, "saving": school.saving,
		"odd pages": school.oddPages,
	} {
		t.Run(name, func(t *testing.T) {
			b.TB = t
			b.do(chromedp.EmulateViewport(1200, 900))
			b.open(path)
			try(school{b, n, path})
		})
	}
}

func (s school) goTo(address string) {
	s.Helper()
	evaluate[bool](s.tab, fmt.Sprintf(
		`new Promise((done) => { addEventListener("hashchange", () => done(true)); location.hash = %q })`, address))
}

func (s school) inNeed() (keys []string) {
	for _, l := range s.Learners {
		if l.Need == behind || l.Need == stuck {
			keys = append(keys, l.Key)
		}
	}
	return keys
}

func (s school) search() {
	s.click("#search")
	s.press("learner 109")
	s.expectTexts("#found p", "8 of 11 learners")
	s.press(kb.Enter)
	s.expectView("learner 109")
	l := s.find(s, "learner 109")
	i := slices.Index(l.Concern, slices.Max(l.Concern))
	if got := s.texts("#view tbody tr:first-child td"); got[1] != fmt.Sprint(l.Mastery[i], "%") ||
		got[3] != fmt.Sprint(l.Passed[i], " of ", l.Tried[i]) {
		s.Errorf("the first skill reads %q, and the learner has %+v", got, l.standings)
	}

	s.click("#search")
	s.press("SKILL 14")
	s.click("#found a")
	s.expectView("skill 14")
	var weak, everyone []string
	for _, l := range s.Learners {
		if i := slices.IndexFunc(l.Skill, func(p int32) bool { return s.Skills[int(p)].Key == "skill 14" }); i >= 0 {
			everyone = append(everyone, l.Key)
			if l.Concern[i] != noConcern {
				weak = append(weak, l.Key)
			}
		}
	}
	shown := s.texts(firstColumn)
	if len(shown) == 0 || slices.ContainsFunc(shown, func(key string) bool { return !slices.Contains(weak, key) }) {
		s.Errorf("%q are not all weak", shown)
	}
	s.expectTexts(".choice:is(:first-child, :last-of-type)", "Weak "+count(len(weak)), "Everyone "+count(len(everyone)))

	s.click("#search")
	s.press("zoe")
	s.expectTexts("#found bdi", "\u202eZoë", "\u202eZoë")
	s.press("x")
	s.expectTexts("#found *", "Nothing in this page matches.")
}

func (s school) tables() {
	s.expectTexts(".card:nth-of-type(2) td:first-child a", s.inNeed()[:10]...)
	s.goTo("#learners")
	s.expectTexts(".rest span", "50 of 1,100 learners")
	s.click(".rest button")
	s.expectTexts(firstColumn, each(s.Learners[:150], func(l *learner) string { return l.Key })...)

	s.click("th:nth-child(3) button")
	s.click("th:nth-child(3) button")
	best := slices.MaxFunc(s.Learners, func(a, b *learner) int { return a.Mean - b.Mean })
	s.expectTexts(`[aria-sort="descending"], tr:first-child .meter`, "Mean mastery", fmt.Sprint(best.Mean, "%"))
	s.click("th:first-child button")
	s.click(".tools input")
	s.press("learner 099")
	s.expectTexts(firstColumn, "learner 1099")
	s.press(kb.Backspace + kb.Backspace + kb.Backspace + "99")
	s.expectTexts("#view tr:nth-child(-n+3) td:first-child", "learner 99", "learner 199", "learner 299")
}

func (s school) links() {
	s.open(s.path + "#learner=learner%201000")
	s.expectView("learner 1000")
	s.do(chromedp.Reload())
	s.expectView("learner 1000")

	s.click(`nav [href="#learners"]`)
	s.click(".rest button")
	const link = "tr:nth-child(120) td:first-child a"
	s.click(link)
	s.expectView(s.Learners[119].Key)
	s.expect("scrollY === 0")
	s.click(".controls a:last-of-type")
	s.expectView(s.Learners[120].Key)
	for _, view := range []string{s.Learners[119].Key, "Every learner"} {
		s.expect("(history.back(), true)")
		s.expectView(view)
	}
	s.expect(fmt.Sprintf(`document.activeElement.matches(%q) && `+
		`Math.abs(document.activeElement.getBoundingClientRect().top - 450) < 100`, link))

	s.goTo("#learner=nobody%")
	s.expectView("Not in this page")
	s.goTo("#nonsense")
	s.expectView("The class")
}

func (s school) keyboard() {
	s.tabTo(firstColumn)
	s.press(kb.Enter)
	s.expectView(s.Learners[0].Key)
	for _, control := range []string{".controls button", ".choice", "th button"} {
		s.tabTo(control)
	}
	s.press(" ")
	s.expectTexts("[aria-sort]", "Skill")
	for _, control := range []string{".drawing", `[data-save="png"]`, `[data-file^="forgetting"] .drawing`,
		`nav [href="#skills"]`, "#search"} {
		s.tabTo(control)
	}
	s.press("learner 77" + kb.ArrowDown + kb.ArrowDown)
	second := s.texts("#found bdi")[1]
	s.press(kb.Enter)
	s.expectView(second)
	s.expect(`document.activeElement.matches("h2") && !document.querySelector("#found a")`)
}

func (s school) cells() {
	l := s.find(s, "learner 500")
	s.goTo("#learner=learner 500")
	cell := func(row, fromEnd int) string {
		r := l.Heat.Rows[row]
		return fmt.Sprintf("%s: %d%%\n", s.Skills[int(r.Skill)].Name, r.Mastery[len(r.Mastery)-1-fromEnd])
	}
	expectTip := func(want string) {
		s.Helper()
		s.expect(fmt.Sprintf(`document.querySelector(".tip").textContent.startsWith(%q)`, want))
	}
	s.tabTo(".drawing")
	expectTip(cell(0, 0) + "After answer 40")
	s.press(kb.ArrowDown + kb.ArrowLeft)
	expectTip(cell(1, 1))
	at := evaluate[[]float64](s.tab, `(({ x, y, width, height }) => [x + 1.5 * width, y + 1.5 * `+
		`height])(document.querySelector(".cursor").getBoundingClientRect())`)
	s.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, at[0], at[1]))
	expectTip(cell(2, 0))
}

// everyView has the views with the longest names too.
var everyView = []string{"#learners", "#skills", "#quality", "#learner=" + awkwardNames[6],
	"#learner=" + awkwardNames[11], "#skill=" + awkwardNames[11], "#class"}

func (s school) phone() {
	for _, width := range []int64{375, 960} {
		s.do(chromedp.EmulateViewport(width, 700))
		for _, view := range everyView {
			s.goTo(view)
			s.expectNothingCutOff(fmt.Sprint(view, " at ", width))
		}
	}
	s.goTo("#learner=learner 500")
	s.do(chromedp.EmulateViewport(375, 700))
	s.expect(
		`document.querySelector(".plot svg").viewBox.baseVal.width === document.querySelector(".plot").clientWidth`)
	s.open(comparisonPage(s))
	s.expectNothingCutOff("the comparison")
}

func (s school) hostileIDs() {
	const untouched = `!document.querySelector("img, i, #injected") && ` +
		`document.querySelector("header").textContent.includes("<i>class</i>.csv")`
	// Two ids that differ only in bytes that cannot be shown stay two.
	shown := slices.Clone(awkwardNames)
	shown[2], shown[3], shown[7] = "caf\ufffd \ufffd", "bell\ufffd line\ufffd", "caf\ufffd \ufffd #2"
	for _, name := range shown {
		for _, kind := range []string{"#skill=", "#learner="} {
			s.goTo(kind + url.PathEscape(name))
			s.expectView(name)
			s.expect(untouched)
		}
		s.click("#search")
		must(chromedp.Call(s.ctx, input.InsertText, input.InsertTextParams{Text: name}))(s)
		if got := evaluate[string](s.tab,
			`decodeURIComponent(document.querySelector("#found a").hash)`); got != "#learner="+name {
			s.Errorf("a search for %q leads to %q", name, got)
		}
		s.press(kb.Enter)
	}
}

func (s school) print() {
	printed := func(selector string) int {
		s.expect(fmt.Sprintf(`(addEventListener("beforeprint", () => window.printed = `+
			`document.querySelectorAll(%q).length, { once: true }), true)`, selector))
		must(chromedp.Run(s.ctx, chromedp.PrintToPDF(chromedp.PDFPageRanges("1"))))(s)
		return evaluate[int](s.tab, "printed")
	}
	if rows := printed(".card:nth-of-type(2) tbody tr"); rows != len(s.inNeed()) || rows <= 10 {
		s.Errorf("%d of the %d learners in need are printed", rows, len(s.inNeed()))
	}
	s.expectTexts(".card:nth-of-type(2) td:first-child a", s.inNeed()[:10]...)
	busiest := slices.MaxFunc(s.Learners, func(a, b *learner) int { return len(a.Skill) - len(b.Skill) })
	s.goTo("#learner=" + url.PathEscape(busiest.Key))
	if rows := printed("#view tbody tr"); rows != len(busiest.Skill) || rows <= 10 {
		s.Errorf("%d of a learner's %d skills are printed", rows, len(busiest.Skill))
	}

	must(chromedp.Call(s.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"}))(s)
	defer func() { must(chromedp.Call(s.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{}))(s) }()
	s.do(chromedp.EmulateViewport(703, 1000)) // A4, less its margins
	for _, view := range everyView {
		s.goTo(view)
		s.expectNothingCutOff(view + " on paper")
	}
}

func (s school) saving() {
	s.do(chromedp.EmulateViewport(375, 700))
	s.goTo("#learner=Lovelace, Ada")
	s.expectExports(heatMapFigure, "Mastery over time: Lovelace, Ada", 3000)
	s.goTo("#quality")
	s.expectExports(`[data-file="roc"]`, "ROC curve", 1625)

	s.open(comparisonPage(s))
	s.expect(`!document.querySelector("b") && document.querySelector("td").textContent.includes("<b>first</b>")`)
	s.expectExports(`[data-file="validation-auc"]`, "<b>first</b>", 1625)
}

// oddPages looks at every view of pages that lack times, skills or mastery.
func (s school) oddPages() {
	untimed := trainedReport(s, model.Default, shape{learners: 10, skills: 3, answers: 5}.log(s))
	odd, noSkills := untimed, untimed
	odd.Log, odd.Learners = logOf(s, "user_id,item_id,skill_id,correct\nnone,q,,1\none,r,s,1\n"), []string{"none"}
	noSkills.Log, noSkills.Learners, noSkills.Limits = odd.Log, odd.Learners, Limits{}
	untimed.Limits.Cells = 0
	for want, r := range map[string]Report{
		"This log has no times": untimed, "None of this learner's answers": odd,
		"None of these learners' answers": noSkills,
		"keeps no running state":          trainedReport(s, "akt", untimed.Log),
	} {
		path, _ := written(s, r)
		s.open(path)
		if text := s.texts("main")[0]; !strings.Contains(text, want) {
			s.Errorf("the page lacks %q: %s", want, text)
		}
		for _, view := range []string{"#learners", "#skills", "#skill=s", "#skill=" + awkwardNames[0], "#learner=one",
			"#learner=Lovelace, Ada", "#class"} {
			s.goTo(view)
			if text := s.texts("#view")[0]; slices.ContainsFunc([]string{"NaN", "undefined", "Infinity", "false"},
				func(slip string) bool { return strings.Contains(text, slip) }) {
				s.Errorf("%s reads %q", view, text)
			}
		}
	}
}
