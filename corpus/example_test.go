package corpus_test

import (
	"fmt"
	"log"

	"github.com/polyview/polyview/corpus"
)

func ExampleReadLabeled() {
	c, err := corpus.ReadLabeled(corpus.File{Path: "testdata/iob1.txt"}, corpus.NER)
	if err != nil {
		log.Fatal(err)
	}
	sentence := c.Sentences[0]
	fmt.Println(sentence.Tags)
	for _, span := range corpus.Spans(sentence.Tags) {
		fmt.Println(span.Type, sentence.Words[span.Start:span.End])
	}
	// Output:
	// [B-PER I-PER O B-LOC]
	// PER [Ana Ruiz]
	// LOC [Lima]
}
