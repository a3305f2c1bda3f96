package main

import (
	"fmt"
	"os"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/dustin/go-humanize"
)

// A parser's memory grows with the square of a sentence, so even a tiny model shows whether the estimate follows.
func TestTheMemoryEstimateCountsALongSentence(t *testing.T) {
	d := newDesk(t)
	for name, words := range map[string]int{"short.conllu": 5, "long.conllu": 3000} {
		text := "1\tw0\t_\t_\t_\t_\t0\troot\t_\t_\n"
		for word := 2; word <= words; word++ {
			text += fmt.Sprintf("%d\tw%d\t_\t_\t_\t_\t%d\tobj\t_\t_\n", word, word%deskWords, word-1)
		}
		d.write(name, text)
	}
	p := d.start("", strings.Fields("finetune --task dep --encoder encoder --train short.conllu --test long.conllu --epochs 1 --threads 1 --out model")...)
	var peak float64
	highWater := regexp.MustCompile(`VmHWM:\s+(\d+) kB`)
	p.await(func() bool {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Process.Pid))
		if found := highWater.FindSubmatch(status); found != nil {
			peak, _ = strconv.ParseFloat(string(found[1]), 64)
		}
		return false
	})
	p.expect(0, "memory: about")
	expected, err := humanize.ParseBytes(regexp.MustCompile(`memory: about (.*)`).FindStringSubmatch(p.said())[1])
	d.check(err)
	if ratio := 1024 * peak / float64(expected); (ratio < 0.7 || ratio > 1.1) && !hasRaceDetector() {
		t.Errorf("the peak is %.2f of the estimate, %d", ratio, expected)
	}
}

// hasRaceDetector reports whether all memory has a shadow.
func hasRaceDetector() bool {
	build, _ := debug.ReadBuildInfo()
	return slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
