package inputs

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/corpus/ud"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/source"
)

// settleTreebank is settleLabels for UD. The job becomes a parser's or, without trees, a tagger's, with a scheme for the other columns.
func (in *Inputs) settleTreebank(ctx context.Context, r Request, renamer source.LabelMap, method recipe.Method, allOpen bool) error {
	parsers := slices.DeleteFunc(slices.Clone(in.Sources), func(s source.Source) bool { return !isParser(s) })
	if in.Task = corpus.POS; hasTrees(slices.Concat(in.Data.Labeled, in.Data.Pooled())) || len(in.Data.Labeled) == 0 && len(parsers) > 0 {
		in.Task = corpus.Dep
	}
	if err := in.checkTreebank(parsers, method); err != nil {
		return err
	}
	tagging := *in
	tagging.Task, tagging.Data.Sentences, tagging.Sources = corpus.POS, in.Data.ForTask(corpus.POS), nil
	if in.Task == corpus.Dep {
		var err error
		if tagging.Sources, err = in.taggersAmongSources(ctx, r.SourceFiles); err != nil {
			return err
		}
		in.Sources, in.Taggers, tagging.Data.SourceData = parsers, &tagging.Runner, nil
	}
	in.Data.Sentences = in.Data.ForTask(in.Task)
	in.Scheme = ud.Learn(in.Task, in.Data.Labeled, len(tagging.Sources) > 0)
	in.Host.Say("further columns: %v", in.Scheme)

	// A label map may name the sources of either head.
	problems := in.settleLabels(r.Labels, renamer, method, allOpen && len(tagging.Sources) == 0)
	if tagging.Labels = in.Scheme.LabelsOf(ud.UPOS); tagging.Labels == nil {
		in.Taggers = nil
	} else if len(tagging.Sources) > 0 {
		problems = errors.Join(problems, tagging.settleLabels(tagging.Labels, renamer, method, false))
	}
	return problems
}

func isParser(s source.Source) bool { return s.About().Head == task.Parser }

func hasTrees(sentences []corpus.Sentence) bool {
	return slices.ContainsFunc(sentences, func(s corpus.Sentence) bool { return s.Heads != nil })
}

func (in Inputs) checkTreebank(parsers source.Set, method recipe.Method) error {
	lacksTrees := func(sentences []corpus.Sentence) bool { return len(sentences) > 0 && !hasTrees(sentences) }
	switch {
	case in.Task == corpus.POS && len(parsers) > 0:
		return fmt.Errorf("the labelled sentences have no trees, so the parser %s can't be a source; leave it out, or fill in HEAD and DEPREL", parsers[0].About().Name)
	case in.Task == corpus.Dep && len(parsers) == 0 && len(in.Sources) > 0:
		return errors.New("the labelled sentences have trees, but no source is a parser; add one, or use `polyview finetune --task ud`")
	case in.Task == corpus.Dep && (lacksTrees(in.Data.Dev) || lacksTrees(in.Data.Test)):
		return errors.New("the labelled sentences have trees, so --dev and --test need them too")
	case method.Unlabeled != recipe.Optional && method.Sources == recipe.Required:
		return errors.New("this method has no way to teach further columns; use sub, sent, lang or soft-avg, or --task dep or --task pos")
	}
	return nil
}

// taggersAmongSources returns the taggers, and as taggers of their own the parsers that give UPOS too.
func (in Inputs) taggersAmongSources(ctx context.Context, files []corpus.File) (taggers source.Set, _ error) {
	for _, s := range in.Sources {
		switch about := s.About(); {
		case !isParser(s):
			taggers = append(taggers, s)
		case about.Model == nil:
			tagged, _ := source.OpenFor(ctx, in.Host, source.Teaching, corpus.POS, []string{about.Name}, files) // a parser's file need have no tags
			taggers = append(taggers, tagged...)
		case about.Model.Scheme.LabelsOf(ud.UPOS) != nil:
			parser, err := network.Load(about.Model, "")
			if err != nil {
				return nil, err
			}
			taggers = append(taggers, source.Learnt(in.Host, about.Name, parser.TaggerIn(in.TrainedIn(about.Model.Config)), about.Model.Scheme.LabelsOf(ud.UPOS), nil))
		}
	}
	return taggers, nil
}

// AllSources returns those of every head.
func (in Inputs) AllSources() source.Set {
	if in.Taggers == nil {
		return in.Sources
	}
	return slices.Concat(in.Sources, in.Taggers.Sources)
}
