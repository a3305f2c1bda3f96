// Package folder owns what is on disk in a model folder, beside the Hugging Face layout.
package folder

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/orchestrator/settings"
)

// Version is that of the model folder, metrics.json and log.jsonl included.
const Version = 1

// Manifest is polyview.json: what a model folder holds beyond the Hugging Face layout.
type Manifest struct {
	FormatVersion int         `json:"format_version"`
	Task          corpus.Task `json:"task"`
	Method        string      `json:"method"`
	Labels        []string    `json:"labels"`
	// Splitting cuts raw text into words as the labelled sentences were cut.
	Splitting *corpus.Splitting `json:"splitting,omitempty"`
	// Cuts are the labels of the cutter, if the model has one.
	Cuts corpus.Cuts `json:"cuts,omitempty"`

	// With a target view.
	Encoder   *Origin          `json:"encoder,omitempty"`
	Settings  *settings.Steps  `json:"settings,omitempty"`
	TrainedIn graphs.Precision `json:"trained_in,omitempty"`

	// With an aggregated view.
	Level           aggregation.Level   `json:"level,omitempty"`
	SharedAttention bool                `json:"shared_attention,omitempty"`
	MultiView       *settings.MultiView `json:"multi_view,omitempty"`
	Sources         []Source            `json:"sources,omitempty"`
}

// Origin is a hub model at a revision. It is empty for a local one, since a model folder holds no path.
type Origin struct {
	Name     string `json:"name,omitempty"`
	Revision string `json:"revision,omitempty"`
	// Folder, which only earlier releases wrote, leads from the model's folder to a local one.
	Folder string `json:"folder,omitempty"`
}

// Source is one that the model was trained with.
type Source struct {
	Origin
	Fingerprint string `json:"fingerprint"`
	aggregation.Source
}

// ReadManifest returns nil for a model that polyview didn't make.
func ReadManifest(dir string) (*Manifest, error) {
	var m Manifest
	path := filepath.Join(dir, ManifestFile)
	err := readVersioned(path, Version, &m)
	switch {
	case errors.Is(err, fs.ErrNotExist) && IsUnfinished(dir):
		return nil, fmt.Errorf("the training of %s has not finished; wait for it, or run its command again to continue it", dir)
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	}
	if err := m.validate(); err != nil {
		return nil, damagedFile(path, err)
	}
	return &m, nil
}

// readVersioned reads one of a model folder's own JSON files.
func readVersioned(path string, newest int, into any) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var header struct {
		Version int `json:"format_version"`
	}
	if json.Unmarshal(content, &header) == nil && header.Version > newest {
		return fmt.Errorf("%s has format version %d, and this polyview reads up to %d; upgrade it", path, header.Version, newest)
	}
	if err := json.Unmarshal(content, into); err != nil {
		return damagedFile(path, err)
	}
	return nil
}

func damagedFile(path string, cause error) error {
	return fmt.Errorf("%s is damaged; restore it, or train the model again: %w", path, cause)
}

func (m Manifest) validate() error {
	var p settings.Problems
	p.Add("task", settings.OneOf(m.Task, corpus.NER, corpus.POS, corpus.Dep))
	p.Add("level", settings.OneOf(cmp.Or(m.Level, aggregation.Uniform), aggregation.Levels...))
	p.Require(m.FormatVersion > 0 && len(m.Labels) > 0, "format_version or labels is missing")
	p.Require((m.Level == "") == (len(m.Sources) == 0), "level and sources go together")
	p.Require(m.Encoder != nil || m.Level != "" && !m.Level.Learns(), "encoder is missing")
	if len(p) > 0 {
		return errors.New(strings.Join(p, "\n")) // the file's fault, not a matter of usage
	}
	return nil
}

// OriginOf says where others can get a model, which may be nil.
func OriginOf(model *checkpoint.Checkpoint) Origin {
	if model == nil {
		return Origin{}
	}
	return Origin{Name: model.Snapshot.Name, Revision: model.Snapshot.Revision}
}

// Exported describes the target view alone. With it an export is known to be IOB2, and keeps its task.
func (m Manifest) Exported() Manifest {
	m.Encoder = &Origin{Name: m.Encoder.Name, Revision: m.Encoder.Revision}
	m.Level, m.SharedAttention, m.MultiView, m.Sources, m.Cuts = "", false, nil, nil, nil
	return m
}
