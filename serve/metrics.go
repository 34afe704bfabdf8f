package serve

import (
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// metrics has no label that a client can choose.
type metrics struct {
	handler           http.Handler
	requests, reloads *prometheus.CounterVec
	latency           *prometheus.HistogramVec

	storeErrors, stored                            prometheus.Counter
	cacheHits, cacheRewinds, cacheMisses, replayed prometheus.Counter
	items, unknownItems, skills, unknownSkills     prometheus.Counter
	logLoss                                        prometheus.Summary
}

func newMetrics(s *Server) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), modelInfo{s})
	add := promauto.With(prometheus.WrapRegistererWithPrefix("cldkt_", registry))
	counters := func(name, help string, labels ...string) *prometheus.CounterVec {
		return add.NewCounterVec(prometheus.CounterOpts{Name: name + "_total", Help: help}, labels)
	}
	counter := func(name, help string) prometheus.Counter { return counters(name, help).WithLabelValues() }
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "cached_learners", Help: "Learners whose state is in memory."},
		func() float64 {
			learners, _ := s.current.Load().cache.measure()
			return float64(learners)
		})
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "cached_bytes", Help: "The memory that those states take."},
		func() float64 {
			_, bytes := s.current.Load().cache.measure()
			return float64(bytes)
		})
	reads := counters("cache_reads",
		"Reads of a learner: from their state in memory, from a state before a change, or with none.", "result")
	reloads := counters("reloads", "Reloads of the model.", "result")
	reloads.WithLabelValues("done")
	reloads.WithLabelValues("failed")
	return &metrics{
		handler:  promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		requests: counters("requests", "Requests answered.", "route", "status"),
		reloads:  reloads,
		latency: add.NewHistogramVec(prometheus.HistogramOpts{Name: "request_duration_seconds",
			Help:    "Time to answer a request.",
			Buckets: prometheus.ExponentialBuckets(0.0001, 2.5, 14)}, []string{"route"}),
		storeErrors:   counter("store_errors", "Requests that the store failed."),
		stored:        counter("answers_stored", "New answers stored by requests."),
		cacheHits:     reads.WithLabelValues("hit"),
		cacheRewinds:  reads.WithLabelValues("rewind"),
		cacheMisses:   reads.WithLabelValues("miss"),
		replayed:      counter("answers_replayed", "Stored answers given to the model."),
		items:         counter("items", "Items named in questions and answers."),
		unknownItems:  counter("unknown_items", "Those of the items that the model was not trained on."),
		skills:        counter("skills", "Skills named in questions and answers."),
		unknownSkills: counter("unknown_skills", "Those of the skills that the model was not trained on."),
		logLoss: add.NewSummary(prometheus.SummaryOpts{Name: "log_loss",
			Help: "Log loss on new answers whose learner's state was in memory."}),
	}
}

func (m *metrics) request(route string, status int, took time.Duration) {
	m.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
	m.latency.WithLabelValues(route).Observe(took.Seconds())
}

func (m *metrics) score(p float32, correct bool) {
	const least = 1e-7 // one sure and wrong prediction must not make the sum infinite for good
	if !correct {
		p = 1 - p
	}
	m.logLoss.Observe(-math.Log(max(float64(p), least)))
}

type modelInfo struct{ *Server }

var modelDescription = prometheus.NewDesc("cldkt_model_info", "The model that serves.",
	[]string{"model", "fingerprint"}, nil)

func (modelInfo) Describe(to chan<- *prometheus.Desc) { to <- modelDescription }

func (m modelInfo) Collect(to chan<- prometheus.Metric) {
	v := m.current.Load()
	to <- prometheus.MustNewConstMetric(modelDescription, prometheus.GaugeValue, 1, v.model.Trained().Config.Model,
		v.fingerprint)
}
