package subword

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
)

// largestFile is several times the largest published tokenizer.
const largestFile = 128 << 20

var errDamaged = errors.New("the file is damaged, so download or copy it again")

func readFile(folder fs.FS, name string) ([]byte, error) {
	info, err := fs.Stat(folder, name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > largestFile {
		return nil, damaged(name, fmt.Errorf("it is not a file of at most %d MB", largestFile>>20))
	}
	data, err := fs.ReadFile(folder, name)
	if bytes.HasPrefix(data, []byte("version https://git-lfs")) {
		return nil, fmt.Errorf("%s is a Git LFS pointer; run `git lfs pull` in its folder", name)
	}
	return data, err
}

// readOptionalJSON decodes a file into each target, and leaves them alone if it is missing.
func readOptionalJSON(folder fs.FS, name string, targets ...any) error {
	data, err := readFile(folder, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	for _, target := range targets {
		if err := json.Unmarshal(data, target); err != nil {
			return damaged(name, err)
		}
	}
	return nil
}

func damaged(name string, cause error) error {
	return fmt.Errorf("%s: %w; %w", name, cause, errDamaged)
}
