package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
)

// AdapterConfigFile marks a folder that holds one of PEFT's adapters.
const AdapterConfigFile = "adapter_config.json"

var (
	adapterWeightFiles  = []string{"adapter_model.safetensors", "adapter_model.bin"}
	errNoAdapterWeights = fmt.Errorf("it has %s but no %s; use a whole copy of the adapter", AdapterConfigFile, adapterWeightFiles[0])
)

// AdapterWeights returns the path of the weights of the adapter in dir.
func AdapterWeights(dir string) (string, error) {
	folder := gatherer{dir: dir}
	at := slices.IndexFunc(adapterWeightFiles, folder.obtain)
	if at < 0 {
		return "", errNoAdapterWeights
	}
	return filepath.Join(dir, adapterWeightFiles[at]), nil
}

// gatherAdapter leaves out any other weights: transformers applies an adapter from the hub to the base that it names.
func (g *gatherer) gatherAdapter() error {
	g.obtainTokenizer()
	if !slices.ContainsFunc(adapterWeightFiles, g.obtain) {
		return cmp.Or(g.err, errNoAdapterWeights)
	}
	return nil
}

// findBase returns the folder of the model that the snapshot's adapter changes, or "" if it has no adapter.
func findBase(ctx context.Context, snapshot Snapshot, progress Progress) (string, error) {
	folder := gatherer{dir: snapshot.Dir}
	if !folder.obtain(AdapterConfigFile) {
		return "", nil
	}
	if snapshot.Name == "" && folder.obtain(configFile) && len(folder.weightFiles()) > 0 {
		return snapshot.Dir, nil
	}
	var adapter struct {
		Base     string `json:"base_model_name_or_path"`
		Revision string `json:"revision"`
	}
	if err := folder.readJSON(AdapterConfigFile, &adapter); err != nil {
		return "", fmt.Errorf("%s: %w", AdapterConfigFile, err)
	}
	if adapter.Base == "" {
		return "", errors.New(AdapterConfigFile + " names no base model; set base_model_name_or_path there")
	}
	if adapter.Revision != "" && !isFile(filepath.Join(adapter.Base, configFile)) {
		adapter.Base += "@" + adapter.Revision
	}
	base, err := resolveAlone(ctx, adapter.Base, progress)
	if err != nil {
		return "", fmt.Errorf("the base_model_name_or_path in its %s: %w", AdapterConfigFile, err)
	}
	if isFile(filepath.Join(base.Dir, AdapterConfigFile)) {
		return "", fmt.Errorf("its base %s has an adapter too; merge that one with PEFT's merge_and_unload first", adapter.Base)
	}
	return base.Dir, nil
}
