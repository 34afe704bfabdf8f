package store

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"cldkt-gpu/serve/storetest"
)

func TestBehindAPoolerEveryRequestWorksAndNothingIsLeftOnAConnection(t *testing.T) {
	address := storetest.Shared(t).Pooled(t)()
	var clients sync.WaitGroup
	for _, s := range []*Store{mustOpen(t, address), mustOpen(t, address)} {
		for client := range 4 {
			clients.Go(func() {
				for i := range 25 {
					learner := fmt.Sprint(client)
					_, err := s.Add([]Entry{entry(learner, fmt.Sprint(i), "x", int64(i))}, nil)
					all, readErr := s.Since(learner, Version{})
					if err != nil || readErr != nil || len(all.Records) <= i {
						t.Errorf("%d answers after %d (%v, %v)", len(all.Records), i+1, err, readErr)
					}
				}
			})
		}
	}
	clients.Wait()
	other, err := pgx.Connect(t.Context(), address+"&default_query_exec_mode=exec")
	check(t, err)
	defer other.Close(t.Context())
	for range 10 {
		var left int
		check(t, other.QueryRow(t.Context(), `select (select count(*) from pg_prepared_statements) +
			(select count(*) from pg_settings where source = 'session' and name ~ '^(enable|idle|plan|jit|sync)')`).
			Scan(&left))
		if left > 0 {
			t.Fatalf("another client finds %d of our settings and statements", left)
		}
	}
}

func TestADirectConnectionKeepsItsPlans(t *testing.T) {
	var mode string
	check(t, mustOpen(t, storetest.Shared(t).Fresh(t)).db.QueryRow("show plan_cache_mode").Scan(&mode))
	if mode != "force_generic_plan" {
		t.Error(mode)
	}
}

func TestAnAddressMayHaveTheParametersOfPsql(t *testing.T) {
	address := storetest.Shared(t).Fresh(t)
	for _, changed := range []string{
		address + "&keepalives=1&keepalives_idle=30&keepalives_interval=10&keepalives_count=3&tcp_user_timeout=9000",
		address + "&keepalives=0&gssencmode=disable&sslcompression=0&fallback_application_name=kt",
		address + "&ssl_min_protocol_version=TLSv1.2&load_balance_hosts=random&client_encoding=auto",
		strings.Replace(address, "127.0.0.1", "db.invalid", 1) + "&hostaddr=127.0.0.1",
		strings.Replace(address, "127.0.0.1", "", 1) + "&hostaddr=127.0.0.1",
	} {
		check(t, mustOpen(t, changed).Writable())
	}
	for parameter, want := range map[string]string{"gssencmode=require": "gssencmode cannot be honoured",
		"sslcrl=list": "sslcrl cannot", "keepalives_idle=soon": "whole number",
		"hostaddr=127.0.0.1,127.0.0.1": "one address for each"} {
		_, err := Open(t.Context(), address+"&"+parameter)
		expectError(t, err, want)
	}
}

func TestThePrintedCommandDumpsTheStore(t *testing.T) {
	server := storetest.Shared(t)
	t.Chdir(t.TempDir())
	t.Setenv("PATH", os.Getenv(storetest.Variable)+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("PGPASSWORD", storetest.Password)
	for _, address := range []string{server.Fresh(t) + "&password=" + storetest.Password, server.FreshBySocket(t)} {
		_, command, _ := strings.Cut(mustOpen(t, address).Backup(t.Context(), "it's a copy").Error(), "run: ")
		said, err := exec.Command("sh", "-c", command+` && pg_restore --list "it's a copy"`).CombinedOutput()
		if err != nil || !strings.Contains(string(said), "cldkt_answers") ||
			!strings.Contains(command, "sslmode=disable") || strings.Contains(command, storetest.Password) {
			t.Errorf("%s: %v\n%s", command, err, said)
		}
	}
}

func TestAProbeOfReadinessWritesNothing(t *testing.T) {
	onBoth(t, func(t *testing.T, s *Store) {
		written := func() (size int64) {
			if f, isFile := s.engine.(*sqliteFile); isFile {
				info, err := os.Stat(f.path + "-wal")
				check(t, err)
				return info.Size()
			}
			// Only a transaction that writes takes a number.
			check(t, s.db.QueryRow("select txid_snapshot_xmax(txid_current_snapshot())").Scan(&size))
			return size
		}
		before := written()
		for range 20 {
			check(t, s.Writable())
		}
		if grown := written() - before; grown >= 20 {
			t.Errorf("20 probes wrote %d", grown)
		}
	})
}
