package ledger

import (
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/time/rate"
)

// errorLog logs sparingly: one fault makes every pending write fail, again and again.
type errorLog struct {
	log       logr.Logger
	sometimes *rate.Sometimes
}

func newErrorLog(log logr.Logger) errorLog {
	return errorLog{log: log, sometimes: &rate.Sometimes{Interval: 10 * time.Second}}
}

func (e errorLog) report(err error, message string) {
	e.sometimes.Do(func() { e.log.Error(err, message) })
}
