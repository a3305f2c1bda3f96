package report

// Experiment is what the report of an experiment shows. Every part is optional, and all text
// is plain. Scores are in percent. Parts appear in the order given.
type Experiment struct {
	Title string
	// Facts describe the set-up, such as the task, the encoder and the seeds.
	Facts  []Fact
	Tables []Table
	// Sizes plot the score against the number of labelled or unlabelled sentences.
	Sizes     []SizePlot
	Ablations []Ablation
	Choices   []Choice
	Curves    []Curves
	Weights   []Weights
	Runs      []RunLink
}

// Fact is a named value, such as a setting.
type Fact struct{ Name, Value string }

// Table has a row for each method, and a column for each language or setting.
type Table struct {
	Title string
	// Measure names the score, such as "F1".
	Measure string
	// Note, if set, stands under the table.
	Note    string
	Columns []string
	Rows    []Row
}

// Row holds a cell for each column, for each view. A view that the method lacks is nil.
type Row struct {
	Name string
	// Oracle marks a method that reads the test labels.
	Oracle             bool
	Target, Aggregated []Cell
}

// Cell sums up the runs of one setting. The zero value is a setting that was not run.
type Cell struct {
	Mean, Deviation float64
	// Runs counts the runs behind Mean. A cell of one is marked as a single run, and has no deviation.
	Runs int
	// Failed counts the runs that gave no score.
	Failed int
	Mark   Mark
}

// Mark singles out a cell in its column, as the paper's tables do.
type Mark int

// The marks.
const (
	Unmarked Mark = iota
	// Best is the highest mean, without a significant lead.
	Best
	// Significant is the highest mean, with a lead by almost stochastic order.
	Significant
)

// SizePlot shows how the score grows with the data.
type SizePlot struct {
	Title, Measure string
	// Axis says what is counted, such as "labelled sentences".
	Axis string
	// Sizes are spaced evenly, in this order. They are names, so that one can be "all".
	Sizes []string
	// Series have a cell for each size. Both views of one series share a colour.
	Series []Row
}

// Ablation compares a full model with its variants.
type Ablation struct {
	Title, Measure string
	// Bars start with the full model, from which the others' differences are taken.
	Bars []Bar
}

// Bar is one variant in an ablation.
type Bar struct {
	Name               string
	Target, Aggregated Cell
}

// Choice is the hyper-parameters that a search chose.
type Choice struct {
	// For says which runs took them, such as a method.
	For      string
	Settings []Fact
	// Basis says why, such as "81.20 F1 on the development set of en, the best of 12".
	Basis string
}

// Curves plot development scores against training steps.
type Curves struct {
	Title, Measure string
	Series         []Curve
}

// Curve holds the scores of one run's views, in the order of the steps. Either may be nil.
type Curve struct {
	Name               string
	Target, Aggregated []Point
}

// Point is a value after a training step.
type Point struct {
	Step  int
	Value float64
}

// Weights tabulates the sources' mean weights.
type Weights struct {
	Title   string
	Sources []string
	Rows    []WeightRow
}

// WeightRow has a weight from 0 to 1 for each source, and 0 for one that took no part.
type WeightRow struct {
	Name    string
	Weights []float64
}

// RunLink points to one run's own report.
type RunLink struct {
	Name string
	// Path is relative to the experiment's report, with slashes and not escaped. If it is
	// empty or absolute, the run is listed without a link.
	Path string
	// Outcome is the run's score in words, or with Failed its error.
	Outcome string
	Failed  bool
}
