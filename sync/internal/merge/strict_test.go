package merge

import (
	"strings"
	"testing"
)

// These make a line, or a meaning, that neither side wrote.
var inventions = []example{
	{"different words", "The job runs daily at noon.\n", "The task runs daily at noon.\n", "The job runs daily at six.\n", "The task runs daily at six.\n"},
	{"a tick and a wording", "- [ ] fix the build\n", "- [x] fix the build\n", "- [ ] repair the build\n", "- [x] repair the build\n"},
	{"different cells", "| api | 80 | up |\n", "| api | 81 | up |\n", "| api | 80 | down |\n", "| api | 81 | down |\n"},
	{"sorted rows and a cell", "| b | 1 | x |\n| a | 2 | y |\n", "| a | 3 | y |\n| b | 1 | x |\n", "| b | 1 | x |\n| a | 2 | z |\n", "| a | 3 | z |\n| b | 1 | x |\n"},
	{"an edit follows a move", "# Todo\n- a\n- pay rent\n# Done\n- c\n", "# Todo\n- a\n# Done\n- c\n- pay rent\n",
		"# Todo\n- a\n- pay rent today\n- d\n# Done\n- c\n", "# Todo\n- a\n- d\n# Done\n- c\n- pay rent today\n"},
	{"an addition under a renamed heading", "# Old\n- a\n", "# New\n- a\n", "# Old\n- a\n- b\n", "# New\n- a\n- b\n"},
	{"a number and its unit", "Wait 5 (in hours).\n", "Wait 9 (in hours).\n", "Wait 5 (in days).\n", "Wait 9 (in days).\n"},
	{"two lines of one sentence", "Jobs may read what is kept\nin the temporary folder.\n", "Jobs may erase what is kept\nin the temporary folder.\n",
		"Jobs may read what is kept\nin the backup folder.\n", "Jobs may erase what is kept\nin the backup folder.\n"},
	{"a part of a finished task", "- [ ] ship\n  - [x] test\n", "- [x] ship\n  - [x] test\n", "- [ ] ship\n  - [x] test\n  - [ ] sign\n", "- [x] ship\n  - [x] test\n  - [ ] sign\n"},
	{"an item under a changed lead-in", "Allowed:\n- ls\n", "Forbidden:\n- ls\n", "Allowed:\n- ls\n- cat\n", "Forbidden:\n- ls\n- cat\n"},
	{"an item under an underlined heading", "Open\n----\n- a\n", "Closed\n------\n- a\n", "Open\n----\n- a\n- b\n", "Closed\n------\n- a\n- b\n"},
	{"an item two levels under a renamed heading", "## Open\n### Web\n- a\n", "## Closed\n### Web\n- a\n", "## Open\n### Web\n- a\n- b\n", "## Closed\n### Web\n- a\n- b\n"},
	{"an item in a section that was filed elsewhere", "# Open\n## Web\n- a\n# Closed\n## Old\n- x\n- y\n", "# Open\n# Closed\n## Old\n- x\n- y\n## Web\n- a\n",
		"# Open\n## Web\n- a\n- b\n# Closed\n## Old\n- x\n- y\n", "# Open\n# Closed\n## Old\n- x\n- y\n## Web\n- a\n- b\n"},
	{"a paragraph without the one that it followed", "Intro.\n\nCopy it.\n", "Intro.\n", "Intro.\n\nCopy it.\n\nThen erase it.\n", "Intro.\n\nThen erase it.\n"},
	{"an item between two that were swapped", "- stop\n- erase\n", "- erase\n- stop\n", "- stop\n- copy\n- erase\n", "- erase\n- stop\n- copy\n"},
	{"one section in two places", "## Erase\n", "## Check\n## Erase\n", "## Erase\n## Check\n", "## Check\n## Erase\n"},
	{"an item in a part that was released", "## Next\n### New\n- a\n", "## Next\n## 1.0\n### New\n- a\n", "## Next\n### New\n- a\n- b\n", "## Next\n## 1.0\n### New\n- a\n- b\n"},
	{"two next steps", "1. a\n", "1. a\n2. c\n", "1. a\n2. b\n", "1. a\n2. b\n3. c\n"},
}

func TestOnlyTheLooseMergeInvents(t *testing.T) {
	settles(t, inventions, Loose)
	for _, c := range inventions {
		if got, err := mergeBothWays(t, Strict, c.base, c.ours, c.theirs); err == nil {
			t.Errorf("%s: the strict merge gave %q", c.name, got)
		}
	}
}

