// Command pieces prints the piece ids that polyview gives to words, for comparison with transformers.
//
//	pieces [-save FOLDER] MODEL_FOLDER < words.json > ids.json
//
// The input is a JSON list of words, and the output has their "ids", and the start and end
// tokens as "ends".
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"github.com/polyview/polyview/corpus/subword"
)

func main() {
	saveTo := flag.String("save", "", "also save the tokenizer in this `folder`")
	flag.Parse()
	if err := run(flag.Args(), *saveTo); err != nil {
		fmt.Fprintln(os.Stderr, "pieces:", err)
		os.Exit(1)
	}
}

func run(args []string, saveTo string) error {
	if len(args) != 1 {
		return errors.New("usage: pieces [-save FOLDER] MODEL_FOLDER < words.json")
	}
	tokenizer, err := subword.Load(args[0])
	if err != nil {
		return err
	}
	if saveTo != "" {
		if err := save(tokenizer, saveTo); err != nil {
			return err
		}
	}
	var words []string
	if err := json.NewDecoder(os.Stdin).Decode(&words); err != nil {
		return fmt.Errorf("reading the words: %w", err)
	}
	ids := make([][]int32, len(words))
	for i, word := range words {
		ids[i] = append([]int32{}, tokenizer.Pieces(word)...) // [] rather than null
	}
	return json.NewEncoder(os.Stdout).Encode(map[string]any{"ids": ids, "ends": []int32{tokenizer.Start(), tokenizer.End()}})
}

// save writes the tokenizer's files and checks that they load as the same tokenizer.
func save(tokenizer *subword.Tokenizer, dir string) error {
	for name, data := range tokenizer.Files() {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o644); err != nil {
			return err
		}
	}
	reloaded, err := subword.Load(dir)
	if err != nil {
		return err
	}
	if reloaded.Fingerprint() != tokenizer.Fingerprint() {
		return errors.New("saving changed the fingerprint")
	}
	return nil
}
