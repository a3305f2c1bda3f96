package method

import (
	"context"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/folder"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/internal/host"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/orchestrator/source"
	"github.com/polyview/polyview/orchestrator/start"
	"github.com/polyview/polyview/orchestrator/training"
	"github.com/polyview/polyview/runtime"
)

// Spec is a job's settings and inputs, resolved. Nothing changes it afterwards.
type Spec struct {
	Name Name
	Method
	// Settings have every value that the job had to choose.
	Settings settings.All
	Host     host.Host
	Task     corpus.Task
	Labels   []string
	Data     dataset.Dataset

	Sources source.Set
	// Aligned describes each source in the target's labels.
	Aligned []aggregation.Source

	// Start has no Encoder if the method doesn't train. Choice is nil if that was the start by the settings.
	start.Start
	Choice *Choice
	// TrainedIn and TrainedOn are the precision and the device of the steps.
	TrainedIn graphs.Precision
	TrainedOn runtime.Options
}

// Head returns the one that does the task.
func (s Spec) Head() task.Head { return task.HeadFor(s.Task) }

// NewView returns the model's aggregated view, untrained, or nil if it has none.
func (s Spec) NewView() *aggregation.View {
	if s.Level == "" {
		return nil
	}
	view := &aggregation.View{Task: s.Task, Labels: s.Labels, Level: s.Level, Sources: s.Aligned, SharedAttention: s.Settings.SharedAttention}
	if s.Encoder != nil {
		view.Initialize(s.Encoder.Config.Hidden)
	}
	return view
}

// Course returns the method's stages, ready to be priced or trained in a folder.
func (s Spec) Course(out folder.Out) training.Course {
	given := s.Settings
	return training.Course{
		Stages: s.Stages(s), Host: s.Host, Encoder: s.Encoder, Labels: s.Labels, Sentences: s.Data.Sentences,
		Template: training.Run{
			Network: network.Network{Head: s.Head()}, Settings: given.Settings, MultiView: given.MultiView,
			Runtime: s.TrainedOn, Engine: given.Engine, Precision: s.TrainedIn, SaveEvery: given.SaveEvery,
		},
		SoftLabels: s.softLabels,
		Score: func(ctx context.Context, n network.Network, sentences []corpus.Sentence) (training.Scores, error) {
			read, err := s.Read(ctx, n, sentences, "")
			if err != nil {
				return training.Scores{}, err
			}
			return read.Scores(s.Task, sentences), nil
		},
		LogPath: out.Path(folder.LogFile), StatePath: out.Path(folder.StateFile),
	}
}

// firstStage is that of a new learner, on the labelled sentences alone.
func (s Spec) firstStage(learner int) training.Stage {
	weights := func() (graphs.Tensors, error) {
		return s.Weights(s.Head(), s.Labels, s.Settings.Settings.Seed+uint64(learner))
	}
	return training.Stage{Learner: learner, Start: weights, Epochs: s.Settings.Settings.Epochs}
}
