package store

import (
	"encoding/binary"
	"flag"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/x448/float16"
	"pgregory.net/rapid"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/graphs"
)

// The property tests are seeded; -rapid.seed picks other cases.
func init() { _ = flag.Set("rapid.seed", "1") }

var source = Source{Fingerprint: "a", Labels: 2, Hidden: 3}

// labelsOf stands in for a source: its numbers follow from the words.
func labelsOf(words []string) aggregation.SoftLabels {
	labels := aggregation.SoftLabels{States: make([]float16.Float16, source.Hidden)}
	for _, word := range words {
		number := crc32.ChecksumIEEE([]byte(word)) % 1000
		labels.Probabilities = append(labels.Probabilities, float32(number), float32(len(words)))
		labels.States = append(labels.States, float16.Float16(number), 1, 2)
	}
	return labels
}

// fill completes a shelf, checks what it then holds, and returns how many sentences it lacked.
func fill(t rapid.TB, dir string, source Source, sentences [][]string) int {
	shelf, err := Open(dir, source, "")
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	check(err)
	defer func() { _ = shelf.Close() }()
	var keys []Key
	var labels []aggregation.SoftLabels
	for _, words := range sentences {
		found, err := shelf.Has(KeyOf(words))
		if check(err); !found && !slices.Contains(keys, KeyOf(words)) {
			keys, labels = append(keys, KeyOf(words)), append(labels, labelsOf(words))
		}
	}
	for start := 0; start < len(keys); start += 3 {
		end := min(start+3, len(keys))
		check(shelf.Put(graphs.INT8, keys[start:end], labels[start:end]))
	}
	for _, words := range sentences {
		got, err := shelf.Get(KeyOf(words))
		if check(err); !cmp.Equal(labelsOf(words), got) {
			t.Fatalf("%q: %s", words, cmp.Diff(labelsOf(words), got))
		}
	}
	return len(keys)
}

func TestOnlySentencesNeverSeenAreMissing(t *testing.T) {
	corpus := rapid.SliceOfN(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "ab", "a b"}), 1, 2), 1, 6)
	root := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		dir, _ := os.MkdirTemp(root, "")
		seen := map[string]bool{}
		for range 2 {
			sentences, before := corpus.Draw(t, "sentences"), len(seen)
			for _, words := range sentences {
				seen[strings.Join(words, "|")] = true
			}
			if missing := fill(t, dir, source, sentences); missing != len(seen)-before {
				t.Fatalf("%d missing, want %d", missing, len(seen)-before)
			}
		}
	})
}

var sample = [][]string{{"one", "two"}, {"three"}}

func TestAnotherSourceSharesNothing(t *testing.T) {
	dir, other := t.TempDir(), source
	other.Fingerprint = "b"
	fill(t, dir, source, sample)
	if missing := fill(t, dir, other, sample); missing != 2 {
		t.Errorf("%d missing", missing)
	}
}

func storedChunk(t *testing.T) (dir, path string, content []byte) {
	dir = t.TempDir()
	fill(t, dir, source, sample)
	paths, _ := filepath.Glob(dir + "/*/*" + chunkSuffix)
	content, err := os.ReadFile(paths[0])
	if err != nil {
		t.Fatal(err)
	}
	return dir, paths[0], content
}

func TestADamagedChunkIsMadeAgain(t *testing.T) {
	dir, path, content := storedChunk(t)
	for at := range content {
		flipped := slices.Clone(content)
		flipped[at] ^= 0x40
		for _, damaged := range [][]byte{flipped, content[:at]} {
			if err := os.WriteFile(path, damaged, 0o644); err != nil {
				t.Fatal(err)
			}
			if missing := fill(t, dir, source, sample); missing != 2 {
				t.Fatalf("byte %d: %d missing", at, missing)
			}
		}
	}
}

func TestALaterFormatIsRefusedAndKept(t *testing.T) {
	dir, path, content := storedChunk(t)
	content = content[:len(content)-crc32.Size]
	content[len(magic)] = formatVersion + 1
	if err := os.WriteFile(path, binary.LittleEndian.AppendUint32(content, crc32.Checksum(content, castagnoli)), 0o644); err != nil {
		t.Fatal(err)
	}
	_, err := Open(dir, source, "")
	if _, gone := os.Stat(path); err == nil || !strings.Contains(err.Error(), "format 3") || gone != nil {
		t.Errorf("error %v; the chunk: %v", err, gone)
	}
}

// The bytes are spelled out from the format's description, so a change of layout fails here.
func TestEveryFormatIsRead(t *testing.T) {
	const sizes = "\x01\x00\x00\x00\x02\x00\x00\x00\x01\x00\x00\x00"
	for precision, head := range map[graphs.Precision]string{
		graphs.FP32: "PVSL\x01\x00\x00\x00" + sizes,
		graphs.INT8: "PVSL\x02\x00\x00\x00" + sizes + "int8\x00\x00\x00\x00",
	} {
		content := []byte(head + "\x76\xa9\xb7\x5c\xfb\xd6\xb4\xf1\x0e\xa0\xa7\xcf\xd0\xf1\x70\xc7" + "\x01\x00\x00\x00" +
			"\x00\x00\x80\x3e\x00\x00\x40\x3f" + "\x00\x3c\x00\x40")
		dir, key := t.TempDir(), KeyOf([]string{"hi"})
		if err := os.WriteFile(dir+"/x.chunk", binary.LittleEndian.AppendUint32(content, crc32.Checksum(content, castagnoli)), 0o644); err != nil {
			t.Fatal(err)
		}
		shelf, err := Open(filepath.Dir(dir), Source{Fingerprint: filepath.Base(dir), Labels: 2, Hidden: 1}, precision)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = shelf.Close() }()
		if found, err := shelf.Has(key); !found {
			t.Fatalf("%s: not found; error %v", precision, err)
		}
		want := aggregation.SoftLabels{Probabilities: []float32{0.25, 0.75}, States: graphs.Halve([]float32{1, 2})}
		if got, err := shelf.Get(key); !cmp.Equal(want, got) {
			t.Errorf("%s: got %v, error %v", precision, got, err)
		}
	}
}
