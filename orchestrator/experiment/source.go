package experiment

import (
	"cmp"
	"slices"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/orchestrator"
)

// source is a language's model: a checkpoint, or one that the experiment trains.
type source struct {
	*language
	sentences *text
	// job and recipe are set for one that is trained.
	job    orchestrator.Training
	recipe recipe
	key    string
}

func (s *source) isTrained() bool { return s.model == "" }

// trainingOf leaves nothing open. Of the runs' settings, a source takes only the encoder.
func (p *plan) trainingOf(l *language) sourceTraining {
	encoder := slices.DeleteFunc(slices.Clone(p.settings), func(v value) bool { return v.key != "encoder" })
	return sourceTraining{
		sentences: cmp.Or(l.training.sentences, p.sourceTraining.sentences, new(all)),
		seed:      cmp.Or(l.training.seed, p.sourceTraining.seed, new(uint64(1))),
		settings:  slices.Concat(encoder, p.sourceTraining.settings, l.training.settings),
	}
}

func (p *plan) sourceJob(l *language) orchestrator.Transfer {
	job, training := orchestrator.Transfer{Training: orchestrator.NewFinetune(p.task).Training}, p.trainingOf(l)
	job.Precision, job.Settings.Seed = graphs.AutoPrecision, *training.seed
	training.settings.apply(&job)
	return job
}

// newSource takes the fingerprint of a checkpoint. A trained source goes by its recipe, so its runs are known before it exists.
func (s *study) newSource(l *language, fingerprint string) *source {
	training := s.trainingOf(l)
	made := &source{language: l, key: fingerprint, sentences: s.corpora[l].labeledSample(*training.sentences, *training.seed)}
	if made.isTrained() {
		made.job = s.sourceJob(l).Training
		made.recipe = recipe{
			"task": s.task, "train": made.sentences, "encoder": s.encoders[made.job.Encoder],
			"settings": made.job.Settings, "precision": made.job.Precision,
		}
		made.key = made.recipe.key()
	}
	return made
}

// modelsOf lists the sources whose models the runs need, each once.
func modelsOf(runs []*run) (sources []*source) {
	for _, r := range runs {
		for _, s := range r.sources {
			if r.Method.NeedsSources() && !slices.ContainsFunc(sources, func(other *source) bool { return other.key == s.key }) {
				sources = append(sources, s)
			}
		}
	}
	return sources
}
