package serve

import (
	"cmp"
	_ "embed" // the OpenAPI file
	"net/http"
	"sync"
	"time"
)

//go:embed openapi.yaml
var openAPI []byte

func (*serving) describeRoutes(*http.Request) (any, error) {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/yaml")
		_, _ = w.Write(openAPI) // fails only if the client has left
	}), nil
}

func (v *serving) describeModel(*http.Request) (any, error) {
	trained := v.model.Trained()
	return map[string]any{"model": trained.Config.Model, "fingerprint": v.fingerprint,
		"protocol": trained.Data.Protocol, "timed": v.model.Timed(),
		"interrupted": trained.Training.Interrupted, "skill_ids": append([]string{}, v.model.Skills()...)}, nil
}

func (v *serving) measurements(*http.Request) (any, error) { return v.metrics.handler, nil }

var fine = map[string]string{"status": "ok"}

func (v *serving) health(*http.Request) (any, error) { return fine, v.store.Readable() }

// readiness is the latest try at writing the store. It stands for a while, as anyone may ask for it.
type readiness struct {
	sync.Mutex
	err   error
	until time.Time
}

const readinessLasts = time.Second

func (v *serving) ready(*http.Request) (any, error) {
	r := &v.readiness
	r.Lock()
	defer r.Unlock()
	if time.Now().After(r.until) {
		r.err = cmp.Or(v.store.Writable(), v.store.Readable())
		r.until = time.Now().Add(readinessLasts)
	}
	if r.err != nil {
		return nil, &refusal{http.StatusServiceUnavailable, "the store cannot be written; the server's log says why",
			r.err}
	}
	return fine, nil
}
