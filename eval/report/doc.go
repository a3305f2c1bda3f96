// Package report draws a run or an experiment as one HTML page. A page has no scripts and
// loads nothing, its size is bounded whatever the corpus, and it depends only on the data given.
package report
