package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

var resumedAt = regexp.MustCompile(`resuming after step (\d+)`)

func (p *process) resumedAt() (step int) {
	if found := resumedAt.FindStringSubmatch(p.said()); found != nil {
		step, _ = strconv.Atoi(found[1])
	}
	return step
}

func (d *desk) chunks(store string) []string {
	paths, _ := filepath.Glob(d.path(store + "/*/*.chunk"))
	return paths
}

func TestARunThatIsKilledTwentyTimesEndsAsAnUnbrokenOne(t *testing.T) {
	d := newDesk(t)
	d.run(transfer("unbroken", "--epochs", "5")...)
	steps, chunks := d.loggedSteps("unbroken"), len(d.chunks("unbroken-store"))
	arguments := transfer("killed", "--epochs", "5", "--save-every", "1ns")

	// Two moments in extraction, sixteen in training, one as the model is saved and one as it is scored.
	const scoredChunks = 6 // those of the test set come after training
	var moments []func() bool
	for _, chunk := range slices.Sorted(slices.Values(d.random.Perm(chunks - scoredChunks - 4)[:2])) {
		moments = append(moments, func() bool { return len(d.chunks("killed-store")) > chunk })
	}
	for _, step := range append(slices.Sorted(slices.Values(d.random.Perm(steps - 30)[:16])), steps-1) {
		moments = append(moments, func() bool { return d.loggedSteps("killed") > step })
	}
	moments = append(moments, func() bool { return d.read("killed/polyview.json") != nil })

	logged, stored := 0, map[string]os.FileInfo{}
	for i, moment := range moments {
		p := d.start("", arguments...)
		training := func() bool { return strings.Contains(p.said(), "resuming after") }
		if p.await(func() bool { return moment() && (logged < 2 || training()) }) {
			time.Sleep(time.Duration(d.random.IntN(4000)) * time.Microsecond)
			_ = p.Process.Kill() // it may have ended
		}
		<-p.ended
		// A step is logged before its state is saved.
		if complete := strings.Contains(p.said(), "is complete") || strings.Contains(p.said(), "already holds"); !complete && p.resumedAt() < logged-1 {
			t.Fatalf("kill %d came after step %d, and the next run said:\n%s", i, logged, p.said())
		}
		if i < 18 && p.ProcessState.Exited() {
			t.Fatalf("run %d ended before its kill:\n%s", i+1, p.said())
		}
		for _, path := range d.chunks("killed-store") {
			info, err := os.Stat(path)
			if d.check(err); stored[path] != nil && !os.SameFile(info, stored[path]) {
				t.Errorf("run %d extracted %s again", i+1, path)
			}
			stored[path] = info
		}
		logged = d.loggedSteps("killed")
	}
	d.run(arguments...)
	d.expectSame("killed", "unbroken")
	if made := len(d.chunks("killed-store")); made != chunks {
		t.Errorf("%d chunks, and %d in an unbroken run", made, chunks)
	}
}

func TestASignalSavesTheVeryStepAndADamagedStateIsNotUsed(t *testing.T) {
	d := newDesk(t)
	// So many steps that a late signal still finds it training.
	long := func(name string, more ...string) []string { return transfer(name, append(more, "--epochs", "10")...) }
	d.run(long("unbroken")...)
	logged := 0
	for _, signal := range []os.Signal{syscall.SIGINT, syscall.SIGTERM} {
		p := d.start("", long("stopped")...)
		p.await(func() bool { return d.loggedSteps("stopped") > logged+50 })
		d.check(p.Process.Signal(signal))
		if p.expect(1, "interrupted"); p.resumedAt() != logged {
			t.Errorf("stopped after step %d, and then:\n%s", logged, p.said())
		}
		logged = d.loggedSteps("stopped")
		p.expect(1, fmt.Sprintf("has the state after step %d", logged))
	}
	state := d.read("stopped/state.safetensors")
	d.start("", long("stopped", "--seed", "2", "--mu", "0.3")...).expect(1, "holds a run with --mu 0.2, --seed 1")
	d.check(os.CopyFS(d.path("damaged"), os.DirFS(d.path("stopped"))))
	d.check(os.CopyFS(d.path("damaged-store"), os.DirFS(d.path("stopped-store"))))
	d.start("", long("stopped")...).expect(0, fmt.Sprintf("resuming after step %d\n", logged))
	d.expectSame("stopped", "unbroken")

	d.write("damaged/state.safetensors", string(bytes.Replace(state, []byte(`"format_version":"3"`), []byte(`"format_version":"7"`), 1)))
	d.start("", long("damaged")...).expect(1, "state.safetensors: it has format version 7")
	state[len(state)/2] ^= 1
	d.write("damaged/state.safetensors", string(state))
	d.start("", long("damaged")...).expect(0, "damaged; training starts over")
	d.expectSame("damaged", "unbroken")
}

// A limit on the size of a file fails a write half-way, as a full disk does, and needs no privilege.
func TestAFullDiskLosesNothing(t *testing.T) {
	d := newDesk(t)
	d.run(transfer("unbroken")...)
	limit := func(kilobytes int) string { return fmt.Sprint("ulimit -f ", 2*kilobytes) }
	d.start(limit(16), transfer("full")...).expect(1, "writing to the store")
	d.run("extract", "--source", "first", "--input", "labeled.txt", "--store", "full-store")
	d.check(os.RemoveAll(d.path("full-store")))
	d.check(os.CopyFS(d.path("full-store"), os.DirFS(d.path("unbroken-store"))))
	d.start(limit(64), transfer("full", "--save-every", "1ns")...).expect(1, "saving the training state")
	d.start(limit(64), transfer("full")...).expect(1, "model.safetensors")
	d.run(transfer("full")...)
	d.expectSame("full", "unbroken")

	d.write("tagged.txt", "kept")
	d.start(limit(4), "predict", "--model", "full", "--input", "test.txt", "--output", "tagged.txt").expect(1, "file too large")
	if string(d.read("tagged.txt")) != "kept" {
		t.Error("a failed prediction replaced its output")
	}
}

func TestAFlippedByteInTheStoreChangesNoWeight(t *testing.T) {
	d := newDesk(t)
	d.run(transfer("whole")...)
	d.check(os.CopyFS(d.path("flipped-store"), os.DirFS(d.path("whole-store"))))
	chunk, _ := filepath.Rel(d.dir, d.chunks("flipped-store")[0])
	content := d.read(chunk)
	content[len(content)/2] ^= 0x40
	d.write(chunk, string(content))
	d.start("", transfer("flipped")...).expect(0, "removed 1 damaged chunks")
	d.expectSame("flipped", "whole")
}

func TestTwoProcessesShareAStore(t *testing.T) {
	d := newDesk(t)
	d.writeCorpus("text.txt", 4000)
	extract := func(store string) []string {
		return strings.Fields("extract --source first --source second --input text.txt --precision fp32 --store " + store)
	}
	d.run(extract("alone")...)
	for _, p := range []*process{d.start("", extract("shared")...), d.start("", extract("shared")...)} {
		p.expect(0, "")
	}
	again := d.start("", extract("shared")...)
	if again.expect(0, ""); strings.Count(again.said(), "all soft labels are in the store") != 2 {
		t.Error(again.said())
	}
	for _, store := range []string{"alone", "shared"} {
		d.run(strings.Fields("transfer --task ner --method dt-mean --source first --source second --test text.txt --out by-" + store + " --store " + store)...)
	}
	d.expectSame("by-shared", "by-alone")
}
