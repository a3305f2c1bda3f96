package eval_test

import (
	"fmt"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval"
)

func ExampleScore() {
	gold := [][]string{{"B-PER", "I-PER", "O", "B-LOC"}}
	predicted := [][]string{{"B-PER", "O", "O", "B-LOC"}}
	fmt.Println(eval.Score(corpus.NER, gold, predicted))
	// Output:
	// 1 sentence, 4 words
	// type     precision  recall      F1    gold  predicted
	// LOC         100.00  100.00  100.00       1          1
	// PER           0.00    0.00    0.00       1          1
	// overall      50.00   50.00   50.00       2          2
}
