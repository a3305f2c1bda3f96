package report

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// mostDots is the most points of a line that are marked, and given a tooltip.
const mostDots = 30

// trace is the data of one line.
type trace struct {
	Name, Colour string
	Dashed       bool
	values       []value
}

type value struct {
	x, y, deviation float64
	tooltip         string
}

// chart is a line chart. Its places are fractions of the width, and of the height from the top.
type chart struct {
	Title, XName, YName string
	XTicks, YTicks      []tick
	Lines               []line
	Rule                *tick // a marked place on the x axis
}

type tick struct {
	At   float64
	Text string
}

type line struct {
	trace
	Points string // in a square of 1000
	Dots   []dot
}

type dot struct {
	X, Y, Low, High float64
	Tooltip         string
}

// axis maps values to fractions of its length.
type axis struct {
	low, high float64
	ticks     []tick
}

func (a axis) at(value float64) float64 { return (value - a.low) / (a.high - a.low) }

// roundAxis has ticks at round numbers. With widen, it begins and ends at one.
func roundAxis(low, high, leastStep float64, widen bool) axis {
	if high-low < leastStep {
		high = low + leastStep
	}
	rough := max((high-low)/5, leastStep, math.Abs(high)*1e-4)
	step := math.Pow(10, math.Floor(math.Log10(rough)))
	factors := []float64{1, 2, 5, 10, 20}
	step *= factors[slices.IndexFunc(factors, func(factor float64) bool { return factor*step >= rough })]
	a, first, last := axis{low: low, high: high}, math.Ceil(low/step), math.Floor(high/step)
	if widen {
		first = math.Floor(low / step)
		last = max(math.Ceil(high/step), first+1)
		a.low, a.high = first*step, last*step
	}
	for i := first; i <= last; i++ {
		a.ticks = append(a.ticks, tick{a.at(i * step), fmt.Sprintf("%.6g", i*step+0)}) // adding 0 turns -0 into 0
	}
	return a
}

// namedAxis spaces the names evenly, at 0, 1 and so on.
func namedAxis(names []string) axis {
	a := axis{low: -0.4, high: float64(len(names)) - 0.6}
	for i, name := range names {
		a.ticks = append(a.ticks, tick{a.at(float64(i)), clip(name, 8)})
	}
	return a
}

// drawable is false for what is not finite, or so large that sums of it might not be.
func drawable(number float64) bool { return math.Abs(number) < 1e15 }

// draw fills in the chart, or returns nil if there is nothing to draw. The y axis covers the values, and with fromZero, 0.
func (c chart) draw(x axis, all []trace, fromZero bool) *chart {
	var heights []float64
	for i, s := range all {
		all[i].values = slices.DeleteFunc(s.values, func(v value) bool { return !drawable(v.y) || !drawable(v.deviation) })
		for _, v := range all[i].values {
			heights = append(heights, v.y-v.deviation, v.y+v.deviation)
		}
	}
	if len(heights) == 0 {
		return nil
	}
	leastStep := 0.1
	if fromZero {
		heights, leastStep = append(heights, 0), 1e-4
	}
	y := roundAxis(slices.Min(heights), slices.Max(heights), leastStep, true)
	c.XTicks = x.ticks
	for _, t := range y.ticks {
		c.YTicks = append(c.YTicks, tick{1 - t.At, t.Text})
	}
	for _, s := range all {
		if len(s.values) > 0 {
			c.Lines = append(c.Lines, s.draw(x, y))
		}
	}
	return &c
}

func (s trace) draw(x, y axis) line {
	drawn := line{trace: s}
	var points []string
	for _, v := range s.values {
		d := dot{x.at(v.x), 1 - y.at(v.y), 1 - y.at(v.y-v.deviation), 1 - y.at(v.y+v.deviation), v.tooltip}
		points = append(points, fmt.Sprintf("%.0f,%.0f", 1000*d.X, 1000*d.Y))
		if len(s.values) == 1 || len(s.values) <= mostDots && v.tooltip != "" {
			drawn.Dots = append(drawn.Dots, d)
		}
	}
	drawn.Points = strings.Join(points, " ")
	return drawn
}
