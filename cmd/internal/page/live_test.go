package page

import (
	"errors"
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"
)

const newer = "There are newer changes. Show them"

// poll shows the tab for an instant, which has it fetch its view once.
func (b browser) poll() {
	b.t.Helper()
	b.run(`window.watched = true; document.dispatchEvent(new Event("visibilitychange")); window.watched = false`)
}

func (d *desk) add(thing string) { d.locked(func() { d.things = append(d.things, thing) }) }

func TestTheViewFollowsChangesByItself(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	for i := range 40 {
		d.add(fmt.Sprint("thing", i))
	}
	b := d.tab("desk")
	console := chromedp.Console(b.ctx)
	d.locked(func() { d.broken = errors.New("the disk is full") })
	colour := `getComputedStyle(document.querySelector(".state h2"), "::before").backgroundColor`
	green := eval[string](b, colour)
	b.click("Take")
	b.do(chromedp.MouseEvent("mouseMoved", 1, 1))
	b.run(`document.querySelector(".menu a").focus(); scrollTo(0, 300); window.watched = true`)
	d.add("arrived")
	b.run(`document.dispatchEvent(new Event("visibilitychange"))`)
	b.awaits("arrived")
	d.add("later")
	b.awaits("later")
	b.sees("Things", "42", "The disk is full")
	b.holds(`scrollY == 300 && document.activeElement == document.querySelector(".menu a")`)
	b.holds(fmt.Sprintf("%s != %q", colour, green))

	b.click("Edit")
	b.write("x")
	d.awaitDraft("one\nx")
	b.holds(`!document.querySelector("[data-live]")`)
	b.run(`console.log("end")`)
	for message, err := range console { // where the browser reports what the policy blocked
		if err != nil || message.Text != "end" {
			t.Errorf("the console has %v, %v", message, err)
		}
		break
	}
}

func TestNothingChangesUnderSomeoneWhoIsAboutToAct(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "a")
	b := d.tab("desk")
	for i, c := range []struct{ begin, end string }{
		{`document.querySelector("details").open = true`, `document.querySelector("details").open = false`},
		{`document.querySelector(".item input").checked = false`, `document.querySelector(".item input").checked = true`},
		{`getSelection().selectAllChildren(document.querySelector("h1"))`, `getSelection().empty()`},
		{`document.querySelector("summary").focus()`, `document.activeElement.blur()`},
	} {
		thing := fmt.Sprint("arrived", i)
		d.add(thing)
		b.run(c.begin)
		b.poll()
		b.awaits(newer)
		b.lacks(thing)
		b.run(c.end)
		b.poll()
		b.awaits(thing)
		b.lacks(newer)
	}

	b.do(chromedp.Click(`//summary`))
	b.run(`document.querySelector("details").open = false; document.activeElement.blur()`) // which leaves the pointer there
	d.add("last")
	b.poll()
	b.awaits(newer)
	b.click("Show them")
	b.sees("last")

	d.stop()
	b.poll()
	b.awaits("ohmem page is not answering")
}
