// Package report draws a run, an evaluation, an experiment or a pasted text as one HTML page. A page has no scripts and
// loads nothing, and depends only on the data given. Its size is bounded, but for a list of errors and a pasted text.
package report
