package serve

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
	"unicode"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator/internal/host"
	"github.com/polyview/polyview/orchestrator/settings"
)

// capitals takes words with a capital for names, and hangs each word on the one before.
// It fails at the word "fail", and at the word "wait" it waits for release.
type capitals struct {
	task             corpus.Task
	waiting, release chan struct{}

	mu      sync.Mutex
	batches []string // the first word of each sentence
}

func newCapitals(task corpus.Task) *capitals {
	return &capitals{task: task, waiting: make(chan struct{}, 100), release: make(chan struct{})}
}

func (c *capitals) Task() corpus.Task { return c.task }

func (*capitals) Splitting() *corpus.Splitting { return &corpus.Splitting{Whole: []string{"dr."}} }

// Cutter takes the start off "wacats".
func (*capitals) Cutter(context.Context) corpus.Cutter {
	return func(tokens [][]string) ([]corpus.Prediction, error) {
		said := make([]corpus.Prediction, len(tokens))
		for i, sentence := range tokens {
			for _, token := range sentence {
				said[i].Tags = append(said[i].Tags, map[bool]string{true: "wa\t_", false: "_"}[token == "wacats"])
			}
		}
		return said, nil
	}
}

func (c *capitals) Tag(_ context.Context, sentences [][]string) (all []corpus.Prediction, _ error) {
	batch := ""
	for _, words := range sentences {
		if slices.Contains(words, "fail") {
			return nil, fmt.Errorf("out of order at %q", words)
		}
		if slices.Contains(words, "wait") {
			c.waiting <- struct{}{}
			<-c.release
		}
		var p corpus.Prediction
		for i, word := range words {
			tag := "O"
			if unicode.IsUpper([]rune(word)[0]) {
				tag = "I-PER"
			}
			p.Tags, p.Heads, p.Confidences = append(p.Tags, tag), append(p.Heads, i), append(p.Confidences, 1/float32(i+1))
			if words[0] == "Cats" { // as a model for UD
				p.Morphology = append(p.Morphology, corpus.Morphology{Lemma: "cat", UPOS: "NOUN", Features: "Number=Plur"})
			}
		}
		all, batch = append(all, p), batch+words[0]
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.batches = append(c.batches, batch)
	return all, nil
}

type site struct {
	*testing.T
	*capitals
	address string
	stop    func() error
	log     chan string
}

var small = limits{bodyBytes: 10_000, requests: 2, batchBytes: 100, transfer: time.Minute}

func newSite(t *testing.T, task corpus.Task, limits limits) site {
	model := newCapitals(task)
	s := newSiteOf(t, model, limits)
	s.capitals = model
	return s
}

func newSiteOf(t *testing.T, model tagger, limits limits) site {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s := site{T: t, address: listener.Addr().String(), log: make(chan string, 100)}
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() {
		ended <- serve(ctx, listener, model, limits, host.New(settings.Options{Notify: func(message string) { s.log <- message }}))
	}()
	s.stop = sync.OnceValue(func() error {
		cancel()
		return <-ended
	})
	t.Cleanup(func() {
		if err := s.stop(); err != nil {
			t.Error(err)
		}
	})
	return s
}

// send writes a request as it is, and returns the function that waits for its answer.
func (s site) send(request string) (answer func() string) {
	connection, err := net.Dial("tcp", s.address)
	if err == nil {
		_, err = io.WriteString(connection, request)
	}
	if err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { _ = connection.Close() })
	answers := bufio.NewReader(connection)
	return func() string {
		response, err := http.ReadResponse(answers, nil)
		if err != nil {
			return err.Error()
		}
		content, err := io.ReadAll(response.Body)
		return fmt.Sprintf("%d %s%v", response.StatusCode, content, errors.Join(err, response.Body.Close()))
	}
}

const head = "POST / HTTP/1.1\r\nHost: localhost:80\r\n"

func post(body string) string {
	return fmt.Sprintf("%sContent-Length: %d\r\n\r\n%s", head, len(body), body)
}

func (s site) expect(request, start string, within ...string) {
	s.Helper()
	got := s.send(request)()
	if !strings.HasPrefix(got, start) || !strings.Contains(got, strings.Join(within, "")) {
		s.Errorf("%.200q\n got %s\nwant %s %s", request, got, start, within)
	}
}

