package serve

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"cldkt-gpu/serve/store"
)

// refusal is an error with a status, and a message for the client. A cause is for the log.
type refusal struct {
	status  int
	message string
	cause   error
}

func (r *refusal) Error() string { return r.message }

func refuse(status int, format string, args ...any) error {
	return &refusal{status: status, message: fmt.Sprintf(format, args...)}
}

// refusalFor takes any error that is not the client's for the store's.
func refusalFor(err error) refusal {
	known, isRefusal := errors.AsType[*refusal](err)
	switch {
	case isRefusal:
		return refusal{known.status, err.Error(), known.cause}
	case errors.Is(err, store.ErrAhead):
		return refusal{http.StatusBadRequest, err.Error(), nil}
	case errors.Is(err, store.ErrConflict), errors.Is(err, store.ErrFull):
		return refusal{http.StatusConflict, err.Error(), nil}
	case errors.Is(err, store.ErrNotWiped):
		return refusal{http.StatusServiceUnavailable, err.Error(), err}
	case errors.Is(err, store.ErrDamaged):
		return refusal{http.StatusInternalServerError, err.Error(), err}
	}
	return refusal{http.StatusInternalServerError, "the server failed; its log says why", err}
}

// reply sends a route's result or error, and returns the status.
func (s *Server) reply(w http.ResponseWriter, r *http.Request, route string, result any, err error) int {
	header := w.Header()
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-store")
	if other, notJSON := result.(http.Handler); notJSON {
		other.ServeHTTP(w, r)
		return http.StatusOK
	}
	status, body := http.StatusOK, []byte(nil)
	if err == nil {
		body, err = json.Marshal(result)
	}
	if err != nil {
		refused := refusalFor(err)
		if refused.cause != nil {
			s.metrics.storeErrors.Inc()
			s.log.Error("a request failed", "route", route, "error", refused.cause)
		}
		status = refused.status
		if status == http.StatusUnauthorized {
			header.Set("WWW-Authenticate", "Bearer")
		}
		body, _ = json.Marshal(map[string]string{"error": refused.message}) // strings always marshal
	}
	header.Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(append(body, '\n')) // fails only if the client has left
	return status
}
