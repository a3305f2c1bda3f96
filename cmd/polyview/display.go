package main

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/polyview/polyview/orchestrator"
)

const lineInterval = 30 * time.Second

// display shows messages and progress: as a bar on a terminal, and as occasional lines otherwise.
// A failure to show them is no reason to stop a job, so write errors are dropped.
type display struct {
	out      *os.File
	terminal bool

	stage          string
	bar            *progressbar.ProgressBar
	first          int64 // the work that was done before the stage was first seen
	began, printed time.Time
}

func newDisplay(out *os.File) *display {
	return &display{out: out, terminal: term.IsTerminal(int(out.Fd()))}
}

func (d *display) notify(message string) {
	d.clear()
	_, _ = fmt.Fprintln(d.out, message)
}

func (d *display) progress(p orchestrator.Progress) {
	now := time.Now()
	if p.Stage != d.stage {
		d.clear()
		d.stage, d.first, d.began, d.printed = p.Stage, p.Done, now, now
		if d.terminal {
			d.bar = d.newBar(p)
		}
	}
	finished := p.Done == p.Total
	if d.bar != nil {
		_ = d.bar.Set64(p.Done)
	}
	if finished || !d.terminal && now.Sub(d.printed) >= lineInterval {
		d.printed = now
		d.notify(summary(p, p.Done-d.first, now.Sub(d.began)))
	}
	if finished {
		d.stage, d.bar = "", nil
	}
}

// clear takes the bar off the line. Its next update draws it again.
func (d *display) clear() {
	if d.bar != nil {
		_ = d.bar.Clear()
	}
}

// aboveBar returns a writer for results, which may share the terminal with the bar.
func (d *display) aboveBar(w io.Writer) io.Writer { return clearingWriter{d, w} }

type clearingWriter struct {
	screen *display
	out    io.Writer
}

func (w clearingWriter) Write(p []byte) (int, error) {
	w.screen.clear()
	return w.out.Write(p)
}

func (d *display) newBar(p orchestrator.Progress) *progressbar.ProgressBar {
	// A bar that is wider than the terminal can't be redrawn in place.
	label := []rune(p.Stage)
	if len(label) > 28 {
		label = append(append(label[:11:11], '…'), label[len(label)-16:]...)
	}
	options := []progressbar.Option{
		progressbar.OptionSetWriter(d.out), progressbar.OptionSetDescription(string(label)),
		progressbar.OptionSetWidth(10), progressbar.OptionThrottle(100 * time.Millisecond),
		progressbar.OptionClearOnFinish(), progressbar.OptionSetRenderBlankState(true),
	}
	if p.Unit == "bytes" {
		return progressbar.NewOptions64(p.Total, append(options, progressbar.OptionShowBytes(true))...)
	}
	return progressbar.NewOptions64(p.Total, append(options, progressbar.OptionShowIts(), progressbar.OptionSetItsString(p.Unit))...)
}

func summary(p orchestrator.Progress, worked int64, elapsed time.Duration) string {
	if p.Done == p.Total || p.Total < 0 || worked == 0 {
		return fmt.Sprintf("%s: %d %s in %s", p.Stage, p.Done, p.Unit, elapsed.Round(time.Second))
	}
	rate := float64(worked) / elapsed.Seconds()
	left := time.Duration(float64(p.Total-p.Done)/rate) * time.Second
	return fmt.Sprintf("%s: %d of %d %s, %.1f a second, %s left", p.Stage, p.Done, p.Total, p.Unit, rate, left)
}
