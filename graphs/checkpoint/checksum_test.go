package checkpoint_test

import (
	"bytes"
	"encoding/binary"
	"flag"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func zeroSecondHalf(content []byte) []byte {
	clear(content[len(content)/2:])
	return content
}

func TestTheChecksumFollowsItsRecipeAndEveryBit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "weights.safetensors")
	weight := graphs.Normal(rand.New(rand.NewPCG(1, 1)), 1, 2_200_000)
	must(0, checkpoint.WriteTensors(path, graphs.Tensors{"weight": weight}))
	table, content := crc32.MakeTable(crc32.Castagnoli), must(os.ReadFile(path))
	var sums []byte
	for block := range slices.Chunk(weight.Bytes, 4<<20) {
		sums = binary.LittleEndian.AppendUint32(sums, crc32.Checksum(block, table))
	}
	if want := fmt.Appendf(nil, `"polyview_checksum_1":"%08x"`, crc32.Checksum(sums, table)); !bytes.Contains(content, want) {
		t.Errorf("%.200q lacks %s", content, want)
	}

	file := must(os.OpenFile(path, os.O_WRONLY, 0))
	defer func() { _ = file.Close() }()
	rapid.Check(t, func(r *rapid.T) {
		at := rapid.IntRange(len(content)-len(weight.Bytes), len(content)-1).Draw(r, "byte")
		must(file.WriteAt([]byte{content[at] ^ 1<<rapid.IntRange(0, 7).Draw(r, "bit")}, int64(at)))
		_, err := checkpoint.ReadTensors(path)
		must(file.WriteAt(content[at:at+1], int64(at)))
		wantError(t, err, "checksum")
	})
}

func TestHalfZeroedWeightsAreRefused(t *testing.T) {
	model := tagger(t, unchanged)
	editFile(filepath.Join(model.Name, "model.safetensors"), zeroSecondHalf)
	_, asTagger := model.TaggerWeights()
	_, asEncoder := model.EncoderWeights()
	for _, err := range []error{asTagger, asEncoder, model.Export(t.TempDir(), graphs.FP32, graphs.InlineLimit)} {
		wantError(t, err, "model.safetensors", "checksum", "download it again")
	}
}

func TestAnExportHasChecksumsOfItsOwn(t *testing.T) {
	model := exported(t, t.TempDir(), 0)
	must(0, model.Verify())
	editFile(filepath.Join(model.Name, "model.onnx_data"), zeroSecondHalf)
	_, _, err := model.ONNXTagger()
	wantError(t, err, "model.onnx_data", "checksum")
}

func TestWeightsWithoutAChecksumLoad(t *testing.T) {
	model := tagger(t, unchanged)
	want := must(model.Fingerprint())
	editFile(filepath.Join(model.Name, "model.safetensors"), func(content []byte) []byte {
		return zeroSecondHalf(bytes.Replace(content, []byte("polyview_checksum_1"), []byte("some_other_metadata"), 1))
	})
	if weights := must(model.TaggerWeights()); len(weights) == 0 || cmp.Equal(want, must(model.Fingerprint())) {
		t.Error("the edited weights were not read")
	}
}
