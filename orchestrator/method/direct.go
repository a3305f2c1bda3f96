package method

import "github.com/polyview/polyview/aggregation"

// Direct transfer trains nothing. Its model is a fixed combiner of the sources.
func init() {
	methods["dt-mean"] = Method{Sources: Required, Labeled: Optional, Level: aggregation.Uniform}
	methods["dt-max"] = Method{Sources: Required, Labeled: Optional, Level: aggregation.Max}
	methods["dt-vote"] = Method{Sources: Required, Labeled: Optional, Level: aggregation.Vote}
}
