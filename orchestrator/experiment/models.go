package experiment

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator"
	"github.com/polyview/polyview/orchestrator/internal/host"
	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/settings"
)

// originNames are the two settings that say what a training begins with.
type originNames struct{ encoder, start string }

// origin has fingerprints in place of the names of models.
type origin struct {
	originNames
	config encoder.Config
}

func originName(name recipe.Name, given settings.All) originNames {
	start := name.Method().StartOf(given)
	if start == settings.StartEncoder || start == settings.StartAuto && !name.NeedsSources() {
		return originNames{cmp.Or(given.Encoder, orchestrator.DefaultEncoder), settings.StartEncoder}
	}
	return originNames{given.Encoder, start}
}

// openModels takes the fingerprints that tell a changed model from the one of an earlier run.
func (s *study) openModels(ctx context.Context) {
	needed := s.anyMethod(recipe.Name.NeedsSources)
	for _, l := range s.sources {
		var fingerprint string
		if needed && l.model != "" {
			fingerprint, _ = s.open(ctx, l.at, l.model, s.taggerFingerprint)
		} else if needed {
			s.openOrigin(ctx, l.at, originName(recipe.Finetune, s.sourceSettings(l)))
		}
		s.models[l] = s.newSource(l, fingerprint)
	}
	for _, m := range s.methods {
		if !m.name.Trains() {
			continue
		}
		// Any candidate may be chosen, and then meets every variant.
		for _, tuned := range s.tunedOrigins(m) {
			for _, v := range append([]variant{{}}, s.variants...) {
				s.openOrigin(ctx, m.at, originName(m.name, s.runSettings(m, tuned, v)))
			}
		}
	}
}

// tunedOrigins returns every pair of an encoder and a start that the tuning may try, and the untuned one.
func (p *plan) tunedOrigins(m planned) []changes {
	pairs := []changes{nil}
	for _, name := range []string{"encoder", "start"} {
		var options changes
		for _, stage := range p.stagesOf(m) {
			options = append(options, slices.Concat(stage.candidates...).named(name)...)
		}
		pairs = append(pairs, combine(pairs, firstOfEach(options, func(c change) change { return c }))...)
	}
	return pairs
}

func (s *study) openOrigin(ctx context.Context, at value, names originNames) {
	if _, found := s.origins[names]; found {
		return
	}
	// Where the job chooses the architecture, it may be a wide one.
	from := origin{names, encoder.Config{Hidden: math.MaxInt32}}
	if names.start != settings.StartAuto && names.start != settings.StartEncoder {
		from.start, from.config = s.open(ctx, at, names.start, s.taggerFingerprint)
	}
	if names.encoder != "" {
		from.encoder, from.config = s.open(ctx, at, names.encoder, encoderFingerprint)
	}
	s.origins[names] = from
}

// open fetches no model for a plan that has already failed.
func (s *study) open(ctx context.Context, at value, name string, fingerprint func(*checkpoint.Checkpoint) (string, error)) (string, encoder.Config) {
	if !host.Exists(name) && s.at.problems.err() != nil {
		return "", encoder.Config{}
	}
	model, err := s.host.Open(ctx, name)
	if !at.require(err == nil, "%v", err) {
		return "", encoder.Config{}
	}
	found, err := fingerprint(model)
	at.require(err == nil, "%v", err)
	return found, model.Config
}

func encoderFingerprint(model *checkpoint.Checkpoint) (string, error) {
	if err := model.CheckEncoder(); err != nil {
		return "", err
	}
	return model.EncoderFingerprint()
}

// taggerFingerprint covers the labels' names too, which the weights don't tell.
func (p *plan) taggerFingerprint(model *checkpoint.Checkpoint) (string, error) {
	if err := model.CheckTagger(); err != nil {
		return "", err
	}
	if model.Head != task.HeadFor(p.task) && p.task != corpus.UD {
		return "", fmt.Errorf("%s is not a model for the task %s; use one that is", model.Name, p.task)
	}
	weights, err := model.Fingerprint()
	return recipe.HashOf(map[string]any{"weights": weights, "labels": model.Labels}), err
}
