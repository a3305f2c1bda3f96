package inputs

import (
	"errors"
	"fmt"

	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/recipe"
)

// widestEncoder reads more scripts than the default does.
const widestEncoder = "cis-lmu/glot500-base"

// UnknownShare is that of the job's words in which a model meets its unknown token.
func (in Inputs) UnknownShare(model *checkpoint.Checkpoint) float64 {
	return model.Tokenizer.UnknownShare(dataset.Words(in.Data.All()))
}

// CheckEncoder refuses one that can't read more than the allowed share of the words.
func (in Inputs) CheckEncoder(model *checkpoint.Checkpoint, allowed float64) error {
	unknown, better := in.UnknownShare(model), recipe.DefaultEncoder
	in.Host.Say("encoder %s: %.1f%% unknown words", model.Name, 100*unknown)
	if unknown <= allowed {
		return nil
	}
	if model.Name == better {
		better = widestEncoder
	}
	return fmt.Errorf("%s can't read %.0f%% of the words; use an encoder that knows their script, such as --encoder %s, or raise --max-unknown from %g",
		model.Name, 100*unknown, better, allowed)
}

// CheckSources refuses those that can't read most of the words. One that reads half of them may still help beside others.
func (in Inputs) CheckSources(allowed float64) (problems error) {
	for _, s := range in.AllSources() {
		model := s.About().Model
		if model == nil {
			continue
		}
		if unknown := in.UnknownShare(model); unknown > max(allowed, 0.5) {
			problems = errors.Join(problems, fmt.Errorf("source %s can't read %.0f%% of the words, so its labels would be guesses; leave it out, or raise --max-unknown",
				model.Name, 100*unknown))
		}
	}
	return problems
}
