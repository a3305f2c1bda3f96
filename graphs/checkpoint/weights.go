package checkpoint

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"github.com/nlpodyssey/safetensors"
	"golang.org/x/sync/errgroup"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint/hub"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/graphs/task"
)

// EncoderWeights reads the encoder's weights as float32. Any head is left out.
func (c *Checkpoint) EncoderWeights() (graphs.Tensors, error) { return c.read(c.Config.Shapes(), all) }

// FrozenEncoderWeights is EncoderWeights that leaves the large ones in their files.
func (c *Checkpoint) FrozenEncoderWeights() (graphs.Tensors, error) {
	return c.read(c.Config.Shapes(), isSmall)
}

// TaggerWeights reads the weights of the encoder and of its trained head.
func (c *Checkpoint) TaggerWeights() (graphs.Tensors, error) {
	if err := c.CheckTagger(); err != nil {
		return nil, err
	}
	return c.read(c.taggerShapes(), all)
}

// FrozenWeights is TaggerWeights for a network that only reads. The large weights stay in their files:
// a graph rounds each as it is compiled, and on a CPU reads just the embedding rows of each batch.
func (c *Checkpoint) FrozenWeights() (graphs.Tensors, error) {
	if err := c.CheckTagger(); err != nil {
		return nil, err
	}
	return c.read(c.taggerShapes(), isSmall)
}

// RelationWeights reads the part of a parser that turns its roles into relations.
func (c *Checkpoint) RelationWeights() (graphs.Tensors, error) {
	return c.read(task.RelationShapes(len(c.Labels)), all)
}

// CheckTagger reports whether the folder holds a whole tagger or parser, without reading its weights.
func (c *Checkpoint) CheckTagger() error {
	if err := c.checkPlainHead(); err != nil {
		return err
	}
	if c.IsONNX() {
		return c.checkONNXTagger()
	}
	if c.class != "" && !strings.HasSuffix(c.class, classEndings[c.Head]) || len(c.Labels) == 0 {
		return fmt.Errorf("%s has no trained head that labels words; use it as --encoder, or train one with `polyview finetune`", c.Name)
	}
	return c.check(c.taggerShapes())
}

// CheckEncoder reports whether the folder holds a whole encoder, without reading its weights.
func (c *Checkpoint) CheckEncoder() error { return c.check(c.Config.Shapes()) }

// WeightBytes returns the size of the weights in memory once they are loaded, with those of a trained head.
func (c *Checkpoint) WeightBytes() (size int64, err error) {
	if c.IsONNX() {
		_, err := c.externalFiles()
		return c.onnx.graph.WeightBytes, err
	}
	shapes := c.Config.Shapes()
	if c.CheckTagger() == nil {
		shapes = c.taggerShapes()
	}
	const floatBytes = 4
	err = c.visit(shapes, func(_ string, view safetensors.View) error {
		size += int64(view.DataLen() / view.DType().Size() * floatBytes)
		return nil
	})
	return size, err
}

func (c *Checkpoint) check(shapes map[string][]int) error {
	return c.visit(shapes, func(string, safetensors.View) error { return nil })
}

// Fingerprint hashes all that decides a tagger's output: weights, configuration and tokenizer.
// Label names, file layout and place on disk don't count.
func (c *Checkpoint) Fingerprint() (string, error) {
	whole, _, err := c.Fingerprints()
	return whole, err
}

// EncoderFingerprint hashes all that decides what training makes of the model: the same without a head, and the dropout rates.
func (c *Checkpoint) EncoderFingerprint() (string, error) {
	digests, err := c.hashed()
	if err != nil {
		return "", err
	}
	frozen, err := c.summarize(digests)
	if err != nil {
		return "", err
	}
	parts := []any{frozen, c.Config.HiddenDropout, c.Config.AttentionDropout}
	if c.Config.HeadDropout() != c.Config.HiddenDropout {
		parts = append(parts, c.Config.HeadDropout())
	}
	return digest(parts...)
}

