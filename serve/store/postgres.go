package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

const (
	// postgresConnections is the most that one program opens.
	postgresConnections = 8
	statementTimeout    = 20 * time.Second

	// Writers share out the learners by advisory locks of this class: few enough for the server's lock
	// table. Number lockCount guards the making of the tables.
	lockClass = 0x636c646b
	lockCount = 1024
)

// These keep commits durable, and free the locks of a replica that has frozen. Every statement goes by an index,
// which the planner would not see while the tables are small. LOCAL says whether they last for one transaction.
const postgresSettings = `select set_config(name, value, LOCAL) from (values
	('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on')),
	('idle_in_transaction_session_timeout', '10s'), ('plan_cache_mode', 'force_generic_plan'), ('jit', 'off'),
	('enable_seqscan', 'off'), ('enable_bitmapscan', 'off'), ('enable_hashjoin', 'off'), ('enable_mergejoin', 'off')
	) as settings (name, value)`

// Statements after the locks must see what their last holder wrote, whatever the database's default.
var (
	beginDirect = &statement{text: "begin isolation level read committed"}
	beginPooled = &statement{text: beginDirect.text + ";" + strings.Replace(postgresSettings, "LOCAL", "true", 1)}
)

// postgres is a database that any number of servers share.
type postgres struct {
	address postgresAddress
	// pooled says that a pooler may give each transaction another connection, which other clients share. Nothing
	// can then be left on it: no setting, and no prepared statement.
	pooled bool
}

func (p *postgres) String() string { return p.address.String() }

func (p *postgres) open(ctx context.Context, toWrite bool) (_ *sql.DB, _ int, err error) {
	config := p.address.config
	config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	if p.pooled, err = isPooled(ctx, config); err != nil {
		return nil, 0, err
	}
	var options []stdlib.OptionOpenDB
	if !p.pooled {
		config.DefaultQueryExecMode = pgx.QueryExecModeCacheStatement
		options = append(options, stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
			_, err := conn.Exec(ctx, strings.Replace(postgresSettings, "LOCAL", "false", 1))
			return err
		}))
	}
	db := stdlib.OpenDB(*config, options...)
	db.SetMaxOpenConns(postgresConnections)
	db.SetMaxIdleConns(postgresConnections)
	if err := p.prepare(ctx, db, toWrite); err != nil {
		db.Close()
		return nil, 0, err
	}
	return db, 0, nil
}

// isPooled goes by the process that a connection is said to have. A pooler makes one up, to route cancellations by.
func isPooled(ctx context.Context, config *pgx.ConnConfig) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, statementTimeout+config.ConnectTimeout)
	defer cancel()
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return false, err
	}
	defer conn.Close(ctx)
	var process uint32
	err = conn.QueryRow(ctx, "select pg_backend_pid()").Scan(&process)
	return process != conn.PgConn().PID(), err
}

func (*postgres) prepare(ctx context.Context, db *sql.DB, toWrite bool) error {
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

func (*postgres) close(db *sql.DB) error { return db.Close() }
func (*postgres) intact() error          { return nil }
func (*postgres) prepares() bool         { return false }
func (*postgres) hasOneWriter() bool     { return false }

func (*postgres) given(types []string) string {
	arrays := make([]string, len(types))
	for i, name := range types {
		arrays[i] = fmt.Sprintf("$%d::%s[]", i+1, name)
	}
	return "select * from unnest(" + strings.Join(arrays, ", ") + ")"
}

// arguments makes an array of each column.
func (*postgres) arguments(rows []row) []row {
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

func (*postgres) deadline() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.Background(), statementTimeout)
}

func (*postgres) explain(err error) error {
	if err == nil || !strings.Contains(err.Error(), "\n") {
		return err
	}
	lines := strings.Split(err.Error(), "\n\t") // one for each way of connecting that was tried
	return errors.New(strings.Join(strings.Fields(strings.Join(slices.Compact(lines), " ")), " "))
}

var takeLocks = &statement{
	"bigint", fmt.Sprintf("with g (n) as (GIVEN) select pg_advisory_xact_lock(%d, n::int) from g", lockClass),
}

// begin takes its locks in order, so that no two writers wait for each other.
func (p *postgres) begin(w *session, learners []key) error {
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
	begin := beginDirect
	if p.pooled {
		begin = beginPooled
	}
	return w.inTurn(step{begin, nil}, step{takeLocks, locks})
}

func (*postgres) commit(w *session) error { return w.exec(commit) }

// rollBack keeps no connection that has failed: after a failover, it may be to a server that only reads.
func (*postgres) rollBack(*session) bool { return false }

// The files are the database server's: it vacuums and checks them.
func (*postgres) wipe(context.Context, *Store) error     { return nil }
func (*postgres) inspect(context.Context, *sql.DB) error { return nil }

func (p *postgres) backup(_ context.Context, _ *sql.DB, path string) error {
	return fmt.Errorf("PostgreSQL has its own tool, which is safe while servers run: pg_dump --format=custom "+
		"--table='*.cldkt_*' --file=%s %s", shellWord(path), shellWord(p.address.forTools()))
}

func shellWord(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