// In each of these, both sides add to the end of one note.
type additions struct{ name, base, ours, theirs string }

const (
	list  = "# Rules\n\n- Be brief.\n"
	pairs = "| words | file |\n|-|-|\n| a | a.md |\n| b | b.md |\n| c | c.md |\n"
)

func TestTheStrictMergeDeclinesRivalsAndCopies(t *testing.T) {
	for _, c := range []additions{
		{"a bold label", list, "- **Editor:** vim\n", "- **editor**: emacs\n"},
		{"a plain label", list, "Default branch: main\n", "Default branch: trunk\n"},
		{"a setting", list, "- `PORT=80`\n", "- `PORT=8080`\n"},
		{"a name and a dash", list, "- `make all` - builds everything\n", "- `make all` - is broken\n"},
		{"a value", list, "- Timeout is 5s.\n", "- Timeout is 90s.\n"},
		{"a link target", list, "- [Cache](cache.md) holds a day\n", "- [Caching](./cache.md), now off\n"},
		{"a link target in two sections", "## A\n- a\n", "- [Cache](cache.md) holds a day\n", "\n## B\n- [Caching](cache.md), now off\n"},
		{"one entry for two files", list, "- [Deploy](deploy.md): we never deploy on a Friday\n", "- [Deploys](deploys.md): we never deploy on a Friday\n"},
		{"a wiki link", list, "- [[cache]] holds a day\n", "- [[cache|caching]] was turned off\n"},
		{"a link text", list, "- [Cache](one.md) - on\n", "- [Cache](two.md) - off\n"},
		{"a task", list, "- [ ] pay\n", "- [x] Pay.\n"},
		{"a task in two sections", "## Open\n- a\n", "- [ ] pay\n", "\n## Done\n- [x] pay\n"},
		{"a numbered source", "[1] A book\n", "[2] A talk\n", "[2] My guess\n"},
		{"a heading with two symbols", list, "\n## Move ✅\n\n- a\n", "\n## Move ❌\n\n- b\n"},
		{"a heading with two tags", list, "\n## [OK] The move\n\n- a\n", "\n## [STUCK] The move\n\n- b\n"},
		{"a footnote", "Text.\n\n", "[^1]: a book\n", "[^1]: my guess\n"},
		{"a link definition", "Text.\n\n", "[docs]: a.md\n", "[Docs]: b.md\n"},
		{"a permission and its opposite", list, "- Jobs can deploy.\n", "- Jobs cannot deploy.\n"},
		{"one subject in a list with a pattern", "- api listens on port 80\n", "- web listens on port 81\n", "- web listens on port 82\n"},
		{"one version in a list with a pattern", "- Release 2.0 is now out\n", "- Release 2.1 is now out\n", "- Release 2.1 is now stuck\n"},
		{"a rule and its opposite", list, "- Always rebase.\n", "- Don't rebase.\n"},
		{"an id in an item", list, "- R-4 covers logging\n", "- R-4 forbids tabs\n"},
		{"an id in a heading", list, "\n## ADR-3: Queues\n\nYes.\n", "\n## ADR-3: Mail\n\nNo.\n"},
		{"an id on two days", list, "\n## ADR-3 (2026-01-01)\n\nYes.\n", "\n## ADR-3 (2026-01-02)\n\nNo.\n"},
		{"a numbered heading", list, "\n## 4. Queues\n\nYes.\n", "\n## 4. Mail\n\nNo.\n"},
		{"a heading with two states", list, "\n## Move (finished)\n\n- a\n", "\n## Move (stuck)\n\n- b\n"},
		{"a heading in two spellings", list, "\n## Known faults\n\n- a\n", "\n## Known Faults\n\n- b\n"},
		{"a heading at two levels", "# A\n\n## B\n\n- b\n", "\n## Faults\n\nIt leaks.\n", "\n### Faults\n\nIt leaks.\n"},
		{"a later column that names the row", pairs, "| red ink | d.md |\n", "| blue pen | d.md |\n"},
		{"one word apart", list, "- Indent with tabs here.\n", "- Indent with spaces here.\n"},
		{"one number apart", list, "- Keep the logs for 7 days.\n", "- Keep the logs for 30 days.\n"},
		{"one date apart", list, "- The freeze starts on 2026-01-05.\n", "- The freeze starts on 2026-02-09.\n"},
		{"a line and a longer one", list, "- Run the tests first.\n", "- Run the tests first, unless only docs changed.\n"},
		{"nearer than the old lines", "- Use tabs in every Go file.\n", "- Use tabs in every C file.\n", "- Use spaces in every C file.\n"},
		{"text without spaces", list, "- 提交之前必须运行全部测试\n", "- 提交之前不必运行全部测试\n"},
		{"a long line in two new sections", list, "\n## A\n\n- The old key was revoked.\n", "\n## B\n\n- The old key was revoked.\n"},
		{"a paragraph wrapped in two ways", list, "\nOne two three\nfour five six\nseven.\n", "\nOne two\nthree four\nfive six seven.\n"},
		{"one code block in two sections", list, "\n## A\n\n" + code, "\n## B\n\n" + code},
		{"one moment", list, "- 10:30 backup: ok\n", "- 10:30 backup: failed\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got, err := mergeBothWays(t, Strict, c.base, c.base+c.ours, c.base+c.theirs); err == nil {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestTheStrictMergeKeepsLinesThatOnlyLookAlike(t *testing.T) {
	for _, c := range []additions{
		{"log lines at two times", list, "- 10:30 the nightly backup ran well\n", "- 11:45 the nightly backup ran well\n"},
		{"log lines on two days", list, "- [2026-01-01] backup: ok\n", "- [2026-01-02] backup: failed\n"},
		{"two events of one day", list, "- 2026-01-01: deployed\n", "- 2026-01-01: lunched\n"},
		{"entries on two days", list, "\n## Run 2026-01-01\n\n- The nightly backup ran well.\n", "\n## Run 2026-01-02\n\n- The nightly backup ran well.\n"},
		{"rows on two days", "| day | what |\n|-|-|\n", "| 2026-01-01 | the backup ran well |\n", "| 2026-01-02 | the backup ran well |\n"},
		{"a label in two sections", list, "\n## A\n\n- Port: 80\n", "\n## B\n\n- Port: 81\n"},
		{"a label that the list repeats", "- ada: a\n- ada: b\n", "- ada: c\n", "- ada: d\n"},
		{"a tag", list, "- TODO: paint\n", "- TODO: sweep\n"},
		{"a subheading of two sections", list, "\n## A\n\n### Why\n\nSpeed.\n", "\n## B\n\n### Why\n\nCost.\n"},
		{"two tables with one header", list, "\n## A\n\n" + table, "\n## B\n\n| name | port | state |\n|---|---|---|\n| dns | 53 | down |\n"},
		{"a source cited in two sections", list, "\n## A\n\n- [Spec](s.md) wants it\n", "\n## B\n\n- banned by [this](s.md)\n"},
		{"entries for two files", list, "- [a-1](a-1.md) the rest of the notes is in git\n", "- [b-1](b-1.md) the start of the plan is in doubt\n"},
		{"two addresses", list, "- https://example.com/a/b/pull/1\n", "- https://example.com/a/b/pull/2\n"},
		{"lines that follow a pattern", "- job 1 is ready to run\n", "- job 2 is ready to run\n", "- job 3 is ready to run\n"},
		{"a pattern that one side shows", list, "- agent 1 found fact 7\n- agent 1 found fact 8\n", "- agent 2 found fact 7\n"},
		{"a column that repeats", "| who | did |\n|-|-|\n| al | a |\n| al | b |\n", "| bo | c |\n", "| bo | d |\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got, err := mergeBothWays(t, Strict, c.base, c.base+c.ours, c.base+c.theirs); got != c.base+c.ours+c.theirs {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
}

func TestTheStrictMergeDeclinesWhatItCannotCompare(t *testing.T) {
	w := newWriter(1, 1<<30)
	item := func(int) string { return "- " + w.words() + "\n" }
	ours, theirs := list+fill(300<<10, item), list+fill(300<<10, item)
	if _, err := mergeBothWays(t, Strict, list, ours, theirs); err == nil || err.Error() != tooMuchNew {
		t.Errorf("got %v, want %q", err, tooMuchNew)
	}
	if got, err := mergeBothWays(t, Loose, list, ours, theirs); strings.Count(got, "\n") < strings.Count(ours+theirs, "\n")-4 {
		t.Errorf("the loose merge lost lines: %v", err)
	}
}
