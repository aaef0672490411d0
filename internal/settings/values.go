package settings

import (
	"encoding/json"
	"fmt"
	"strconv"
	"time"
)

// Duration is written as `30s`, or as a number of seconds.
type Duration string

// UnmarshalJSON refuses a negative duration.
func (d *Duration) UnmarshalJSON(data []byte) error {
	if duration, err := parseDuration(unquoted(data)); err != nil || duration < 0 {
		return fmt.Errorf("%s is not a duration such as 30s", data)
	}
	*d = Duration(unquoted(data))
	return nil
}

// Period is a Duration above zero.
type Period string

// UnmarshalJSON refuses zero too.
func (p *Period) UnmarshalJSON(data []byte) error {
	if duration, err := parseDuration(unquoted(data)); err != nil || duration <= 0 {
		return fmt.Errorf("%s is not a duration above zero, such as 30s", data)
	}
	*p = Period(unquoted(data))
	return nil
}

func parseDuration(text string) (time.Duration, error) {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	return time.ParseDuration(text)
}

func durationOr[T Duration | Period](given *T, fallback time.Duration) time.Duration {
	if given == nil {
		return fallback
	}
	duration, _ := parseDuration(string(*given)) // UnmarshalJSON has checked it.
	return duration
}

// Count is a whole number above zero.
type Count int

// UnmarshalJSON accepts the number in quotes too, as it would stand in a Deployment.
func (c *Count) UnmarshalJSON(data []byte) error {
	count, err := strconv.Atoi(unquoted(data))
	if err != nil || count < 1 {
		return fmt.Errorf("%s is not a whole number above zero", data)
	}
	*c = Count(count)
	return nil
}

// Switch is true or false.
type Switch bool

// UnmarshalJSON accepts the word in quotes too, as it would stand in a Deployment.
func (s *Switch) UnmarshalJSON(data []byte) error {
	on, err := boolean(unquoted(data))
	if err != nil {
		return fmt.Errorf("%s is neither true nor false", data)
	}
	*s = Switch(on)
	return nil
}

func unquoted(data []byte) string {
	var text string
	if json.Unmarshal(data, &text) != nil {
		return string(data)
	}
	return text
}
