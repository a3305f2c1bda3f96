package loops

import "math"

// Definition returns the loops in plain Go, for operands of the given layout. They are slow.
func Definition(l Layout) *Set {
	return &Set{
		Name: "definition", Layout: l,
		Add: add, Multiply: multiply, Gelu: gelu, GeluGradient: geluGradient, Sum: sum, Squares: squares,
		Normalize: normalize, NormShares: normShares, NormGradient: normGradient, AdamW: adamW, PairedAdamW: pairedAdamW,
		CopyRows: copyRows, Transpose: l.transpose, FloatTile: floatTile, Softmax: l.softmax, SoftmaxGradient: l.softmaxGradient,
		Rotate: rotate, MeasureRow: l.measureRow, RoundRow: l.roundRow, MeasureColumns: l.measureColumns,
		RoundColumns: l.roundColumns, Offsets: l.offsets, Int8Tiles: l.int8Tiles,
	}
}

func add(y, a, b []float32) {
	for i := range y {
		y[i] = a[i] + b[i]
	}
}

func multiply(y, a, b []float32) {
	for i := range y {
		y[i] = a[i] * b[i]
	}
}

func cumulative(x float32) float32 { return float32(math.Erfc(-float64(x)/math.Sqrt2) / 2) }
func exp(x float32) float32        { return float32(math.Exp(float64(x))) }

func gelu(y, x []float32) {
	for i := range y {
		y[i] = x[i] * cumulative(x[i])
	}
}

func geluGradient(forX, x, g []float32) {
	for i := range forX {
		density := exp(-x[i]*x[i]/2) / (math.Sqrt2 * math.SqrtPi)
		forX[i] = g[i] * (cumulative(x[i]) + x[i]*density)
	}
}

func sum(x []float32) (total float32) {
	for _, number := range x {
		total += number
	}
	return total
}

func squares(x []float32, mean float32) (total float32) {
	for _, number := range x {
		total += (number - mean) * (number - mean)
	}
	return total
}

func normalize(y, x, gain, bias []float32, mean, inverse float32) {
	for i := range y {
		y[i] = (x[i]-mean)*inverse*gain[i] + bias[i]
	}
}

func normShares(forGain, forBias, x, g, gain []float32, mean, inverse float32) (level, slope float32) {
	for i := range forGain {
		z, h := (x[i]-mean)*inverse, g[i]*gain[i]
		forGain[i] += g[i] * z
		forBias[i] += g[i]
		level += h
		slope += h * z
	}
	return level, slope
}

func normGradient(forX, x, g, gain []float32, mean, inverse, level, slope float32) {
	for i := range forX {
		z, h := (x[i]-mean)*inverse, g[i]*gain[i]
		forX[i] = (h - level - z*slope) * inverse
	}
}

func adamW(weight, first, second, gradient []float32, clip, stepSize, epsilon, kept, beta1, beta2 float32) {
	for i := range weight {
		g := gradient[i] * clip
		first[i] = first[i]*beta1 + g
		second[i] = second[i]*beta2 + g*g
		weight[i] = weight[i]*kept - first[i]/(float32(math.Sqrt(float64(second[i])))+epsilon)*stepSize
	}
}

// pairedAdamW rounds the second moment up or down by chance, since a step changes it by less than its last bit.
// The lowest bits of the weight and the step's size serve as random ones.
func pairedAdamW(weight, moments, gradient []float32, clip, stepSize, epsilon, kept, beta1, beta2 float32) {
	const half, upper = 16, 0xffff0000
	for i := range weight {
		pair, chance := math.Float32bits(moments[i]), (math.Float32bits(weight[i])^math.Float32bits(stepSize))<<24>>half
		both := []float32{math.Float32frombits(pair & upper), math.Float32frombits(pair << half)}
		adamW(weight[i:i+1], both[:1], both[1:], gradient[i:], clip, stepSize, epsilon, kept, beta1, beta2)
		moments[i] = math.Float32frombits((math.Float32bits(both[0])+1<<(half-1))&upper | (math.Float32bits(both[1])+chance)>>half)
	}
}

func copyRows(to []float32, toStride int, from []float32, fromStride, rows, width int) {
	for i := range rows {
		copy(to[i*toStride:][:width], from[i*fromStride:])
	}
}

func (l Layout) transpose(to []float32, toStride int, from []float32, fromStride int) {
	for i := range l.Lanes {
		for j := range i + 1 {
			to[i*toStride+j], to[j*toStride+i] = from[j*fromStride+i], from[i*fromStride+j]
		}
	}
}

func floatTile(c []float32, cStride int, a []float32, aDown, aAcross int, b []float32, bStride, width, depth int, adding bool) {
	for i := range FloatTileRows {
		for j := range width {
			var total float32
			for k := range depth {
				total += a[i*aDown+k*aAcross] * b[k*bStride+j]
			}
			if adding {
				total += c[i*cStride+j]
			}
			c[i*cStride+j] = total
		}
	}
}

func (l Layout) softmax(p []float32, rows int, scale float32) {
	for column := range l.Lanes {
		peak, total := p[column], float32(0)
		for at := column; at < rows*Band; at += Band {
			peak = max(peak, p[at])
		}
		for at := column; at < rows*Band; at += Band {
			p[at] = exp((p[at] - peak) * scale)
			total += p[at]
		}
		for at := column; at < rows*Band; at += Band {
			p[at] /= total
		}
	}
}

func (l Layout) softmaxGradient(d, p []float32, rows int, scale float32) {
	for column := range l.Lanes {
		var mean float32
		for at := column; at < rows*Band; at += Band {
			mean += d[at] * p[at]
		}
		for at := column; at < rows*Band; at += Band {
			d[at] = (d[at] - mean) * p[at] * scale
		}
	}
}
