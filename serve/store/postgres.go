package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

const (
	postgresExample = "postgres://USER:PASSWORD@HOST:PORT/DATABASE"
	// postgresConnections is the most that one program opens.
	postgresConnections = 8
	connectTimeout      = 5 * time.Second
	statementTimeout    = 20 * time.Second

	// Writers share out the learners by advisory locks of this class: few enough for the server's lock
	// table. Number lockCount guards the making of the tables.
	lockClass = 0x636c646b
	lockCount = 1024
)

// sessionSettings keep commits durable, and free the locks of a replica that has frozen. Every statement
// goes by an index, which the planner would not see while the tables are small.
const sessionSettings = `
	select set_config('synchronous_commit', 'on', false) where current_setting('synchronous_commit') = 'off';
	set idle_in_transaction_session_timeout = '10s';
	set plan_cache_mode = force_generic_plan; set jit = off;
	set enable_seqscan = off; set enable_bitmapscan = off; set enable_hashjoin = off; set enable_mergejoin = off`

// postgres is a database that any number of servers share.
type postgres struct{ config *pgx.ConnConfig }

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
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	return postgres{config}, nil
}

func (p postgres) String() string {
	return fmt.Sprintf("postgres://%s@%s/%s", p.config.User,
		net.JoinHostPort(p.config.Host, strconv.Itoa(int(p.config.Port))), p.config.Database)
}

func (p postgres) open(ctx context.Context, toWrite bool) (*sql.DB, int, error) {
	db := stdlib.OpenDB(*p.config, stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, sessionSettings)
		return err
	}))
	db.SetMaxOpenConns(postgresConnections)
	db.SetMaxIdleConns(postgresConnections)
	if err := p.prepare(ctx, db, toWrite); err != nil {
		db.Close()
		return nil, 0, err
	}
	return db, 0, nil
}

func (postgres) prepare(ctx context.Context, db *sql.DB, toWrite bool) error {
	tx, err := db.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if _, err := tx.ExecContext(ctx, "select pg_advisory_xact_lock($1, $2)", lockClass, lockCount); err != nil {
		return err
	}
	var made bool
	err = tx.QueryRowContext(ctx, "select exists (select 1 from pg_tables where tablename = 'cldkt_settings' and "+
		"schemaname = any (current_schemas(false)))").Scan(&made)
	switch {
	case err != nil:
		return err
	case made:
		return checkFormat(ctx, tx)
	case toWrite:
		return makeTables(ctx, tx, "")
	}
	return errNoStore
}

func (postgres) close() error       { return nil }
func (postgres) hasOneWriter() bool { return false }

func (postgres) given(types []string) string {
	arrays := make([]string, len(types))
	for i, name := range types {
		arrays[i] = fmt.Sprintf("$%d::%s[]", i+1, name)
	}
	return "select * from unnest(" + strings.Join(arrays, ", ") + ")"
}

// arguments makes an array of each column.
func (postgres) arguments(rows []row) []row {
	arrays := make(row, len(rows[0]))
	for i, first := range rows[0] {
		if _, isNumber := first.(int64); isNumber {
			arrays[i] = column[int64](rows, i)
		} else {
			arrays[i] = column[[]byte](rows, i)
		}
	}
	return []row{arrays}
}

func column[T any](rows []row, i int) []T {
	values := make([]T, len(rows))
	for j, r := range rows {
		values[j] = r[i].(T)
	}
	return values
}

func (postgres) deadline() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.Background(), statementTimeout)
}

func (postgres) explain(err error) error {
	if err == nil || !strings.Contains(err.Error(), "\n") {
		return err
	}
	lines := strings.Split(err.Error(), "\n\t") // one for each way of connecting that was tried
	return errors.New(strings.Join(strings.Fields(strings.Join(slices.Compact(lines), " ")), " "))
}

var (
	// Statements after the locks must see what their last holder wrote, whatever the database's default.
	beginShared = &statement{text: "begin isolation level read committed"}
	takeLocks   = &statement{
		"bigint", fmt.Sprintf("with g (n) as (GIVEN) select pg_advisory_xact_lock(%d, n::int) from g", lockClass),
	}
)

// begin takes its locks in order, so that no two writers wait for each other.
func (postgres) begin(w *session, learners []key) error {
	var wanted [lockCount]bool
	for _, k := range learners {
		wanted[k.bucket()%lockCount] = true
	}
	var locks []row
	for n := range wanted {
		if wanted[n] {
			locks = append(locks, row{int64(n)})
		}
	}
	return w.inTurn(step{beginShared, nil}, step{takeLocks, locks})
}

func (postgres) commit(w *session) error { return w.exec(commit) }

// rollBack keeps no connection that has failed: after a failover, it may be to a server that only reads.
func (postgres) rollBack(*session) bool { return false }

// The files are the database server's: it vacuums and checks them.
func (postgres) wipe(context.Context, *Store) error     { return nil }
func (postgres) inspect(context.Context, *sql.DB) error { return nil }

func (p postgres) backup(_ context.Context, _ *sql.DB, path string) error {
	return fmt.Errorf("PostgreSQL has its own tool, which is safe while servers run: pg_dump --format=custom "+
		"--table='*.cldkt_*' --file=%s %s", path, p)
}
