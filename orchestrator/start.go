package orchestrator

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
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/method"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/orchestrator/start"
)

// triedText is as much of the text to train on as shows how well a model reads it.
func triedText(spec method.Spec) [][]string {
	const sentences = 500
	text := dataset.Words(slices.Concat(spec.Data.Labeled, spec.Data.Unlabeled, spec.Data.Pooled()))
	return text[:min(len(text), sentences)]
}

// withStart gives the job its start. A run that has begun keeps the choice that it recorded.
func withStart(ctx context.Context, spec method.Spec, recorded *method.Choice, dryRun bool) (_ method.Spec, err error) {
	openEncoder := sync.OnceValues(func() (*checkpoint.Checkpoint, error) {
		model, err := spec.Host.Open(ctx, cmp.Or(spec.Settings.Encoder, DefaultEncoder))
		if err != nil {
			return nil, err
		}
		return model, model.CheckEncoder()
	})
	if spec.Settings.Start == settings.StartEncoder {
		spec.Encoder, err = openEncoder()
		return spec, err
	}
	if spec.Settings.Start != settings.StartAuto {
		spec.Start, err = earlierModel(ctx, spec, openEncoder)
		if err != nil {
			return spec, err
		}
	}
	spec.Choice = recorded
	if recorded == nil || !stillHolds(spec, *recorded, openEncoder) {
		spec.Choice, err = choose(ctx, spec, openEncoder, dryRun)
		if err != nil {
			return spec, err
		}
	}
	if len(spec.Choice.Sources) > 0 {
		spec.Start = spec.SoupOf(spec.Choice.Sources, spec.Choice.Headless)
	}
	if spec.Encoder == nil {
		spec.Encoder, err = openEncoder()
	}
	if err == nil {
		spec.Host.Say("%s", describeStart(spec))
	}
	return spec, err
}

type opener func() (*checkpoint.Checkpoint, error)

// stillHolds is false if the job now names an encoder that a recorded start does not descend from, and so is another run.
func stillHolds(spec method.Spec, recorded method.Choice, openEncoder opener) bool {
	if spec.Settings.Encoder == "" || len(recorded.Sources) == 0 {
		return true
	}
	objection, err := objectTo(spec, spec.Sources[recorded.Sources[0]].About().Model, openEncoder)
	return err == nil && objection == ""
}

func choose(ctx context.Context, spec method.Spec, openEncoder opener, dryRun bool) (*method.Choice, error) {
	if dryRun { // which must not write to the store
		spec.Sources = spec.Sources.Unstored()
	}
	if spec.Encoder != nil {
		choice, err := spec.Judge(ctx, spec.Start)
		return &choice, err
	}
	var candidates []int
	for k, s := range spec.Sources {
		objection, err := objectTo(spec, s.About().Model, openEncoder)
		if err != nil {
			return nil, err
		}
		if objection == "" {
			candidates = append(candidates, k)
		} else {
			spec.Host.Say("source %s can teach, but is no start: %s", s.About().Name, objection)
		}
	}
	choice, err := spec.ChooseStart(ctx, candidates)
	return &choice, err
}

// objectTo says why a source can't be the start, if it can't. It fetches the default encoder only to settle a doubt.
func objectTo(spec method.Spec, model *checkpoint.Checkpoint, openEncoder opener) (string, error) {
	if model == nil || model.IsONNX() {
		return "it has no weights that polyview can train", nil
	}
	text := triedText(spec)
	reading := start.Read(model, text)
	if spec.Settings.Encoder == "" && reading.IsSurelyFluent() {
		return "", nil
	}
	encoder, err := openEncoder()
	if err != nil {
		return "", err
	}
	kin, err := model.IsKin(encoder)
	if kin || err != nil {
		return "", err
	}
	if spec.Settings.Encoder != "" {
		return "it was not fine-tuned from --encoder " + encoder.Name, nil
	}
	if better := start.Read(encoder, text); !reading.IsAsFluentAs(better) {
		return fmt.Sprintf("it reads this language badly, with %.1f pieces a word and %.0f%% unknown words, where %s has %.1f and %.0f%%",
			reading.PiecesPerWord, 100*reading.Unknown, encoder.Name, better.PiecesPerWord, 100*better.Unknown), nil
	}
	return "", nil
}

// earlierModel opens the model that --start names.
func earlierModel(ctx context.Context, spec method.Spec, openEncoder opener) (start.Start, error) {
	model, err := spec.Host.Open(ctx, spec.Settings.Start)
	if err == nil {
		err = cmp.Or(model.CheckTagger(), model.CheckEncoder())
	}
	if err != nil {
		return start.Start{}, fmt.Errorf("--start takes auto, encoder or a trained model: %w", err)
	}
	mapping, err := labels.Map(spec.Task, model.Labels, spec.Labels)
	if err != nil || model.Head != spec.Head() {
		return start.Start{}, fmt.Errorf("--start %s is not a model for these labels and --task %s; to take only its encoder, use --start encoder --encoder %[1]s", model.Name, spec.Task)
	}
	if spec.Settings.Encoder != "" {
		encoder, err := openEncoder()
		if err != nil {
			return start.Start{}, err
		}
		if kin, err := model.IsKin(encoder); !kin {
			return start.Start{}, cmp.Or(err, settings.Usagef("--start %s was not fine-tuned from --encoder %s; leave out one of them", model.Name, encoder.Name))
		}
	}
	return start.Soup(start.Member{Model: model, Mapping: mapping}), nil
}

func describeStart(spec method.Spec) string {
	var names []string
	for _, member := range spec.Members {
		names = append(names, member.Model.Name)
	}
	choice := spec.Choice
	if len(names) == 0 {
		return fmt.Sprintf("start: the bare encoder %s, since no source can be one", spec.Encoder.Name)
	}
	judgedOn := "on the labelled sentences"
	if len(spec.Data.Labeled) == 0 {
		judgedOn = "against the sources' mean"
	}
	said := fmt.Sprintf("start: %s; %.1f %s %s", describeSoup(names), choice.Score, eval.Measure(spec.Task), judgedOn)
	if len(choice.Alone) > 1 {
		said += ", where the sources have " + strings.Trim(fmt.Sprintf("%.1f", choice.Alone), "[]")
	}
	return said
}

func describeSoup(names []string) string {
	if len(names) == 1 {
		return names[0]
	}
	return "the mean of the weights of " + strings.Join(names, ", ")
}
