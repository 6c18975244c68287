package page

import (
	"testing"

	"ohmem/cmd/internal/builtin/builtintest"
)

func TestDroppedLinesAreShownAsTextAndSettledAsShown(t *testing.T) {
	t.Parallel()
	const markup = "<img src=x> **bold**"
	m, other := builtintest.Pair(t)
	builtintest.Drop(m, other, "back.md", "kept\n"+markup+"\n", "kept\nmine\n")
	builtintest.Drop(m, other, "both.md", "kept\nlost\n", "kept\n")
	other.Save("both.md", "kept\nlost\nlater\n")
	builtintest.Sync(other, m)
	b := browse(t, m)
	b.sees("2 notes with dropped lines")
	b.click("Review dropped lines")
	b.click("back.md")
	b.sees("1 dropped line", markup)

	builtintest.Drop(m, other, "back.md", "kept\nmine\nunseen\n", "kept\nmine\n")
	b.click("Accept the loss")
	b.sees("changed since it was shown", "2 dropped lines", markup, "unseen")
	b.click("Put them back")
	b.sees("Put 2 dropped lines back in back.md")
	m.Want("back.md", "kept\n"+markup+"\nmine\nunseen\n")

	b.click("Dropped")
	b.click("both.md")
	b.sees("In conflict", "Settle the conflict first", "lost")
	b.click("Compare them")
	b.click("Keep mine")
	b.sees("still has dropped lines", "lost")
	b.click("Accept the loss")
	b.sees("Accepted the loss of 1 line from both.md")
	m.Want("both.md", "kept\n")
	b.click("Dropped")
	b.sees("No lines have been dropped")
}
