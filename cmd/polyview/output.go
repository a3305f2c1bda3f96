package main

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/runtime/scratch"
)

// writeOutput replaces the file at path only once write has succeeded, and never if it may hold a person's labels.
// A name that ends in .gz is compressed.
func writeOutput(ctx context.Context, path string, by maker, write func(io.Writer) error) error {
	if strings.HasSuffix(path, ".gz") {
		write = compressed(write)
	}
	existing, err := statOr(os.Stdout, path)
	descriptor, isOpen := descriptorAt(path)
	switch {
	case path == "-" || isOpen && descriptor == unix.Stdout:
		return by.stamping(os.Stdout, write)
	case isOpen:
		return writeToDescriptor(descriptor, path, write)
	case err != nil:
		return replace(path, by, write)
	case !existing.Mode().IsRegular():
		return writeToDevice(path, write)
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	return replace(target, by, by.protecting(ctx, path, existing, write))
}

// checkNotInput refuses to write over a file that is being read, or at its end.
func checkNotInput(path string, inputPaths ...string) error {
	existing, err := statOr(os.Stdout, path)
	isFile := err == nil && existing.Mode().IsRegular()
	for _, inputPath := range inputPaths {
		if input, err := statOr(os.Stdin, inputPath); isFile && err == nil && os.SameFile(input, existing) {
			return usagef("the output is the input %s, which would be lost; write to another file", inputPath)
		}
	}
	return nil
}

// checkOutputName refuses a name such as out.parquet before any work is done.
func checkOutputName(format, path string) error {
	if err := corpus.CheckOutputName(format, uncompressedName(path)); err != nil {
		return usagef("%v", err)
	}
	return nil
}

// uncompressedName is the one whose extension tells the format.
func uncompressedName(path string) string { return strings.TrimSuffix(path, ".gz") }

// isReadAsWritten reports whether someone may be waiting for each line of the output.
func isReadAsWritten(path string) bool {
	_, isOpen := descriptorAt(path)
	existing, err := os.Stat(path)
	return path == "-" || isOpen || err == nil && !existing.Mode().IsRegular()
}

// statOr takes - for a standard stream.
func statOr(standard *os.File, path string) (os.FileInfo, error) {
	if path == "-" {
		return standard.Stat()
	}
	return os.Stat(path)
}

// descriptorAt follows a name such as /dev/stdout to the open file that it stands for.
func descriptorAt(path string) (descriptor int, found bool) {
	const mostLinks = 40
	descriptors, _ := filepath.EvalSymlinks("/dev/fd")
	for range mostLinks {
		dir, err := filepath.EvalSymlinks(filepath.Dir(path))
		if err == nil && dir == descriptors {
			descriptor, err = strconv.Atoi(filepath.Base(path))
			return descriptor, err == nil
		}
		path, err = os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
	}
	return 0, false
}

// writeToDescriptor writes where the shell's redirection says: after >>, at the end.
func writeToDescriptor(descriptor int, path string, write func(io.Writer) error) error {
	copied, err := unix.Dup(descriptor)
	if err != nil {
		return fmt.Errorf("can't write %s: %w", path, err)
	}
	file := os.NewFile(uintptr(copied), path)
	return errors.Join(write(file), file.Close())
}

// writeToDevice serves pipes and /dev/null, which must not be replaced.
func writeToDevice(path string, write func(io.Writer) error) error {
	device, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(write(device), device.Close())
}

func replace(path string, by maker, write func(io.Writer) error) error {
	began := false
	err := scratch.In(filepath.Dir(path), func(dir string) error {
		file, err := renameio.NewPendingFile(path, renameio.WithTempDir(dir), renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
		if err != nil {
			return err
		}
		defer func() { _ = file.Cleanup() }()
		began = true
		if err := by.stamping(file.File, write); err != nil {
			return err
		}
		return file.CloseAtomicallyReplace()
	})
	if failure, found := errors.AsType[*os.PathError](err); found && !began {
		return fmt.Errorf("can't write %s: %w", path, failure.Err)
	}
	return err
}

func compressed(write func(io.Writer) error) func(io.Writer) error {
	return func(w io.Writer) error {
		zipped := gzip.NewWriter(w)
		return errors.Join(write(zipped), zipped.Close())
	}
}
