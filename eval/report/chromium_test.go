//go:build browser

package report_test

import (
	"bufio"
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"
)

// chromium is a headless browser with one tab. It is driven by the DevTools protocol over a
// pipe, which opens no port, and can measure a page whose policy forbids scripts.
type chromium struct {
	*testing.T
	commands, answers *os.File
	reader            *bufio.Reader
	session           string
	sent              int

	// Since the last page was opened.
	loaded   bool
	requests []string
}

func startChromium(t *testing.T) *chromium {
	c := &chromium{T: t}
	program, err := exec.LookPath(cmp.Or(os.Getenv("POLYVIEW_CHROMIUM"), "chromium"))
	if err != nil {
		t.Fatalf("%v; install Chromium, or name it in POLYVIEW_CHROMIUM", err)
	}
	process := exec.Command(program, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--remote-debugging-pipe", "--user-data-dir="+t.TempDir())
	if os.Geteuid() == 0 { // it won't start as root with its sandbox
		process.Args = append(process.Args, "--no-sandbox")
	}
	input, commands, err := os.Pipe()
	c.check(err)
	answers, output, err := os.Pipe()
	c.check(err)
	c.commands, c.answers, c.reader = commands, answers, bufio.NewReader(answers)
	process.ExtraFiles, process.SysProcAttr = []*os.File{input, output}, &syscall.SysProcAttr{Setpgid: true}
	c.check(process.Start())
	t.Cleanup(func() {
		_ = syscall.Kill(-process.Process.Pid, syscall.SIGKILL) // with its children, which write to the profile
		_ = process.Wait()
	})
	c.check(cmp.Or(input.Close(), output.Close()))

	var tab struct{ TargetID, SessionID string }
	c.call("Target.createTarget", object{"url": "about:blank"}, &tab)
	c.call("Target.attachToTarget", object{"targetId": tab.TargetID, "flatten": true}, &tab)
	c.session = tab.SessionID
	c.call("Page.enable", nil, nil)
	c.call("Network.enable", nil, nil)
	return c
}

type object = map[string]any

func (c *chromium) check(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

type message struct {
	ID            int
	Method        string
	Params        struct{ Request struct{ URL string } }
	Result, Error json.RawMessage
}

func (c *chromium) receive() (m message) {
	c.check(c.answers.SetReadDeadline(time.Now().Add(2 * time.Minute)))
	content, err := c.reader.ReadBytes(0)
	c.check(err)
	c.check(json.Unmarshal(content[:len(content)-1], &m))
	switch m.Method {
	case "Page.loadEventFired":
		c.loaded = true
	case "Network.requestWillBeSent":
		c.requests = append(c.requests, m.Params.Request.URL)
	}
	return m
}

func (c *chromium) call(method string, params object, result any) {
	c.Helper()
	c.sent++
	command, err := json.Marshal(struct {
		ID      int    `json:"id"`
		Method  string `json:"method"`
		Params  object `json:"params,omitempty"`
		Session string `json:"sessionId,omitempty"`
	}{c.sent, method, params, c.session})
	c.check(err)
	_, err = c.commands.Write(append(command, 0))
	c.check(err)
	var answer message
	for answer.ID != c.sent {
		answer = c.receive()
	}
	if answer.Error != nil {
		c.Fatalf("%s: %s", method, answer.Error)
	}
	if result != nil {
		c.check(json.Unmarshal(answer.Result, result))
	}
}

// open shows a page from a file, as a user would.
func (c *chromium) open(page string) {
	path := c.TempDir() + "/report.html"
	c.check(os.WriteFile(path, []byte(page), 0o644))
	c.loaded, c.requests = false, nil
	c.call("Page.navigate", object{"url": "file://" + path}, nil)
	for !c.loaded {
		c.receive()
	}
}

func (c *chromium) resize(width int) {
	c.call("Emulation.setDeviceMetricsOverride", object{"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": false}, nil)
}

// ask returns the value of a JavaScript expression, in which all(selector) lists elements.
func (c *chromium) ask(expression string) []string {
	c.Helper()
	var answer struct {
		Result           struct{ Value []string }
		ExceptionDetails json.RawMessage
	}
	const helpers = `const all = selector => [...document.querySelectorAll(selector)], box = element => element.getBoundingClientRect();`
	c.call("Runtime.evaluate", object{"expression": "{" + helpers + expression + "}", "returnByValue": true}, &answer)
	if answer.ExceptionDetails != nil {
		c.Fatalf("%s", answer.ExceptionDetails)
	}
	return append([]string(nil), answer.Result.Value...)
}
