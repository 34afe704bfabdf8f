// Package storetest gives tests empty stores of both kinds.
package storetest

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// Variable names the folder of PostgreSQL's programs. Without it, tests on PostgreSQL are skipped.
const Variable = "CLDKT_TEST_POSTGRES"

// Password is that of every test server.
const Password = "s3cr3t-w0rd"

// OnBoth runs a test on each kind of store. Its function gives the address of another empty store.
func OnBoth[T interface {
	testing.TB
	Run(string, func(T)) bool
}](t T, test func(t T, fresh func() string)) {
	t.Run("sqlite", func(t T) { test(t, func() string { return filepath.Join(t.TempDir(), "learners.db") }) })
	t.Run("postgres", func(t T) {
		server := Shared(t)
		test(t, func() string { return server.Fresh(t) })
	})
}

// Postgres is a server of the tests' own, on a free port of loopback.
type Postgres struct {
	folder, port string
	process      *exec.Cmd
}

var shared struct {
	sync.Mutex
	*Postgres
}

// Shared returns a server that lasts until Main ends.
func Shared(t testing.TB) *Postgres {
	shared.Lock()
	defer shared.Unlock()
	if shared.Postgres == nil {
		shared.Postgres = create(t)
	}
	return shared.Postgres
}

// Main is the TestMain of a package that uses Shared or OnBoth.
func Main(m *testing.M) {
	m.Run()
	if shared.Postgres != nil {
		shared.remove()
	}
}

// Own returns a server that the test may crash.
func Own(t testing.TB) *Postgres {
	p := create(t)
	t.Cleanup(p.remove)
	return p
}

func create(t testing.TB) *Postgres {
	if os.Getenv(Variable) == "" {
		t.Skipf("PostgreSQL is not tested: set %s to the folder that holds initdb, or run .ci/run", Variable)
	}
	folder, err := os.MkdirTemp("", "cldkt-postgres-")
	check(t, err)
	p, password := &Postgres{folder: folder}, filepath.Join(folder, "password")
	check(t, os.WriteFile(password, []byte(Password), 0o644))
	if said, err := p.command(t, "initdb", "--no-sync", "--no-locale", "--username=tester", "--auth=password",
		"--pwfile="+password).CombinedOutput(); err != nil {
		p.remove()
		t.Fatalf("initdb: %v\n%s", err, said)
	}
	p.port = freePort(t)
	p.Start(t)
	return p
}

func freePort(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	check(t, listener.Close())
	return port
}

func (p *Postgres) command(t testing.TB, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(os.Getenv(Variable), program),
		append([]string{"-D", filepath.Join(p.folder, "data")}, args...)...)
	cmd.Dir = p.folder
	check(t, confine(cmd))
	return cmd
}

// Start returns once the server takes connections.
func (p *Postgres) Start(t testing.TB) {
	p.process = p.command(t, "postgres", "-h", "127.0.0.1", "-p", p.port, "-k", p.folder)
	check(t, p.process.Start())
	if err := await(p.address()); err != nil {
		p.remove()
		t.Fatal("PostgreSQL did not start:", err)
	}
}

func await(address string) (err error) {
	for range 1500 {
		if err = Exec(address, "select 1"); err == nil {
			break
		}
		time.Sleep(20 * time.Millisecond)
	}
	return err
}

// Crash stops the server with no checkpoint, so that Start must recover from its log.
func (p *Postgres) Crash() {
	if p.process != nil {
		_ = p.process.Process.Signal(syscall.SIGQUIT)
		_ = p.process.Wait()
		p.process = nil
	}
}

func (p *Postgres) remove() {
	p.Crash()
	os.RemoveAll(p.folder)
}

func (p *Postgres) address() string {
	return fmt.Sprintf("postgres://tester:%s@127.0.0.1:%s/postgres?sslmode=disable", Password, p.port)
}

// Fresh returns the address of an empty schema.
func (p *Postgres) Fresh(t testing.TB) string {
	schema := "s" + strings.ToLower(rand.Text())
	check(t, Exec(p.address(), "create schema "+schema))
	return p.address() + "&search_path=" + schema
}

// FreshBySocket is Fresh, with no TCP.
func (p *Postgres) FreshBySocket(t testing.TB) string {
	return strings.Replace(p.Fresh(t), "127.0.0.1:"+p.port, "", 1) + "&host=" + p.folder + "&port=" + p.port
}

// Exec runs SQL at an address that Fresh gave.
func Exec(address, sql string) error {
	conn, err := pgx.Connect(context.Background(), address)
	if err != nil {
		return err
	}
	defer conn.Close(context.Background())
	_, err = conn.Exec(context.Background(), sql)
	return err
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
