package main

import (
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/polyview/polyview/runtime/kernels/internal/loops"
)

const steps = loops.Block / loops.Quad

// tile is the state of an int8 product. It fills the vector registers, so it numbers them itself.
type tile struct {
	*writer
	left    integer
	right   [loops.GroupPanels]integer
	offsets [loops.GroupPanels]integer
	spill   integer // aligned memory: the running squares, and then if Narrow the sums in 32 bits
}

func (t tile) register(index int) reg.VecPhysical {
	size := reg.S256
	if t.wide() {
		size = reg.S512
	}
	return reg.Vector.Lookup(reg.Index(index), size).(reg.VecPhysical)
}

// The first four registers are spare, and the others hold the sums.
const spare = 4

func (t tile) sum(row, panel int) reg.VecPhysical {
	return t.register(spare + row*loops.GroupPanels + panel)
}

func (t tile) spilled(row, panel int) memory {
	return at(t.spill, (1+row*loops.GroupPanels+panel)*t.size())
}

func (t tile) each(body func(row, panel int)) {
	for row := range t.TileRows() {
		for panel := range loops.GroupPanels {
			body(row, panel)
		}
	}
}

func int8Tiles(w *writer) {
	t := tile{writer: w, spill: w.GP64()}
	w.LEAQ(w.AllocLocal(spillBytes).Offset(w.size()), t.spill)
	w.ANDQ(number(-w.size()), t.spill)
	w.store(at(t.spill, 0), w.zero())
	ahead, done := w.GP64(), w.GP64() // done counts rows
	w.IMUL3Q(number(w.Group()), w.count("depth"), ahead)
	w.ADDQ(address(w.Param("right").Base()), ahead)
	w.XORQ(done, done)

	w.repeat(w.length("leftScales"), w.TileRows(), func() {
		t.start(done)
		w.repeat(w.count("depth"), loops.Block, func() {
			w.PREFETCHT1(at(ahead, 0))
			w.ADDQ(address(w.Param("pace")), ahead)
			if w.Narrow {
				t.narrowBlock()
			} else {
				t.block()
			}
			w.advance(steps*w.size(), append(t.right[:], t.left)...)
		})
		t.finish(done)
		w.advance(w.TileRows(), done)
	})
	w.result(0, w.reduce(w.VADDPS, w.load(at(t.spill, 0))))
}

const spillBytes = 14 * 32

// resultRows emits body with the address of each of the tile's rows of the result.
func (t tile) resultRows(done integer, body func(row int, result memory)) {
	result, stride := t.copyOf(done), t.stride("stride")
	t.IMULQ(stride, result)
	t.ADDQ(address(t.Param("result").Base()), result)
	for row := range t.TileRows() {
		body(row, at(result, 0))
		t.ADDQ(stride, result)
	}
}

// panels returns the starts of a slice's panels, each of which has depth · perDepth bytes.
func (t tile) panels(slice string, perDepth int) (starts [loops.GroupPanels]integer) {
	for panel := range starts {
		starts[panel] = t.count("depth")
		t.IMUL3Q(number(panel*perDepth), starts[panel], starts[panel])
		t.ADDQ(address(t.Param(slice).Base()), starts[panel])
	}
	return starts
}

// start points at the operands of the tile that follows done rows, and sets its sums going.
func (t *tile) start(done integer) {
	t.resultRows(done, func(_ int, result memory) {
		for offset := 0; offset < t.Group()*floatBytes; offset += cacheLine {
			t.PREFETCHT1(result.Offset(offset))
		}
	})
	inPanel := t.copyOf(done)
	t.left = t.copyOf(done)
	t.ANDQ(number(t.Lanes-1), inPanel)
	t.SUBQ(inPanel, t.left)
	t.IMULQ(address(t.Param("depth")), t.left)
	t.LEAQ(at(t.left, 0).Idx(inPanel, loops.Quad), t.left)
	t.ADDQ(address(t.Param("left").Base()), t.left)
	t.right = t.panels("right", t.Lanes)
	if t.Narrow {
		t.offsets = t.panels("offsets", t.size()/loops.Block)
		zero := t.zero()
		t.each(func(row, panel int) { t.store(t.spilled(row, panel), zero) })
		return
	}
	offsets := t.pointer("offsets")
	t.each(func(row, panel int) { t.VMOVUPS(at(offsets, panel*t.size()), t.sum(row, panel)) })
}

