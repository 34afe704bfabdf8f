package store

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

const (
	postgresExample = "postgres://USER:PASSWORD@HOST:PORT/DATABASE"
	connectTimeout  = 5 * time.Second
)

// postgresAddress is a postgres:// address, as psql takes one.
type postgresAddress struct {
	written string
	config  *pgx.ConnConfig
}

// strayAt finds an @ that does not end the user's part. Some of the password would then be taken for
// a host or a database, which errors name.
var strayAt = regexp.MustCompile(`://[^/?#@]*[/?#@].*@`)

func newPostgres(address string) (engine, error) {
	config, err := pgx.ParseConfig(address)
	if err != nil || strayAt.MatchString(address) {
		// The driver's error repeats the address.
		return nil, errors.New("write its address as " + postgresExample +
			", with signs such as @ / ? # % in a value percent-encoded, " +
			"and check the parameters and any files that they name")
	}
	if numeric := config.RuntimeParams["hostaddr"]; isSocket(config) && isAddressList(numeric) {
		return newPostgres(address + "&host=" + url.QueryEscape(numeric)) // as no host was named
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	return &postgres{address: postgresAddress{address, config}}, applyClientParameters(&config.Config)
}

func isAddressList(text string) bool {
	first, _, _ := strings.Cut(text, ",")
	return net.ParseIP(first) != nil
}

// The driver does not know these parameters of psql's, and would send them to the server, which refuses them.
var (
	// hints change nothing that matters here. Every statement has a deadline of its own, and all text is sent as bytes.
	hints = []string{"sslcompression", "gsslib", "gssdelegation", "load_balance_hosts", "tcp_user_timeout",
		"fallback_application_name", "sslkeylogfile", "client_encoding"}
	// safeguards cannot be kept, so each may have only a value that asks for nothing.
	safeguards = map[string][]string{"gssencmode": {"disable", "prefer"}, "sslcrl": nil, "sslcrldir": nil,
		"requirepeer": nil, "requiressl": {"0"}}
	tlsVersions = map[string]uint16{"": 0, "tlsv1": tls.VersionTLS10, "tlsv1.1": tls.VersionTLS11,
		"tlsv1.2": tls.VersionTLS12, "tlsv1.3": tls.VersionTLS13}
)

// parameters are those of an address that the driver has left over.
type parameters map[string]string

func (p parameters) take(name string) string {
	defer delete(p, name)
	return p[name]
}

func applyClientParameters(config *pgconn.Config) error {
	given := parameters(config.RuntimeParams)
	for _, name := range hints {
		given.take(name)
	}
	for name, harmless := range safeguards {
		if value := given.take(name); value != "" && !slices.Contains(harmless, value) {
			return fmt.Errorf("its parameter %s cannot be honoured: leave it out, and use sslmode", name)
		}
	}
	return errors.Join(given.applyKeepAlive(config), given.applyHostAddresses(config), given.applyTLSVersions(config))
}

func (p parameters) applyKeepAlive(config *pgconn.Config) (err error) {
	number := func(name string, usual int) int {
		text := p.take(name)
		if text == "" {
			return usual
		}
		n, notNumber := strconv.Atoi(text)
		if notNumber != nil {
			err = fmt.Errorf("its parameter %s must be a whole number", name)
		}
		return n
	}
	// Without Enable, a KeepAlive under zero turns them off.
	dialer := net.Dialer{Timeout: config.ConnectTimeout, KeepAlive: -1, KeepAliveConfig: net.KeepAliveConfig{
		Enable:   number("keepalives", 1) != 0,
		Idle:     time.Duration(number("keepalives_idle", 0)) * time.Second,
		Interval: time.Duration(number("keepalives_interval", 0)) * time.Second,
		Count:    number("keepalives_count", 0),
	}}
	config.DialFunc = dialer.DialContext
	return err
}

// targets lists each way of connecting that the driver tries. The first is a copy.
func targets(config *pgconn.Config) []*pgconn.FallbackConfig {
	first := &pgconn.FallbackConfig{Host: config.Host, Port: config.Port, TLSConfig: config.TLSConfig}
	return append([]*pgconn.FallbackConfig{first}, config.Fallbacks...)
}

// applyHostAddresses connects to each host at its hostaddr. The name still serves to check its certificate.
func (p parameters) applyHostAddresses(config *pgconn.Config) error {
	list := p.take("hostaddr")
	if list == "" {
		return nil
	}
	var hosts []string
	for _, target := range targets(config) {
		hosts = append(hosts, target.Host)
	}
	hosts, addresses := slices.Compact(hosts), strings.Split(list, ",")
	if len(hosts) != len(addresses) {
		return errors.New("its parameter hostaddr must have one address for each host")
	}
	lookUp := config.LookupFunc
	config.LookupFunc = func(ctx context.Context, host string) ([]string, error) {
		return lookUp(ctx, cmp.Or(addresses[slices.Index(hosts, host)], host))
	}
	return nil
}

func (p parameters) applyTLSVersions(config *pgconn.Config) error {
	least, knownLeast := tlsVersions[strings.ToLower(p.take("ssl_min_protocol_version"))]
	most, knownMost := tlsVersions[strings.ToLower(p.take("ssl_max_protocol_version"))]
	if !knownLeast || !knownMost {
		return errors.New("write its versions of TLS like TLSv1.3")
	}
	for _, target := range targets(config) {
		if settings := target.TLSConfig; settings != nil {
			settings.MinVersion, settings.MaxVersion = least, most
		}
	}
	return nil
}

func isSocket(config *pgx.ConnConfig) bool {
	network, _ := pgconn.NetworkAddress(config.Host, config.Port)
	return network == "unix"
}

func (a postgresAddress) String() string {
	c, port := a.config, strconv.Itoa(int(a.config.Port))
	if isSocket(c) {
		return fmt.Sprintf("postgres://%s@/%s?host=%s&port=%s", c.User, c.Database, c.Host, port)
	}
	return fmt.Sprintf("postgres://%s@%s/%s", c.User, net.JoinHostPort(c.Host, port), c.Database)
}

var passwordPart = regexp.MustCompile(`^(\w+://[^:/?#@]*):[^@]*@`)

// forTools is the address as it was written, less its passwords and the server's settings, which psql refuses there.
func (a postgresAddress) forTools() string {
	address, query, _ := strings.Cut(passwordPart.ReplaceAllString(a.written, "$1@"), "?")
	pairs := slices.DeleteFunc(strings.Split(query, "&"), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		name, _ = url.QueryUnescape(name) // the driver has read it
		_, isSetting := a.config.RuntimeParams[name]
		return strings.HasSuffix(name, "password") || isSetting && name != "options"
	})
	return strings.TrimSuffix(address+"?"+strings.Join(pairs, "&"), "?")
}