// stall begins an upload that never ends, and returns once the server reads it.
func (s site) stall() (answer func() string) {
	s.Helper()
	answer = s.send(head + "Expect: 100-continue\r\nContent-Length: 100\r\n\r\n{")
	if got := answer(); !strings.HasPrefix(got, "100") {
		s.Fatal(got)
	}
	return answer
}

func TestEachTaskHasItsAnswer(t *testing.T) {
	ner, pos, dep := newSite(t, corpus.NER, small), newSite(t, corpus.POS, small), newSite(t, corpus.Dep, small)
	ner.expect(post(`{"inputs": "Dr.  Ñu 😀.\nBo", "parameters": {"aggregation_strategy": "simple"}, "options": {}}`),
		`200 [{"entity_group":"PER","score":0.75,"word":"Dr.  Ñu","start":0,"end":7},{"entity_group":"PER","score":1,"word":"Bo","start":11,"end":13}]`)
	ner.expect(post(`{"inputs": ["", "no one", "a B"]}`), `200 [[],[],[{"entity_group":"PER","score":0.5,"word":"B","start":2,"end":3}]]`)
	ner.expect(post(`{"inputs": []}`), "200 []\n")
	ner.expect(post(`{"words": ["a.b", "New York"]}`), `200 [{"entity_group":"PER","score":0.5,"word":"New York","start":4,"end":12}]`)
	pos.expect(post(`{"words": [["a", "b"]]}`),
		`200 [[{"entity_group":"O","score":1,"word":"a","start":0,"end":1},{"entity_group":"O","score":0.5,"word":"b","start":2,"end":3}]]`)
	dep.expect(post(`{"inputs": "a\nb"}`),
		`200 [[{"score":1,"word":"a","start":0,"end":1,"head":0,"relation":"O"}],[{"score":1,"word":"b","start":2,"end":3,"head":0,"relation":"O"}]]`)
	dep.expect(post(`{"inputs": "Yes. No", "sentence_per_line": true, "format": "conllu"}`), "200", "# text = Yes. No\n")
	dep.expect(post(`{"inputs": ["a!", "b"], "format": "conllu"}`), "200 # newdoc\n# sent_id = 1\n# text = a!\n1\ta\t_\t_\t_\t_\t0\tO\t_\tSpaceAfter=No\n"+
		"2\t!\t_\t_\t_\t_\t1\tO\t_\t_\n\n# newdoc\n# sent_id = 2\n")
	dep.expect(post(`{"inputs": "Cats"}`), "200", `"relation":"I-PER","lemma":"cat","upos":"NOUN","feats":"Number=Plur"}`)
	dep.expect(post(`{"inputs": "Cats", "format": "conllu"}`), "200", "1\tCats\tcat\tNOUN\t_\tNumber=Plur\t0\t")
	dep.expect(post(`{"inputs": "wacats"}`), "200", `"word":"wa","start":0,"end":2,"head":0,"relation":"O"},{"score":0.5,"word":"cats","start":2,"end":6,`)
	dep.expect(post(`{"words": ["wacats"]}`), "200", `"word":"wacats"`)
	dep.expect("GET /health HTTP/1.1\r\nHost: [::1]\r\n\r\n", `200 {"status":"ok","task":"dep"}`)
}

// In transformers' pipeline, a list replaces the default ["O"], and neighbouring words outside the entities make one group.
func TestIgnoreLabelsAndStrideAreThoseOfThePipeline(t *testing.T) {
	ner, pos, dep := newSite(t, corpus.NER, small), newSite(t, corpus.POS, small), newSite(t, corpus.Dep, small)
	const (
		before = `{"entity_group":"O","score":0.75,"word":"a b","start":0,"end":3}`
		name   = `{"entity_group":"PER","score":0.33333334,"word":"C","start":4,"end":5}`
		after  = `{"entity_group":"O","score":0.25,"word":"d","start":6,"end":7}`
	)
	for parameters, want := range map[string]string{
		`"ignore_labels": null, "stride": null`: name, `"stride": 128`: name, `"ignore_labels": ["O", "LOC"]`: name,
		`"ignore_labels": []`: before + "," + name + "," + after, `"ignore_labels": ["PER"]`: before + "," + after, `"ignore_labels": ["PER", "O"]`: "",
	} {
		ner.expect(post(`{"inputs": "a b C d", "parameters": {`+parameters+`}}`), "200 ["+want+"]\n")
	}
	pos.expect(post(`{"inputs": "A b", "parameters": {"ignore_labels": ["I-PER"]}}`), `200 [{"entity_group":"O","score":0.5,"word":"b","start":2,"end":3}]`)
	dep.expect(post(`{"inputs": "a", "parameters": {"ignore_labels": ["O"], "stride": 0}}`), `200 [[{"score":1,"word":"a"`)
	dep.expect(post(`{"inputs": "a", "parameters": {"ignore_labels": ["punct"]}}`), "400", "needs every word")
	ner.expect(post(`{"inputs": "a", "format": "conllu", "parameters": {"ignore_labels": ["PER"]}}`), "400", "needs every word")
	ner.expect(post(`{"inputs": "a", "parameters": {"stride": -1}}`), "400", "stride")
}

