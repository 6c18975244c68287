package merge

import (
	"strings"
	"testing"
)

const (
	table = "| name | port | state |\n|---|---|---|\n| api | 80 | up |\n| db | 5432 | up |\n"
	prose = "The nightly job reads every open request, asks for its checks one page at a time, and so uses up the hourly budget that all other jobs share.\n"
	code  = "```sh\nmake build\nmake lint\nmake test\n```\n"
)

type example struct{ name, base, ours, theirs, want string }

// merges are settled by both strengths.
var merges = []example{
	{"one side unchanged, in any encoding", "caf\xe9\n", "caf\xe9\n", "th\xe9\n", "th\xe9\n"},
	{"a stale save plus a line", "- a\n", "- a\n- b\n", "- a\n- c\n", "- a\n- b\n- c\n"},
	{"both add a row", table, table + "| web | 443 | up |\n", table + "| dns | 53 | up |\n",
		table + "| dns | 53 | up |\n| web | 443 | up |\n"},
	{"both append to a log", "09:00 up\n", "09:00 up\n09:20 slow\n", "09:00 up\n09:10 busy\n", "09:00 up\n09:10 busy\n09:20 slow\n"},
	{"a removed line stays removed", "- a\n- b\n- c\n", "- b\n- c\n", "- a\n- b\n- c\n- d\n", "- b\n- c\n- d\n"},
	{"an addition beside a removal", "- a\n- b\n", "- a\n", "- a\n- b\n- c\n", "- a\n- c\n"},
	{"adjacent lines", "one\ntwo\n", "ONE\ntwo\n", "one\nTWO\n", "ONE\nTWO\n"},
	{"the same addition once", "- a\n- b\n", "- a\n- x\n- b\n- y\n", "- a\n- b\n- x\n", "- a\n- x\n- b\n- y\n"},
	{"the same additions in another order", "- a\n", "- a\n- y\n- x\n- z\n", "- a\n- x\n- y\n", "- a\n- y\n- x\n- z\n"},
	{"the same edit and an addition", "- old\n", "- new\n", "- new\n- more\n", "- new\n- more\n"},
	{"sections stay whole", "# Log\n", "# Log\n\n## B\n- ran\n- ok\n", "# Log\n\n## A\n- built\n- ok\n",
		"# Log\n\n## A\n- built\n- ok\n\n## B\n- ran\n- ok\n"},
	{"paragraphs stay whole", "Log\n", "Log\n\nMonday\nok\n", "Log\n\nFriday\nok\n", "Log\n\nFriday\nok\n\nMonday\nok\n"},
	{"paragraphs at the top stay apart", "End.\n", "One.\n\nEnd.\n", "Two.\n\nEnd.\n", "One.\n\nTwo.\n\nEnd.\n"},
	{"reordered paragraphs stay apart", "a\n\nb\n\nc\n", "b\n\na\n\nc\n", "a\n\nb\n\nc\n\nd\n", "b\n\na\n\nc\n\nd\n"},
	{"removing the first paragraphs leaves no gap", "a\n\nb\n\nc\n", "b\n\nc\n", "a\n\nc\n", "c\n"},
	{"two new tables with one header", "a\n\nb\n", "a\n\n|k|\n|-|\n|1|\n\nb\n", "a\n\nb\n\n|k|\n|-|\n|2|\n", "a\n\n|k|\n|-|\n|1|\n\nb\n\n|k|\n|-|\n|2|\n"},
	{"an edit to both copies of a line, and one removed", "- pay the rent today\n- a\n- pay the rent today\n", "- pay the rent today\n- a\n",
		"- pay the rent now\n- a\n- pay the rent now\n", "- pay the rent now\n- a\n"},
	{"items keep their children", "- a\n", "- a\n- b\n  - done\n", "- a\n- c\n  - done\n", "- a\n- b\n  - done\n- c\n  - done\n"},
	{"a child stays with its item", "- z\n", "- z\n- b\n", "- z\n  - child\n", "- z\n  - child\n- b\n"},
	{"a row stays in its table", table, table + "\n## More\n", table + "| web | 443 | up |\n", table + "| web | 443 | up |\n\n## More\n"},
	{"a recurring line is kept for each entry", "run 1\nok\n", "run 1\nok\nrun 2\nok\n", "run 1\nok\nrun 3\nok\n",
		"run 1\nok\nrun 2\nok\nrun 3\nok\n"},
	{"entries put above one with the same heading", "## Run\n- a\n", "## Run\n- b\n\n## Run\n- a\n", "## Run\n- c\n\n## Run\n- a\n",
		"## Run\n- b\n\n## Run\n- c\n\n## Run\n- a\n"},
	{"entries keep their rules", "a\n", "a\n\n---\n\nb\n", "a\n\n---\n\nc\n", "a\n\n---\n\nb\n\n---\n\nc\n"},
	{"both start the same list", "x\n", "x\n\n## See\n\n- a\n", "x\n\n## See\n\n- b\n", "x\n\n## See\n\n- a\n- b\n"},
	{"both create a list, one with a title", "", "# Index\n\n- a\n- b\n", "- b\n- c\n", "# Index\n\n- a\n- b\n- c\n"},
	{"both create a list", "", "# Index\n\n- b\n", "# Index\n\n- a\n", "# Index\n\n- a\n- b\n"},
	{"an addition follows its section", "# A\n- a\n# B\n- b\n- c\n", "# B\n- b\n- c\n# A\n- a\n", "# A\n- a\n- x\n# B\n- b\n- c\n", "# B\n- b\n- c\n# A\n- a\n- x\n"},
	{"CRLF and an edit", "a\nb\n", "a\r\nb\r\n", "a\nB\nc\n", "a\r\nB\r\nc\r\n"},
	{"mixed endings stay", "a\r\nb\nc\n", "a\r\nb\nc\nd\n", "a\r\nB\nc\n", "a\r\nB\nc\nd\n"},
	{"a byte order mark and an edit", "a\n", "\ufeffa\n", "A\n", "\ufeffA\n"},
	{"no final newline", "- a", "- a\n- b", "- a\n- c", "- a\n- b\n- c"},
	{"padding and an edit", "|a|b|\n|-|-|\n|1|2|\n", "| a | b |\n| --- | --- |\n| 1 | 2 |\n", "|a|b|\n|-|-|\n|1|3|\n", "| a | b |\n| --- | --- |\n|1|3|\n"},
	{"a fence and the text after it", code + "x\n", "```sh\nmake\n```\nx\n", code + "y\n", "```sh\nmake\n```\ny\n"},
	{"the greater stamp stays", "---\nmodified: 2026-01-01\n---\n- a\n", "---\nmodified: 2026-01-03\n---\n- a\n- b\n",
		"---\nmodified: 2026-01-02\n---\n- a\n- c\n", "---\nmodified: 2026-01-03\n---\n- a\n- b\n- c\n"},
	{"nested stamps in two zones", "---\nmeta:\n  type: x\n---\n", "---\nmeta:\n  type: x\n  modified: 2026-01-01T12:00:00+05:00\n---\n",
		"---\nmeta:\n  type: x\n  modified: 2026-01-01T09:00:00Z\n---\n", "---\nmeta:\n  type: x\n  modified: 2026-01-01T09:00:00Z\n---\n"},
	{"front matter by key", "---\na: 1\nb: 2\ntags:\n- x\n---\n", "---\nb: 2\na: 1\ntags:\n- x\n- y\nc: 3\n---\n", "---\na: 9\nb: 2\ntags:\n- x\n- z\n---\n",
		"---\nb: 2\na: 9\ntags:\n- x\n- y\n- z\nc: 3\n---\n"},
	{"both add front matter", "x\n", "---\na: 1\n---\nx\n", "---\nb: 2\n---\nx\n", "---\na: 1\nb: 2\n---\nx\n"},
	{"front matter stays first", "x\n", "---\na: 1\n---\nx\n", "# Title\nx\n", "---\na: 1\n---\n# Title\nx\n"},
}

