package runtime

import (
	"runtime/debug"
	"testing"
)

func TestAGPUUndoesOnlyCollectEarly(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(70))
	CollectEarly()
	CollectEarly()
	if pace := debug.SetGCPercent(10); pace != 10 {
		t.Errorf("the early pace is %d", pace)
	}
	collectAsUsual()
	if pace := debug.SetGCPercent(5); pace != 70 {
		t.Errorf("with a GPU the pace is %d, want the program's own", pace)
	}
	collectAsUsual()
	if pace := debug.SetGCPercent(5); pace != 5 {
		t.Errorf("a pace that the program set became %d", pace)
	}
}
