package orchestrator

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/checkpoint/hub"
	"github.com/polyview/polyview/orchestrator/training"
)

// formatVersion is that of the model folder, metrics.json and log.jsonl included.
const formatVersion = 1

// manifest is polyview.json: what a model folder holds beyond the Hugging Face layout.
type manifest struct {
	FormatVersion int         `json:"format_version"`
	Task          corpus.Task `json:"task"`
	Method        Method      `json:"method"`
	Labels        []string    `json:"labels"`
	// Splitting cuts raw text into words as the labelled sentences were cut.
	Splitting *corpus.Splitting `json:"splitting,omitempty"`

	// With a target view.
	Encoder   *origin            `json:"encoder,omitempty"`
	Settings  *training.Settings `json:"settings,omitempty"`
	TrainedIn graphs.Precision   `json:"trained_in,omitempty"`

	// With an aggregated view.
	Level           aggregation.Level   `json:"level,omitempty"`
	SharedAttention bool                `json:"shared_attention,omitempty"`
	MultiView       *training.MultiView `json:"multi_view,omitempty"`
	Sources         []storedSource      `json:"sources,omitempty"`
}

// origin is a hub model at a revision, or a folder relative to the model's own.
type origin struct {
	Name     string `json:"name,omitempty"`
	Revision string `json:"revision,omitempty"`
	Folder   string `json:"folder,omitempty"`
}

type storedSource struct {
	origin
	Fingerprint string `json:"fingerprint"`
	aggregation.Source
}

// resolve finds or fetches a model's folder, and reads its manifest.
func (o Options) resolve(ctx context.Context, model string) (hub.Snapshot, *manifest, error) {
	snapshot, err := hub.Resolve(ctx, model, o.downloads(model))
	if err != nil {
		return hub.Snapshot{}, nil, err
	}
	made, err := readManifest(snapshot.Dir)
	return snapshot, made, err
}

// readManifest returns nil for a model that polyview didn't make.
func readManifest(dir string) (*manifest, error) {
	var m manifest
	path := filepath.Join(dir, manifestFile)
	err := readVersioned(path, &m)
	switch {
	case errors.Is(err, fs.ErrNotExist) && exists(filepath.Join(dir, unfinishedFile)):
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
func readVersioned(path string, into any) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var header struct {
		Version int `json:"format_version"`
	}
	if json.Unmarshal(content, &header) == nil && header.Version > formatVersion {
		return fmt.Errorf("%s has format version %d, and this polyview reads up to %d; upgrade it", path, header.Version, formatVersion)
	}
	if err := json.Unmarshal(content, into); err != nil {
		return damagedFile(path, err)
	}
	return nil
}

func damagedFile(path string, cause error) error {
	return fmt.Errorf("%s is damaged; restore it, or train the model again: %w", path, cause)
}

func (m manifest) validate() error {
	var c checks
	oneOf(&c, "task", m.Task, corpus.NER, corpus.POS, corpus.Dep)
	oneOf(&c, "level", m.Level, "", aggregation.Uniform, aggregation.Max, aggregation.Vote, aggregation.Lang, aggregation.Sent, aggregation.Sub)
	c.require(m.FormatVersion > 0 && len(m.Labels) > 0, "format_version or labels is missing")
	c.require((m.Level == "") == (len(m.Sources) == 0), "level and sources go together")
	c.require(m.Encoder != nil || m.Level != "" && !m.Level.Learns(), "encoder is missing")
	if err := c.err(); err != nil {
		return errors.New(err.Error()) // the file's fault, not a matter of usage
	}
	return nil
}

// save writes the model folder. The manifest comes last, so a folder that has one is whole.
func (r *transferRun) save() error {
	m := manifest{FormatVersion: formatVersion, Task: r.Task, Method: r.Method, Labels: r.labels, Splitting: r.data.splitting}
	if target := r.network.Target; target != nil {
		m.Encoder, m.Settings, m.TrainedIn = new(originOf(r.encoder, r.Out)), &r.Settings, r.precision
		if r.Method != FinetuneOnly {
			m.MultiView = &r.MultiView
		}
		if err := r.encoder.Save(r.Out, r.network.Head, target.Weights, r.labels); err != nil {
			return err
		}
	}
	if view := r.network.Sources; view != nil {
		m.Level, m.SharedAttention = view.Level, view.SharedAttention
		for _, source := range r.sources {
			m.Sources = append(m.Sources, storedSource{originOf(source.checkpoint, r.Out), source.fingerprint, source.Source})
		}
		if len(view.Weights) > 0 {
			if err := checkpoint.WriteTensors(r.out.path(aggregatorFile), view.Weights); err != nil {
				return err
			}
		}
	}
	if err := checkpoint.WriteJSON(r.out.path(metricsFile), r.result); err != nil {
		return err
	}
	if err := checkpoint.WriteJSON(r.out.path(manifestFile), m); err != nil {
		return err
	}
	r.notify("the model is in %s", r.Out)
	return nil
}

// originOf names a local model by a relative path, which survives a move of both folders
// and tells nothing about the user's home when the model is shared.
func originOf(model *checkpoint.Checkpoint, out string) origin {
	snapshot := model.Snapshot
	if snapshot.Name != "" {
		return origin{Name: snapshot.Name, Revision: snapshot.Revision}
	}
	relative, _ := filepath.Rel(realPath(out), realPath(snapshot.Dir)) // two absolute paths always have one
	return origin{Folder: filepath.ToSlash(relative)}
}

// model returns the name that opens the origin from the model folder dir.
func (o origin) model(dir string) string {
	if o.Name != "" {
		return o.Name + "@" + o.Revision
	}
	return filepath.Join(realPath(dir), filepath.FromSlash(o.Folder))
}

// realPath resolves a folder that exists.
func realPath(dir string) string {
	absolute, _ := filepath.Abs(dir)
	resolved, _ := filepath.EvalSymlinks(absolute)
	return resolved
}
