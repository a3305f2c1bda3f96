package onnxfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/polyview/polyview/graphs"
)

// ErrNoHead means that none of a graph's outputs scores labels for each piece.
var ErrNoHead = errors.New("no output has the shape [batch, sequence, labels]")

const (
	float64Type, bfloat16Type graphs.Type = 11, 16

	widestStates = 1 << 15
	// longestDetour bounds the nodes between the classifier's product and the logits, or its weight.
	longestDetour = 10
)

func (v value) isPerPiece() bool {
	return v.mayHaveRank(3) && slices.Contains([]graphs.Type{graphs.Float32, graphs.Float16, float64Type, bfloat16Type}, v.kind)
}

func (v value) isHiddenState() bool {
	return strings.Contains(v.name, "hidden_state") || v.name == "token_embeddings"
}

// findLogits takes the output of that name, or else the first that fits. Probabilities lead back to their logits.
func (g *Graph) findLogits(labels int) (string, error) {
	at := slices.IndexFunc(g.outputs, func(v value) bool { return v.name == "logits" })
	for _, width := range []int{labels, 0} {
		if at < 0 {
			at = slices.IndexFunc(g.outputs, func(v value) bool { return v.isPerPiece() && !v.isHiddenState() && v.width() == width })
		}
	}
	if at < 0 || labels == 0 || !g.outputs[at].isPerPiece() {
		return "", ErrNoHead
	}
	logits := g.outputs[at]
	if width := logits.width(); width != 0 && width != labels {
		return "", wrongWidth(width, labels)
	}
	if last := g.producers[logits.name]; last != nil && last.op == "Softmax" {
		return last.inputs[0], nil
	}
	return logits.name, nil
}

func wrongWidth(width, labels int) error {
	return fmt.Errorf("it gives %d scores for each piece, but config.json has %d labels; use the config.json of the model that was exported", width, labels)
}

// findStates returns the classifier's input, or else the last output of hidden states, or else the logits.
// hidden is the width of hidden states according to the configuration, or zero.
func (g *Graph) findStates(logits string, labels, hidden int) (name string, width int) {
	plausible := func(width int) bool { return width > 0 && width <= widestStates }
	if products := g.productsBefore(logits, longestDetour, map[*node]bool{}); len(products) == 1 {
		if name, width := g.classifierInput(products[0], labels); plausible(width) {
			return name, width
		}
	}
	name, width = logits, labels
	for _, output := range g.outputs {
		own := output.width()
		if own == 0 {
			own = hidden
		}
		if output.isHiddenState() && output.isPerPiece() && plausible(own) && name != "last_hidden_state" {
			name, width = output.name, own
		}
	}
	return name, width
}

// productsBefore finds the matrix products that give a value by way of a bias, a scale or a change of form.
func (g *Graph) productsBefore(name string, steps int, seen map[*node]bool) (products []*node) {
	n := g.producers[name]
	if n == nil || steps == 0 || seen[n] {
		return nil
	}
	seen[n] = true
	switch n.op {
	case "MatMul", "Gemm", "FusedMatMul", "MatMulInteger", "MatMulIntegerToFloat", "DynamicQuantizeMatMul", "MatMulNBits":
		return []*node{n}
	case "Add", "Mul":
		for _, input := range n.inputs {
			products = append(products, g.productsBefore(input, steps-1, seen)...)
		}
	case "Identity", "Cast", "Reshape", "Dropout", "QuantizeLinear", "DequantizeLinear", "LogSoftmax":
		return g.productsBefore(n.inputs[0], steps-1, seen)
	}
	return products
}

// classifierInput returns what a product multiplies by a constant [width, labels]. The width is zero if it is no such product.
func (g *Graph) classifierInput(product *node, labels int) (name string, width int) {
	if len(product.inputs) < 2 || product.settings["transA"] != 0 {
		return "", 0
	}
	name, weight := product.inputs[0], g.constantShape(product.inputs[1], product.settings["transB"] != 0)
	if product.op == "MatMulNBits" {
		weight = []int{product.settings["K"], product.settings["N"]}
	}
	if strings.HasPrefix(product.op, "MatMulInteger") {
		rounding := g.producers[name]
		if rounding == nil || rounding.op != "DynamicQuantizeLinear" {
			return "", 0
		}
		name = rounding.inputs[0]
	}
	if len(weight) != 2 || weight[1] != labels {
		return "", 0
	}
	return name, weight[0]
}

// constantShape returns the shape of a matrix that is a constant but for its type or order, or else nil.
func (g *Graph) constantShape(name string, transposed bool) []int {
	for range longestDetour {
		if shape := g.constants[name]; len(shape) == 2 && transposed {
			return []int{shape[1], shape[0]}
		} else if shape != nil {
			return shape
		}
		n := g.producers[name]
		if n == nil || !slices.Contains([]string{"Identity", "Cast", "DequantizeLinear", "Transpose"}, n.op) {
			break
		}
		name, transposed = n.inputs[0], transposed != (n.op == "Transpose")
	}
	return nil
}
