package report

import (
	"html/template"
	"io"
)

var pages = template.Must(template.New("experiment").Parse(`<!DOCTYPE html><meta charset="utf-8"><title>{{.Title}}</title><h1>{{.Title}}</h1>`))

// Write writes the page.
func (e Experiment) Write(w io.Writer) error { return pages.Execute(w, e) }
