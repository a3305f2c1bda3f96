package main

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const noSocketsVariable = "POLYVIEW_TEST_NO_SOCKETS"

// With that variable set, the kernel ends the process if any of its threads opens a socket.
func init() {
	if os.Getenv(noSocketsVariable) == "" {
		return
	}
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}, // the number of the call
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.SYS_SOCKET, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_KILL_PROCESS},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
	_, _, failure := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC, uintptr(unsafe.Pointer(&program)))
	if err != nil || failure != 0 {
		panic(fmt.Sprint("no seccomp filter: ", err, failure))
	}
}

func TestLocalModelsOpenNoSocket(t *testing.T) {
	d := newDesk(t)
	const guarded = "ulimit -c 0; export " + noSocketsVariable + "=1"
	d.start(guarded, transfer("model", "--epochs", "1")...).expect(0, "")
	for _, command := range []string{
		"setup", "inspect model", "extract --source first --input dev.txt", "predict --model model --input dev.txt --view sources",
		"eval --task ner --gold dev.txt --model model", "export --model model --out exported",
	} {
		d.start(guarded, strings.Fields(command)...).expect(0, "")
	}
	// The filter does act: the process ends before it has a socket to connect.
	d.start(guarded+" HF_ENDPOINT=http://127.0.0.1:1 HF_HUB_OFFLINE=0", "inspect", "owner/model").expect(-1, "")
}

var anonymousMemory = regexp.MustCompile(`RssAnon:\s+(\d+) kB`)

// expectFlatMemory compares the peak of the first third of the work with that of the rest.
func (p *process) expectFlatMemory(working func() bool) {
	var kilobytes []int
	p.await(func() bool {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Process.Pid))
		if found := anonymousMemory.FindSubmatch(status); found != nil && working() {
			size, _ := strconv.Atoi(string(found[1]))
			kilobytes = append(kilobytes, size)
		}
		time.Sleep(10 * time.Millisecond)
		return false
	})
	p.expect(0, "")
	early, late := slices.Max(kilobytes[:len(kilobytes)/3]), slices.Max(kilobytes[len(kilobytes)/3:])
	if p.desk.Logf("%d kB, then %d kB", early, late); late > early*12/10 {
		p.desk.Error("the memory grows")
	}
}

func TestMemoryStaysFlat(t *testing.T) {
	d := newDesk(t)
	d.writeCorpus("text.txt", 100_000)
	// Folds open sessions of their own after the last step, whose set-up would read as growth.
	training := d.start("", transfer("model", "--epochs", "32", "--save-every", "200ms", "--folds", "0")...)
	training.expectFlatMemory(func() bool { return strings.Contains(training.said(), "training in") })
	if steps := d.loggedSteps("model"); steps < 2000 {
		t.Errorf("only %d steps", steps)
	}
	tagging := d.start("", "predict", "--model", "model", "--input", "text.txt")
	tagging.expectFlatMemory(func() bool { return strings.Contains(tagging.said(), "device:") })
}

func TestEachFoldFreesWhatItTook(t *testing.T) {
	d := newDesk(t)
	training := d.start("", transfer("model", "--epochs", "2", "--folds", "10")...)
	training.expectFlatMemory(func() bool { return strings.Contains(training.said(), "the model is in") })
	if metrics := string(d.read("model/metrics.json")); !strings.Contains(metrics, `"expected_score"`) {
		t.Errorf("no fold ran: %s", metrics)
	}
}

func TestEachLimitHoldsUnderACapOnMemoryAndTime(t *testing.T) {
	d := newDesk(t)
	capped := "ulimit -d 1500000; ulimit -t 60" // kilobytes, and seconds of computing
	if hasRaceDetector() {
		capped = "ulimit -d 8000000; ulimit -t 300" // the detector shadows all memory
	}
	sentence := func(words, characters int) string {
		var text strings.Builder
		fmt.Fprintf(&text, "1\t%s\t_\tNOUN\t_\t_\t0\troot\t_\t_\n", strings.Repeat("a", characters))
		for word := 2; word <= words; word++ {
			fmt.Fprintf(&text, "%d\tw%d\t_\tVERB\t_\t_\t%d\tobj\t_\t_\n", word, word%deskWords, word-1)
		}
		return text.String() + "\n"
	}
	short := strings.Repeat(sentence(2, 1), 100)
	d.write("at.conllu", short+sentence(5000, 1)+sentence(3, 10_000)+short)
	d.write("words.conllu", short+sentence(5001, 1))
	d.write("characters.conllu", short+sentence(1, 10_001))
	for _, task := range []string{"pos", "dep"} {
		d.start(capped, "finetune", "--task", task, "--encoder", "encoder", "--train", "at.conllu", "--epochs", "1", "--out", task).expect(0, "")
		d.start(capped, "predict", "--model", task, "--input", "at.conllu", "--output", "out.conllu").expect(0, "")
		d.run("eval", "--task", task, "--gold", "at.conllu", "--pred", "out.conllu") // which checks every word
	}
	for file, message := range map[string]string{
		"words.conllu":      "words.conllu:5301: a sentence has more than 5000 words",
		"characters.conllu": "characters.conllu:301: the word that starts",
	} {
		d.start(capped, "predict", "--model", "pos", "--input", file).expect(1, message)
		d.start(capped, "finetune", "--task", "pos", "--train", file, "--out", "refused").expect(1, message)
	}
}
