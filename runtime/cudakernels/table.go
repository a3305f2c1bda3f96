package cudakernels

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"sync"
)

//go:embed kernels.txt
var tableText string

type table struct {
	opset   int
	kernels map[string][]kernel // by operator
}

// kernel is a line of the table. A parameter is an element type or a type variable.
type kernel struct {
	inputs, outputs []string
	allowed         map[string][]string // by type variable
}

var loadTable = sync.OnceValue(func() table {
	t := table{kernels: map[string][]kernel{}}
	for line := range strings.Lines(tableText) {
		switch fields := strings.Fields(line); fields[0] {
		case "#":
		case "opset":
			t.opset, _ = strconv.Atoi(fields[1]) // 0 matches no model
		default:
			k := kernel{strings.Split(fields[1], ","), strings.Split(fields[2], ","), map[string][]string{}}
			for _, constraint := range fields[3:] {
				variable, types, _ := strings.Cut(constraint, "=")
				k.allowed[variable] = strings.Split(types, ",")
			}
			t.kernels[fields[0]] = append(t.kernels[fields[0]], k)
		}
	}
	return t
})

func (k kernel) accepts(inputs, outputs []string) bool {
	bound := map[string]string{}
	return k.bind(k.inputs, inputs, bound) && k.bind(k.outputs, outputs, bound)
}

// bind matches types to parameters. A type variable stands for one type throughout a node.
func (k kernel) bind(parameters, types []string, bound map[string]string) bool {
	for i, given := range types {
		if given == "" {
			continue
		}
		parameter, repeats := strings.CutSuffix(parameters[min(i, len(parameters)-1)], "*")
		if i >= len(parameters) && !repeats {
			return false
		}
		if parameter != given && !slices.Contains(k.allowed[parameter], given) {
			return false
		}
		if earlier, ok := bound[parameter]; ok && earlier != given {
			return false
		}
		bound[parameter] = given
	}
	return true
}
