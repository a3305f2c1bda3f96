package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator"
)

// filesUnder replaces each folder by the files in and below it, in order, but for hidden ones.
func filesUnder(paths []string, notify func(string)) (files []string, err error) {
	for _, path := range paths {
		found := []string{path}
		if info, err := os.Stat(path); path != "-" && err == nil && info.IsDir() {
			found = filesInFolder(path, notify)
		}
		if len(found) == 0 {
			return nil, fmt.Errorf("the folder %s has no files", path)
		}
		files = append(files, found...)
	}
	return files, nil
}

// filesInFolder lists what it can't look into as a file, whose reader then gives the cause.
func filesInFolder(folder string, notify func(string)) (files []string) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return []string{folder}
	}
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		switch target, err := os.Stat(path); {
		case strings.HasPrefix(entry.Name(), "."):
		case entry.IsDir():
			files = append(files, filesInFolder(path, notify)...)
		case err != nil || target.Mode().IsRegular():
			files = append(files, path)
		case target.IsDir(): // which may lead back here
			notify(path + " is a link to a folder, and is left out; to read it, give it as an --input of its own")
		default: // which may never end
			notify(path + " is a pipe, a socket or a device, and is left out")
		}
	}
	return files
}

// readAsText settles the format of the .txt files that came from folders. Among many, some would look like columns by chance.
func readAsText(files []corpus.File, named []string) {
	named = slices.Sorted(slices.Values(named))
	for i, file := range files {
		if _, isNamed := slices.BinarySearch(named, file.Path); !isNamed && file.HasExtension(".txt") && file.Format == "" && file.Columns == "" {
			files[i].Format = corpus.FormatText
		}
	}
}

// keepingPartial sets the error of unread documents aside, so that the output of the others is kept.
func keepingPartial(unread *error, write func(io.Writer) error) func(io.Writer) error {
	return func(w io.Writer) error {
		err := write(w)
		if _, isPartial := errors.AsType[orchestrator.UnreadError](err); isPartial {
			*unread, err = err, nil
		}
		return err
	}
}
