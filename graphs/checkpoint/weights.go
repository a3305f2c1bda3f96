package checkpoint

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nlpodyssey/safetensors"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint/hub"
	"github.com/polyview/polyview/graphs/task"
)

// EncoderWeights reads the encoder's weights as float32. Any head is left out.
func (c *Checkpoint) EncoderWeights() (graphs.Tensors, error) { return c.read(c.Config.Shapes()) }

// TaggerWeights reads the weights of the encoder and of its trained head.
func (c *Checkpoint) TaggerWeights() (graphs.Tensors, error) {
	if err := c.CheckTagger(); err != nil {
		return nil, err
	}
	return c.read(c.taggerShapes())
}

// RelationWeights reads the part of a parser that turns its roles into relations.
func (c *Checkpoint) RelationWeights() (graphs.Tensors, error) {
	return c.read(task.RelationShapes(len(c.Labels)))
}

// CheckTagger reports whether the folder holds a whole tagger or parser, without reading its weights.
func (c *Checkpoint) CheckTagger() error {
	if c.class != "" && !strings.HasSuffix(c.class, classEndings[c.Head]) || len(c.Labels) == 0 {
		return fmt.Errorf("%s has no trained head that labels words; use it as --encoder, or train one with `polyview finetune`", c.Name)
	}
	return c.check(c.taggerShapes())
}

// CheckEncoder reports whether the folder holds a whole encoder, without reading its weights.
func (c *Checkpoint) CheckEncoder() error { return c.check(c.Config.Shapes()) }

func (c *Checkpoint) check(shapes map[string][]int) error {
	return c.visit(shapes, func(string, safetensors.TensorView) error { return nil })
}

// Fingerprint hashes all that decides a tagger's output: weights, configuration and tokenizer.
// Label names, file layout and place on disk don't count.
func (c *Checkpoint) Fingerprint() (string, error) {
	digests := map[string]string{}
	err := c.visit(c.taggerShapes(), func(name string, view safetensors.TensorView) error {
		digests[name] = fmt.Sprintf("%v %x", view.DType(), sha256.Sum256(view.Data()))
		return nil
	})
	if err != nil {
		return "", err
	}
	// Stores and model folders hold this hash, so its recipe must not change.
	config := c.Config
	described, err := json.Marshal([]any{config.ModelType, config.Heads, config.Epsilon, config.PaddingID, c.Tokenizer.Fingerprint(), digests})
	return fmt.Sprintf("%x", sha256.Sum256(described)), err
}

func (c *Checkpoint) taggerShapes() map[string][]int {
	shapes := c.Config.Shapes()
	maps.Copy(shapes, c.Head.Shapes(c.Config.Hidden, len(c.Labels)))
	return shapes
}

func (c *Checkpoint) read(shapes map[string][]int) (graphs.Tensors, error) {
	weights := graphs.Tensors{}
	err := c.visit(shapes, func(name string, view safetensors.TensorView) (err error) {
		weights[name], err = toFloat32(view)
		return err
	})
	return weights, err
}

// visit calls use on each wanted weight. One that is missing or has another shape is an error.
func (c *Checkpoint) visit(wanted map[string][]int, use func(string, safetensors.TensorView) error) error {
	files, err := hub.WeightFiles(c.Snapshot.Dir)
	if err != nil {
		return fmt.Errorf("%s: %w", c.Name, err)
	}
	missing := maps.Clone(wanted)
	for _, file := range files {
		err := visitFile(c.path(file), func(stored string, view safetensors.TensorView) error {
			name := c.canonicalName(stored)
			shape, ok := missing[name]
			if !ok {
				return nil // a pooler, a language-model head or a buffer
			}
			if !slices.Equal(dimsOf(view), shape) {
				return fmt.Errorf("its shape is %v, but %s implies %v", view.Shape(), configFile, shape)
			}
			delete(missing, name)
			return use(name, view)
		})
		if err != nil {
			return err
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("%s lacks %d of the weights that %s implies, such as %s",
			c.Name, len(missing), configFile, slices.Min(slices.Collect(maps.Keys(missing))))
	}
	return nil
}

var oldNames = strings.NewReplacer("LayerNorm.gamma", "LayerNorm.weight", "LayerNorm.beta", "LayerNorm.bias")

func (c *Checkpoint) canonicalName(stored string) string {
	return oldNames.Replace(strings.TrimPrefix(stored, c.Config.Family().Prefix))
}
