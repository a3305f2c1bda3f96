package source

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/aggregation/labels"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/folder"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/source/internal/match"
)

// keyLength brings a one-hot key to the scale at which a step moves attention over a model's states.
const keyLength = 3

// predictions is a source that is a file of another system's labels. It has no say on a word that the file lacks.
type predictions struct {
	inMemory
	task corpus.Task
	file *match.Labeled
	// withheld are the keys of sentences that it is to have no say on.
	withheld map[string]bool
	// unusable names the lines whose mistakes leave it without a say.
	unusable error
}

// IsFile reports whether a source's name is that of a file of predictions, and not of a model.
func IsFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && !info.IsDir()
}

func openPredictions(file corpus.File, job corpus.Task) (*predictions, error) {
	if job == "" {
		return nil, fmt.Errorf("%s is a file, which needs no extraction; give it to transfer as a --source", file.Name())
	}
	read, said, err := corpus.ReadPredictions(file, job)
	if err != nil {
		return nil, err
	}
	words, own := dataset.Words(read.Sentences), map[string]bool{}
	for _, prediction := range said {
		for _, tag := range prediction.Tags {
			own[tag] = true
		}
	}
	delete(own, corpus.Open)
	about := About{Name: file.Path, Head: task.HeadFor(job), Labels: slices.Sorted(maps.Keys(own)), Fingerprint: folder.Digest(words, said)}
	if job == corpus.NER {
		about.Labels = labels.Target(job, about.Labels)
	}
	if len(about.Labels) < 2 {
		return nil, fmt.Errorf("%s has fewer than two different labels for --task %s, so it can teach nothing", file.Name(), job)
	}
	about.Hidden, about.IOB2 = len(about.Labels)+1, true
	if about.Head.Roles() > 0 {
		about.Biaffine, err = task.PassRelations(len(about.Labels))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name(), err)
		}
	}
	return &predictions{inMemory: inMemory{about}, task: job, file: match.NewLabeled(words, said), unusable: read.Unusable()}, nil
}

func (p *predictions) Label(ctx context.Context, sentences [][]string) ([]aggregation.SoftLabels, error) {
	soft := make([]aggregation.SoftLabels, len(sentences))
	for i, words := range sentences {
		soft[i] = p.soften(p.project(words))
	}
	return soft, ctx.Err()
}

func (p *predictions) project(words []string) corpus.Prediction {
	said := p.file.Project(p.task, words)
	if p.withheld[keyOf(words)] {
		said.Tags = slices.Repeat([]string{corpus.Open}, len(words))
	}
	return said
}

// soften gives each of a sentence's labels the probability that it is right. A word's key for attention is its
// label, and last a mark that the source has a say; the sentence's is their mean.
func (p *predictions) soften(said corpus.Prediction) aggregation.SoftLabels {
	words, width, trust := len(said.Tags), p.about.Hidden, p.about.Reliability
	keys, length := make([]float32, (1+words)*width), keyLength*float32(math.Sqrt(float64(width)))
	var ofLabels, ofHeads []float32
	for word, tag := range said.Tags {
		label := slices.Index(p.about.Labels, tag)
		ofLabels = append(ofLabels, spread(trust.Prior, label, label, trust.Labels, said.Confidences[word])...)
		if said.Heads != nil {
			others := slices.Repeat([]float32{1}, 1+words)
			others[1+word] = 0
			ofHeads = append(ofHeads, spread(others, said.Heads[word], label, trust.Heads, said.Confidences[word])...)
		}
		for _, place := range []int{label, width - 1} {
			if label >= 0 {
				keys[(1+word)*width+place] = length
				keys[place] += length / float32(words)
			}
		}
	}
	if said.Heads == nil {
		return aggregation.SoftLabels{Probabilities: ofLabels, States: graphs.Halve(keys)}
	}
	return aggregation.SoftLabels{Probabilities: ofHeads, States: graphs.Halve(keys), Roles: graphs.Halve(task.PassedRoles(ofLabels, words))}
}

// What a file says stays its likeliest answer, and is never certain.
const leastTrust, mostTrust = 0.51, 0.99

// spread gives an answer the file's own confidence, or else how often its label is right, and the rest to the other
// answers by their shares. Without a label it returns those shares.
func spread(shares []float32, answer, label int, right []float32, confidence float32) []float32 {
	row, own, total := slices.Clone(shares), float32(0), float32(0)
	if label >= 0 {
		own, row[answer] = min(max(cmp.Or(confidence, right[label]), leastTrust), mostTrust), 0
	}
	for _, share := range row {
		total += share
	}
	if total == 0 { // the only word of a sentence has one head
		own, total = 1, 1
	}
	for i := range row {
		row[i] *= (1 - own) / total
	}
	if label >= 0 {
		row[answer] = own
	}
	return row
}
