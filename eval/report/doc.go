// Package report draws a run, an evaluation or an experiment as one HTML page. A page has no scripts and
// loads nothing, and depends only on the data given. Its size is bounded, but for a list of errors.
package report
