//go:build browser

// Package browsertest drives a headless Chromium, for the tests of pages.
package browsertest

import (
	"bufio"
	"cmp"
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

var screenshots = flag.String("screenshots", "", "a folder for pictures of the pages")

// Chromium is a headless browser with one tab. It is driven by the DevTools protocol over a
// pipe, which opens no port, and can measure a page whose policy forbids scripts.
type Chromium struct {
	*testing.T
	commands, answers *os.File
	reader            *bufio.Reader
	session           string
	sent              int

	loaded bool
	// Requests are the addresses asked for since the last page was opened.
	Requests []string
}

// Start starts a browser, which ends with the test.
func Start(t *testing.T) *Chromium {
	c := &Chromium{T: t}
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

func (c *Chromium) check(err error) {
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

func (c *Chromium) receive() (m message) {
	c.check(c.answers.SetReadDeadline(time.Now().Add(2 * time.Minute)))
	content, err := c.reader.ReadBytes(0)
	c.check(err)
	c.check(json.Unmarshal(content[:len(content)-1], &m))
	switch m.Method {
	case "Page.loadEventFired":
		c.loaded = true
	case "Network.requestWillBeSent":
		c.Requests = append(c.Requests, m.Params.Request.URL)
	}
	return m
}

func (c *Chromium) call(method string, params object, result any) {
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

// Open shows a page from a file, as a user would.
func (c *Chromium) Open(page string) {
	path := c.TempDir() + "/report.html"
	c.check(os.WriteFile(path, []byte(page), 0o644))
	c.Visit("file://" + path)
}

// Visit shows the page at an address.
func (c *Chromium) Visit(address string) {
	c.load(func() { c.call("Page.navigate", object{"url": address}, nil) })
}

// Submit pastes a text into the page's text area, clicks its button, and waits for the next page.
func (c *Chromium) Submit(text string) {
	c.Ask(`all("textarea")[0].focus(); all("textarea")[0].select(); []`)
	c.call("Input.insertText", object{"text": text}, nil)
	c.load(func() { c.Ask(`all("button")[0].click(); []`) })
}

func (c *Chromium) load(navigate func()) {
	c.loaded, c.Requests = false, nil
	navigate()
	for !c.loaded {
		c.receive()
	}
}

// Resize sets the width of the window.
func (c *Chromium) Resize(width int) {
	c.call("Emulation.setDeviceMetricsOverride", object{"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": false}, nil)
}

// Ask returns the value of a JavaScript expression, in which all(selector) lists elements.
func (c *Chromium) Ask(expression string) []string {
	c.Helper()
	var answer struct {
		Result           struct{ Value []string }
		ExceptionDetails json.RawMessage
	}
	const helpers = `const all = selector => [...document.querySelectorAll(selector)], box = element => element.getBoundingClientRect();`
	c.call("Runtime.evaluate", object{"expression": "{" + helpers + expression + "}", "returnByValue": true, "awaitPromise": true}, &answer)
	if answer.ExceptionDetails != nil {
		c.Fatalf("%s", answer.ExceptionDetails)
	}
	return append([]string(nil), answer.Result.Value...)
}

// Photograph saves a picture of the page, if -screenshots names a folder.
func (c *Chromium) Photograph(name string) {
	if *screenshots != "" {
		var picture struct{ Data []byte }
		c.call("Page.captureScreenshot", object{"captureBeyondViewport": true}, &picture)
		c.check(os.WriteFile(filepath.Join(*screenshots, name+".png"), picture.Data, 0o644))
	}
}
