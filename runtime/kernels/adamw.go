package kernels

// adamW takes the weight and that many tensors of moments. It is fastest when each output is its input's own memory.
func adamW(moments int) func(*call) {
	return func(c *call) {
		state := make([][]float32, 1+moments)
		for part := range state {
			output := c.output(c.in[part].dims...)
			state[part] = output.floats()
			if output.data != c.in[part].data {
				copy(state[part], c.in[part].floats())
			}
		}
		rest := c.in[len(state):]
		gradient, betas := rest[0].floats(), rest[5].floats()
		clip, stepSize, epsilon, kept := rest[1].scalar(), rest[2].scalar(), rest[3].scalar(), rest[4].scalar()
		c.stretches(len(gradient), stretch, func(first, end int) {
			weight, g := state[0][first:end], gradient[first:end]
			if moments == 1 {
				c.PairedAdamW(weight, state[1][first:end], g, clip, stepSize, epsilon, kept, betas[0], betas[1])
			} else {
				c.AdamW(weight, state[1][first:end], state[2][first:end], g, clip, stepSize, epsilon, kept, betas[0], betas[1])
			}
		})
	}
}
