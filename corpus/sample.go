package corpus

import "strings"

const (
	sampleLines = 1000
	sampleBytes = 1 << 18
	enoughLines = 10 // for a pattern in them to be more than chance
)

// sample is the start of a document, from which its format and columns are inferred.
type sample struct {
	lines []line // neither blank nor possible comments, unless there are no others
	head  []line // all but the blank ones; a spreadsheet's empty rows have tabs
}

func (s sample) firstLine() int {
	if len(s.lines) == 0 {
		return 1
	}
	return s.lines[0].number
}

// lineQuota keeps lines until it has enough.
type lineQuota struct {
	lines []line
	bytes int
}

func (q *lineQuota) isFull() bool { return len(q.lines) == sampleLines || q.bytes >= sampleBytes }

func (q *lineQuota) add(l line) {
	if !q.isFull() {
		l.text = strings.Clone(l.text) // so as not to keep the text around it
		q.lines, q.bytes = append(q.lines, l), q.bytes+len(l.text)
	}
}

// sample stops early at input that is past the limits, which the parser then refuses.
func (d *document) sample() (sample, error) {
	var plain, hashed, head lineQuota
	seen, stopped := 0, false
	for line, err := range d.lines(maxRowBytes) {
		if err != nil {
			return sample{}, err
		}
		seen += line.size()
		line.text = line.text[:min(len(line.text), sampleBytes)]
		if !line.isBlank() || strings.Contains(line.text, "\t") {
			head.add(line)
		}
		if text := strings.TrimSpace(line.text); text != "" {
			if text[0] == '#' {
				hashed.add(line)
			} else if !strings.HasPrefix(text, documentStart) {
				plain.add(line)
			}
		}
		if stopped = plain.isFull() || line.continues || seen > maxFillerBytes; stopped {
			break
		}
	}
	switch {
	case len(plain.lines) > 0:
		return sample{plain.lines, head.lines}, nil
	case len(hashed.lines) > 0 || stopped:
		return sample{hashed.lines, head.lines}, nil
	}
	return sample{}, emptyError(d.file)
}

func share[T any](items []T, test func(T) bool) float64 {
	count := 0
	for _, item := range items {
		if test(item) {
			count++
		}
	}
	return float64(count) / float64(len(items))
}
