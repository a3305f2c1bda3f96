package main

import "github.com/mmcloughlin/avo/operand"

// optimizer has the scalars of an update.
type optimizer struct {
	*writer
	clip, stepSize, epsilon, kept, beta1, beta2 vector
}

func (w *writer) optimizer() optimizer {
	return optimizer{w, w.scalar("clip"), w.scalar("stepSize"), w.scalar("epsilon"), w.scalar("kept"), w.scalar("beta1"), w.scalar("beta2")}
}

func (o optimizer) update(weight, first, second, gradient vector) (newWeight, newFirst, newSecond vector) {
	g := o.mul(gradient, o.clip)
	newSecond = o.addProduct(o.mul(g, g), second, o.beta2)
	newFirst = o.addProduct(g, first, o.beta1)
	move := o.div(newFirst, o.add(o.apply(o.VSQRTPS, newSecond), o.epsilon))
	return o.sub(o.mul(weight, o.kept), o.mul(move, o.stepSize)), newFirst, newSecond
}

func adamW(w *writer) {
	const weight, first, second, gradient = 0, 1, 2, 3
	o := w.optimizer()
	w.along([]string{"weight", "first", "second", "gradient"}, func(l line) {
		newWeight, newFirst, newSecond := o.update(l.get(weight), l.get(first), l.get(second), l.get(gradient))
		l.put(weight, newWeight)
		l.put(first, newFirst)
		l.put(second, newSecond)
	})
}

func pairedAdamW(w *writer) {
	const weight, moments, gradient = 0, 1, 2
	const half = operand.U8(16)
	o, upper, nearest := w.optimizer(), w.bits(0xffff0000), w.bits(0x8000)
	w.along([]string{"weight", "moments", "gradient"}, func(l line) {
		old, pair := l.get(weight), l.get(moments)
		chance := w.apply(w.VPSRLD, half, w.apply(w.VPSLLD, operand.U8(24), w.apply(w.VXORPS, o.stepSize, old)))
		newWeight, first, second := o.update(old, w.apply(w.VANDPS, upper, pair), w.apply(w.VPSLLD, half, pair), l.get(gradient))
		first = w.apply(w.VANDPS, upper, w.apply(w.VPADDD, nearest, first))
		second = w.apply(w.VPSRLD, half, w.apply(w.VPADDD, chance, second))
		l.put(weight, newWeight)
		l.put(moments, w.apply(w.VORPS, first, second))
	})
}
