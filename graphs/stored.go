package graphs

import (
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"
)

// Storage holds the elements of a float32 tensor that is not in memory. It is safe for concurrent use.
type Storage interface {
	// Read fills equal stretches of into, each with the elements from one of the starts on.
	Read(into []float32, starts ...int) error
}

// Load returns the tensor with its elements in memory.
func (t Tensor) Load() (Tensor, error) {
	if t.Stored == nil {
		return t, nil
	}
	loaded := Zeros(t.Dims...)
	return loaded, t.Stored.Read(loaded.Floats(), 0)
}

// Load brings the chosen tensors into memory, on several threads.
func (t Tensors) Load(threads int, chosen func(name string) bool) error {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(t)), func(name string) bool { return !chosen(name) })
	loaded := make([]Tensor, len(names))
	var loading errgroup.Group
	loading.SetLimit(threads)
	for i, name := range names {
		loading.Go(func() (err error) {
			loaded[i], err = t[name].Load()
			return err
		})
	}
	if err := loading.Wait(); err != nil {
		return err
	}
	for i, name := range names {
		t[name] = loaded[i]
	}
	return nil
}

// Lookup is an input that holds rows of a stored table. So a run reads just the rows that it needs.
type Lookup struct {
	Table Tensor
	// Index names the input that lists the rows.
	Index string
}

// Rows reads the input's elements for a run.
func (l Lookup) Rows(inputs Tensors) (Tensor, error) {
	return l.Table.Rows(View[int64](inputs[l.Index].Bytes))
}

// Rows returns a copy of some rows of a table, which may be stored.
func (t Tensor) Rows(index []int64) (Tensor, error) {
	width, starts := t.Dims[1], make([]int, len(index))
	for i, row := range index {
		if row < 0 || int(row) >= t.Dims[0] {
			return Tensor{}, fmt.Errorf("a table of %d rows has no row %d", t.Dims[0], row)
		}
		starts[i] = int(row) * width
	}
	rows := Zeros(len(index), width)
	if t.Stored != nil {
		return rows, t.Stored.Read(rows.Floats(), starts...)
	}
	for i, start := range starts {
		copy(rows.Floats()[i*width:][:width], t.Floats()[start:])
	}
	return rows, nil
}

// elements makes the tensors of the leaves, on the target's threads. A stored weight that
// is only rounded passes through a thread's buffer, so no float32 copy of a model is ever made.
func (t Target) elements(leaves []*node) (map[*node]Tensor, error) {
	threads := max(t.Threads, 1)
	buffers := make(chan []float32, threads)
	for range threads {
		buffers <- nil
	}
	tensors := make([]Tensor, len(leaves))
	var making errgroup.Group
	making.SetLimit(threads)
	for i, leaf := range leaves {
		making.Go(func() (err error) {
			if leaf.derive == nil {
				tensors[i], err = leaf.tensor.Load()
				return err
			}
			source := leaf.tensor
			if source.Stored != nil {
				buffer := slices.Grow(<-buffers, count(source.Dims))
				defer func() { buffers <- buffer }()
				source = NewTensor(buffer[:count(source.Dims)], source.Dims...)
				if err := leaf.tensor.Stored.Read(source.Floats(), 0); err != nil {
					return err
				}
			}
			tensors[i] = leaf.derive(t, source)
			return nil
		})
	}
	err := making.Wait()
	made := map[*node]Tensor{}
	for i, leaf := range leaves {
		made[leaf] = tensors[i]
	}
	return made, err
}
