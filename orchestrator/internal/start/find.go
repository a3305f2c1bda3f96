package start

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/polyview/polyview/aggregation/labels"
	"github.com/polyview/polyview/eval"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/internal/host"
	"github.com/polyview/polyview/orchestrator/internal/inputs"
	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/settings"
)

// finder has what the search for a start needs. It fetches the encoder only once that is wanted.
type finder struct {
	inputs.Inputs
	given   settings.Learning
	encoder func() (*checkpoint.Checkpoint, error)
}

// OpenEncoder opens the one that the settings name, or the default.
func OpenEncoder(ctx context.Context, h host.Host, name string) (*checkpoint.Checkpoint, error) {
	model, err := h.Open(ctx, cmp.Or(name, recipe.DefaultEncoder))
	if err != nil {
		return nil, err
	}
	return model, model.CheckEncoder()
}

// Find returns the start that the settings ask for. A run that has begun keeps the choice that it recorded.
func Find(ctx context.Context, in inputs.Inputs, given settings.Learning, recorded *Choice) (found Start, err error) {
	f := finder{in, given, sync.OnceValues(func() (*checkpoint.Checkpoint, error) { return OpenEncoder(ctx, in.Host, given.Encoder) })}
	switch given.Start {
	case settings.StartEncoder:
		found.Kind = recipe.Bare
		found.Encoder, err = f.encoder()
		return found, err
	case settings.StartAuto:
		found, err = f.amongSources(ctx, recorded)
	default:
		found, err = f.earlierModel(ctx, recorded)
	}
	if err == nil {
		in.Host.Say("%s", f.describe(found))
	}
	return found, err
}

func (f finder) amongSources(ctx context.Context, recorded *Choice) (Start, error) {
	if recorded != nil && f.stillHolds(*recorded) {
		return f.chosen(*recorded)
	}
	var candidates []int
	for k, s := range f.Sources {
		objection, err := f.objectTo(s.About().Model)
		if err == nil && objection == "" {
			candidates, err = append(candidates, k), checkMemory(s.About().Model)
		} else if err == nil {
			f.Host.Say("the model learns from the labels of source %s, but not from its weights: %s", s.About().Name, objection)
		}
		if err != nil {
			return Start{}, err
		}
	}
	choice, err := f.choose(ctx, candidates)
	if err != nil {
		return Start{}, err
	}
	return f.chosen(choice)
}

// checkMemory refuses a job that can't hold a candidate's weights and the next that is averaged in, before any model runs.
func checkMemory(candidate *checkpoint.Checkpoint) error {
	weights, err := candidate.WeightBytes()
	return cmp.Or(err, host.CheckMemory(weights+weights/3))
}

func (f finder) chosen(choice Choice) (Start, error) {
	if len(choice.Sources) == 0 {
		encoder, err := f.encoder()
		return Start{Kind: recipe.Fallback, Encoder: encoder, Choice: &choice}, err
	}
	soup := Start{Kind: recipe.Soup, Encoder: f.Sources[choice.Sources[0]].About().Model, Choice: &choice}
	for _, k := range choice.Sources {
		soup.members = append(soup.members, member{f.Sources[k].About().Model, f.Aligned[k].Mapping, slices.Contains(choice.Headless, k)})
	}
	return soup, nil
}

// stillHolds is false if the job now names an encoder that a recorded start does not descend from, and so is another run.
func (f finder) stillHolds(recorded Choice) bool {
	if slices.ContainsFunc(recorded.Sources, func(k int) bool { return k < 0 || k >= len(f.Sources) }) {
		return false
	}
	if f.given.Encoder == "" || len(recorded.Sources) == 0 {
		return true
	}
	objection, err := f.objectTo(f.Sources[recorded.Sources[0]].About().Model)
	return err == nil && objection == ""
}

// objectTo says why a source can't be the start, if it can't. It fetches the default encoder only to settle a doubt.
func (f finder) objectTo(model *checkpoint.Checkpoint) (string, error) {
	if model == nil || model.IsONNX() {
		return "it has none that polyview can train", nil
	}
	reading := Read(model, f.Data.Sentences)
	if f.given.Encoder == "" && reading.isSurelyFluent() {
		return "", nil
	}
	encoder, err := f.encoder()
	if err != nil {
		return "", err
	}
	kin, err := model.IsKin(encoder)
	if kin || err != nil {
		return "", err
	}
	if f.given.Encoder != "" {
		return "it was not fine-tuned from --encoder " + encoder.Name, nil
	}
	if better := Read(encoder, f.Data.Sentences); !reading.isAsFluentAs(better) {
		return fmt.Sprintf("it reads this language badly, with %.1f pieces a word and %.0f%% unknown words, where %s has %.1f and %.0f%%",
			reading.PiecesPerWord, 100*reading.unknown, encoder.Name, better.PiecesPerWord, 100*better.unknown), nil
	}
	return "", nil
}

// earlierModel opens the model that --start names.
func (f finder) earlierModel(ctx context.Context, recorded *Choice) (Start, error) {
	model, err := f.Host.Open(ctx, f.given.Start)
	if err == nil {
		err = cmp.Or(model.CheckTagger(), model.CheckEncoder())
	}
	if err != nil {
		return Start{}, fmt.Errorf("--start takes auto, encoder or a trained model: %w", err)
	}
	mapping, err := labels.Map(f.Task, model.Labels, f.Labels)
	if err != nil || model.Head != task.HeadFor(f.Task) {
		return Start{}, fmt.Errorf("--start %s is not a model for these labels and --task %s; to take only its encoder, use --start encoder --encoder %[1]s", model.Name, f.Task)
	}
	if f.given.Encoder != "" {
		if objection, err := f.objectTo(model); objection != "" || err != nil {
			return Start{}, cmp.Or(err, settings.Usagef("--start %s was not fine-tuned from --encoder %s; leave out one of them", model.Name, f.given.Encoder))
		}
	}
	found := Start{Kind: recipe.Continued, Encoder: model, Choice: recorded, members: []member{{model: model, mapping: mapping}}}
	if err = checkMemory(model); err == nil && recorded == nil {
		found.Choice, err = f.judgeNamed(ctx, found)
	}
	return found, err
}

func (f finder) describe(found Start) string {
	if found.Kind == recipe.Fallback {
		return fmt.Sprintf("start: the bare encoder %s, since no source can be one", found.Encoder.Name)
	}
	judgedOn := "on the labelled sentences"
	if len(f.Data.Labeled) == 0 {
		judgedOn = "against the sources' mean"
	}
	name := found.Name(found.Encoder.Name, func(k int) string { return f.Sources[k].About().Name })
	said := fmt.Sprintf("start: %s; %.1f %s %s", name, found.Choice.Score, eval.Measure(f.Task), judgedOn)
	if len(found.Choice.Alone) > 1 {
		said += ", where the sources have " + strings.Trim(fmt.Sprintf("%.1f", found.Choice.Alone), "[]")
	}
	return said
}
