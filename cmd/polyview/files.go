package main

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator"
)

func corpusFlags() []cli.Flag {
	return []cli.Flag{
		listFlag("format", "read files as `[GLOB=]FORMAT`: conllu, columns, csv, xlsx, jsonl, label-studio, parquet, inline, text, sentences, paragraphs or tokens (default: by content)"),
		listFlag("columns", "find words and tags in `[GLOB=]WORD,TAG`: numbers from 1, header names or JSON keys (default: by content)"),
		listFlag("encoding", "decode files as `[GLOB=]NAME`, such as latin1 (default: UTF-8)"),
		listFlag("tag-names", "read the tags 0, 1, 2… of JSON Lines as `[GLOB=]O,B-PER,I-PER…`"),
	}
}

func filesAt(paths []string) []corpus.File {
	files := make([]corpus.File, len(paths))
	for i, path := range paths {
		files[i].Path = path
	}
	return files
}

func pointers(files []corpus.File) []*corpus.File {
	all := make([]*corpus.File, len(files))
	for i := range files {
		all[i] = &files[i]
	}
	return all
}

// applyCorpusFlags sets how each file is read. A value without a glob is for commands that
// read one corpus, so that it can't garble a second; with oneCorpus, the files count as one.
func applyCorpusFlags(c *cli.Context, oneCorpus bool, files ...*corpus.File) error {
	files = slices.DeleteFunc(files, func(file *corpus.File) bool { return file.Path == "" })
	if piped := slices.DeleteFunc(slices.Clone(files), func(file *corpus.File) bool { return file.Path != "-" }); len(piped) > 1 {
		return usagef("only one file can be standard input")
	}
	for _, flag := range []string{"format", "columns", "encoding", "tag-names"} {
		for _, setting := range c.StringSlice(flag) {
			glob, value := "*", setting
			if at := strings.LastIndex(setting, "="); at >= 0 {
				glob, value = setting[:at], setting[at+1:]
			} else if len(files) > 1 && !oneCorpus {
				return usagef("several files are read, so say which --%s is for: --%[1]s '%s=%s', or '*=%[3]s' for all", flag, files[0].Path, value)
			}
			matched := false
			for _, file := range files {
				if matches(glob, file.Path) {
					*map[string]*string{"format": &file.Format, "columns": &file.Columns, "encoding": &file.Encoding, "tag-names": &file.TagNames}[flag] = value
					matched = true
				}
			}
			if !matched && len(files) > 0 {
				return usagef("--%s %s matches none of the files", flag, setting)
			}
		}
	}
	for _, file := range files {
		file.Untouched = bySelect.made(file.Path)
	}
	return confirmReviewed(c.StringSlice("reviewed"), files)
}

// reviewedFlag is for the commands that take labels for gold.
func reviewedFlag() cli.Flag {
	return listFlag("reviewed", "confirm that a person has checked this `FILE`, although its labels seem to be a model's")
}

func confirmReviewed(globs []string, files []*corpus.File) error {
	for _, glob := range globs {
		if !slices.ContainsFunc(files, func(file *corpus.File) bool { return matches(glob, file.Path) }) {
			return usagef("--reviewed %s matches none of the files", glob)
		}
		for _, file := range files {
			file.Reviewed = file.Reviewed || matches(glob, file.Path)
		}
	}
	return nil
}

// matches tries the glob on the path and on each of its endings, so that es/*.txt matches data/es/dev.txt.
func matches(glob, path string) bool {
	glob, path = filepath.Clean(glob), filepath.Clean(path)
	for more := true; more; _, path, more = strings.Cut(path, string(filepath.Separator)) {
		if matched, _ := filepath.Match(glob, path); matched || glob == path { // a malformed glob matches nothing
			return true
		}
	}
	return false
}

// splittingFlags are those of every command that reads raw text. keptWhole reads the second.
func splittingFlags(splitter *orchestrator.Splitter) []cli.Flag {
	return []cli.Flag{
		textFlag("split-like", &splitter.SplitLike.Path, "split raw text as the words in `FILE` are split"),
		listFlag("keep-whole", "never split these `WORDS` of raw text, separated by spaces"),
	}
}

func keptWhole(c *cli.Context) []string {
	return strings.Fields(strings.Join(c.StringSlice("keep-whole"), " "))
}
