package fence

import "testing"

func TestWhatOpensABlock(t *testing.T) {
	for line, want := range map[string]Mark{
		"```\n": "```", "````go\r\n": "````", "~~~ a `b`": "~~~", "\t     ```": "```", "- ```sh": "```", " 12)  ~~~~": "~~~~",
		"": "", "``": "", "```inline``` code": "", "text ```": "", "-```": "", "> ```": "",
	} {
		if got := OpenedBy(line); got != want {
			t.Errorf("%q opens %q, want %q", line, got, want)
		}
	}
}

func TestWhatClosesABlock(t *testing.T) {
	for line, want := range map[string]bool{
		"````": true, "  `````  \r\n": true,
		"": false, "```": false, "~~~~": false, "````go": false, "- ````": false, "```` ````": false,
	} {
		if got := Mark("````").ClosedBy(line); got != want {
			t.Errorf("%q closes it: %v", line, got)
		}
	}
	if Mark("").ClosedBy("") {
		t.Error("a line closed no block")
	}
}