func TestThePageKeepsTheTextAndNamesAProblem(t *testing.T) {
	roomy := small
	roomy.bodyBytes = 100_000
	s := newSite(t, corpus.NER, roomy)
	form := func(body string) string { return strings.Replace(post(body), "POST /", "POST /?text", 1) }
	s.expect("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n", "200 <!DOCTYPE html>", "<textarea")
	s.expect("GET / HTTP/1.1\r\nHost: rebound.example\r\n\r\n", "403")
	s.expect(form("text=a+%3Cb%3E%0D%0AAda"), "200 <!DOCTYPE html>", "2 sentences, 1 entity")
	s.expect(form("text=+"), "200 <!DOCTYPE html>", "</html>")
	s.expect(form("text=fail+%3Cb%3E"), "500 <!DOCTYPE html>", "\nfail &lt;b&gt;</textarea>")
	s.expect(form("text=fail"), "500 <!DOCTYPE html>", `role="alert">out of order`)
	s.expect(form("text=%E9"), "400 <!DOCTYPE html>", "in UTF-8")
	s.expect(form("text="+strings.Repeat("a+a%0A", mostPageWords/2)), "200 <!DOCTYPE html>", "5,000 sentences")
	s.expect(form("text="+strings.Repeat("a+a%0A", mostPageWords/2)+"a"), "413 <!DOCTYPE html>", "more than 10000 words")
	s.expect(strings.Replace(form("text=a"), "\r\n\r\n", "\r\nSec-Fetch-Site: cross-site\r\n\r\n", 1), "403 {", "other sites")
}

func TestARefusalNamesItsCause(t *testing.T) {
	s := newSite(t, corpus.NER, small)
	for body, cause := range map[string]string{
		`{"inputs": "a"`: "not JSON, at byte 14", `{"inputs": "a"} {}`: "not JSON", `{"text": "a"}`: `unknown field \"text\"`,
		`{}`: "give raw text", `{"inputs": "a", "words": ["a"]}`: "give raw text", `{"inputs": null}`: "must be a string",
		`{"inputs": [["a"]]}`: "split words go in", `{"words": "a"}`: "must be a list", `{"words": [["a"], ["b", "\t"]]}`: "input 2: word 2 is blank",
		`{"inputs": "` + strings.Repeat("山", 60) + `"}`: "no spaces between words",
		`{"inputs": "a", "format": "xml"}`:              "json or conllu", "{\"inputs\": \"\xe9\"}": "not UTF-8",
		`{"inputs": "a", "parameters": {"aggregation_strategy": "none"}}`: "whole words",
		`{"inputs": "` + strings.Repeat("a,", 2600) + `"}`:                "more than 5000 words",
	} {
		s.expect(post(body), "400", cause)
	}
	s.expect(head+"Content-Length: 1000000000\r\n\r\n", "413", "more than 10000 bytes")
	s.expect(head+"Transfer-Encoding: chunked\r\n\r\n2711\r\n"+strings.Repeat(" ", 10_001)+"\r\n0\r\n\r\n", "413")
	s.expect("PUT / HTTP/1.1\r\nHost: localhost\r\n\r\n", "405", "send a POST")
	s.expect("GET /other HTTP/1.1\r\nHost: localhost\r\n\r\n", "404")

	asked := post(`{"inputs": "a"}`)
	s.expect(strings.Replace(asked, "localhost", "rebound.example", 1), "403", "Host header")
	s.expect(strings.Replace(asked, head, head+"Origin: https://other.example\r\n", 1), "403", "other sites")
	s.expect(strings.Replace(asked, head, head+"Sec-Fetch-Site: cross-site\r\n", 1), "403", "other sites")

	s.expect(post(`{"inputs": "fail Secret"}`), "500", "out of order")
	if logged := []string{<-s.log, <-s.log}; logged[1] != "a request failed, and its answer has the cause" || len(s.log) > 0 {
		t.Errorf("the log has %q and %d more", logged, len(s.log))
	}
}

