package live

import "time"

// elapsed also checks the wall clock, because the monotonic clock stops while a laptop sleeps.
func elapsed(from, to time.Time) time.Duration {
	return max(to.Sub(from), to.Round(0).Sub(from.Round(0)))
}
