package orchestrator

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/aggregation/labels"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/orchestrator/network"
)

// similaritySample is the most sentences of a language that tell its similarity.
const similaritySample = 1000

// readSourceData returns the sentences of each file, if the method needs them.
func (t Transfer) readSourceData() (corpora [][]*sentence, problems error) {
	if !t.Method.NeedsSourceData() {
		return nil, nil
	}
	for _, file := range t.SourceData {
		var read *corpus.Corpus
		var err error
		if recipes[t.Method].pools {
			read, err = t.readLabeled("source data", file)
		} else if read, err = corpus.ReadWords(file); err == nil {
			t.describe("source data", file, len(read.Sentences), read.WordCount(), read.Format())
		}
		if problems = errors.Join(problems, err); err == nil {
			corpora = append(corpora, wrap(read.Sentences))
		}
	}
	return corpora, problems
}

// mapSourceData gives the sources' labelled sentences the target's labels, as it does a source model's.
func (r *transferRun) mapSourceData() (problems error) {
	for k, sentences := range r.data.sourceData {
		name, own := r.SourceData[k].Name(), labelsOf(sentences)
		mapping, err := labels.Map(r.Task, r.labelMap.rename(r.Task, name, own), r.labels)
		if err != nil {
			problems = errors.Join(problems, fmt.Errorf("%s has %w: its labels are %s; %s", name, err, strings.Join(own, " "), askForLabelMap(name, own[0], r.labels[1])))
			continue
		}
		r.notify("source data %s: %s", name, mapping.Describe(r.Task, own, r.labels))
		for _, s := range sentences {
			s.Tags = slices.Clone(s.Tags)
			for word, tag := range s.Tags {
				s.Tags[word] = mapping[slices.Index(own, tag)]
			}
		}
	}
	return problems
}

func labelsOf(sentences []*sentence) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(tagsOf(sentences)...))))
}

// weighBySimilarity sets the aggregator's weights from the untrained encoder's reading of each language.
func (r *transferRun) weighBySimilarity(ctx context.Context, untrained encoder.Encoder) (err error) {
	untrained.Precision = r.precision
	frozen, err := network.Network{Head: r.network.Head, Target: &untrained}.Freeze(ctx, r.runtime(), network.SentenceState)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, frozen.Close()) }()

	random := rand.New(rand.NewPCG(r.Settings.Seed, 3))
	var languages []graphs.Tensor // the sources', then the target's
	for _, sentences := range append(slices.Clone(r.data.sourceData), slices.Concat(r.data.labeled, r.data.unlabeled)) {
		drawn := slices.Clone(sentences)
		random.Shuffle(len(drawn), func(a, b int) { drawn[a], drawn[b] = drawn[b], drawn[a] })
		drawn = drawn[:min(len(drawn), similaritySample)]
		vectors, advance := graphs.Zeros(len(drawn), untrained.Config.Hidden), r.stage("comparing languages", len(drawn))
		err := frozen.Read(ctx, examplesOf(drawn, r.encoder), func(i int, reading network.Reading) error {
			copy(vectors.Floats()[i*untrained.Config.Hidden:], reading[network.SentenceState])
			advance(1)
			return nil
		})
		if languages = append(languages, vectors); err != nil {
			return err
		}
	}
	weights, err := aggregation.Similarity(ctx, languages[:len(r.sources)], languages[len(r.sources)], random, r.runtime())
	for k, weight := range weights {
		r.network.Sources.Weights[aggregation.LangWeight].Floats()[k] = float32(math.Log(max(weight, 1e-30)))
	}
	return err
}
