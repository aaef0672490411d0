package permit

import (
	"strings"
	"time"
	_ "time/tzdata" // The operator's image has no zoneinfo.

	"github.com/robfig/cron/v3"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/inflightops/inflightops/api/v1alpha1"
)

var fiveFields = cron.NewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow)

// leapYear begins a search that finds every date which exists, 29 February included.
var leapYear = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

type window struct {
	schedule cron.Schedule
	duration time.Duration
	zone     *time.Location
}

// WindowOpen reports whether the policy's windows allow a grant now.
// If they do not, next is when one opens, in that window's time zone.
//
// A window opens whenever the local clock shows its schedule. So on the day that clocks go forward, one that begins
// in the missing hour does not open, and on the day that they go back, one that begins in the repeated hour opens twice.
func (p *Policy) WindowOpen(now time.Time) (open bool, next time.Time) {
	for _, w := range p.windows {
		switch start := w.schedule.Next(now.Add(-w.duration).In(w.zone)); {
		case start.IsZero():
		case !start.After(now):
			return true, time.Time{}
		case next.IsZero() || start.Before(next):
			next = start
		}
	}
	return len(p.Spec.Windows) == 0, next
}

func (p *Policy) parseWindow(spec v1alpha1.MaintenanceWindow, path *field.Path) {
	problemsBefore := len(p.Problems)
	schedule := p.parseSchedule(spec.Schedule, path.Child("schedule"))
	duration, ok := p.parseDuration(spec.Duration, path.Child("duration"))
	if ok && duration == 0 {
		p.invalid(path.Child("duration"), spec.Duration, "must be above zero")
	}
	// "Local" would mean one thing to ifoctl and another to the operator.
	zone, err := time.LoadLocation(spec.TimeZone)
	if err != nil || spec.TimeZone == "Local" {
		p.invalid(path.Child("timeZone"), spec.TimeZone, "must be an IANA time zone such as Europe/Oslo")
	}
	if len(p.Problems) == problemsBefore {
		p.windows = append(p.windows, window{schedule: schedule, duration: duration, zone: zone})
	}
}

func (p *Policy) parseSchedule(text string, path *field.Path) cron.Schedule {
	// The library reads a TZ= prefix, and panics if nothing follows it.
	if strings.Contains(text, "TZ=") {
		p.invalid(path, text, "must not name a time zone: set timeZone")
		return nil
	}
	schedule, err := fiveFields.Parse(text)
	switch {
	case err != nil:
		p.invalid(path, text, "must be the five fields of cron, such as \"0 22 * * 1-5\": "+err.Error())
	case hasEmptyField(schedule) || schedule.Next(leapYear).IsZero():
		p.invalid(path, text, "names no time that exists")
	}
	return schedule
}

// hasEmptyField finds a field such as ",", which the library accepts and then searches minute by minute for five years.
func hasEmptyField(schedule cron.Schedule) bool {
	spec, ok := schedule.(*cron.SpecSchedule)
	return ok && min(spec.Minute, spec.Hour, spec.Dom, spec.Month, spec.Dow) == 0
}
