package main

import (
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
)

func TestEachLineOfAPipeIsAnsweredAsItArrives(t *testing.T) {
	d := newDesk(t)
	d.check(syscall.Mkfifo(d.path("pipe"), 0o600))
	p := d.start("exec <pipe >answers", strings.Fields("predict --model first --input - --format jsonl")...)
	pipe, err := os.OpenFile(d.path("pipe"), os.O_WRONLY, 0)
	d.check(err)
	for i, line := range []string{`{"id":1,"text":"w1 w2"}`, `{"id":2,"text":""}`, `{"id":3,"text":"w3. W4."}`} {
		_, err := io.WriteString(pipe, line+"\n")
		d.check(err)
		isAnswered := func() bool { return strings.Count(string(d.read("answers")), "\n") == i+1 }
		if !p.await(isAnswered) || !strings.Contains(string(d.read("answers")), strings.TrimSuffix(line, "}")) {
			t.Fatalf("%s: %s\n%s", line, d.read("answers"), p.said())
		}
	}
	_, err = io.WriteString(pipe, "{\n")
	d.check(err)
	p.expect(1, "standard input:4:")
	d.check(pipe.Close())
}
