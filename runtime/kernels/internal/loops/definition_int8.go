package loops

import "math"

func rotate(y, x []float32) {
	copy(y, x)
	for step := Rotation / 2; step > 0; step /= 2 {
		for i := range y {
			if i&step == 0 {
				y[i], y[i+step] = y[i]+y[i+step], y[i]-y[i+step]
			}
		}
	}
}

func abs(x float32) float32 { return float32(math.Abs(float64(x))) }

// halfOf tells which half of its block a depth belongs to.
func halfOf(k int) int { return k % Quad / 2 }

func (l Layout) measureRow(x []float32, partner float32) (peak, peakSquares float32) {
	var halves [2]float32
	for k, number := range x {
		if !l.Narrow {
			peak = max(peak, abs(number))
			continue
		}
		if k%Block == 0 {
			clear(halves[:])
		}
		halves[halfOf(k)] += number * number
		peak = max(peak, abs(number)+partner*abs(x[k^1]))
		peakSquares = max(peakSquares, halves[halfOf(k)])
	}
	return peak, peakSquares
}

func (l Layout) measureColumns(statistics, x []float32, stride, width int, partner float32) {
	sums, peaks, peakSquares, halves := statistics, statistics[Strip:], statistics[2*Strip:], statistics[3*Strip:]
	for j := range width {
		for k := range Quad {
			number := x[k*stride+j]
			sums[j] += number
			if !l.Narrow {
				peaks[j] = max(peaks[j], abs(number))
				continue
			}
			half := &halves[halfOf(k)*Strip+j]
			*half += number * number
			peaks[j] = max(peaks[j], abs(number)+partner*abs(x[(k^1)*stride+j]))
			peakSquares[j] = max(peakSquares[j], *half)
		}
	}
}

func round(x float32, flip uint32) byte { return byte(int8(math.RoundToEven(float64(x)))) ^ byte(flip) }

func (l Layout) roundRow(to []byte, x []float32, inverse float32, flip uint32) {
	vector := Quad * l.Lanes
	for k, number := range x {
		to[k/vector*vector*l.Lanes+k%vector] = round(number*inverse, flip)
	}
}

func (l Layout) roundColumns(to []byte, panelSize int, x []float32, stride int, inverses []float32, flip uint32) {
	for j, inverse := range inverses {
		for k := range Quad {
			to[j/l.Lanes*panelSize+j%l.Lanes*Quad+k] = round(x[k*stride+j]*inverse, flip)
		}
	}
}

// place finds an element among an operand's bytes.
func (l Layout) place(row, k, depth int) int {
	return row/l.Lanes*l.Lanes*depth + k/Quad*Quad*l.Lanes + row%l.Lanes*Quad + k%Quad
}

func (l Layout) offsets(offsets []int32, panel []byte) {
	depth := len(panel) / l.Lanes
	clear(offsets[:l.OffsetCount(depth)])
	for row := range l.Lanes {
		for k := range depth {
			share := -128 * int32(int8(panel[l.place(row, k, depth)]))
			if !l.Narrow {
				offsets[row] += share
				continue
			}
			both := &offsets[k/Block*l.Lanes+row]
			halves := [2]uint16{uint16(*both), uint16(*both >> 16)}
			halves[halfOf(k)] += uint16(share)
			*both = int32(halves[0]) | int32(halves[1])<<16
		}
	}
}

// int8Tiles is exact, and so needs no offsets. A set that overflowed would differ from it.
func (l Layout) int8Tiles(result []float32, stride int, left, right []byte, _ []int32, leftScales, rightScales, bias []float32, depth, _ int) (total float32) {
	for i, leftScale := range leftScales {
		for j := range l.Group() {
			var whole int32
			a, b := left[l.place(i, 0, depth):], right[l.place(j, 0, depth):]
			for quad := 0; quad < depth*l.Lanes; quad += Quad * l.Lanes {
				for at := quad; at < quad+Quad; at++ {
					whole += (int32(a[at]) - 128) * int32(int8(b[at]))
				}
			}
			value := float32(whole)*rightScales[j]*leftScale + bias[j]
			result[i*stride+j] = value
			total += value * value
		}
	}
	return total
}
