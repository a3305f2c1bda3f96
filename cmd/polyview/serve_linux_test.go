package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

type servedEntity struct {
	Group      string `json:"entity_group"`
	Word       string
	Start, End int
	Score      float64
}

// predictedEntities returns texts, and the entities that predict finds in each as a line of a file.
func (d *desk) predictedEntities(model string) (texts []string, entities [][]servedEntity) {
	for range 100 {
		var text strings.Builder
		for range 1 + d.random.IntN(30) {
			fmt.Fprintf(&text, "w%d%s", d.random.IntN(deskWords), []string{" ", " ", " dr. Ñu ", " 😀  ", "? A ", " l'a "}[d.random.IntN(6)])
		}
		texts = append(texts, text.String())
	}
	d.write("texts.txt", strings.Join(texts, "\n"))
	d.run("predict", "--model", model, "--input", "texts.txt", "--format", "text", "--output", "predicted.jsonl", "--output-format", "jsonl")
	entities = make([][]servedEntity, len(texts))
	for line := range bytes.Lines(d.read("predicted.jsonl")) {
		var sentence struct {
			Line        int
			Confidences []float64
			Entities    []struct {
				Type       string
				Start, End int
				Offsets    [2]int
			}
		}
		d.check(json.Unmarshal(line, &sentence))
		for _, e := range sentence.Entities {
			entity := servedEntity{Group: e.Type, Start: e.Offsets[0], End: e.Offsets[1]}
			entity.Word = string([]rune(texts[sentence.Line-1])[entity.Start:entity.End])
			for _, confidence := range sentence.Confidences[e.Start:e.End] {
				entity.Score += confidence / float64(e.End-e.Start)
			}
			entities[sentence.Line-1] = append(entities[sentence.Line-1], entity)
		}
	}
	return texts, entities
}

func ask(client *http.Client, address string, inputs, answer any) (status int, err error) {
	body, _ := json.Marshal(map[string]any{"inputs": inputs}) // strings always encode
	response, err := client.Post("http://"+address, "application/json", bytes.NewReader(body))
	if err != nil {
		return 0, err
	}
	return response.StatusCode, errors.Join(json.NewDecoder(response.Body).Decode(answer), response.Body.Close())
}

func (d *desk) serve(model string) (server *process, address string) {
	server = d.start("", "serve", "--model", model, "--listen", "127.0.0.1:0", "--threads", "1")
	listening := regexp.MustCompile(`listening on http://(\S+)\n`)
	if !server.await(func() bool { return listening.MatchString(server.said()) }) {
		d.Fatal(server.said())
	}
	return server, listening.FindStringSubmatch(server.said())[1]
}

func TestManyClientsGetPredictsAnswers(t *testing.T) {
	d := newDesk(t)
	d.write("labeled.txt", "dr. O\nl' O\nw1 B-PER\n\n"+string(d.read("labeled.txt"))) // which teaches a splitting
	d.run(strings.Fields("finetune --task ner --encoder encoder --train labeled.txt --out model --epochs 8 --lr 1e-2 --threads 1")...)
	texts, want := d.predictedEntities("model")
	server, address := d.serve("model")
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 40}}

	var clients sync.WaitGroup
	var mu sync.Mutex
	var waits []time.Duration
	end := time.Now().Add(3 * time.Second)
	repeat := func(pause time.Duration, work func(round int)) {
		clients.Go(func() {
			for round := 0; time.Now().Before(end); round++ {
				work(round)
				time.Sleep(pause)
			}
		})
	}
	same := cmp.Options{cmpopts.EquateApprox(0, 1e-5), cmpopts.EquateEmpty()}
	for number := range 32 {
		repeat(200*time.Millisecond, func(round int) {
			var got []servedEntity
			text, began := (3*number+round)%len(texts), time.Now()
			_, err := ask(client, address, texts[text], &got)
			if difference := cmp.Diff(want[text], got, same); err != nil || difference != "" {
				t.Errorf("%q: %v\n%s", texts[text], err, difference)
			}
			mu.Lock()
			defer mu.Unlock()
			waits = append(waits, time.Since(began))
		})
	}
	repeat(2*time.Second, func(int) {
		var got [][]servedEntity
		if _, err := ask(client, address, slices.Repeat(texts, 3), &got); err != nil || !cmp.Equal(slices.Repeat(want, 3), got, same) {
			t.Errorf("a large request has other answers: %v", err)
		}
		if status, err := ask(client, address, strings.Repeat("w1 ", 400_000), new(any)); status != http.StatusRequestEntityTooLarge && err == nil {
			t.Errorf("an oversized request gets %d", status)
		}
	})
	slow, err := net.Dial("tcp", address)
	d.check(err)
	_, err = io.WriteString(slow, "POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 999\r\n\r\n{")
	d.check(err)
	clients.Wait()
	d.check(errors.Join(slow.Close(), server.Process.Signal(syscall.SIGTERM)))
	server.expect(0, "finishing")

	slices.Sort(waits)
	t.Logf("%d answers, the median in %v, 99%% in %v and all in %v; %v of computing", len(waits),
		waits[len(waits)/2], waits[len(waits)*99/100], waits[len(waits)-1], server.ProcessState.UserTime()+server.ProcessState.SystemTime())
	if len(slices.Concat(want...)) < len(texts) || strings.Contains(server.said(), "w1") {
		t.Errorf("the texts have few entities, or the log has text:\n%s", server.said())
	}
}

func (p *process) kilobytes() int {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Process.Pid))
	p.desk.check(err)
	size, err := strconv.Atoi(string(anonymousMemory.FindSubmatch(status)[1]))
	p.desk.check(err)
	return size
}

// The work is counted, not timed, so a busy machine does as much of it. A leak raises
// even the least memory of a stretch, which a late collection doesn't.
func TestTheServersMemoryStaysFlat(t *testing.T) {
	d := newDesk(t)
	server, address := d.serve("first")
	text := strings.Repeat("w1 w2 w3 w4 w5 w6 w7 w8 w9\n", 100)
	leastDuring := func(requests int) int {
		var kilobytes []int
		for range requests {
			if status, err := ask(http.DefaultClient, address, text, new(any)); status != http.StatusOK {
				t.Fatal(status, err)
			}
			kilobytes = append(kilobytes, server.kilobytes())
		}
		return slices.Min(kilobytes)
	}
	leastDuring(100) // to warm up
	early := leastDuring(20)
	leastDuring(200)
	late := leastDuring(20)
	if t.Logf("%d kB, then %d kB", early, late); late > early*11/10 { // about 8 kB a request, less than its tags or its logits take
		t.Error("the memory grows")
	}
}
