package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/polyview/polyview/aggregation/labels"
	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/orchestrator/folder"
	"github.com/polyview/polyview/orchestrator/internal/host"
	"github.com/polyview/polyview/orchestrator/internal/inputs"
	"github.com/polyview/polyview/orchestrator/source"
	"github.com/polyview/polyview/orchestrator/training"
)

// ModelDescription is what [Inspect] finds in a model.
type ModelDescription struct {
	Name     string `json:"name"`
	Revision string `json:"revision,omitempty"`

	Architecture string `json:"architecture,omitempty"`
	ONNX         bool   `json:"onnx"`
	Layers       int    `json:"layers,omitempty"`
	Hidden       int    `json:"hidden_size,omitempty"`
	Pieces       int    `json:"vocabulary,omitempty"`
	// Roles has "encoder", "source", both or neither.
	Roles []string `json:"usable_as"`

	Task   corpus.Task `json:"task,omitempty"`
	Labels []string    `json:"labels,omitempty"`
	// Columns are the further ones of a model for UD.
	Columns []string `json:"columns,omitempty"`
	// Mapping gives each label's name in the target; "" means that it is ignored.
	Mapping map[string]string `json:"mapping,omitempty"`

	// For a model that polyview trained.
	Method  Method   `json:"method,omitempty"`
	Sources []string `json:"sources,omitempty"`

	// Notes say what stands in the way of a use.
	Notes []string `json:"notes,omitempty"`

	mapped string
}

func (i Inspect) describeModel(ctx context.Context, name string) (*ModelDescription, error) {
	found, err := locate(ctx, host.New(i.Options), name)
	if err != nil {
		return nil, err
	}
	snapshot, made := found.snapshot, found.made
	d := &ModelDescription{Name: name, Revision: snapshot.Revision, Roles: []string{}}
	if made != nil {
		d.Task, d.Method, d.Labels = made.Task, Method(made.Method), made.Labels
		for k := range made.Sources {
			d.Sources = append(d.Sources, cmp.Or(found.findSource(ctx, k), localName(k)))
		}
		if made.Encoder == nil {
			return d, nil
		}
	}
	model, err := checkpoint.OpenSnapshot(name, snapshot)
	if err != nil {
		return nil, err
	}
	d.Architecture, d.ONNX, d.Pieces = model.Config.ModelType, model.IsONNX(), model.Tokenizer.Size()
	d.Layers, d.Hidden = model.Config.Layers, model.Config.Hidden
	d.addRole("encoder", model.CheckEncoder())
	if !d.addRole("source", model.CheckTagger()) {
		return d, nil
	}
	return d, i.describeLabels(d, model, made)
}

func (d *ModelDescription) addRole(role string, problem error) bool {
	if problem == nil {
		d.Roles = append(d.Roles, role)
	} else if !slices.Contains(d.Notes, problem.Error()) {
		d.Notes = append(d.Notes, problem.Error())
	}
	return problem == nil
}

func (i Inspect) describeLabels(d *ModelDescription, model *checkpoint.Checkpoint, made *folder.Manifest) error {
	renamer, err := source.ReadLabelMap(i.LabelMap, nil)
	if err != nil {
		return err
	}
	d.Labels, d.Task = model.Labels, taskOf(model, made, renamer)
	for _, column := range model.Scheme.All() {
		d.Columns = append(d.Columns, column.Name)
	}
	renamed := renamer.Rename(d.Task, d.Name, model.Labels)
	if err := source.CheckNamed(d.Name, d.Task, renamed); err != nil {
		d.Task, d.Notes = "", append(d.Notes, err.Error())
		return nil
	}
	target := labels.Shared(d.Task, renamed)
	if len(i.Labels) > 0 {
		target = inputs.DeclaredLabels(d.Task, i.Labels)
	}
	mapping, err := labels.Map(d.Task, renamed, target)
	if err != nil {
		d.Notes = append(d.Notes, fmt.Sprintf("it has %v; rename its labels with --label-map", err))
		return nil
	}
	d.Mapping, d.mapped = map[string]string{}, mapping.Describe(d.Task, model.Labels, target)
	for at, label := range model.Labels {
		d.Mapping[label] = mapping[at]
	}
	return nil
}

func describeUnfinished(dir string) (*ModelDescription, error) {
	d := &ModelDescription{Name: dir, Roles: []string{}}
	progress := "has saved no state"
	state, err := training.OpenState(filepath.Join(dir, folder.StateFile))
	switch {
	case err == nil:
		progress, err = fmt.Sprintf("has saved its state after step %d", state.Step), state.Close()
	case errors.Is(err, fs.ErrNotExist):
		err = nil
	}
	d.Notes = []string{"its training has not finished, and " + progress + "; the same command continues it"}
	return d, err
}

func (d *ModelDescription) String() string {
	var rows []string
	add := func(name, value string) {
		if value != "" {
			rows = append(rows, name+"\t"+value)
		}
	}
	add("model", d.Name)
	add("revision", d.Revision)
	if d.ONNX {
		add("architecture", fmt.Sprintf("%s as an ONNX graph, states of %d, %d pieces", d.Architecture, d.Hidden, d.Pieces))
	} else if d.Architecture != "" {
		add("architecture", fmt.Sprintf("%s, %d layers of %d, %d pieces", d.Architecture, d.Layers, d.Hidden, d.Pieces))
	}
	add("usable as", strings.Join(d.Roles, ", "))
	add("task", string(d.Task))
	add("labels", strings.Join(d.Labels, " "))
	add("columns", strings.Join(d.Columns, " "))
	add("mapping", d.mapped)
	add("method", string(d.Method))
	for _, source := range d.Sources {
		add("source", source)
	}
	return strings.TrimSpace(tabulate(rows) + strings.Join(d.Notes, "\n"))
}
