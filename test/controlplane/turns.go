package controlplane

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"sync"
	"syscall"
	"time"
)

// haveTurn holds the tests that have had their turn, so that one which needs two clusters does not wait for itself.
var haveTurn sync.Map

// awaitTurn limits how many tests on this machine use a cluster at once, to IFO_TEST_CLUSTERS if that is set.
// Go's own -parallel counts each package separately.
func awaitTurn(t T) {
	t.Helper()
	limit, _ := strconv.Atoi(os.Getenv("IFO_TEST_CLUSTERS"))
	if _, pooled := t.(outliving); pooled || limit <= 0 {
		return
	}
	if _, had := haveTurn.LoadOrStore(t, true); had {
		return
	}
	for {
		for turn := range limit {
			if held, err := flock(cachePath(t, fmt.Sprint("turns/", turn)), syscall.LOCK_NB); err == nil {
				t.Cleanup(func() { _ = held.Close() }) // Nothing was written to it.
				return
			} else if !errors.Is(err, syscall.EWOULDBLOCK) {
				t.Fatalf("waiting for a turn to use a cluster: %v", err)
			}
		}
		select {
		case <-t.Context().Done():
			t.Fatalf("interrupted")
		case <-time.After(200 * time.Millisecond):
		}
	}
}
