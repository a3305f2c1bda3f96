package graphs

import (
	"math/rand/v2"
	"strconv"
)

const (
	patterns     = 2053 // rows of the pool; prime, so that any stride visits them all
	poolSlack    = 1024 // extra columns, so that each step sees other patterns
	dropoutKeys  = "dropout.keys"
	dropoutShift = "dropout.shift"
)

// Dropout draws masks that depend only on a seed, the step and the site in the graph.
// ONNX's own operator keeps a random state that can't be saved or set.
//
// Each row of a mask is a row of one resident pool of random numbers. A step is sent
// just the keys that choose the rows. A nil *Dropout drops nothing.
type Dropout struct {
	seed   uint64
	widest int
	pool   Value // [patterns, widest + poolSlack], uniform in [0, 1)
	keys   Value // [sites, 2]: each site's first row and stride
	shift  Value // [1]: the step's first column
	tables map[maskKind]Value
	sites  int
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
		pool:   newPool("dropout.pool", seed, widest),
		keys:   Input(dropoutKeys, Int64, Free("sites"), Fixed(2)),
		shift:  Input(dropoutShift, Int64, one),
		tables: map[maskKind]Value{},
	}
}

func newPool(name string, seed uint64, widest int) Value {
	pool := Zeros(patterns, widest+poolSlack)
	random := rand.New(rand.NewPCG(seed, 0))
	for i, numbers := 0, pool.Floats(); i < len(numbers); i++ {
		numbers[i] = random.Float32()
	}
	return resident(name, pool)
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
	key := d.keys.Rows(scalar(int64(d.sites)))
	d.sites++
	return numbered(x, axes).Mul(key.Column(1)).Add(key.Column(0)).binary("Mod", scalar[int64](patterns))
}

// Feed adds the inputs that give the masks of a step.
func (d *Dropout) Feed(inputs Tensors, step int) {
	if d == nil {
		return
	}
	random := rand.New(rand.NewPCG(d.seed, uint64(step)+1))
	keys := make([]int64, 0, 2*d.sites)
	for range d.sites {
		keys = append(keys, random.Int64N(patterns), 1+random.Int64N(patterns-1))
	}
	inputs[dropoutKeys] = NewTensor(keys, d.sites, 2)
	inputs[dropoutShift] = Vector(random.Int64N(poolSlack))
}

// table returns the step's mask rows, [patterns, x's width]. Sites of one kind share it.
func (d *Dropout) table(x Value, rate float64) Value {
	kind := maskKind{rate, x.Shape().Last()}
	if _, made := d.tables[kind]; !made {
		rank, pool := len(x.Shape()), d.pool
		if kind.width.size > d.widest { // as embeddings may be wider than the layers
			pool = newPool("dropout.pool."+strconv.Itoa(len(d.tables)), d.seed, kind.width.size)
		}
		numbers := pool.columns(d.shift, d.shift.Add(x.lengths(rank-1, rank)), kind.width)
		kept := numbers.binary("GreaterOrEqual", scalar(float32(rate))).typed(Bool)
		d.tables[kind] = kept.Float().Scale(1 / (1 - rate))
	}
	return d.tables[kind]
}

// numbered counts from zero over x's first axes.
func numbered(x Value, axes int) Value {
	leading, lengths := x.Shape()[:axes], x.lengths(0, axes)
	// CUDA can't multiply integers along an axis, so the count is read off a view.
	total := operator("Squeeze", nil, operator("Flatten", Shape{Free("merged"), Free("rest")}, x).with("axis", axes).lengths(0, 1))
	numbers := operator("Range", Shape{Free("merged")}, scalar[int64](0), total, scalar[int64](1))
	return operator("Reshape", leading, numbers, lengths)
}
