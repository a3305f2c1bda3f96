// Gen writes the loops in assembly, for each instruction set, into the current folder.
package main

import (
	"bytes"
	"fmt"
	"go/format"
	"log"
	"os"
	"reflect"
	"strings"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"

	"github.com/polyview/polyview/runtime/kernels/internal/loops"
)

// target is an instruction set.
type target struct {
	name string
	loops.Layout
}

// A set comes after the one whose float32 loops it shares.
var targets = []target{
	{"avx2", loops.Layout{Lanes: 8, Narrow: true}},
	{"avxvnni", loops.Layout{Lanes: 8}},
	{"avx512", loops.Layout{Lanes: 16}},
}

// loop writes one field of loops.Set, whose type gives the parameters' types.
type loop struct {
	field, parameters string
	write             func(*writer)
	// ownForVNNI marks a loop that differs between the sets of one width.
	ownForVNNI bool
}

var all = []loop{
	{"Add", "y a b", add, false},
	{"Multiply", "y a b", multiply, false},
	{"Gelu", "y x", gelu, false},
	{"GeluGradient", "forX x grad", geluGradient, false},
	{"Sum", "x", sum, false},
	{"Squares", "x mean", squares, false},
	{"Normalize", "y x gain bias mean inverse", normalize, false},
	{"NormShares", "forGain forBias x grad gain mean inverse", normShares, false},
	{"NormGradient", "forX x grad gain mean inverse level slope", normGradient, false},
	{"AdamW", "weight first second gradient clip stepSize epsilon kept beta1 beta2", adamW, false},
	{"PairedAdamW", "weight moments gradient clip stepSize epsilon kept beta1 beta2", pairedAdamW, false},
	{"CopyRows", "to toStride from fromStride rows width", copyRows, false},
	{"Transpose", "to toStride from fromStride", transpose, false},
	{"FloatTile", "c cStride a aDown aAcross b bStride width depth adding", floatTile, false},
	{"Softmax", "p rows scale", softmax, false},
	{"SoftmaxGradient", "d p rows scale", softmaxGradient, false},
	{"Rotate", "y x", rotate, false},
	{"MeasureRow", "x partner", measureRow, true},
	{"RoundRow", "to x inverse flip", roundRow, false},
	{"MeasureColumns", "statistics x stride width partner", measureColumns, true},
	{"RoundColumns", "to panelSize x stride inverses flip", roundColumns, false},
	{"Offsets", "offsets panel", offsets, true},
	{"Int8Tiles", "result stride left right offsets leftScales rightScales bias depth pace", int8Tiles, true},
}

func main() {
	files, err := generate()
	if err != nil {
		log.Fatal(err)
	}
	for name, content := range files {
		if err := os.WriteFile(name, content, 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

// generate returns the content of each file.
func generate() (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, t := range targets {
		assembly, stubs, err := t.generate()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", t.name, err)
		}
		files[t.name+"_amd64.s"], files[t.name+"_amd64.go"] = assembly, stubs
	}
	return files, nil
}

func (t target) generate() (assembly, stubs []byte, err error) {
	w := &writer{Context: build.NewContext(), Layout: t.Layout, tables: map[string]memory{}}
	var table bytes.Buffer
	fmt.Fprintf(&table, "\nvar %s = Set{\nName: %[1]q,\nLayout: Layout{Lanes: %d, Narrow: %t},\n", t.name, t.Lanes, t.Narrow)
	for _, l := range all {
		if t.name == "avxvnni" && !l.ownForVNNI {
			fmt.Fprintf(&table, "%s: avx2%[1]s,\n", l.field)
			continue
		}
		fmt.Fprintf(&table, "%s: %s%[1]s,\n", l.field, t.name)
		w.Function(t.name + l.field)
		w.Attributes(attr.NOSPLIT)
		w.SignatureExpr(l.signature())
		l.write(w)
		w.VZEROUPPER()
		w.RET()
	}
	table.WriteString("}\n")

	file, err := w.Result()
	if err != nil {
		return nil, nil, err
	}
	if err := pass.Compile.Execute(file); err != nil {
		return nil, nil, err
	}
	config := printer.Config{Name: "gen", Pkg: "loops"}
	if assembly, err = printer.NewGoAsm(config).Print(file); err != nil {
		return nil, nil, err
	}
	if stubs, err = printer.NewStubs(config).Print(file); err != nil {
		return nil, nil, err
	}
	stubs, err = format.Source(append(stubs, table.Bytes()...))
	return assembly, stubs, err
}

func (l loop) signature() string {
	field, _ := reflect.TypeFor[loops.Set]().FieldByName(l.field)
	parameters := strings.Fields(l.parameters)
	for i := range parameters {
		parameters[i] += " " + field.Type.In(i).String()
	}
	results := strings.Repeat("float32,", field.Type.NumOut())
	return fmt.Sprintf("func(%s) (%s)", strings.Join(parameters, ", "), results)
}
