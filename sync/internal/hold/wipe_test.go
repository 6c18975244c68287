package hold

import (
	"testing"
	"time"

	"ohmem/sync/internal/settle"
)

var now = time.Unix(1e9, 0)

func ago(ms time.Duration) time.Time { return now.Add(-ms * time.Millisecond) }

func TestALossCountsForAnHour(t *testing.T) {
	for at, want := range map[time.Time]bool{{}: false, now: true, now.Add(-time.Hour): true, now.Add(-time.Hour - 1): false} {
		if got := (Loss{At: at}).Recent(now); got != want {
			t.Errorf("a loss %v ago: got %v", now.Sub(at), got)
		}
	}
}

func TestAWipeIsTenNotesOrAllOfThreeOrMore(t *testing.T) {
	for name, test := range map[string]struct {
		losses, left int
		lastHeld     Loss
		want         bool
	}{
		"nine of many":          {9, 50, Loss{}, false},
		"ten of many":           {10, 50, Loss{}, true},
		"both of two":           {2, 0, Loss{}, false},
		"all of three":          {3, 0, Loss{}, true},
		"nine of ten":           {9, 1, Loss{}, false},
		"one more after a wipe": {1, 50, Loss{now.Add(-time.Hour), true}, true},
		"over an hour after it": {1, 50, Loss{now.Add(-time.Hour - 1), true}, false},
	} {
		if got := IsWipe(Singly, test.losses, test.left, test.lastHeld, now); got != test.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestLossesWaitUntilTheRestOfAWipeCouldHaveBeenCounted(t *testing.T) {
	const ms = time.Millisecond
	for name, test := range map[string]struct {
		latest  time.Time
		missing []time.Time
		want    time.Duration
	}{
		"no loss":                           {time.Time{}, []time.Time{now}, 0},
		"a loss just now":                   {now, nil, 400 * ms},
		"at the end of the grace":           {ago(399), nil, ms},
		"after it":                          {ago(400), nil, 0},
		"a note went before the loss":       {ago(100), []time.Time{ago(300)}, 300 * ms},
		"a note went within the grace":      {ago(500), []time.Time{ago(101)}, 299 * ms},
		"a note went after it":              {ago(500), []time.Time{ago(100)}, 0},
		"the last of several counts":        {ago(500), []time.Time{ago(300), ago(150), ago(200), now}, 250 * ms},
		"a note is due and not yet counted": {ago(700), []time.Time{ago(500)}, settle.Tick},
		"the clock was set back":            {now.Add(time.Minute), nil, 0},
	} {
		if got := Wait(test.latest, test.missing, now); got != test.want {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}
