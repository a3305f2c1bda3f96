// Extract times the extraction of a file into an empty store, from the moment that the
// model's weights begin to load, and prints the real pieces and seconds as JSON.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"log"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/orchestrator"
	"github.com/polyview/polyview/runtime"
)

var (
	model     = flag.String("model", "", "the tagger")
	input     = flag.String("input", "", "the corpus")
	encoding  = flag.String("encoding", "", "the corpus's encoding")
	precision = flag.String("precision", "", "int8, fp16, fp32 or auto")
	device    = flag.String("device", "cpu", "cpu or cuda")
	threads   = flag.Int("threads", 0, "threads")
	countOnly = flag.Bool("count", false, "count the pieces without running the model")
)

func main() {
	flag.Parse()
	runtime.CollectEarly() // as in the command
	if err := measure(context.Background(), corpus.File{Path: *input, Encoding: *encoding}); err != nil {
		log.Fatal(err)
	}
}

func measure(ctx context.Context, file corpus.File) (err error) {
	var elapsed time.Duration
	if !*countOnly {
		if elapsed, err = extract(ctx, file); err != nil {
			return err
		}
		debug.FreeOSMemory() // so that counting doesn't add to the peak
	}
	pieces, err := count(ctx, file)
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(map[string]any{"pieces": pieces, "seconds": elapsed.Seconds()})
}

func extract(ctx context.Context, file corpus.File) (elapsed time.Duration, err error) {
	store, err := os.MkdirTemp("", "polyview-store-")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(store)) }()

	var began time.Time
	job := orchestrator.Extract{Sources: []string{*model}, Input: file}
	job.Device, job.Store, job.Threads, job.Precision = *device, store, *threads, graphs.Precision(*precision)
	job.Progress = func(progress orchestrator.Progress) {
		if began.IsZero() && strings.HasPrefix(progress.Stage, "extracting") {
			began = time.Now()
		}
	}
	if err := job.Run(ctx); err != nil {
		return 0, err
	}
	if began.IsZero() {
		return 0, errors.New(`the job had no stage named "extracting"`)
	}
	return time.Since(began), nil
}

// count takes a repeated sentence once, as the store does.
func count(ctx context.Context, file corpus.File) (pieces int, err error) {
	text, err := corpus.ReadWords(file)
	if err != nil {
		return 0, err
	}
	tagger, err := checkpoint.Open(ctx, *model, nil)
	if err != nil {
		return 0, err
	}
	seen := map[string]bool{}
	for _, sentence := range text.Sentences {
		if key := sentence.Key(); !seen[key] {
			seen[key] = true
			pieces += tagger.Encode(sentence.Words).Pieces()
		}
	}
	return pieces, nil
}
