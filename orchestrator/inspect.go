package orchestrator

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator/folder"
	"github.com/polyview/polyview/orchestrator/internal/host"
	"github.com/polyview/polyview/orchestrator/store"
)

// Inspect describes a model, a corpus or a store. It changes nothing, and needs no ONNX Runtime.
type Inspect struct {
	Options
	// Subject has the path of a file or folder, or a Hugging Face name. Without a path it is the store of Options.
	Subject corpus.File
	// For a model: the target's labels to map its own to, and a file that renames them first.
	Labels   []string
	LabelMap string
}

// Run returns a *ModelDescription, a corpus.Description or a *StoreDescription. If that
// says that the subject can't be used, it comes with [ErrUnusable].
func (i Inspect) Run(ctx context.Context) (fmt.Stringer, error) {
	description, err := i.describe(ctx)
	if err != nil {
		return nil, err
	}
	if isUnusable(description) {
		return description, fmt.Errorf("%s %w", i.Subject.Name(), ErrUnusable)
	}
	return description, nil
}

// ErrUnusable means that a file's labels can't be read, or that a model can't be run or trained.
var ErrUnusable = errors.New("is not usable as it is")

func isUnusable(description fmt.Stringer) bool {
	switch d := description.(type) {
	case corpus.Description:
		return d.Err() != nil
	case *ModelDescription:
		isVote := d.Architecture == "" && len(d.Sources) > 0
		return len(d.Roles) == 0 && !isVote
	}
	return false
}

func (i Inspect) describe(ctx context.Context) (fmt.Stringer, error) {
	path := i.Subject.Path
	info, err := os.Stat(path)
	switch {
	case path == "":
		dir, err := host.New(i.Options).StoreDir()
		if err != nil {
			return nil, err
		}
		return describeStore(dir)
	case path == "-" || err == nil && !info.IsDir():
		return corpus.DescribeContext(ctx, i.Subject)
	case store.IsStore(path):
		return describeStore(path)
	case folder.IsUnfinished(path):
		return describeUnfinished(path)
	default:
		return i.describeModel(ctx, path)
	}
}
