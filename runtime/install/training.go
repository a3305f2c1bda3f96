package install

import (
	"bytes"
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"strings"
)

// The training API's last release comes only inside a Python module, which exports one symbol.
const (
	// TrainingVersion is that release.
	TrainingVersion = "1.19.2"
	// TrainingSymbol is what the module exports.
	TrainingSymbol = "PyInit_onnxruntime_pybind11_state"
	// TrainingAPIOffset leads from that symbol to the module's OrtApiBase, the table that it hands to libraries
	// of custom operators. It holds for the pinned file alone, whose hash is checked before each load.
	TrainingAPIOffset = 0x1027f70

	trainingPlatform = "linux/amd64"
)

var trainingBuild = func() build {
	module := pinnedFile{"onnxruntime_pybind11_state.cpython-311-x86_64-linux-gnu.so", 21234368, "0c3e6acc4e0a82bda2d5b53abf85a2ead5a881ca7df1cc6512526ef4a29104a8"}
	pinned := microsoftWheel("onnxruntime-training-cpu", TrainingVersion, "manylinux_2_28_x86_64",
		"9b3cde497eb76af75ecae2eb2a4e3a8b2477da0b833315a3d5e2c63f0dc8d5d6", module)
	pinned.python, pinned.adapt = "3.11", makePythonOptional
	return build{title: "the training API", folder: "onnxruntime-training-" + TrainingVersion, footprint: "21 MB on disk", wheels: []wheel{pinned}}
}()

// FetchTrainingModule sees to it that TrainingModule succeeds. If notify is not nil, it is told of the download.
func FetchTrainingModule(ctx context.Context, notify func(string)) error {
	if platform != trainingPlatform {
		return fmt.Errorf("there is no training API to fetch for %s", platform)
	}
	if _, err := trainingBuild.obtain(ctx, notify); err != nil {
		return fmt.Errorf("the training API could not be fetched, which takes pip and a network: %w", err)
	}
	return nil
}

// TrainingModule returns the path of Microsoft's module with the training API, once it has matched its hash.
func TrainingModule() (string, error) {
	path, whole, err := trainingBuild.find()
	if err == nil && !whole {
		err = errors.New("its library is not installed; run `polyview setup --engine ort-training`")
	}
	return path, err
}

// makePythonOptional marks the module's references to the interpreter as weak, so that it loads
// without one. The C API uses none of them. No code moves: one byte of each symbol's entry changes.
func makePythonOptional(path string) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	module, err := elf.NewFile(bytes.NewReader(content))
	if err != nil {
		return err
	}
	symbols, err := module.DynamicSymbols()
	if err != nil {
		return err
	}
	const infoOffset = 4 // within an entry
	// DynamicSymbols leaves out the first entry, which is empty.
	entries := content[module.SectionByType(elf.SHT_DYNSYM).Offset+elf.Sym64Size:]
	for i, symbol := range symbols {
		if symbol.Section == elf.SHN_UNDEF && strings.HasPrefix(strings.TrimPrefix(symbol.Name, "_"), "Py") {
			entries[i*elf.Sym64Size+infoOffset] = elf.ST_INFO(elf.STB_WEAK, elf.ST_TYPE(symbol.Info))
		}
	}
	return os.WriteFile(path, content, 0o644)
}
