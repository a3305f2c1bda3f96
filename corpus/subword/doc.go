// Package subword turns words into a model's pieces, sentences into windows that fit
// its positions, and windows into batches without padding.
package subword
