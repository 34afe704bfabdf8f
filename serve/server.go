// Package serve traces learners over HTTP and JSON. openapi.yaml describes the routes.
package serve

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"path"
	"strings"
	"sync/atomic"
	"time"

	"cldkt-gpu/live"
	"cldkt-gpu/serve/store"
)

const (
	headerTimeout = 5 * time.Second
	readTimeout   = 10 * time.Second
	writeTimeout  = 30 * time.Second
	idleTimeout   = 2 * time.Minute
)

// Server answers requests from one store, and one model at a time.
type Server struct {
	store      *store.Store
	token      string
	cacheBytes int
	origins    http.CrossOriginProtection
	log        *slog.Logger
	metrics    *metrics
	current    atomic.Pointer[serving]
	readiness  readiness
}

// Options are a server's settings. What goes to Log names no learner.
type Options struct {
	// Token is what clients must send. With none, the server takes only requests addressed to this machine.
	Token      string
	CacheBytes int // 0 for DefaultCacheBytes
	Log        *slog.Logger
}

// New makes a server.
func New(m *live.Model, answers *store.Store, o Options) (*Server, error) {
	s := &Server{store: answers, token: o.Token, cacheBytes: cmp.Or(o.CacheBytes, DefaultCacheBytes), log: o.Log}
	s.metrics = newMetrics(s)
	return s, s.use(m)
}

// Address resolves where to listen, and refuses to leave loopback without a token.
func Address(address string, hasToken bool) (*net.TCPAddr, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("write the address as HOST:PORT, like 127.0.0.1:8080: %w", err)
	}
	if !resolved.IP.IsLoopback() && !hasToken {
		return nil, fmt.Errorf("%q can be reached from other machines, so it needs a token: leave out --no-token, "+
			"or listen on 127.0.0.1", address)
	}
	return resolved, nil
}

// Serve runs until the context ends, and then until the requests under way have their replies.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{Handler: s.Handler(), ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelError),
		MaxHeaderBytes:    maxHeaderBytes,
		ReadHeaderTimeout: headerTimeout, ReadTimeout: readTimeout, WriteTimeout: writeTimeout,
		IdleTimeout: idleTimeout}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	s.log.Info("stopping")
	grace, cancel := context.WithTimeout(context.Background(), writeTimeout)
	defer cancel()
	return server.Shutdown(grace)
}

// Handler serves every route.
func (s *Server) Handler() http.Handler {
	mux, methods := http.NewServeMux(), map[string][]string{}
	for _, route := range routes {
		mux.Handle(route.pattern, s.handle(route))
		method, path, _ := strings.Cut(route.pattern, " ")
		methods[path] = append(methods[path], method)
	}
	for path, allowed := range methods {
		mux.Handle(path, s.noRoute(http.StatusMethodNotAllowed, strings.Join(allowed, ", ")))
	}
	notFound := s.noRoute(http.StatusNotFound, "")
	mux.Handle("/", notFound)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The mux would redirect these: a deletion of the answer ".." to that of its whole learner.
		if escaped := r.URL.EscapedPath(); path.Clean("/"+escaped) != escaped {
			notFound(w, r)
		} else {
			mux.ServeHTTP(w, r)
		}
	})
}

func (s *Server) handle(route route) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		started := time.Now()
		r.Body = http.MaxBytesReader(w, r.Body, maxBodyBytes)
		var result any
		var err error
		if !route.public {
			err = s.admit(r)
		}
		if err == nil {
			result, err = route.handle(s.current.Load(), r)
		}
		status := s.reply(w, r, route.pattern, result, err)
		s.metrics.request(route.pattern, status, time.Since(started))
	}
}

func (s *Server) noRoute(status int, allowed string) http.HandlerFunc {
	err := refuse(status, "there is no such route; see /openapi.yaml")
	if allowed != "" {
		err = refuse(status, "this route takes only %s", allowed)
	}
	handle := s.handle(route{"none", func(*serving, *http.Request) (any, error) { return nil, err }, true})
	return func(w http.ResponseWriter, r *http.Request) {
		if allowed != "" {
			w.Header().Set("Allow", allowed)
		}
		handle(w, r)
	}
}

func (s *Server) admit(r *http.Request) error {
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
	if s.origins.Check(r) != nil || !strings.EqualFold(host, "localhost") && !net.ParseIP(host).IsLoopback() {
		return refuse(http.StatusForbidden,
			"a server with no token takes requests only for localhost, and none from other sites' pages")
	}
	return nil
}