func TestMerges(t *testing.T) { settles(t, merges, Loose, Strict) }

func settles(t *testing.T, examples []example, strengths ...Strength) {
	t.Helper()
	for _, c := range examples {
		t.Run(c.name, func(t *testing.T) {
			for _, strength := range strengths {
				if got, err := mergeBothWays(t, strength, c.base, c.ours, c.theirs); got != c.want {
					t.Errorf("strict: %v\ngot  %q, %v\nwant %q", strength == Strict, got, err, c.want)
				}
			}
		})
	}
}

type refusal struct {
	name, base, ours, theirs string
	want                     Declined
}

// refusals are declined by both strengths.
var refusals = []refusal{
	{"the same words", "x\nuse red ink\n", "x\nuse blue ink\n", "x\nuse green ink\n", Declined{sameWords, 2}},
	{"the same counter", "runs: 1\n", "runs: 2\n", "runs: 3\n", Declined{sameWords, 1}},
	{"parts of one version", "we use v1.2.3 now\n", "we use v2.2.3 now\n", "we use v1.2.4 now\n", Declined{sameWords, 1}},
	{"neighbouring words", "wait for 5 minutes here\n", "wait for 10 minutes here\n", "wait for 5 seconds here\n", Declined{sameWords, 1}},
	{"two rewrites", "- red\n", "- blue\n", "- green\n", Declined{sameWords, 1}},
	{"the same cell", "| a | 1 |\n", "| a | 2 |\n", "| a | 3 |\n", Declined{sameWords, 1}},
	{"a deletion and an edit", "- a\n- pay rent\n", "- a\n", "- a\n- pay rent today\n", Declined{deletedEdited, 2}},
	{"a deletion and a rewrite", "- a\n- b\n", "- a\n", "- a\n- c\n", Declined{deletedEdited, 2}},
	{"a deletion and an edit with a move", "- pay the rent\n- a\n", "- a\n", "- a\n- pay the rent today\n", Declined{deletedEdited, 1}},
	{"an addition to a deleted section", "# A\n- a\n# B\n- b\n", "# A\n- a\n", "# A\n- a\n# B\n- b\n- c\n", Declined{lostPlace, 3}},
	{"a child of a deleted item", "- a\n- b\n", "- a\n", "- a\n- b\n  - why\n", Declined{lostPlace, 2}},
	{"a line in rewrapped prose", "one two three\nfour five six\n", "one two\nthree four five six\n", "one two three\nand\nfour five six\n", Declined{lostPlace, 1}},
	{"a fence left open", "a\nb\n", "a\nb\n```\n", "a\nb\n\n# c\n", Declined{brokenSyntax, 0}},
	{"a new column and a new row", "| a | b |\n|-|-|\n", "| a | b | c |\n|-|-|-|\n", "| a | b |\n|-|-|\n| 1 | 2 |\n", Declined{lostColumns, 1}},
	{"two rows for one name", table, table + "| web | 443 | up |\n", table + "| web | 8080 | up |\n", Declined{sameKey, 1}},
	{"one key changed twice", "---\nk: a\n---\n", "---\nk: b\n---\n", "---\nk: c\n---\n", Declined{sameKey, 2}},
	{"one key added twice", "---\nk: a\n---\n", "---\nn: 1\nk: a\n---\n", "---\nk: a\nn: 2\n---\n", Declined{sameKey, 1}},
	{"a stamp outside front matter", "modified: 1\n", "modified: 2\n", "modified: 3\n", Declined{sameWords, 1}},
	{"two drafts of a section", "x\n", "x\n\n## Why\n\nIt is fast.\n", "x\n\n## Why\n\nIt is cheap.\n", Declined{sameSection, 0}},
	{"two drafts under two headings", "x\n", "x\n\n## Cause\n\n" + prose, "x\n\n## Why\n\n" + strings.Replace(prose, "reads", "read", 1), Declined{nearCopies, 0}},
	{"a line filed in an old and a new section", "# A\n", "# A\n- send the tax form\n- a\n", "# A\n# B\n- send the tax form\n- b\n# C\n- c\n", Declined{addedApart, 1}},
	{"two notes with one name", "", "# Cats\n\n- a\n", "# Dogs\n\n- b\n", Declined{createdApart, 0}},
	{"steps reordered twice", "1. a\n1. b\n1. c\n", "1. b\n1. a\n1. c\n", "1. a\n1. c\n1. b\n", Declined{movedApart, 2}},
	{"a line moved to two sections", "# A\n- x\n# B\n- b\n# C\n", "# A\n# B\n- b\n- x\n# C\n", "# A\n# B\n- b\n# C\n- x\n", Declined{movedApart, 2}},
	{"a line filed in two sections", "# A\n# B\n", "# A\n- send the tax form\n# B\n", "# A\n# B\n- send the tax form\n", Declined{addedApart, 1}},
	{"each removes one of two copies", "- x\n- a\n- x\n", "- a\n- x\n", "- x\n- a\n", Declined{unclearCopy, 1}},
	{"JSON that would break", "[\n]\n", "[\n1\n]\n", "[\n2\n]\n", Declined{brokenSyntax, 0}},
	{"Latin-1", "\xe9\n", "\xe9\na\n", "\xe9\nb\n", Declined{notText, 0}},
	{"UTF-16", "a\x00\n\x00", "a\x00\n\x00b\x00", "c\x00\n\x00", Declined{notText, 0}},
}

func TestDeclines(t *testing.T) { declines(t, refusals) }

func declines(t *testing.T, refusals []refusal) {
	t.Helper()
	for _, c := range refusals {
		t.Run(c.name, func(t *testing.T) {
			if got, err := mergeBothWays(t, Loose, c.base, c.ours, c.theirs); err == nil || err.Error() != c.want.Error() {
				t.Errorf("got %q, %v\nwant %v", got, err, &c.want)
			}
			if got, err := mergeBothWays(t, Strict, c.base, c.ours, c.theirs); err == nil {
				t.Errorf("the strict merge gave %q", got)
			}
		})
	}
}

func TestDeclinesPastTheLineLimit(t *testing.T) {
	long := strings.Repeat("a\n", mostLines)
	if _, err := Loose.Merge([]byte(long), []byte(long+"b\n"), []byte(long+"c\n")); err == nil || err.Error() != tooLong {
		t.Errorf("got %v, want %q", err, tooLong)
	}
}
