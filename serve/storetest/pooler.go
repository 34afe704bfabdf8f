package storetest

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// PoolerVariable names PgBouncer's program. Without it, tests behind a pooler are skipped.
const PoolerVariable = "CLDKT_TEST_PGBOUNCER"

// The pool is small, so that clients must share its connections.
const poolerSettings = `[databases]
* = host=127.0.0.1 port=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %s
unix_socket_dir =
auth_type = plain
auth_file = users
pool_mode = transaction
default_pool_size = 3
server_round_robin = 1
`

// Pooled starts PgBouncer in transaction mode for one test. Its result gives the address of another empty database.
func (p *Postgres) Pooled(t testing.TB) (fresh func() string) {
	program := os.Getenv(PoolerVariable)
	if program == "" {
		t.Skipf("PgBouncer is not tested: set %s to its program, or run .ci/run", PoolerVariable)
	}
	folder, err := os.MkdirTemp(p.folder, "pooler")
	check(t, err)
	port := freePort(t)
	check(t, os.WriteFile(filepath.Join(folder, "users"), fmt.Appendf(nil, "%q %q\n", "tester", Password), 0o644))
	check(t, os.WriteFile(filepath.Join(folder, "settings"), fmt.Appendf(nil, poolerSettings, p.port, port), 0o644))
	cmd := exec.Command(program, "settings")
	cmd.Dir = folder
	check(t, confine(cmd))
	check(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	address := strings.Replace(p.address(), ":"+p.port+"/", ":"+port+"/", 1)
	check(t, await(address))
	return func() string {
		name := "d" + strings.ToLower(rand.Text())
		check(t, Exec(p.address(), "create database "+name))
		return strings.Replace(address, "/postgres?", "/"+name+"?", 1)
	}
}
