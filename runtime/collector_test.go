package runtime

import (
	"runtime/debug"
	"testing"
	"testing/synctest"
	"time"
)

func TestAGPUUndoesOnlyCollectEarly(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(70))
	synctest.Test(t, func(t *testing.T) {
		expectPace := func(when string, want int) {
			if pace := debug.SetGCPercent(want); pace != want {
				t.Errorf("%s the pace is %d, want %d", when, pace, want)
			}
		}
		CollectEarly()
		CollectEarly()
		expectPace("at the start", 70)
		time.Sleep(2 * startUp)
		expectPace("after the start", 10)
		collectAsUsual()
		expectPace("with a GPU", 70)

		debug.SetGCPercent(5)
		CollectEarly()
		collectAsUsual()
		time.Sleep(2 * startUp)
		expectPace("with a GPU from the start", 5)
	})
}
