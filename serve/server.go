// Package serve traces learners over HTTP and JSON. openapi.yaml describes the routes.
package serve

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"cldkt-gpu/live"
	"cldkt-gpu/serve/store"
)

const (
	headerTimeout = 5 * time.Second
	readTimeout   = 10 * time.Second
	writeTimeout  = 30 * time.Second
	idleTimeout   = 2 * time.Minute
)

// Server answers requests from one model and one store.
type Server struct {
	model *live.Model
	store *store.Store
	token string
	log   *log.Logger
	cache *lru.Cache[string, *cached]
}

// New makes a server. With no token it takes only requests addressed to this machine. Its own
// failures go to the logger.
func New(m *live.Model, answers *store.Store, token string, logger *log.Logger) *Server {
	cache, _ := lru.New[string, *cached](cachedLearners) // fails only for a size under 1
	return &Server{m, answers, token, logger, cache}
}

// Address resolves where to listen, and refuses to leave loopback without a token.
func Address(address, token string) (*net.TCPAddr, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("write the address as HOST:PORT, like 127.0.0.1:8080: %w", err)
	}
	if !resolved.IP.IsLoopback() && token == "" {
		return nil, fmt.Errorf("%q can be reached from other machines, so it needs a token: set CLDKT_GPU_TOKEN, or listen on 127.0.0.1", address)
	}
	return resolved, nil
}

// Serve runs until the context ends, and then until the requests under way have their replies.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{Handler: s.Handler(), ErrorLog: s.log, MaxHeaderBytes: maxHeaderBytes,
		ReadHeaderTimeout: headerTimeout, ReadTimeout: readTimeout, WriteTimeout: writeTimeout, IdleTimeout: idleTimeout}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.Background(), writeTimeout)
	defer cancel()
	return server.Shutdown(grace)
}

// Handler serves every route.
func (s *Server) Handler() http.Handler {
	mux, origins := http.NewServeMux(), http.NewCrossOriginProtection()
	for _, route := range s.routes() {
		mux.HandleFunc(route.pattern, func(w http.ResponseWriter, r *http.Request) {
			r.Body = http.MaxBytesReader(w, r.Body, maxBodyBytes)
			var result any
			var err error
			if !route.public {
				err = s.admit(r, origins)
			}
			if err == nil {
				result, err = route.handle(r)
			}
			s.reply(w, result, err)
		})
	}
	return mux
}

func (s *Server) admit(r *http.Request, origins *http.CrossOriginProtection) error {
	if s.token != "" {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		given, wanted := sha256.Sum256([]byte(token)), sha256.Sum256([]byte(s.token))
		if !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare(given[:], wanted[:]) == 0 {
			return refuse(http.StatusUnauthorized, "send the server's token, as Authorization: Bearer TOKEN")
		}
		return nil
	}
	// A web page can reach loopback through the user's browser, by its own origin or its own host name.
	host := (&url.URL{Host: r.Host}).Hostname()
	if origins.Check(r) != nil || !strings.EqualFold(host, "localhost") && !net.ParseIP(host).IsLoopback() {
		return refuse(http.StatusForbidden, "a server with no token takes requests only for localhost, and none from other sites' pages")
	}
	return nil
}

// refusal is an error of the client's.
type refusal struct {
	status  int
	Message string `json:"error"`
}

func (r *refusal) Error() string { return r.Message }

func refuse(status int, format string, args ...any) error {
	return &refusal{status, fmt.Sprintf(format, args...)}
}

// yamlFile is a result that is sent as it is.
type yamlFile []byte

func (s *Server) reply(w http.ResponseWriter, result any, err error) {
	header := w.Header()
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-store")
	if file, ok := result.(yamlFile); ok {
		header.Set("Content-Type", "application/yaml")
		_, _ = w.Write(file) // fails only if the client has left
		return
	}
	var body []byte
	if err == nil {
		body, err = json.Marshal(result)
	}
	header.Set("Content-Type", "application/json")
	if err != nil {
		refused, ok := errors.AsType[*refusal](err)
		if !ok {
			s.log.Print(err)
			refused = &refusal{http.StatusInternalServerError, "the server failed; its log says why"}
		}
		if refused.status == http.StatusUnauthorized {
			header.Set("WWW-Authenticate", "Bearer")
		}
		w.WriteHeader(refused.status)
		body, _ = json.Marshal(refused)
	}
	_, _ = w.Write(append(body, '\n'))
}
