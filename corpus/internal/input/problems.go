package input

import (
	"errors"
	"slices"
)

// mostProblems fill about a screen.
const mostProblems = 10

// badRow is a mistake after which the rest of a file can still be checked.
type badRow struct{ error }

func (b badRow) Unwrap() error { return b.error }

// BadRow is ErrorAt for a mistake that concerns one row alone.
func (f File) BadRow(line int, format string, args ...any) error {
	return badRow{f.ErrorAt(line, format, args...)}
}

// Problems gathers a file's mistakes, so that one run shows many.
type Problems []error

// Add keeps an error that is not nil, and reports whether to look for more.
func (p *Problems) Add(err error) (goOn bool) {
	if err == nil {
		return true
	}
	*p = append(*p, err)
	return errors.As(err, new(badRow)) && len(*p) <= mostProblems
}

// Err has a line for each mistake, or is nil.
func (p Problems) Err() error {
	if len(p) > mostProblems {
		return errors.Join(append(slices.Clip(p[:mostProblems]), errors.New("more such mistakes follow"))...)
	}
	return errors.Join(p...)
}
