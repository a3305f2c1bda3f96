package checkpoint_test

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
)

// saved is a state dictionary as torch.save writes it. `make parity` reads files of torch's own.
type saved struct {
	items    string // pickled
	storages []savedStorage
}

type savedStorage struct {
	class    string
	elements int
	content  []byte
}

func pickledText(text string) string {
	return "X" + string(binary.LittleEndian.AppendUint32(nil, uint32(len(text)))) + text
}

func pickledInts(numbers ...int) (pickled string) {
	for _, number := range numbers {
		pickled += "\x8a\x08" + string(binary.LittleEndian.AppendUint64(nil, uint64(number)))
	}
	return pickled
}

func (s *saved) store(class string, elements int, content []byte) (key int) {
	s.storages = append(s.storages, savedStorage{class, elements, content})
	return len(s.storages) - 1
}

func (s *saved) view(name string, key, offset int, shape, strides []int) {
	storage := "(" + pickledText("storage") + "ctorch\n" + s.storages[key].class + "\n" + pickledText(fmt.Sprint(key)) +
		pickledText("cpu") + pickledInts(s.storages[key].elements) + "tQ"
	s.items += pickledText(name) + "ctorch._utils\n_rebuild_tensor_v2\n(" + storage + pickledInts(offset) +
		"(" + pickledInts(shape...) + "t(" + pickledInts(strides...) + "t\x89ccollections\nOrderedDict\n)RtR"
}

func (s *saved) add(name string, tensor graphs.Tensor) {
	strides := append(slices.Clone(tensor.Dims[1:]), 1)
	s.view(name, s.store("FloatStorage", len(tensor.Floats()), tensor.Bytes), 0, tensor.Dims, strides)
}

func (s *saved) pickle() string { return "\x80\x02ccollections\nOrderedDict\n)R(" + s.items + "u." }

func (s *saved) zip() []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	add := func(name string, content []byte) {
		must(must(archive.CreateHeader(&zip.FileHeader{Name: "model/" + name})).Write(content))
	}
	add("data.pkl", []byte(s.pickle()))
	for key, storage := range s.storages {
		add(fmt.Sprint("data/", key), storage.content)
	}
	must(0, archive.Close())
	return file.Bytes()
}

func (s *saved) legacy() []byte {
	keys, data := "", []byte{}
	for key, storage := range s.storages {
		keys, data = keys+pickledText(fmt.Sprint(key)), append(binary.LittleEndian.AppendUint64(data, uint64(storage.elements)), storage.content...)
	}
	const header = "\x80\x02\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19." + "\x80\x02M\xe9\x03." + "\x80\x02}."
	return append([]byte(header+s.pickle()+"\x80\x02]("+keys+"e."), data...)
}

// replaceWeights writes other files in the place of a model's safetensors.
func replaceWeights(model *checkpoint.Checkpoint, files map[string][]byte) {
	must(0, os.RemoveAll(filepath.Join(model.Snapshot.Dir, "model.safetensors")))
	for name, content := range files {
		must(0, os.WriteFile(filepath.Join(model.Snapshot.Dir, name), content, 0o644))
	}
}

func TestPickledWeightsAreTheSameModel(t *testing.T) {
	plain := tagger(t, unchanged)
	weights := must(plain.TaggerWeights())
	var whole, shared saved
	var shards [2]saved
	var pool []float32 // holds every matrix transposed
	names := slices.Sorted(maps.Keys(weights))
	for _, name := range names {
		rows, elements := weights[name].Dims[0], weights[name].Floats()
		for i := range elements {
			pool = append(pool, elements[i%rows*(len(elements)/rows)+i/rows])
		}
	}
	key, offset := shared.store("FloatStorage", len(pool), graphs.Vector(pool...).Bytes), 0
	for i, name := range names {
		tensor := weights[name]
		whole.add("bert."+name, tensor)
		shards[i%2].add(name, tensor)
		shared.view(name, key, offset, tensor.Dims, []int{1, tensor.Dims[0]}[:len(tensor.Dims)])
		offset += len(tensor.Floats())
	}
	whole.view("bert.embeddings.position_ids", whole.store("LongStorage", 32, make([]byte, 8*32)), 0, []int{1, 32}, []int{0, 1})

	for layout, files := range map[string]map[string][]byte{
		"zip":                {"pytorch_model.bin": whole.zip()},
		"legacy":             {"pytorch_model.bin": whole.legacy()},
		"shared and strided": {"pytorch_model.bin": shared.zip()},
		"sharded": {
			"a.bin": shards[0].zip(), "b.bin": shards[1].legacy(),
			"pytorch_model.bin.index.json": []byte(`{"weight_map": {"one": "a.bin", "other": "b.bin"}}`),
		},
	} {
		model := tagger(t, unchanged)
		replaceWeights(model, files)
		if !cmp.Equal(must(model.TaggerWeights()), weights) || must(model.Fingerprint()) != must(plain.Fingerprint()) {
			t.Errorf("%s: the model differs", layout)
		}
	}
}

func TestAPickleNeverRunsCode(t *testing.T) {
	model, mark := tagger(t, unchanged), filepath.Join(t.TempDir(), "ran")
	calling := saved{items: pickledText("weight") + "cos\nmkdir\n(" + pickledText(mark) + "tR"}
	for _, content := range [][]byte{calling.zip(), calling.legacy()} {
		replaceWeights(model, map[string][]byte{"pytorch_model.bin": content})
		_, err := model.TaggerWeights()
		wantError(t, err, "os.mkdir", "never runs")
	}
	if _, err := os.Stat(mark); err == nil {
		t.Error("it ran")
	}
}

func damagedPickles() map[string][]byte {
	with := func(elements, offset int, shape, strides []int) *saved {
		var s saved
		s.view("classifier.bias", s.store("FloatStorage", elements, make([]byte, 12)), offset, shape, strides)
		return &s
	}
	good := with(3, 0, []int{3}, []int{1})
	return map[string][]byte{
		"empty":             nil,
		"cut zip":           good.zip()[:100],
		"cut pickle":        good.legacy()[:60],
		"cut storage":       good.legacy()[:len(good.legacy())-1],
		"huge storage":      with(1<<60, 0, []int{3}, []int{1}).legacy(),
		"huge shape":        with(1<<60, 0, []int{1 << 40}, []int{1}).zip(),
		"huge by repeating": with(3, 0, []int{1 << 40, 1 << 40}, []int{0, 0}).zip(),
		"past the end":      with(3, 1, []int{3}, []int{1}).zip(),
		"negative stride":   with(3, 2, []int{3}, []int{-1}).zip(),
		"huge string":       (&saved{items: "\x8d\x00\x00\x00\x00\x00\x10\x00\x00"}).zip(),
		"key without value": (&saved{items: pickledText("weight")}).zip(),
		"endless":           (&saved{items: strings.Repeat("(", 1<<20)}).zip(),
		"a Git pointer":     []byte("version https://git-lfs.github.com/spec/v1\n"),
	}
}

func TestADamagedPickleIsAnError(t *testing.T) {
	model := tagger(t, unchanged)
	for name, content := range damagedPickles() {
		t.Run(name, func(t *testing.T) {
			replaceWeights(model, map[string][]byte{"pytorch_model.bin": content})
			_, err := model.TaggerWeights()
			wantError(t, err, "pytorch_model.bin", "download it again")
		})
	}
}
