package orchestrator

import (
	"fmt"
	"slices"
	"strings"
)

// UsageError means that a job's settings are wrong, whatever its files hold.
// It names them by their command-line flags.
type UsageError string

func (e UsageError) Error() string { return string(e) }

// checks collects all that is wrong with a job's settings.
type checks struct{ problems []string }

func (c *checks) require(ok bool, format string, arguments ...any) {
	if !ok {
		c.problems = append(c.problems, fmt.Sprintf(format, arguments...))
	}
}

func (c *checks) err() error {
	if len(c.problems) == 0 {
		return nil
	}
	return UsageError(strings.Join(c.problems, "\n"))
}

func oneOf[S ~string](c *checks, flag string, value S, allowed ...S) {
	var names []string
	for _, name := range allowed {
		if name != "" {
			names = append(names, string(name))
		}
	}
	c.require(slices.Contains(allowed, value), "%s must be one of %s, not %q", flag, strings.Join(names, ", "), value)
}