// digests describes each weight as it is stored.
func (c *Checkpoint) digests(shapes map[string][]int) (map[string]*string, error) {
	digests := map[string]*string{}
	var hashing errgroup.Group
	hashing.SetLimit(runtime.GOMAXPROCS(0))
	err := c.visit(shapes, func(name string, view safetensors.View) error {
		weight, err := store(view)
		if err != nil {
			return err
		}
		described := new("")
		digests[name] = described
		hashing.Go(func() (err error) {
			*described, err = weight.digest()
			return err
		})
		return nil
	})
	return digests, cmp.Or(err, hashing.Wait())
}

func (c *Checkpoint) summarize(digests map[string]*string) (string, error) {
	// Stores and model folders hold this hash, so its recipe must not change.
	config := c.Config
	return digest(config.ModelType, config.Heads, config.Epsilon, config.PaddingID, c.Tokenizer.Fingerprint(), digests)
}

func digest(parts ...any) (string, error) {
	described, err := json.Marshal(parts)
	return fmt.Sprintf("%x", sha256.Sum256(described)), err
}

func (c *Checkpoint) taggerShapes() map[string][]int {
	shapes := c.Config.Shapes()
	maps.Copy(shapes, c.Head.Shapes(c.Config.Hidden, len(c.Labels)))
	maps.Copy(shapes, task.ColumnShapes(c.Scheme, c.Config.Hidden))
	return shapes
}

func all(string) bool          { return true }
func isSmall(name string) bool { return !encoder.IsLarge(name) }

// read leaves the weights that are not wanted in memory in their files.
func (c *Checkpoint) read(shapes map[string][]int, inMemory func(name string) bool) (graphs.Tensors, error) {
	if !c.verified.Load() { // a job loads a source several times
		if err := c.Verify(); err != nil {
			return nil, err
		}
		c.verified.Store(true)
	}
	weights := graphs.Tensors{}
	err := c.visit(shapes, func(name string, view safetensors.View) error {
		weight, err := store(view)
		weights[name] = weight.tensor(dimsOf(view))
		return err
	})
	if err != nil {
		return nil, err
	}
	return weights, weights.Load(runtime.GOMAXPROCS(0), inMemory)
}

// visit calls use on each wanted weight. One that is missing or has another shape is an error.
func (c *Checkpoint) visit(wanted map[string][]int, use func(string, safetensors.View) error) error {
	if c.IsONNX() {
		return fmt.Errorf("%s is an ONNX model, which can be a source but can't be trained; as --encoder, "+
			"use a model of a built-in type with safetensors or PyTorch weights", c.Name)
	}
	if c.adapter != nil {
		return c.adapter.visit(wanted, use)
	}
	files, err := hub.WeightFiles(c.Snapshot.Dir)
	if err != nil {
		return fmt.Errorf("%s: %w", c.Name, err)
	}
	family, missing := c.Config.Family(), map[string]string{} // each weight by the family's name for it
	for name := range wanted {
		missing[family.StoredName(name)] = name
	}
	for _, file := range files {
		err := visitFile(c.path(file), func(stored string, view safetensors.View) error {
			stored = oldNames.Replace(strings.TrimPrefix(stored, family.Prefix))
			name, ok := missing[stored]
			if !ok {
				return nil // a pooler, a language-model head or a buffer
			}
			if !slices.Equal(dimsOf(view), wanted[name]) {
				return fmt.Errorf("its shape is %v, but %s implies %v; use the %[2]s that came with the weights", view.Shape(), configFile, wanted[name])
			}
			if err := checkType(view); err != nil {
				return err
			}
			delete(missing, stored)
			return use(name, view)
		})
		if err != nil {
			return err
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("%s lacks %d of the weights that %s implies, such as %s; use a whole copy of the model",
			c.Name, len(missing), configFile, slices.Min(slices.Collect(maps.Keys(missing))))
	}
	return nil
}

// oldNames are those of layer norms in checkpoints that were converted from TensorFlow.
var oldNames = strings.NewReplacer(".gamma", ".weight", ".beta", ".bias")
