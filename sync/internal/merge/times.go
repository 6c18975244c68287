package merge

import (
	"regexp"
	"strings"
	"time"
)

const (
	monthName   = `(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*`
	datePattern = `\d{4}[-/]\d\d[-/]\d\d|\d\d?[./]\d\d?[./]\d{4}|(?:\d\d? )?` + monthName + ` \d{4}|` + monthName + ` \d\d?(?:,? \d{4})?\b`
	// A clock's groups are the time of day, AM or PM, and the zone.
	clockPattern = `(\d\d?:\d\d(?::\d\d(?:\.\d+)?)?)(?: ?([AaPp][Mm])\b)?(Z|[+-]\d\d:?\d\d)?`
	anyTime      = `(?:(` + datePattern + `)(?:[T ,(]{1,2}` + clockPattern + `)?|` + clockPattern + `)`
)

var (
	timePattern = regexp.MustCompile(`\b` + anyTime)
	leadingTime = regexp.MustCompile(`^(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?` + anyTime)
)

var dateLayouts = []string{
	time.DateOnly, "", "2006/01/02", "1/2/2006", "2/1/2006", "2.1.2006",
	"Jan 2 2006", "January 2 2006", "2 Jan 2006", "2 January 2006", "Jan 2006", "January 2006", "Jan 2", "January 2",
}

// mayHaveTime is a cheap test that spares most lines the patterns.
func mayHaveTime(text string) bool {
	return strings.ContainsAny(text, digits) && strings.ContainsAny(text, "-/.:JFMASOND")
}

// startingTime returns the date or time that a text starts with, as it is written.
func startingTime(text string) string {
	if text = head(text, 50); !mayHaveTime(text) {
		return ""
	}
	return leadingTime.FindString(text)
}

// findTime returns the first date or time of day in a text. One with no zone is taken as UTC, so that
// every machine reads it alike.
func findTime(text string) (time.Time, bool) {
	if !mayHaveTime(text) {
		return time.Time{}, false
	}
	found := timePattern.FindStringSubmatch(text)
	if found == nil {
		return time.Time{}, false
	}
	day, okDay := parseAny(strings.ReplaceAll(found[1], ",", ""), dateLayouts...)
	clock, okClock := parseAny(found[2]+found[5]+strings.ToUpper(found[3]+found[6]), "", "15:04", time.TimeOnly, time.Kitchen, "3:04:05PM")
	zone, okZone := parseAny(strings.ReplaceAll(found[4]+found[7], ":", ""), "", "Z0700")
	midnight := time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC)
	return day.Add(clock.Sub(midnight) + zone.Sub(midnight)), okDay && okClock && okZone
}

func parseAny(text string, layouts ...string) (time.Time, bool) {
	for _, layout := range layouts {
		if (layout == "") != (text == "") {
			continue // a failure is costly
		}
		if t, err := time.ParseInLocation(layout, text, time.UTC); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}
