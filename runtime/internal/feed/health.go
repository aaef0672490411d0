package feed

import (
	"context"
	"sync"
	"time"
)

const (
	// settleTime lets a new watch deliver what happened since the list, or be refused as too old.
	settleTime = 100 * time.Millisecond
	// resumeTime is how long a watch that ended has to reopen before the feed's health changes. Every proof ends a watch.
	resumeTime = time.Second
	// idleTime is how long a read must block before it counts as waiting for data.
	idleTime = 10 * time.Millisecond
)

// Health says whether a feed can be believed. One that is neither live nor failed is syncing.
type Health struct {
	Live bool
	// Err is the last failure. It stays while the feed retries.
	Err error
	// Since is when Live last changed.
	Since time.Time
	// LastProgress is when some of the list that is under way last arrived, or zero.
	LastProgress time.Time
}

// monitor works out a feed's health from what its requests do.
type monitor struct {
	onChange func()

	mutex  sync.Mutex
	health Health
	// pending is a change of health that takes effect unless something happens first.
	pending *time.Timer
	stopped bool
	// cancel ends the current list and the watches that follow it. It is nil once restart has called it.
	cancel context.CancelFunc

	// streaming is true from when a watch has settled until it ends.
	streaming bool
	// readingSince is when the read that is under way began, or zero.
	readingSince time.Time
	// Every event received before drained has reached the handler.
	drained time.Time
}

func (m *monitor) current() Health {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.health
}

func (m *monitor) caughtUp(by time.Time) bool {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	idle := !m.readingSince.IsZero() && time.Since(m.readingSince) > idleTime
	return m.streaming && (idle || !m.drained.Before(by))
}

func (m *monitor) begin(cancel context.CancelFunc) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.cancel = cancel
}

func (m *monitor) listAdvanced() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.health.LastProgress = time.Now()
}

// restart makes the feed list again. It is not live from now until that list has ended.
func (m *monitor) restart() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.cancel != nil {
		m.cancel()
		m.cancel = nil
	}
	m.endWatch(nil)
}

// broke records that the watch has ended. If there is no error, the feed is only syncing again.
func (m *monitor) broke(err error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.endWatch(err)
}

func (m *monitor) watchOpened() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.cancel == nil {
		return
	}
	m.after(settleTime, func() {
		if m.streaming = true; !m.health.Live {
			m.health = Health{Live: true, Since: time.Now()}
			m.onChange()
		}
	})
}

func (m *monitor) watchClosed() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.streaming = false
	m.after(resumeTime, func() { m.lose(nil) })
}

func (m *monitor) beginRead(drained time.Time) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.readingSince, m.drained = time.Now(), drained
}

func (m *monitor) endRead() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.readingSince = time.Time{}
}

func (m *monitor) stop() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.cancelPending()
	m.stopped, m.streaming = true, false
}

// The methods below need the mutex held.

func (m *monitor) endWatch(err error) {
	m.cancelPending()
	m.streaming = false
	m.lose(err)
}

func (m *monitor) lose(err error) {
	if m.stopped || !m.health.Live && err == nil {
		return
	}
	if m.health.Live {
		m.health.Since = time.Now()
	}
	m.health.Live, m.health.Err = false, err
	m.onChange()
}

func (m *monitor) after(delay time.Duration, change func()) {
	m.cancelPending()
	var timer *time.Timer
	timer = time.AfterFunc(delay, func() {
		m.mutex.Lock()
		defer m.mutex.Unlock()
		if m.pending == timer && !m.stopped {
			change()
		}
	})
	m.pending = timer
}

func (m *monitor) cancelPending() {
	if m.pending != nil {
		m.pending.Stop()
		m.pending = nil
	}
}
