package store

import (
	"encoding/binary"
	"errors"
	"flag"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/renameio/v2"
	"github.com/x448/float16"
	"pgregory.net/rapid"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/graphs"
)

// The property tests are seeded; -rapid.seed picks other cases.
func init() { _ = flag.Set("rapid.seed", "1") }

var (
	source  = Source{Fingerprint: strings.Repeat("a", 64), Labels: 2, Hidden: 3}
	rounded = Arithmetic{graphs.INT8, "avx2"}
)

func anyArithmetic(Arithmetic) bool { return true }

func open(t *testing.T, dir string, source Source) *Shelf {
	shelf, err := Open(dir, source)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = shelf.Close() })
	return shelf
}

func write(t *testing.T, path string, content []byte) {
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, content, 0o644)); err != nil {
		t.Fatal(err)
	}
}

func sealed(content []byte) []byte {
	return binary.LittleEndian.AppendUint32(content, crc32.Checksum(content, castagnoli))
}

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
	shelf, err := Open(dir, source)
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	check(err)
	defer func() { _ = shelf.Close() }()
	check(shelf.Admit(anyArithmetic))
	var keys, all []Key
	var labels []aggregation.SoftLabels
	for _, words := range sentences {
		found, err := shelf.Has(KeyOf(words))
		check(err)
		all = append(all, KeyOf(words))
		if !found && !slices.Contains(keys, KeyOf(words)) {
			keys, labels = append(keys, KeyOf(words)), append(labels, labelsOf(words))
		}
	}
	for start := 0; start < len(keys); start += 3 {
		end := min(start+3, len(keys))
		check(shelf.Put(rounded, keys[start:end], labels[start:end]))
	}
	mapped, err := shelf.Get(all)
	check(err)
	copied, err := shelf.Copy(all)
	check(err)
	for i, words := range sentences {
		if want := labelsOf(words); !cmp.Equal(want, mapped[i]) || !cmp.Equal(want, copied[i]) {
			t.Fatalf("%q: got %v and %v, want %v", words, mapped[i], copied[i], want)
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
	write(t, path, sealed(content))
	err := open(t, dir, source).Admit(anyArithmetic)
	if _, gone := os.Stat(path); err == nil || !strings.Contains(err.Error(), "format 3") || gone != nil {
		t.Errorf("error %v; the chunk: %v", err, gone)
	}
}

// The bytes are spelled out from the format's description, so a change of layout fails here.
func TestTheFormatIsRead(t *testing.T) {
	const content = "PVSL\x02\x00\x00\x00" + "\x01\x00\x00\x00\x02\x00\x00\x00\x01\x00\x00\x00" + "int8\x00\x00\x00\x00" +
		"\x76\xa9\xb7\x5c\xfb\xd6\xb4\xf1\x0e\xa0\xa7\xcf\xd0\xf1\x70\xc7" + "\x01\x00\x00\x00" +
		"\x00\x00\x80\x3e\x00\x00\x40\x3f" + "\x00\x3c\x00\x40"
	dir, key := t.TempDir(), KeyOf([]string{"hi"})
	write(t, dir+"/a/x.chunk", sealed([]byte(content)))
	shelf := open(t, dir, Source{Fingerprint: "a", Labels: 2, Hidden: 1})
	admitErr := shelf.Admit(func(a Arithmetic) bool { return a == Arithmetic{Precision: graphs.INT8} })
	if found, err := shelf.Has(key); !found {
		t.Fatalf("not found; errors %v and %v", admitErr, err)
	}
	want := []aggregation.SoftLabels{{Probabilities: []float32{0.25, 0.75}, States: graphs.Halve([]float32{1, 2})}}
	if got, err := shelf.Get([]Key{key}); !cmp.Equal(want, got) {
		t.Errorf("got %v, error %v", got, err)
	}
}

func TestAChunkOfVersion1IsMadeAgain(t *testing.T) {
	dir, path, content := storedChunk(t)
	content[len(magic)] = 1
	write(t, path, sealed(slices.Concat(content[:20], content[28:len(content)-crc32.Size])))
	if missing := fill(t, dir, source, sample); missing != 2 {
		t.Errorf("%d missing", missing)
	}
}

func TestAChunkCountsOnceItsArithmeticIsTrusted(t *testing.T) {
	dir, _, _ := storedChunk(t)
	shelf := open(t, dir, source)
	for _, trusted := range []Arithmetic{{graphs.INT8, "avx512"}, {graphs.FP16, rounded.Kind}, rounded} {
		err := shelf.Admit(func(a Arithmetic) bool { return a == trusted })
		if held := shelf.Lists(KeyOf(sample[0])); err != nil || held != (trusted == rounded) {
			t.Errorf("trusting %v: held %t, error %v", trusted, held, err)
		}
	}
}

func TestOnlyAVerdictOfThisVersionCounts(t *testing.T) {
	dir, verdict := t.TempDir(), Verdict{Arithmetic: rounded, Passed: true, Distance: 0.25}
	open(t, dir, source).Keep(verdict)
	shelf := filepath.Join(dir, source.Fingerprint)
	write(t, shelf+"/int8.a.verdict", []byte(`{"format_version":2,"precision":"int8","kind":"a","passed":true}`))
	write(t, shelf+"/int8.b.verdict", []byte(`{"format_version":1,"precision":"int8","kind":"b","passed":tr`))
	if got := ReadVerdicts(dir, source); !cmp.Equal(got, Verdicts{rounded: verdict}) {
		t.Errorf("got %v", got)
	}
}

func TestWhatAKilledJobWasWritingIsRemovedOnceNoJobRuns(t *testing.T) {
	dir, other := t.TempDir(), Source{Fingerprint: strings.Repeat("b", 64)}
	running := open(t, dir, other)
	pending, err := renameio.NewPendingFile(filepath.Join(running.dir, chunkName(make([]byte, 32), "avx2")), renameio.WithTempDir(running.dir))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = pending.Cleanup() }()
	notes := filepath.Join(running.dir, ".notes1")
	write(t, notes, nil)

	fill(t, dir, source, sample)
	if _, err := os.Stat(pending.Name()); err != nil {
		t.Errorf("the file of a running job: %v", err)
	}
	_ = running.Close()
	fill(t, dir, source, sample)
	if _, err := os.Stat(pending.Name()); err == nil {
		t.Error("the file is still there")
	}
	if _, err := os.Stat(notes); err != nil {
		t.Errorf("a user's file: %v", err)
	}
}

func TestPruneReturnsOnlyWhatIsGone(t *testing.T) {
	dir, path, _ := storedChunk(t)
	shelf := open(t, dir, source)
	shelf.Keep(Verdict{Arithmetic: rounded})
	_ = shelf.Close()
	obstacle := filepath.Join(shelf.dir, chunkName(make([]byte, 32), ""), "file") // which stops even the superuser
	write(t, obstacle, nil)
	all := func(Holding) bool { return true }
	if removed, err := Prune(dir, all); err == nil || len(removed) > 0 {
		t.Errorf("removed %v, error %v", removed, err)
	}
	_ = os.Remove(obstacle)
	removed, err := Prune(dir, all)
	if _, statErr := os.Stat(filepath.Dir(path)); err != nil || len(removed) != 1 || statErr == nil {
		t.Errorf("removed %v, error %v; the shelf: %v", removed, err, statErr)
	}
}