// block multiplies with VNNI.
func (t tile) block() {
	left := t.register(loops.GroupPanels)
	for step := range steps {
		for panel, right := range t.right {
			t.VMOVUPS(at(right, step*t.size()), t.register(panel))
		}
		t.each(func(row, panel int) {
			if panel == 0 {
				t.VPBROADCASTD(at(t.left, step*t.size()+row*loops.Quad), left)
			}
			t.dotProduct(t.register(panel), left, t.sum(row, panel))
		})
	}
}

// dotProduct is VPDPBUSD. Go's assembler knows only its AVX-512 encoding, so AVX-VNNI's is spelt out.
func (t tile) dotProduct(signed, unsigned, sum reg.VecPhysical) {
	if t.wide() {
		t.VPDPBUSD(signed, unsigned, sum)
		return
	}
	rm, v, r := uint32(signed.PhysicalIndex()), uint32(unsigned.PhysicalIndex()), uint32(sum.PhysicalIndex())
	// VEX.256.66.0F38.W0 50 /r
	prefix := 0xc4 | (0xe2^r>>3<<7^rm>>3<<5)<<8 | (0x7d^v<<3)<<16 | 0x50<<24
	t.Commentf("VPDPBUSD %s, %s, %s", signed.Asm(), unsigned.Asm(), sum.Asm())
	t.Instruction(&ir.Instruction{Opcode: "LONG", Operands: []operand.Op{operand.U32(prefix)}})
	t.Instruction(&ir.Instruction{Opcode: "BYTE", Operands: []operand.Op{operand.U8(0xc0 | r&7<<3 | rm&7)}})
}

// narrowBlock sums a whole block in 16 bits before it widens, which nearly halves the multiplications.
// The sums wrap around on the way, but once the offsets are in they are the true ones, which fit.
func (t tile) narrowBlock() {
	left, product := t.register(2), t.register(3)
	for step := range steps {
		right := []operand.Op{t.register(0), t.register(1), at(t.right[2], step*t.size())} // no register is left for the third
		for panel := range 2 {
			t.VMOVUPS(at(t.right[panel], step*t.size()), right[panel])
		}
		t.each(func(row, panel int) {
			if panel == 0 {
				t.VPBROADCASTD(at(t.left, step*t.size()+row*loops.Quad), left)
			}
			var earlier operand.Op = t.sum(row, panel)
			if step == 0 {
				earlier = at(t.offsets[panel], 0)
			}
			t.VPMADDUBSW(right[panel], left, product)
			t.VPADDW(earlier, product, t.sum(row, panel))
		})
	}
	ones := t.register(0)
	t.VPBROADCASTD(t.table(0x00010001), ones)
	t.each(func(row, panel int) {
		sum := t.sum(row, panel)
		t.VPMADDWD(ones, sum, sum)
		t.VPADDD(t.spilled(row, panel), sum, sum)
		t.VMOVUPS(sum, t.spilled(row, panel))
	})
	t.advance(t.size(), t.offsets[:]...)
}

// finish scales the sums and stores them.
func (t tile) finish(done integer) {
	leftScales, rightScales, bias := t.pointer("leftScales"), t.pointer("rightScales"), t.pointer("bias")
	leftScale := t.register(loops.GroupPanels)
	t.resultRows(done, func(row int, result memory) {
		t.VBROADCASTSS(at(leftScales, row*floatBytes).Idx(done, floatBytes), leftScale)
		for panel := range loops.GroupPanels {
			value, squares := t.sum(row, panel), t.register(panel)
			t.VCVTDQ2PS(value, value)
			t.VMULPS(at(rightScales, panel*t.size()), value, value)
			t.VFMADD213PS(at(bias, panel*t.size()), leftScale, value)
			t.VMOVUPS(value, result.Offset(panel*t.size()))
			if row == 0 {
				t.VMULPS(value, value, squares)
			} else {
				t.VFMADD231PS(value, value, squares)
			}
		}
	})
	squares := t.register(0)
	for _, more := range []operand.Op{t.register(1), t.register(2), at(t.spill, 0)} {
		t.VADDPS(more, squares, squares)
	}
	t.VMOVUPS(squares, at(t.spill, 0))
}
