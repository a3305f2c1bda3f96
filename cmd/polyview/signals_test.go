package main

import (
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestAHangupSavesTheStateButUnderNohup(t *testing.T) {
	// A child inherits an ignored signal but not a handled one, and the tests may run under nohup.
	handled := make(chan os.Signal, 1)
	signal.Notify(handled, syscall.SIGHUP)
	defer signal.Stop(handled)

	d := newDesk(t)
	endless := strings.Fields("finetune --task ner --encoder encoder --train labeled.txt --epochs 2000 --threads 1 --out")
	hangUp := func(p *process, folder string) {
		p.await(func() bool { return d.loggedSteps(folder) > 0 })
		for range 2 { // from the shell, and from the terminal
			_ = p.Process.Signal(syscall.SIGHUP) // the first may have ended it
		}
	}
	plain := d.start("", append(endless, "plain")...)
	hangUp(plain, "plain")
	plain.expect(1, "interrupted")
	plain.expect(1, fmt.Sprintf("has the state after step %d", d.loggedSteps("plain")))

	immune := d.start("trap '' HUP", append(endless, "immune")...)
	hangUp(immune, "immune")
	before := d.loggedSteps("immune")
	if !immune.await(func() bool { return d.loggedSteps("immune") > before+20 }) {
		t.Errorf("the job ended:\n%s", immune.said())
	}
	d.check(immune.Process.Kill())
	<-immune.ended
}

func TestWhatAKillLeavesIsRemovedByTheNextJob(t *testing.T) {
	d := newDesk(t)
	d.check(syscall.Mkfifo(d.path("pipe"), 0o600))
	hidden := func() []string {
		found, _ := filepath.Glob(d.path(".*/work"))
		return found
	}
	for _, next := range []string{"predict --model first --input dev.txt --output tagged.txt", "export --model first --out exported"} {
		waiting := d.start("", strings.Fields("predict --model first --input pipe --output lost.txt")...)
		if !waiting.await(func() bool { return len(hidden()) > 0 }) {
			t.Fatal(waiting.said())
		}
		d.check(waiting.Process.Kill())
		<-waiting.ended
		d.run(strings.Fields(next)...)
		if left, _ := filepath.Glob(d.path(".*")); len(left) > 0 {
			t.Errorf("%s leaves %v", next, left)
		}
	}
}
