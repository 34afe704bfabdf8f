package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
)

// format is that of the tables. Format 1 was a bbolt file.
const format = "2"

// schema serves both engines. Users' text is kept as bytes, since it need not be UTF-8.
const schema = `
create table cldkt_settings (name bytea primary key, value bytea) CLUSTERED;

-- A learner's head. The name is null until someone gives it for a learner of format 1.
create table cldkt_learners (
	learner bytea primary key,
	name bytea,
	answers bigint not null,
	digest bigint not null,
	latest bigint not null,
	writes bigint not null
) CLUSTERED;

-- number orders the answers of one moment by arrival. id_key finds an answer by its id. tie_key finds
-- one by time and content, and is null for one that came as the latest, being the first of its moment.
create table cldkt_answers (
	learner bytea not null,
	moment bigint not null,
	number bigint not null,
	body bytea not null,
	id_key bytea,
	tie_key bytea,
	primary key (learner, moment, number)
) CLUSTERED;
create unique index cldkt_answers_by_id on cldkt_answers (id_key) where id_key is not null;
create index cldkt_answers_by_tie on cldkt_answers (tie_key) where tie_key is not null;

-- Hashes that recognise what was deleted or regraded, each with a number.
create table cldkt_deletions (mark bytea primary key, until bigint not null) CLUSTERED;

-- The skills that items had in training, by a hash of the item, each written as an answer is.
create table cldkt_items (item bytea primary key, body bytea not null) CLUSTERED;
`

// The names in cldkt_settings.
const (
	formatSetting  = "format"
	fillerSetting  = "filler"
	customsSetting = "customs"
	tokenSetting   = "token"
	importSetting  = "files " // and their digest
	logSetting     = "log "   // and its checksum

	// Releases up to 0.3.0 wrote these.
	earlierCourseSetting = "course"
	earlierImportSetting = "imported " // and a log's checksum
)

var (
	commit     = &statement{text: "commit"}
	getSetting = &statement{
		"bytea", `with g (name) as (GIVEN) select value from g join cldkt_settings s on s.name = g.name`,
	}
	putSetting = &statement{
		"bytea bytea", `insert into cldkt_settings GIVEN on conflict (name) do update set value = excluded.value`,
	}
)

var errNoStore = errors.New("it holds no store; 'cldkt-gpu serve' makes one")

// makeTables takes what follows a table's columns to keep its rows in the order of their key.
func makeTables(ctx context.Context, tx *sql.Tx, clustered string) error {
	if _, err := tx.ExecContext(ctx, strings.ReplaceAll(schema, "CLUSTERED", clustered)); err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, "insert into cldkt_settings values ($1, $2)", []byte(formatSetting),
		[]byte(format)); err != nil {
		return err
	}
	return tx.Commit()
}

func checkFormat(ctx context.Context, tx *sql.Tx) error {
	var found string
	err := tx.QueryRowContext(ctx, "select value from cldkt_settings where name = $1", []byte(formatSetting)).
		Scan(&found)
	if errors.Is(err, sql.ErrNoRows) {
		return damaged("it does not say its format")
	} else if err == nil && found != format {
		return fmt.Errorf("it has format %.20q, and this program reads up to format %s", found, format)
	}
	return err
}
