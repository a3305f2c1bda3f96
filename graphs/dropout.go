package graphs

import (
	"math/rand/v2"
	"slices"
	"strconv"
)

const (
	patterns     = 2053 // rows of the pool; prime, so that any stride visits them all
	poolSlack    = 1024 // extra columns, so that each step sees other patterns
	dropoutShift = "dropout.shift"
)

// Dropout draws masks that depend only on a seed, the step and the site in the graph.
// ONNX's own operator keeps a random state that can't be saved or set.
//
// Each row of a mask is a row of a resident pool of random factors. A step is sent
// just the numbers of those rows. A nil *Dropout drops nothing.
type Dropout struct {
	seed   uint64
	widest int
	pools  map[poolKind]Value // [patterns, widest + poolSlack], each element 0 or 1/(1 − rate)
	shift  Value              // [1]: the step's first column
	tables map[maskKind]Value
	sites  []site
}

// site is one use of dropout.
type site struct {
	rows Value
	// lengths has the length of each axis of rows, given the other inputs.
	lengths []func(inputs Tensors) int
}

type poolKind struct {
	rate   float64
	widest int
}

type maskKind struct {
	rate  float64
	width Dim
}

// NewDropout prepares masks for values whose last axis is fixed, or no longer than widest.
func NewDropout(seed uint64, widest int) *Dropout {
	return &Dropout{
		seed:   seed,
		widest: widest,
		pools:  map[poolKind]Value{},
		shift:  Input(dropoutShift, Int64, one),
		tables: map[maskKind]Value{},
	}
}

// pool draws the same numbers for every rate.
func (d *Dropout) pool(kind poolKind) Value {
	if _, made := d.pools[kind]; !made {
		pool, random := Zeros(patterns, kind.widest+poolSlack), rand.New(rand.NewPCG(d.seed, 0))
		for i, factors := 0, pool.Floats(); i < len(factors); i++ {
			if random.Float32() >= float32(kind.rate) {
				factors[i] = float32(1 / (1 - kind.rate))
			}
		}
		d.pools[kind] = resident("dropout.pool."+strconv.Itoa(len(d.pools)), pool)
	}
	return d.pools[kind]
}

// Apply zeroes each element of x with the given probability, and scales the rest to keep the mean.
func (d *Dropout) Apply(x Value, rate float64) Value {
	if d == nil || rate == 0 {
		return x
	}
	return x.mask(d.table(x, rate), d.rows(x, len(x.Shape())-1))
}

// mask multiplies each row of v by the row of table that rows names.
func (v Value) mask(table, rows Value) Value {
	return kernel("Mask", v, table, rows).replaces(composite("Mask", v.Mul(table.Rows(rows)), v, table, rows))[0]
}

// rows opens a site, and chooses a row of its table for each place along x's first axes.
func (d *Dropout) rows(x Value, axes int) Value {
	s := site{rows: Input("dropout.rows."+strconv.Itoa(len(d.sites)), Int64, x.Shape()[:axes]...)}
	for _, dim := range s.rows.Shape() {
		s.lengths = append(s.lengths, x.measure(dim))
	}
	d.sites = append(d.sites, s)
	return s.rows
}

// measure reads the length of one of v's dimensions off an input that has it too.
func (v Value) measure(dim Dim) func(inputs Tensors) int {
	if !dim.isFree() {
		return func(Tensors) int { return dim.size }
	}
	for _, n := range ancestors(Target{}.emittedInputs, Target{}.emitted(v)) {
		if n.op == opInput && slices.Contains(n.shapes[0], dim) {
			return func(inputs Tensors) int { return inputs[n.name].Dims[slices.Index(n.shapes[0], dim)] }
		}
	}
	panic("graphs: no input has the dimension " + dim.name)
}

// Feed adds the masks of a step to all its other inputs.
func (d *Dropout) Feed(inputs Tensors, step int) {
	if d == nil {
		return
	}
	random := rand.New(rand.NewPCG(d.seed, uint64(step)+1))
	for _, s := range d.sites {
		var dims []int
		for _, length := range s.lengths {
			dims = append(dims, length(inputs))
		}
		first, stride := random.Int64N(patterns), 1+random.Int64N(patterns-1)
		rows := make([]int64, count(dims))
		for i := range rows {
			rows[i] = (first + int64(i)*stride) % patterns
		}
		inputs[s.rows.Name()] = NewTensor(rows, dims...)
	}
	inputs[dropoutShift] = Vector(random.Int64N(poolSlack))
}

// table returns the step's mask rows, [patterns, x's width]. Sites of one kind share it.
func (d *Dropout) table(x Value, rate float64) Value {
	kind := maskKind{rate, x.Shape().Last()}
	if _, made := d.tables[kind]; !made {
		rank, pool := len(x.Shape()), d.pool(poolKind{rate, max(d.widest, kind.width.size)}) // embeddings may be wider than the layers
		d.tables[kind] = pool.columns(d.shift, d.shift.Add(x.lengths(rank-1, rank)), kind.width)
	}
	return d.tables[kind]
}
