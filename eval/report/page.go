package report

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"math"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"
)

//go:embed templates
var templateFiles embed.FS

// templates are parsed on first use, since most commands write no report.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"label":     func(text string) string { return clip(text, longestLabel) },
		"name":      func(text string) string { return clip(text, longestName) },
		"note":      func(text string) string { return clip(text, longestNote) },
		"count":     count,
		"score":     func(score float64) string { return fmt.Sprintf("%.2f", score) },
		"signed":    func(change float64) string { return fmt.Sprintf("%+.2f", change) },
		"hundredth": func(percent float64) float64 { return percent / 100 },
		"share":     share,
		"colour":    colour,
		"number":    func(index int) int { return index + 1 },
	}).ParseFS(templateFiles, "templates/*"))
})

// Only templates write markup, so all text passes html/template's escaping.
func writePage(w io.Writer, name string, content any) error {
	return templates().ExecuteTemplate(w, name, content)
}

// colours is the number of the style sheet's classes c0, c1 and so on.
const colours = 7

func colour(index int) string { return fmt.Sprint("c", index%colours) }

// share writes a fraction as a length in CSS or SVG.
func share(fraction float64) string {
	if math.IsNaN(fraction) {
		fraction = 0
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", 100*min(max(fraction, 0), 1)), ".0") + "%"
}

func count(n int) string { return humanize.Comma(int64(n)) }

// ratio is 0 for 0 of 0.
func ratio(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }
