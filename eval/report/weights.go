package report

// Weights has the sources' mean weights, which are drawn as one stacked bar for each row.
type Weights struct {
	Title   string
	Sources []string
	Rows    []WeightRow
}

// WeightRow has a weight from 0 to 1 for each source.
type WeightRow struct {
	Name    string
	Weights []float64
}

type weightTable struct {
	Weights
	Omitted int
}

// weightsByLabel averages α over the words of each gold label, or without held-out sentences, of each predicted one.
func (r Run) weightsByLabel() *weightTable {
	if len(r.Trust) == 0 || len(r.Sources) < 2 {
		return nil
	}
	sums, counts := map[string][]float64{}, map[string]int{}
	for i, predicted := range r.shown() {
		tags := predicted.Tags
		if len(r.HeldOut) > 0 {
			tags = r.HeldOut[i].Tags
		}
		for word, tag := range tags {
			label := r.class(tag)
			counts[label]++
			if sums[label] == nil {
				sums[label] = make([]float64, len(r.Sources))
			}
			for k, weight := range r.trustIn(i, word) {
				sums[label][k] += weight
			}
		}
	}
	labels, omitted := commonest(counts, mostLabels)
	table := &weightTable{Omitted: omitted}
	for _, source := range r.Sources {
		table.Sources = append(table.Sources, source.Name)
	}
	for _, label := range labels {
		for k := range sums[label] {
			sums[label][k] /= float64(counts[label])
		}
		table.Rows = append(table.Rows, WeightRow{clip(label, longestLabel), sums[label]})
	}
	return table
}

// trustIn returns each source's weight on one word, or nil if the method has no weights.
func (r Run) trustIn(sentence, word int) (weights []float64) {
	for k := 0; r.Trust != nil && k < len(r.Sources); k++ {
		weights = append(weights, float64(r.Trust[sentence][word*len(r.Sources)+k]))
	}
	return weights
}