func TestSlowAndLongRequestsHoldNobodyUpAndAreFinished(t *testing.T) {
	s := newSite(t, corpus.NER, small)
	for range 2 * small.requests {
		s.stall()
	}
	long := s.send(post(`{"inputs": "wait ` + strings.Repeat("a ", longSentenceBytes/2) + `"}`))
	<-s.waiting
	s.expect(post(`{"inputs": "a"}`), "200")
	short := s.send(post(`{"inputs": "wait"}`))
	<-s.waiting
	s.expect(post(`{"inputs": "a"}`), "503", "the queue is full")
	s.expect("GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n", "200")

	go func() { _ = s.stop() }() // the cleanup reports its error
	for !strings.HasPrefix(<-s.log, "finishing") {
	}
	close(s.release)
	if answers := long() + short(); strings.Count(answers, "200 []") != 2 {
		t.Error(answers)
	}
}

func TestTheOldestStalledUploadsMakeRoom(t *testing.T) {
	s := newSite(t, corpus.NER, small)
	var stalled []func() string
	for range 10 {
		stalled = append(stalled, s.stall())
	}
	s.expect(post(`{"inputs": "a"}`), "200")
	for i, answer := range stalled[:len(stalled)+1-small.requests] {
		if got := answer(); !strings.HasPrefix(got, "503") {
			t.Fatalf("upload %d got %s", i, got)
		}
	}
}

func TestARequestThatNeverArrivesIsDropped(t *testing.T) {
	impatient := small
	impatient.transfer = 500 * time.Millisecond
	newSite(t, corpus.NER, impatient).expect(head+"Content-Length: 100\r\n\r\n{", "408")
}

func TestRequestsShareBatchesAndTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		model := newCapitals(corpus.NER)
		q := startQueue(t.Context(), model.Tag, 6) // three words of a letter
		left, leave := context.WithCancel(t.Context())
		var clients sync.WaitGroup
		for _, words := range []string{"wait L L L L", "a", "gone", "B"} {
			sentences, ctx := slices.Collect(slices.Chunk(strings.Fields(words), 1)), t.Context()
			if words == "gone" {
				ctx = left
			}
			clients.Go(func() {
				got, err := q.tag(ctx, sentences)
				isOwn := func(p corpus.Prediction, words []string) bool { return (p.Tags[0] == "O") == (words[0] >= "a") }
				if err == nil && !slices.EqualFunc(got, sentences, isOwn) {
					t.Errorf("%s got %v", words, got)
				}
			})
			synctest.Wait()
		}
		leave()
		synctest.Wait()
		close(model.release)
		clients.Wait()
		q.close()
		if order := strings.Join(model.batches, " "); order != "wait aB LLL L" && order != "wait aBLLL L" {
			t.Errorf("the batches are %q", order)
		}
	})
}

func TestAFailureStaysWithItsOwnRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		model := newCapitals(corpus.NER)
		q := startQueue(t.Context(), model.Tag, 100)
		var clients sync.WaitGroup
		for _, c := range []struct{ words, want string }{ // The first keeps the model busy, so the others make one batch.
			{"wait", "[O]"}, {"a B", "[O I-PER]"}, {"fail one", `out of order at ["fail" "one"]`}, {"C", "[I-PER]"}, {"fail two", `out of order at ["fail" "two"]`},
		} {
			clients.Go(func() {
				predictions, err := q.tag(t.Context(), [][]string{strings.Fields(c.words)})
				got := fmt.Sprint(err)
				if err == nil {
					got = fmt.Sprint(predictions[0].Tags)
				}
				if got != c.want {
					t.Errorf("%s got %s", c.words, got)
				}
			})
			synctest.Wait()
		}
		close(model.release)
		clients.Wait()
		q.close()
	})
}
