package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/polyview/polyview/graphs/checkpoint/checkpointtest"
	"github.com/polyview/polyview/runtime"
)

// desk is a folder with tiny models and corpora, in which polyview runs as a process.
type desk struct {
	*testing.T
	dir, library string
	random       *rand.Rand
}

const deskWords = 40

func newDesk(t *testing.T) *desk {
	t.Parallel()
	library, err := runtime.Load(t.Context())
	d := &desk{T: t, dir: t.TempDir(), library: library.Path, random: rand.New(rand.NewPCG(6, 6))}
	d.check(err)
	var words []string
	for word := range deskWords {
		words = append(words, fmt.Sprint("w", word))
	}
	labels := strings.Fields("O B-PER I-PER B-LOC I-LOC")
	d.check(checkpointtest.Model{Hidden: 32, Words: words}.Write(d.path("encoder")))
	d.check(checkpointtest.Model{Hidden: 16, Words: words, Labels: labels, Seed: 1}.Write(d.path("first")))
	d.check(checkpointtest.Model{Hidden: 32, Words: words, Labels: labels, Seed: 2}.Write(d.path("second")))
	for name, sentences := range map[string]int{"labeled.txt": 50, "unlabeled.txt": 800, "dev.txt": 40, "test.txt": 600} {
		d.writeCorpus(name, sentences)
	}
	return d
}

func (d *desk) check(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d *desk) path(name string) string { return filepath.Join(d.dir, name) }

// read returns nothing for a file that is absent.
func (d *desk) read(name string) []byte {
	content, _ := os.ReadFile(d.path(name))
	return content
}

func (d *desk) write(name, content string) {
	d.check(os.WriteFile(d.path(name), []byte(content), 0o644))
}

func (d *desk) writeCorpus(name string, sentences int) {
	random := rand.New(rand.NewPCG(uint64(sentences), 0))
	var text strings.Builder
	for range sentences {
		for range 3 + random.IntN(8) {
			word := random.IntN(deskWords)
			fmt.Fprintf(&text, "w%d %s\n", word, []string{"O", "B-PER", "O", "B-LOC"}[word%4])
		}
		text.WriteString("\n")
	}
	d.write(name, text.String())
}

// transfer is the main job, into the folder NAME and the store NAME-store.
func transfer(name string, more ...string) []string {
	return slices.Concat(strings.Fields(`transfer --task ner --encoder encoder --source first --source second --labeled labeled.txt
		--unlabeled unlabeled.txt --dev dev.txt --test test.txt --lr 3e-3 --threads 2 --effort quick`), []string{"--out", name, "--store", name + "-store"}, more)
}

type process struct {
	*exec.Cmd
	desk     *desk
	messages string // a file
	ended    chan struct{}
}

// start runs polyview after the shell commands in limits.
func (d *desk) start(limits string, arguments ...string) *process {
	messages, err := os.CreateTemp(d.dir, "messages")
	d.check(err)
	p := &process{desk: d, messages: filepath.Base(messages.Name()), ended: make(chan struct{})}
	p.Cmd = exec.CommandContext(d.Context(), "sh", slices.Concat([]string{"-ec", limits + "\nexec polyview \"$@\"", "sh"}, arguments)...)
	p.Dir, p.Stderr = d.dir, messages
	p.Env = append(os.Environ(), runtime.LibraryVariable+"="+d.library, "HOME="+d.dir, "XDG_CACHE_HOME="+d.dir)
	d.check(p.Start())
	d.check(messages.Close())
	go func() {
		_ = p.Wait() // the status tells
		close(p.ended)
	}()
	return p
}

func (p *process) said() string { return string(p.desk.read(p.messages)) }

// await polls until the condition holds, and reports false if the process ends first.
func (p *process) await(condition func() bool) bool {
	for !condition() {
		select {
		case <-p.ended:
			return false
		case <-time.After(time.Millisecond):
		}
	}
	return true
}

// expect waits for the exit status and the message.
func (p *process) expect(status int, message string) {
	p.desk.Helper()
	<-p.ended
	if p.ProcessState.ExitCode() != status || !strings.Contains(p.said(), message) {
		p.desk.Fatalf("%v: %v, want status %d and %q in:\n%s", p.Args[2:], p.ProcessState, status, message, p.said())
	}
}

func (d *desk) run(arguments ...string) {
	d.Helper()
	d.start("", arguments...).expect(0, "")
}

func (d *desk) loggedSteps(folder string) int {
	return bytes.Count(d.read(folder+"/log.jsonl"), []byte("\n"))
}

// expectSame compares two model folders, hidden files included.
func (d *desk) expectSame(folder, reference string) {
	d.Helper()
	got, _ := os.ReadDir(d.path(folder))
	want, err := os.ReadDir(d.path(reference))
	if d.check(err); len(got) != len(want) {
		d.Errorf("%s has %v, and %s %v", folder, got, reference, want)
	}
	for _, file := range want {
		if !bytes.Equal(d.read(folder+"/"+file.Name()), d.read(reference+"/"+file.Name())) {
			d.Errorf("%s/%s is not that of %s", folder, file.Name(), reference)
		}
	}
}
