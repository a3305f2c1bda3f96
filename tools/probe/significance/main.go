// Significance tests pairs of score lists, given as JSON on standard input, for almost stochastic order.
package main

import (
	"encoding/json"
	"log"
	"os"

	"github.com/polyview/polyview/eval"
)

func main() {
	var pairs []struct {
		A, B        []float64
		Comparisons int
	}
	if err := json.NewDecoder(os.Stdin).Decode(&pairs); err != nil {
		log.Fatal(err)
	}
	orders := make([]eval.Order, len(pairs))
	for i, pair := range pairs {
		orders[i] = eval.AlmostStochasticOrder(pair.A, pair.B, pair.Comparisons)
	}
	if err := json.NewEncoder(os.Stdout).Encode(orders); err != nil {
		log.Fatal(err)
	}
}
