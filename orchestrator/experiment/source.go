package experiment

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/polyview/polyview/orchestrator"
	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/settings"
)

// source is a language's model: a checkpoint, or one that the experiment trains.
type source struct {
	*language
	text text
	key  string
	// given and recipe are set for one that is trained.
	given  settings.All
	recipe map[string]any
}

func (s *source) isTrained() bool { return s.model == "" }

// sourceSettings takes only the encoder of the runs' settings. A source has no frozen layer unless the plan says so, as in the paper.
func (p *plan) sourceSettings(l *language) settings.All {
	given := settings.All{Learning: orchestrator.NewFinetune(p.task).Learning}
	given.Settings.FreezeLayers = 0
	given.Settings.Seed = *cmp.Or(l.training.seed, p.sourceTraining.seed)
	return slices.Concat(p.settings.named("encoder"), p.sourceTraining.settings, l.training.settings).applyTo(given)
}

func (p *plan) sourceSize(l *language) size {
	return *cmp.Or(l.training.sentences, p.sourceTraining.sentences)
}

// newSource takes the fingerprint of a checkpoint. A trained source goes by its recipe, so its runs are known before it exists.
func (s *study) newSource(l *language, fingerprint string) *source {
	made := &source{language: l, key: fingerprint, given: s.sourceSettings(l)}
	made.text = s.corpora[l].labeledSample(s.sourceSize(l), made.given.Settings.Seed)
	if made.isTrained() {
		made.recipe = s.sourceRecipe(made)
		made.key = recipe.HashOf(made.recipe)
	}
	return made
}

// keyedSteps are the settings that every source's key has, in this order.
var keyedSteps = []string{"epochs", "batch_size", "lr", "head_lr", "weight_decay", "freeze_layers", "seed"}

// sourceRecipe names neither the machine nor the release, and any other setting only off its default.
// A source is an input, as a checkpoint is: once it exists, all runs share it.
func (s *study) sourceRecipe(made *source) map[string]any {
	from := s.origins[originName(recipe.Finetune, made.given)]
	values, defaults := valuesFor(recipe.Finetune, made.given), valuesFor(recipe.Finetune, settings.Defaults())
	values["start"], defaults["start"] = from.start, settings.StartEncoder

	var steps []string
	for _, name := range keyedSteps {
		steps = append(steps, fmt.Sprintf("%q:%s", name, values[name]))
	}
	content := map[string]any{
		"task": s.task, "train": made.text.digest, "encoder": from.encoder, "precision": made.given.Precision,
		"settings": json.RawMessage("{" + strings.Join(steps, ",") + "}"),
	}
	for name, text := range values {
		if text != defaults[name] && !slices.Contains(keyedSteps, name) {
			content[name] = text
		}
	}
	return content
}

// modelsOf lists the sources whose models the runs need, each once.
func modelsOf(runs ...*run) (sources []*source) {
	for _, r := range runs {
		if r.Method.NeedsSources() {
			sources = append(sources, r.sources...)
		}
	}
	return firstOfEach(sources, func(s *source) string { return s.key })
}
