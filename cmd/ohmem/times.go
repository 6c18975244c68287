package main

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	day = 24 * time.Hour
	// stamp is how times are printed, in the local zone. parseTime reads it back.
	stamp = "2006-01-02 15:04:05"
)

var (
	ageTerm  = regexp.MustCompile(`^\s*(\d+(?:\.\d+)?)\s*([a-z]+)\s*`)
	unitM    = regexp.MustCompile(`(?i)\d\s*m([^a-z]|$)`)
	ageUnits = map[string]time.Duration{
		"s": time.Second, "sec": time.Second, "second": time.Second,
		"m": time.Minute, "min": time.Minute, "minute": time.Minute,
		"h": time.Hour, "hr": time.Hour, "hour": time.Hour,
		"d": day, "day": day, "w": 7 * day, "week": 7 * day, "month": 30 * day, "y": 365 * day, "year": 365 * day,
	}
	dateLayouts = []string{
		time.RFC3339, "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05 -0700",
		stamp, "2006-01-02T15:04:05", "2006-01-02 15:04", "2006-01-02T15:04", time.DateOnly,
	}
)

// parseAge reads a length of time such as "90d", "1h30m" or "2 weeks".
func parseAge(text string) (age time.Duration, ok bool) {
	rest := strings.ToLower(strings.TrimSpace(text))
	if rest == "0" || rest == "" {
		return 0, rest == "0"
	}
	var total float64
	for rest != "" {
		term := ageTerm.FindStringSubmatch(rest)
		if term == nil {
			return 0, false
		}
		name := term[2]
		if len(name) > 2 { // "ms" is not minutes
			name = strings.TrimSuffix(name, "s")
		}
		n, err := strconv.ParseFloat(term[1], 64)
		if err != nil || ageUnits[name] == 0 {
			return 0, false
		}
		total += n * float64(ageUnits[name])
		rest = rest[len(term[0]):]
	}
	return time.Duration(total), total < math.MaxInt64
}

// parseKeep is parseAge for what cannot be undone. It refuses the unit m, which other tools read as months.
func parseKeep(text string) (time.Duration, error) {
	age, ok := parseAge(text)
	switch {
	case !ok:
		return 0, usagef("%q is not an age: give a number and a unit, such as 12h, 30d or 1y", text)
	case unitM.MatchString(text):
		return 0, usagef("in %q, m could be minutes or months: write min or months", text)
	}
	return age, nil
}

// parseTime reads a moment in the past, in now's zone unless it names another.
// A time that is copied from the log includes the revision that was printed beside it.
func parseTime(text string, now time.Time) (time.Time, error) {
	t, lasts, err := parsePast(text, now)
	return t.Add(min(lasts, now.Sub(t))), err
}

// parseSince is parseTime for the start of a period.
func parseSince(text string, now time.Time) (time.Time, error) {
	t, _, err := parsePast(text, now)
	return t, err
}

// parsePast also says for how much longer a clock shows what was written.
func parsePast(text string, now time.Time) (t time.Time, lasts time.Duration, err error) {
	t, lasts, ok := parseMoment(strings.ToLower(strings.TrimSpace(text)), now)
	switch {
	case !ok:
		return t, 0, usagef("%q is not a time: give an age (2h, 3d), yesterday, today, 14:30, 2025-03-01 or \"2025-03-01 14:30\"", text)
	case t.After(now):
		return t, 0, usagef("%s is in the future", t.Format(stamp))
	case t.Unix() <= 0:
		return t, 0, usagef("%s is too long ago", t.Format(stamp))
	}
	return t, lasts, nil
}

func parseMoment(text string, now time.Time) (_ time.Time, lasts time.Duration, _ bool) {
	if age, ok := parseAge(strings.TrimSuffix(text, " ago")); ok && text != "0" {
		return now.Add(-age), 0, true
	}
	yesterday := now.AddDate(0, 0, -1)
	if text == "yesterday" {
		return yesterday, 0, true
	}
	text = strings.NewReplacer("yesterday", yesterday.Format(time.DateOnly), "today", now.Format(time.DateOnly)).Replace(text)
	for _, dated := range []string{strings.ToUpper(text), now.Format(time.DateOnly) + " " + text} {
		for _, layout := range dateLayouts {
			if t, err := time.ParseInLocation(layout, dated, now.Location()); err == nil {
				return t, restOfSecond(t, layout), true
			}
		}
	}
	return time.Time{}, 0, false
}

func restOfSecond(t time.Time, layout string) time.Duration {
	if !strings.Contains(layout, ":05") || t.Nanosecond() != 0 {
		return 0
	}
	return time.Second - 1
}
