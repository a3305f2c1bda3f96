package training

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/internal/host"
	"github.com/polyview/polyview/orchestrator/internal/infer"
	"github.com/polyview/polyview/orchestrator/internal/inputs"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/source"
)

// teachers returns the inputs with a stage's own teachers in place of the sources, and their view, untrained.
func (p *progress) teachers(ctx context.Context, wanted recipe.Teachers, student network.Network) (inputs.Inputs, *aggregation.View, error) {
	in := p.Inputs
	in.Sources, in.Aligned = dataset.Pick(p.Sources, wanted.Sources), dataset.Pick(p.Aligned, wanted.Sources)
	frozen := in.Runner
	alone, err := frozen.Alone(ctx, p.Data.Labeled)
	if err != nil {
		return in, nil, err
	}
	for _, learner := range wanted.Adapted {
		teacher := source.Learnt(p.Host, p.NameOf(learner), p.Fast(p.learners[learner]), p.Labels, p.folded[learner].Soft)
		aligned := teacher.About().Source
		aligned.Mapping, aligned.Unsure = p.Labels, p.unsureTypes(learner, frozen.Aligned, alone)
		in.Sources, in.Aligned = append(in.Sources, teacher), append(in.Aligned, aligned)
	}
	for _, list := range p.WordLists {
		in.Sources, in.Aligned = append(in.Sources, list), append(in.Aligned, list.About().Source)
	}
	view := in.View(wanted.Level)
	view.Initialize(student.Target.Config.Hidden)
	return in, view, nil
}

// taggers returns those that teach UPOS, the adapted soups among them, and their view, untrained. Both are nil if there are none.
func (p *progress) taggers(wanted *recipe.Teachers, student network.Network) (*infer.Runner, *aggregation.View) {
	taggers, level := *p.Taggers, p.Recipe.Level
	if wanted != nil {
		level = wanted.Level
		for _, learner := range wanted.Adapted {
			teacher := p.tagger(p.Host, p.NameOf(learner)+"'s tagger", p.learners[learner], p.folded[learner].SoftTags)
			aligned := teacher.About().Source
			aligned.Mapping = taggers.Labels
			taggers.Sources, taggers.Aligned = append(slices.Clip(taggers.Sources), teacher), append(slices.Clip(taggers.Aligned), aligned)
		}
	}
	if len(taggers.Sources) == 0 {
		return nil, nil
	}
	view := taggers.View(level)
	view.Name = ".taggers"
	view.Initialize(student.Target.Config.Hidden)
	return &taggers, view
}

// tagger returns a parser's head for UPOS as a source.
func (p *progress) tagger(h host.Host, name string, parser network.Network, known source.Known) source.Source {
	return source.Learnt(h, name, parser.TaggerIn(p.TrainedIn(parser.Encoder.Config)), p.Taggers.Labels, known)
}

// unsureTypes returns the entity labels that a soup's sources lack, unless it has learnt them better than any other teacher
// knows them. A few sentences show only some of a type's words, so on the rest its O must not outvote a specialist or a list.
func (p *progress) unsureTypes(learner int, others []aggregation.Source, theirs [][]corpus.Prediction) (unsure []string) {
	if p.folded[learner].Labeled == nil { // it was not judged, since no labelled batch weighs the teachers
		return nil
	}
	test := eval.Test{Task: p.Task, Gold: p.Data.Labeled, SkipsOpen: true}
	own := test.ByLabel(p.folded[learner].Labeled)
	for i, label := range p.Labels {
		knows := func(source aggregation.Source) bool { return source.Mapping.Known(p.Task, p.Labels)[i] }
		if p.Task != corpus.NER || slices.ContainsFunc(dataset.Pick(p.Aligned, p.StartOf(learner).Sources()), knows) {
			continue
		}
		_, kind := corpus.SplitTag(label)
		isMatched := own[kind].Gold == 0 || slices.ContainsFunc(p.WordLists, func(list source.Source) bool { return list.About().Listed == kind })
		for k, other := range others {
			isMatched = isMatched || knows(other) && test.ByLabel(theirs[k])[kind].F1 >= own[kind].F1
		}
		if isMatched {
			unsure = append(unsure, label)
		}
	}
	return unsure
}

// sayWeights tells how far the student has come to trust each teacher, on the words where that has a say.
func sayWeights(ctx context.Context, in inputs.Inputs, student network.Network, sentences []corpus.Sentence) error {
	if len(in.Sources) < 2 || in.Host.Notify == nil || len(sentences) == 0 {
		return nil
	}
	model := in.Fast(student)
	model.Sources = student.Sources
	read, err := in.Read(ctx, model, sentences, "")
	var weights []string
	trust := slices.Concat(read.Trust...)
	for k, teacher := range in.Sources {
		sum, words := 0.0, 0
		for word := range slices.Chunk(trust, len(in.Sources)) {
			if word[k] > 0 {
				sum, words = sum+float64(word[k]), words+1
			}
		}
		weights = append(weights, fmt.Sprintf("%s %.2f", teacher.About().Name, sum/float64(max(words, 1))))
	}
	if err == nil {
		in.Host.Say("the teachers' mean weights, where they have a say: %s", strings.Join(weights, "; "))
	}
	return err
}

// folded is what a soup's folds made of the labelled sentences that they had not seen.
type folded struct {
	// SoftTags are those of a parser's head for UPOS.
	Soft, SoftTags source.Known
	Labeled        []corpus.Prediction
}

// readFold has a fold's model read the labelled sentences that it was not trained on.
func (p *progress) readFold(ctx context.Context, stage recipe.Stage, model network.Network) error {
	_, held := dataset.Fold(p.Data.Labeled, stage.Fold.Number-1, stage.Fold.Of)
	sentences := dataset.Pick(p.Data.Labeled, held)
	said, err := p.ReadFast(ctx, model, sentences, "")
	if err != nil {
		return err
	}
	all := folded{source.Known{}, source.Known{}, make([]corpus.Prediction, len(p.Data.Labeled))}
	maps.Copy(all.Soft, p.folded[stage.Learner].Soft)
	maps.Copy(all.SoftTags, p.folded[stage.Learner].SoftTags)
	copy(all.Labeled, p.folded[stage.Learner].Labeled)
	for i, index := range held {
		all.Labeled[index] = said[i]
	}
	err = all.Soft.Add(ctx, source.Learnt(p.Host.Quiet(), "", p.Fast(model), p.Labels, nil), dataset.Words(sentences))
	if err == nil && p.Taggers != nil {
		err = all.SoftTags.Add(ctx, p.tagger(p.Host.Quiet(), "", model, nil), dataset.Words(sentences))
	}
	p.folded[stage.Learner] = all
	return err
}
