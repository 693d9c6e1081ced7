package store

import (
	"cmp"
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	_ "modernc.org/sqlite" // the driver
)

const (
	connectTimeout = 10 * time.Second
	connections    = 10
	// migrationLock is the number of the advisory lock that servers take in turn.
	migrationLock = 0x6175746f
)

//go:embed migrations/*.sql
var migrations embed.FS

// OpenSQLite opens or makes the file at path, for one server at a time. Tokens are encrypted with a key made from secret.
func OpenSQLite(ctx context.Context, path, secret string) (*Store, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(path + ".lock")
	if locked, err := lock.TryLock(); !locked {
		return nil, errors.Join(fmt.Errorf("another server is using %s: end it, or set DATABASE_URL so that both share a Postgres database", path), err)
	}
	// SQLite would make a file that everybody may read.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	file.Close()
	db, err := sql.Open("sqlite", "file:"+(&url.URL{Path: filepath.ToSlash(path)}).EscapedPath()+
		"?_pragma=busy_timeout(30000)&_pragma=journal_mode(WAL)&_pragma=foreign_keys(1)&_txlock=immediate")
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	db.SetMaxOpenConns(1)
	s := newStore(db, secret, "CAST(unixepoch('subsec') * 1000 AS INTEGER)", "", func() { _ = lock.Close() })
	if err = migrate(ctx, s, goose.DialectSQLite3, riversqlite.New(db)); err == nil {
		err = s.exec(ctx, `UPDATE team_runs SET lease = 0 WHERE active`) // whoever held them is gone
	}
	if err != nil {
		s.Close()
		return nil, fmt.Errorf("the database %s cannot be used: %w", path, err)
	}
	return s, nil
}

// OpenPostgres is [OpenSQLite] for a database that any number of servers share.
func OpenPostgres(ctx context.Context, address, secret string) (*Store, error) {
	config, err := pgxpool.ParseConfig(address)
	if err != nil { // which may quote the password
		return nil, errors.New("DATABASE_URL cannot be read: write it like postgres://USER:PASSWORD@HOST/DATABASE, with signs in the password escaped as in a URL")
	}
	if !strings.Contains(address, "pool_max_conns") {
		config.MaxConns = connections
	}
	config.ConnConfig.ConnectTimeout = cmp.Or(config.ConnConfig.ConnectTimeout, connectTimeout)
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error { // or a server that hangs would keep its locks from all others
		_, err := conn.Exec(ctx, `SET idle_in_transaction_session_timeout = '10s'`)
		return err
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	s := newStore(stdlib.OpenDBFromPool(pool), secret, "(extract(epoch FROM clock_timestamp()) * 1000)::bigint", "FOR NO KEY UPDATE", pool.Close)
	if err := migratePostgres(ctx, s, pool); err != nil {
		s.Close()
		return nil, fmt.Errorf("the database of DATABASE_URL cannot be used: %w", err)
	}
	return s, nil
}

func newStore(db *sql.DB, secret, now, lock string, release func()) *Store {
	return &Store{queries: queries{db, strings.NewReplacer("{now}", now, "{lock}", lock)}, db: db, keys: keysFrom(secret), release: release}
}

func migratePostgres(ctx context.Context, s *Store, pool *pgxpool.Pool) error {
	pooled, err := pool.Acquire(ctx)
	if err != nil {
		return err
	}
	conn := pooled.Hijack()
	defer conn.Close(ctx) // which ends the lock
	if _, err := conn.Exec(ctx, `SELECT pg_advisory_lock($1)`, migrationLock); err != nil {
		return err
	}
	return migrate(ctx, s, goose.DialectPostgres, riverpgxv5.New(pool))
}

// migrate brings our tables and River's up to date, and connects the store to River.
func migrate[Tx any](ctx context.Context, s *Store, dialect goose.Dialect, driver riverdriver.Driver[Tx]) error {
	s.newQueue = func(config *river.Config) (Queue, error) { return river.NewClient(driver, config) }
	files, _ := fs.Sub(migrations, "migrations") // it is embedded
	ours, err := goose.NewProvider(dialect, s.db, files, goose.WithTableName("team_migrations"), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	found, known, err := ours.GetVersions(ctx)
	if err != nil {
		return err
	}
	if found > known {
		return fmt.Errorf("its format is version %d, and this autocursor reads up to version %d: update autocursor", found, known)
	}
	if _, err := ours.Up(ctx); err != nil {
		return err
	}
	rivers, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err == nil {
		_, err = rivers.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	return err
}
