package orttraining

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/polyview/polyview/graphs"
)

// The first three have the names that ONNX Runtime's own tools give them.
const (
	trainingFile    = "training_model.onnx"
	optimizerFile   = "optimizer_model.onnx"
	checkpointFile  = "checkpoint"
	descriptionFile = "training.json"
)

// description is what another program must know to train with the files.
type description struct {
	FormatVersion int      `json:"format_version"`
	Inputs        []string `json:"inputs"`
	Outputs       []string `json:"outputs"`
	Rate          float64  `json:"learning_rate"`
	// Scales turn the checkpoint's parameters into the model's weights, where the two differ.
	Scales map[string]float32 `json:"scales"`
}

// Export writes into dir the files that the training API takes, and training.json. It needs no library.
func Export(dir string, artifacts graphs.Artifacts) error {
	described := description{1, artifacts.Training.Inputs, artifacts.Training.Outputs, artifacts.Rate, map[string]float32{}}
	for _, slot := range artifacts.Slots {
		if scale := artifacts.Factors(slot)[0]; scale != 1 {
			described.Scales[slot.Name] = scale
		}
	}
	content, err := json.MarshalIndent(described, "", "  ")
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(filepath.Join(dir, descriptionFile), append(content, '\n'), 0o644), writeFiles(dir, artifacts, firstCheckpoint(artifacts)))
}

func writeFiles(dir string, artifacts graphs.Artifacts, state checkpoint) error {
	return errors.Join(
		os.WriteFile(filepath.Join(dir, trainingFile), artifacts.Training.ONNX, 0o644),
		os.WriteFile(filepath.Join(dir, optimizerFile), artifacts.Optimizer, 0o644),
		state.write(filepath.Join(dir, checkpointFile)),
	)
}
