package settings

import (
	"fmt"
	"slices"
	"strings"

	"github.com/polyview/polyview/runtime"
)

// UsageError means that a job's settings are wrong, whatever its files hold.
// It names them by their command-line flags.
type UsageError string

func (e UsageError) Error() string { return string(e) }

// Usagef formats a UsageError.
func Usagef(format string, arguments ...any) error {
	return UsageError(fmt.Sprintf(format, arguments...))
}

// Problems collects all that is wrong with a job's settings.
type Problems []string

// Check returns the problems of a job's options and of its other parts of the table.
func Check(options Options, parts ...any) (p Problems) {
	for _, part := range append(parts, &options) {
		for _, row := range Of(part) {
			p.Add("--"+row.Name, row.Check())
		}
	}
	p.Add("--device:", runtime.CheckDevice(options.Device))
	return p
}

// Require adds a problem unless ok.
func (p *Problems) Require(ok bool, format string, arguments ...any) {
	if problem := fmt.Sprintf(format, arguments...); !ok && !slices.Contains(*p, problem) {
		*p = append(*p, problem)
	}
}

// Add adds what is wrong with a flag, if anything.
func (p *Problems) Add(flag string, err error) { p.Require(err == nil, "%s %v", flag, err) }

// Err returns a UsageError with a line for each problem, or nil.
func (p Problems) Err() error {
	if len(p) == 0 {
		return nil
	}
	return UsageError(strings.Join(p, "\n"))
}

// OneOf returns an error for Add unless the value is allowed.
func OneOf[S ~string](value S, allowed ...S) error {
	names := make([]string, len(allowed))
	for i, name := range allowed {
		names[i] = string(name)
	}
	return notAmong(string(value), names)
}

func notAmong(value string, allowed []string) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	return fmt.Errorf("must be one of %s, not %q", strings.Join(allowed, ", "), value)
}
