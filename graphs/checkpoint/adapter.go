package checkpoint

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/nlpodyssey/safetensors"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint/hub"
	"github.com/polyview/polyview/graphs/task"
)

const mergeInstead = "merge it in Python with PEFT's merge_and_unload, and give the folder that you save it to"

// adapter is a LoRA adapter. Its weights are merged into the base's as those are read.
type adapter struct {
	base     *Checkpoint
	replaced graphs.Tensors      // whole weights, by our names
	changes  map[string]*lowRank // by the name of the weight that each is added to
}

type adapterConfig struct {
	Type       string  `json:"peft_type"`
	Task       string  `json:"task_type"`
	Alpha      float64 `json:"lora_alpha"`
	Stabilized bool    `json:"use_rslora"`
	Start      any     `json:"init_lora_weights"`
}

var (
	// variants are the settings with which an adapter is more than a sum of low rank.
	variants = strings.Fields(`use_dora use_qalora use_bdlora lora_bias alpha_pattern layer_replication target_parameters
		trainable_token_indices alora_invocation_tokens arrow_config kasa_config`)
	unset = []string{"", "null", "false", "{}", "[]"}
	// plainStarts leave the base as it is. PiSSA and its like subtract from it.
	plainStarts = []string{"true", "false", "gaussian", "eva", "orthogonal"}

	factorName = regexp.MustCompile(`^(.+)\.lora_(embedding_)?([AB])(\.weight)?$`)
	// wrappers are the steps that PEFT puts into a weight's name.
	wrappers = strings.NewReplacer("base_model.model.", "", ".base_layer.", ".", ".modules_to_save.", ".")
	// inTagger tells our layers from a pooler or a language-model head.
	inTagger = regexp.MustCompile(`(^|\.)(embeddings|encoder|transformer)[._]|^classifier\.(lora_|weight|bias)`)
)

func readAdapterConfig(path string) (adapterConfig, error) {
	config := adapterConfig{Alpha: 8, Start: true}
	var settings map[string]json.RawMessage
	content, err := os.ReadFile(path)
	if err != nil {
		return config, err
	}
	for _, into := range []any{&config, &settings} {
		if err := json.Unmarshal(content, into); err != nil {
			return config, err
		}
	}
	if config.Type != "LORA" {
		return config, fmt.Errorf("its peft_type is %q, and polyview merges only LORA; %s", config.Type, mergeInstead)
	}
	if !slices.Contains(plainStarts, fmt.Sprint(config.Start)) {
		return config, fmt.Errorf("polyview does not merge init_lora_weights %v; %s", config.Start, mergeInstead)
	}
	for _, key := range variants {
		if !slices.Contains(unset, string(settings[key])) {
			return config, fmt.Errorf("polyview does not merge %s; %s", key, mergeInstead)
		}
	}
	return config, nil
}

// openAdapter reads the adapter whole, since it is small, and lets it decide the head.
func (c *Checkpoint) openAdapter() error {
	config, err := readAdapterConfig(c.path(hub.AdapterConfigFile))
	if err != nil {
		return err
	}
	path, err := hub.AdapterWeights(c.Snapshot.Dir)
	if err != nil {
		return err
	}
	tensors, err := ReadTensors(path)
	if err != nil {
		return err
	}
	base := *c
	base.Snapshot = hub.Snapshot{Dir: c.Snapshot.BaseDir}
	c.adapter = &adapter{base: &base, replaced: graphs.Tensors{}, changes: map[string]*lowRank{}}
	if err := c.adapter.sort(tensors, config); err != nil {
		return err
	}
	head := c.adapter.replaced[task.HeadWeight]
	switch {
	case config.Task != "" && config.Task != "TOKEN_CLS":
		c.class = config.Task // which is no tagger's
	case len(head.Dims) == 2:
		if config.Task != "" {
			c.class = classEndings[task.Tagger]
		}
		if len(c.Labels) != head.Dims[0] { // An adapter keeps no names of labels.
			c.Labels = unnamed(min(head.Dims[0], mostUnnamedLabels))
		}
	}
	return nil
}

// sort gives each tensor its part. One that belongs to the tagger and has no part is an error.
func (a *adapter) sort(tensors graphs.Tensors, config adapterConfig) error {
	family, ours := a.base.Config.Family(), map[string]string{}
	for name := range a.base.taggerShapes() {
		ours[family.StoredName(name)] = name
	}
	for _, key := range slices.Sorted(maps.Keys(tensors)) {
		stored := strings.TrimPrefix(wrappers.Replace(key), family.Prefix)
		parts := factorName.FindStringSubmatch(stored)
		switch {
		case ours[stored] != "":
			a.replaced[ours[stored]] = tensors[key]
		case parts != nil && ours[parts[1]+".weight"] != "":
			name := ours[parts[1]+".weight"]
			if a.changes[name] == nil {
				a.changes[name] = &lowRank{ofEmbedding: parts[2] != "", config: config}
			}
			a.changes[name].factors[strings.Index("AB", parts[3])] = tensors[key]
		case inTagger.MatchString(stored):
			return fmt.Errorf("its weight %s has no place in the base model; check base_model_name_or_path, or %s", key, mergeInstead)
		}
	}
	if len(a.replaced)+len(a.changes) == 0 {
		return fmt.Errorf("none of its weights has a place in the base model; check base_model_name_or_path, or %s", mergeInstead)
	}
	return nil
}

func (config adapterConfig) scale(rank int) float32 {
	if config.Stabilized {
		return float32(config.Alpha / math.Sqrt(float64(rank)))
	}
	return float32(config.Alpha / float64(rank))
}

// visit is Checkpoint.visit for the merged model.
func (a *adapter) visit(wanted map[string][]int, use func(string, safetensors.View) error) error {
	useChanged := func(name string, view safetensors.View) error {
		change := a.changes[name]
		if change == nil {
			return use(name, view)
		}
		if !change.fits(wanted[name]) {
			return fmt.Errorf("the adapter's factors for %s don't fit its shape %v; check base_model_name_or_path", name, wanted[name])
		}
		return use(name, mergedView{view, change})
	}
	ofBase := maps.Clone(wanted)
	for name, tensor := range a.replaced {
		if wanted[name] == nil {
			continue
		}
		if !slices.Equal(tensor.Dims, wanted[name]) {
			return fmt.Errorf("%s: the adapter's %s has the shape %v, but %s implies %v", a.base.Name, name, tensor.Dims, configFile, wanted[name])
		}
		delete(ofBase, name)
		view, err := viewOf(tensor)
		if err != nil {
			return err
		}
		if err := useChanged(name, view); err != nil {
			return err
		}
	}
	return a.base.visit(ofBase, useChanged)
}
