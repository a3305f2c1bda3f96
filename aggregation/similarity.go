package aggregation

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/runtime"
)

// The language identifier of Wu et al. (ACL 2020).
const (
	identifierRank, identifierEpochs, identifierBatch = 64, 10, 32
	identifierRate, orthogonality                     = 1e-4, 0.01
)

// Similarity returns each source language's weight for the target. It takes each language's
// sentence vectors, [sentences, hidden], and trains an identifier of the sources' on them.
func Similarity(ctx context.Context, sources []graphs.Tensor, target graphs.Tensor, random *rand.Rand, options runtime.Options) (_ []float64, err error) {
	hidden, count := target.Dims[1], len(sources)
	centres, identity := graphs.Zeros(count, hidden), graphs.Zeros(count, count)
	var examples []identified
	for k, vectors := range sources {
		identity.Floats()[k*count+k] = 1
		for vector := range slices.Chunk(vectors.Floats(), hidden) {
			examples = append(examples, identified{vector, k})
			for i, element := range vector {
				centres.Floats()[k*hidden+i] += element / float32(vectors.Dims[0])
			}
		}
	}
	project := func(name string, x graphs.Value) graphs.Value {
		return x.MatMulT(graphs.Parameter(name, graphs.Normal(random, 1/float64(hidden), identifierRank, hidden)))
	}
	languages := graphs.Parameter("languages", centres)
	sentences := graphs.Input("sentences", graphs.Float32, graphs.Free("sentences"), graphs.Fixed(hidden))
	scores := project("of_sentences", sentences).MatMulT(project("of_languages", languages))
	overlap := languages.MatMulT(languages).Sub(graphs.Constant(identity))
	loss := crossEntropy(graphs.Input("gold", graphs.Float32, scores.Shape()...), scores.LogSoftmax()).Scale(1.0 / identifierBatch).
		Add(overlap.Mul(overlap).Sum().Scale(orthogonality))
	if err := trainIdentifier(ctx, loss, examples, count, random, options); err != nil {
		return nil, err
	}

	session, err := runtime.Open(ctx, options.Target().Compile(graphs.Output{Name: "scores", Value: scores}), options)
	if err != nil {
		return nil, err
	}
	outputs, err := session.Run(graphs.Tensors{"sentences": target})
	if err = errors.Join(err, session.Close()); err != nil {
		return nil, err
	}
	return meanShares(outputs["scores"].Floats(), count), nil
}

type identified struct {
	vector   []float32
	language int
}

func trainIdentifier(ctx context.Context, loss graphs.Value, examples []identified, languages int, random *rand.Rand, options runtime.Options) (err error) {
	// The penalty's gradient would clip the identifier's away, so the bound is only against overflow.
	optimizer := graphs.AdamW{MaxNorm: 1e12, Group: func(graphs.Value) (rate, decay float64) { return identifierRate, 0 }}
	trainer, err := runtime.OpenTrainer(ctx, optimizer.Minimize(loss, options.Target()), options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, trainer.Close()) }()
	step := 0
	for range identifierEpochs {
		random.Shuffle(len(examples), func(a, b int) { examples[a], examples[b] = examples[b], examples[a] })
		for batch := range slices.Chunk(examples, identifierBatch) {
			var vectors []float32
			var gold []int
			for _, example := range batch {
				vectors, gold = append(vectors, example.vector...), append(gold, example.language)
			}
			inputs := graphs.Tensors{"sentences": graphs.NewTensor(vectors, len(batch), len(vectors)/len(batch)), "gold": OneHot(gold, languages)}
			if _, err := trainer.Step(inputs, step, 1); err != nil || ctx.Err() != nil {
				return errors.Join(err, ctx.Err())
			}
			step++
		}
	}
	return trainer.Fetch()
}

// meanShares divides the scores [sentences, sources] by their variance, and averages their softmax over the sentences.
func meanShares(scores []float32, sources int) []float64 {
	all, shares := make([]float64, len(scores)), make([]float64, sources)
	for i, score := range scores {
		all[i] = float64(score)
	}
	floats.Scale(1/max(stat.PopVariance(all, nil), tiny), all)
	for row := range slices.Chunk(all, sources) {
		total := floats.LogSumExp(row)
		for k, score := range row {
			shares[k] += math.Exp(score-total) * float64(sources) / float64(len(all))
		}
	}
	return shares
}
