package start

import (
	"context"
	"errors"
	"slices"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/orchestrator/folder"
	"github.com/polyview/polyview/orchestrator/internal/host"
	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/store"
)

// Adapted is an encoder that has learnt the language from its Base. That is nil if it can't be had.
type Adapted struct {
	Base, Model *checkpoint.Checkpoint
	store.Adapted
}

// AdaptedFrom returns nil unless polyview has adapted the model. It looks for the base under the name that the model gives.
func AdaptedFrom(ctx context.Context, h host.Host, model *checkpoint.Checkpoint) *Adapted {
	note := store.ReadAdapted(model.Snapshot.Dir)
	if note == nil {
		return nil
	}
	adapted := &Adapted{Model: model, Adapted: *note}
	if note.BaseName == "" {
		return adapted
	}
	base, err := OpenEncoder(ctx, h, note.BaseName)
	if err == nil {
		fingerprint, _ := base.EncoderFingerprint() // one that can't be read is another
		if fingerprint == note.Base {
			adapted.Base = base
			return adapted
		}
	}
	h.Say("the sources can't share in what %s has learnt, since the %s that it was made from can't be had", model.Name, note.BaseName)
	return adapted
}

// FromText describes what the start's weights have learnt from raw text, in this job or in one that made a model which
// it takes them from. It is nil if they have learnt nothing so.
func (s Start) FromText() *store.Adapted {
	if s.Adapted != nil {
		return new(s.Adapted.Shared())
	}
	for _, from := range append([]member{{model: s.Encoder}}, s.members...) {
		var made struct {
			Adapted *store.Adapted `json:"adapted"`
		}
		if folder.Out(from.model.Snapshot.Dir).ReadMetrics(&made) == nil && made.Adapted != nil { // only polyview's models have those
			return made.Adapted
		}
	}
	return nil
}

// With gives what an encoder has learnt to the starts that were made from its base.
func (s Starts) With(adapted *Adapted) (_ Starts, err error) {
	s.Soups = slices.Clone(s.Soups)
	starts := []*Start{&s.Student}
	for i := range s.Soups {
		starts = append(starts, &s.Soups[i])
	}
	for _, one := range starts {
		shares := one.Encoder == adapted.Model || one.Encoder == adapted.Base
		if one.Kind.IsTrained() && adapted.Base != nil {
			if shares, err = adapted.isNewTo(one.Encoder); err != nil {
				return s, err
			}
		}
		if shares {
			one.Adapted = adapted
		}
	}
	return s, nil
}

// isNewTo reports whether a model was fine-tuned from the base. One from the adapted encoder may be its kin too, but has the change already.
func (a *Adapted) isNewTo(model *checkpoint.Checkpoint) (bool, error) {
	before, beforeErr := model.Likeness(a.Base)
	after, afterErr := model.Likeness(a.Model)
	return before >= checkpoint.KinCosine && before > after, errors.Join(beforeErr, afterErr)
}

// shift adds to a trained model's weights a share of what the language changed in its encoder's embeddings and lower half.
// The upper layers have turned to guessing pieces, and their change would undo the task.
func (a *Adapted) shift(weights graphs.Tensors) error {
	before, beforeErr := a.Base.FrozenEncoderWeights()
	after, afterErr := a.Model.FrozenEncoderWeights()
	err := errors.Join(beforeErr, afterErr)
	add := func(weight graphs.Tensor, by []graphs.Tensor) { weight.AddChange(by[0], by[1], recipe.LanguageShare) }
	for name := range before {
		if err == nil && encoder.IsLower(name, a.Base.Config.Layers/2) {
			err = change(weights, name, add, before[name], after[name])
		}
	}
	return err
}
