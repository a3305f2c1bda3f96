package main

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
)

// writeOutput replaces the file at path only once write has succeeded. A name that ends in .gz is compressed.
func writeOutput(path, inputPath string, write func(io.Writer) error) error {
	if path == "-" {
		return write(os.Stdout)
	}
	if strings.HasSuffix(path, ".gz") {
		write = compressed(write)
	}
	if existing, err := os.Stat(path); err == nil {
		if !existing.Mode().IsRegular() {
			return writeToDevice(path, write)
		}
		input, err := os.Stat(inputPath)
		if inputPath == "-" {
			input, err = os.Stdin.Stat()
		}
		if err == nil && os.SameFile(input, existing) {
			return usagef("--output is the input file, whose own tags would be lost; write to another file")
		}
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
	}
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)),
		renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if err != nil {
		return fmt.Errorf("can't write %s: %w", path, errors.Unwrap(err))
	}
	defer func() { _ = file.Cleanup() }()
	if err := write(file); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}

// writeToDevice serves pipes and /dev/null, which must not be replaced.
func writeToDevice(path string, write func(io.Writer) error) error {
	device, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(write(device), device.Close())
}

func compressed(write func(io.Writer) error) func(io.Writer) error {
	return func(w io.Writer) error {
		zipped := gzip.NewWriter(w)
		return errors.Join(write(zipped), zipped.Close())
	}
}
