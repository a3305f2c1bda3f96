package serve

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/eval/report"
	"github.com/polyview/polyview/orchestrator/internal/host"
)

type handler struct {
	model    tagger
	tagging  *queue
	cutting  *queue
	limits   limits
	user     host.Host
	places   chan struct{} // holds one for each request that is being tagged
	uploads  uploads
	loopback bool
	origins  http.CrossOriginProtection
}

// refusal is an error with its HTTP status.
type refusal struct {
	status int
	Cause  string `json:"error"`
}

func (r *refusal) Error() string { return r.Cause }

func refuse(status int, format string, arguments ...any) error {
	return &refusal{status, fmt.Sprintf(format, arguments...)}
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	answer, err := h.answer(w, r)
	refused, isRefusal := errors.AsType[*refusal](err)
	switch {
	case err == nil:
		h.write(w, http.StatusOK, answer)
		return
	case errors.Is(err, context.Canceled): // the client has left
		return
	case !isRefusal:
		h.user.Say("a request failed, and its answer has the cause") // which may quote its text
		refused = &refusal{http.StatusInternalServerError, err.Error()}
	}
	if isForm(r) && refused.status != http.StatusForbidden {
		page, _ := answer.(report.Pasted) // which has the text, if that arrived
		page.Task, page.Problem = h.model.Task(), refused.Cause
		h.write(w, refused.status, page)
		return
	}
	h.write(w, refused.status, refused)
}

// write drops its errors, which only say that the client has left.
func (h *handler) write(w http.ResponseWriter, status int, answer any) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(h.limits.transfer))
	begin := func(contentType string) {
		w.Header().Set("Content-Type", contentType)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.WriteHeader(status)
	}
	switch answer := answer.(type) {
	case string:
		begin("text/plain; charset=utf-8")
		_, _ = io.WriteString(w, answer)
	case report.Pasted:
		w.Header().Set("Content-Security-Policy", report.PastedPolicy)
		begin("text/html; charset=utf-8")
		_ = answer.Write(w)
	default:
		begin("application/json")
		_ = json.NewEncoder(w).Encode(answer)
	}
}

func (h *handler) answer(w http.ResponseWriter, r *http.Request) (any, error) {
	if err := h.checkCaller(r); err != nil {
		return nil, err
	}
	switch isGet := r.Method == http.MethodGet || r.Method == http.MethodHead; {
	case r.URL.Path == "/health" && isGet:
		return map[string]any{"status": "ok", "task": h.model.Task()}, nil
	case r.URL.Path != "/":
		return nil, refuse(http.StatusNotFound, "the routes are POST /, GET / and GET /health")
	case isGet:
		return report.Pasted{Task: h.model.Task()}, nil
	case r.Method != http.MethodPost:
		w.Header().Set("Allow", "GET, HEAD, POST")
		return nil, refuse(http.StatusMethodNotAllowed, "send a POST with %s", example)
	}
	// A request takes its place only once it has arrived, so a slow one keeps nobody out.
	body, err := h.readBody(w, r)
	if err != nil {
		return nil, err
	}
	select {
	case h.places <- struct{}{}:
		defer func() { <-h.places }()
	default:
		return nil, h.busy(w)
	}
	if isForm(r) {
		return h.answerForm(r.Context(), body)
	}
	asked, err := parseRequest(body, h.model.Task(), h.model.Splitting())
	if err != nil {
		return nil, refuse(http.StatusBadRequest, "%v", err)
	}
	predictions, err := h.tag(r.Context(), asked.passages...)
	if err != nil {
		return nil, err
	}
	return asked.answer(h.model.Task(), predictions), nil
}

// tag first lets a model that has a cutter make the passages' words anew.
func (h *handler) tag(ctx context.Context, passages ...corpus.Passage) ([]corpus.Prediction, error) {
	if h.model.Cutter(ctx) != nil {
		if err := corpus.Recut(passages, func(tokens [][]string) ([]corpus.Prediction, error) { return h.cutting.tag(ctx, tokens) }); err != nil {
			return nil, err
		}
	}
	var sentences [][]string
	for _, passage := range passages {
		sentences = append(sentences, passage.Sentences()...)
	}
	return h.tagging.tag(ctx, sentences)
}

func (h *handler) busy(w http.ResponseWriter) error {
	w.Header().Set("Retry-After", "1")
	return refuse(http.StatusServiceUnavailable, "the queue is full, with %d requests; try again shortly", h.limits.requests)
}

// checkCaller keeps out the web pages that the user has open. One may point a name of its own at 127.0.0.1.
func (h *handler) checkCaller(r *http.Request) error {
	if h.origins.Check(r) != nil {
		return refuse(http.StatusForbidden, "web pages of other sites may not call this server")
	}
	name := (&url.URL{Host: r.Host}).Hostname()
	if h.loopback && !strings.EqualFold(name, "localhost") && !net.ParseIP(name).IsLoopback() {
		return refuse(http.StatusForbidden, "this server is for its own machine, so the Host header must be localhost or 127.0.0.1")
	}
	return nil
}

func (h *handler) readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	tooLarge := refuse(http.StatusRequestEntityTooLarge, "the request has more than %d bytes; send the text in parts", h.limits.bodyBytes)
	if r.ContentLength > h.limits.bodyBytes {
		return nil, tooLarge
	}
	upload := http.NewResponseController(w)
	h.uploads.begin(upload, h.limits.requests)
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, h.limits.bodyBytes))
	_, exceeded := errors.AsType[*http.MaxBytesError](err)
	switch wasCutOff := h.uploads.end(upload); {
	case wasCutOff:
		w.Header().Set("Connection", "close") // which may have timed out just after the last byte
		return nil, h.busy(w)
	case exceeded:
		return nil, tooLarge
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, refuse(http.StatusRequestTimeout, "the request took more than %v to arrive", h.limits.transfer)
	case err != nil:
		return nil, refuse(http.StatusBadRequest, "the request broke off: %v", err)
	}
	return body, nil
}
