package recipe

// Until is what ends a stage before its last step.
type Until string

const (
	// Fits ends it at twice the steps that the model needed to fit its labelled sentences.
	// Its mean is that of the weights over the second half, in which it fits them.
	Fits Until = "fits"
	// Agrees ends it once the student no longer gets closer to its teachers on text that it has not seen.
	Agrees Until = "agrees"
)

const (
	// Fitted is the score of a model that fits its sentences.
	Fitted = 99
	// A student gets closer if it is rid of that share of its disagreements. Below begun, it has yet to start.
	progress, begun = 0.05, 50
)

// Interval is the steps between two checks. A check takes about as long as two steps.
func (u Until) Interval() int { return map[Until]int{Fits: 16, Agrees: 32}[u] }

// Checks is what those of a stage have found so far.
type Checks struct {
	Best float64 `json:"best,omitempty"`
	// Stalled is set if the last check showed no progress. One such may be chance, since the unseen sentences can be few.
	Stalled bool `json:"stalled,omitempty"`
}

// EndAfter adds a check's score to the earlier ones. It returns the stage's length, or 0 while that is open.
func (s Stage) EndAfter(steps int, score float64, earlier *Checks) int {
	stalls := score >= begun && 100-score > (1-progress)*(100-earlier.Best)
	stallsAgain := stalls && earlier.Stalled
	earlier.Best, earlier.Stalled = max(earlier.Best, score), stalls
	switch {
	case s.Until == Fits && score >= Fitted:
		return max(2*steps, s.Least)
	case s.Until == Agrees && (score >= Fitted || stallsAgain):
		return steps + steps/8 // in which the rates fall to zero
	default:
		return 0
	}
}
