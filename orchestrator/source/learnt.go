package source

import (
	"context"
	"errors"
	"maps"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/internal/host"
	"github.com/polyview/polyview/orchestrator/network"
)

// Known has soft labels by the key of their sentence.
type Known map[string]aggregation.SoftLabels

// Add adds what a source makes of some sentences.
func (k Known) Add(ctx context.Context, source Source, sentences [][]string) error {
	soft, err := source.Label(ctx, sentences)
	for i := range soft {
		k[keyOf(sentences[i])] = soft[i]
	}
	return err
}

func keyOf(words []string) string { return corpus.Sentence{Words: words}.Key() }

// learnt is a source that the job has trained itself. No other job has a use for its soft labels, so they stay in memory.
type learnt struct {
	inMemory
	host    host.Host
	network network.Network
	known   Known
}

// Learnt returns a target view as a source. For the known sentences it gives those soft labels in place of its own.
func Learnt(h host.Host, name string, n network.Network, labels []string, known Known) Source {
	about := About{Name: name, Head: n.Head(), Labels: labels}
	about.Hidden, about.IOB2, about.Biaffine = n.Target.Config.Hidden, true, graphs.Tensors{}
	for name := range task.RelationShapes(len(labels)) {
		about.Biaffine[name] = n.Target.Weights[name]
	}
	l := &learnt{inMemory{about}, h, n, Known{}}
	maps.Copy(l.known, known)
	return l
}

// Label is not safe for concurrent use.
func (l *learnt) Label(ctx context.Context, sentences [][]string) ([]aggregation.SoftLabels, error) {
	var missing [][]string
	for _, words := range sentences {
		if _, known := l.known[keyOf(words)]; !known {
			missing = append(missing, words)
		}
	}
	if err := l.read(ctx, missing); err != nil {
		return nil, err
	}
	soft := make([]aggregation.SoftLabels, len(sentences))
	for i, words := range sentences {
		soft[i] = l.known[keyOf(words)]
	}
	return soft, nil
}

func (l *learnt) read(ctx context.Context, sentences [][]string) error {
	if len(sentences) == 0 {
		return nil
	}
	frozen, err := l.network.FreezeSource(ctx, l.host.Runtime)
	if err != nil {
		return err
	}
	advance := l.host.Stage("reading with "+l.about.Name, len(sentences))
	err = network.ReadSoftLabels(ctx, nil, []*network.Frozen{frozen}, network.Examples(sentences, l.network.Encoder), func(_, i int, soft aggregation.SoftLabels) {
		l.known[keyOf(sentences[i])] = soft
		advance(1)
	})
	return errors.Join(err, frozen.Close())
}

// inMemory is what a source has that needs neither the store nor a session of its own.
type inMemory struct{ about About }

func (m inMemory) About() About { return m.about }
func (inMemory) Rest() error    { return nil }
func (inMemory) Close() error   { return nil }

func (inMemory) Cost(context.Context, host.Clock, [][]string) (Cost, error) { return Cost{}, nil }
