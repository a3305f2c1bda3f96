package checkpoint

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/edsrzf/mmap-go"
	"github.com/nlpodyssey/safetensors"

	"github.com/polyview/polyview/graphs/checkpoint/torchfile"
)

// visitFile calls use on each tensor of a safetensors or PyTorch file. A view is valid only during its call.
func visitFile(path string, use func(string, safetensors.View) error) error {
	list := listSafetensors
	if filepath.Ext(path) == ".bin" {
		list = listPickled
	}
	reader, err := newWeightsReader(path)
	if err != nil {
		return err
	}
	return withContent(path, func(content []byte) error {
		names, views, err := list(path, content)
		for i := 0; err == nil && i < len(names); i++ {
			if err = use(names[i], mappedView{views[i], content, reader}); err != nil {
				err = fmt.Errorf("%s: %s: %w", path, names[i], err)
			}
		}
		return err
	})
}

func listSafetensors(path string, content []byte) (names []string, views []safetensors.View, err error) {
	stored, err := safetensors.Deserialize(content)
	if err != nil {
		return nil, nil, damaged(path, "safetensors", err)
	}
	for _, named := range stored.Tensors() {
		names, views = append(names, named.Name), append(views, named.TensorView)
	}
	return names, views, nil
}

func listPickled(path string, content []byte) (names []string, views []safetensors.View, err error) {
	tensors, err := torchfile.Read(content)
	if errors.Is(err, torchfile.ErrNeedsCode) {
		return nil, nil, fmt.Errorf("%s: %w, which polyview never runs; if you trust the file, load it in Python and save it as safetensors", path, err)
	} else if err != nil {
		return nil, nil, damaged(path, "PyTorch", err)
	}
	names = slices.Sorted(maps.Keys(tensors))
	for _, name := range names {
		views = append(views, tensors[name])
	}
	return names, views, nil
}

// withContent maps a file into memory for the length of the call.
func withContent(path string, use func(content []byte) error) (err error) {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if info, err := file.Stat(); err == nil && info.Size() == 0 { // which can't be mapped
		return use(nil)
	}
	mapped, err := mmap.Map(file, mmap.RDONLY, 0)
	if err != nil {
		return fmt.Errorf("reading %s: %w", path, err)
	}
	defer func() { err = errors.Join(err, mapped.Unmap()) }()
	return use(mapped)
}

func damaged(path, format string, cause error) error {
	return fmt.Errorf("%s is not a whole %s file; copy or download it again: %w", path, format, cause)
}
