// Package store keeps a team's members, runs and events in SQLite or Postgres, with the same queries for both.
package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
)

// ErrNotFound is also the answer for what is another member's.
var ErrNotFound = errors.New("there is no such run")

// Store may be used from any number of goroutines.
type Store struct {
	queries
	keys
	db       *sql.DB
	newQueue func(*river.Config) (Queue, error)
	release  func()
}

// Queue is River's client, on either database.
type Queue interface {
	Start(context.Context) error
	StopAndCancel(context.Context) error
	InsertMany(context.Context, []river.InsertManyParams) ([]*rivertype.JobInsertResult, error)
}

// NewQueue keeps its jobs in the store's database.
func (s *Store) NewQueue(config *river.Config) (Queue, error) { return s.newQueue(config) }

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error { return s.db.PingContext(ctx) }

// Close ends all connections.
func (s *Store) Close() {
	_ = s.db.Close() // all has been committed
	s.release()
}

// queries go to the database, or to a transaction in it. SQLite has one connection, so no query may begin within another.
type queries struct {
	sql interface {
		ExecContext(context.Context, string, ...any) (sql.Result, error)
		QueryContext(context.Context, string, ...any) (*sql.Rows, error)
	}
	// dialect fills in {now}, which is by the database's clock, and {lock}.
	dialect *strings.Replacer
}

func (s queries) exec(ctx context.Context, query string, args ...any) error {
	_, err := s.sql.ExecContext(ctx, s.dialect.Replace(query), args...)
	return err
}

// each calls visit for every row, once into has its columns.
func (s queries) each(ctx context.Context, into []any, visit func() error, query string, args ...any) error {
	rows, err := s.sql.QueryContext(ctx, s.dialect.Replace(query), args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return rows.Err()
}

// one reads the only row, or gives [ErrNotFound].
func (s queries) one(ctx context.Context, into []any, query string, args ...any) error {
	missing := ErrNotFound
	if err := s.each(ctx, into, func() error { missing = nil; return nil }, query, args...); err != nil {
		return err
	}
	return missing
}

func (s *Store) inTransaction(ctx context.Context, do func(queries) error) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it does nothing after a commit
	if err := do(queries{tx, s.dialect}); err != nil {
		return err
	}
	return tx.Commit()
}

// asJSON is a column that holds a value as JSON.
type asJSON[T any] struct{ value *T }

func jsonOf[T any](value *T) asJSON[T] { return asJSON[T]{value} }

func (j asJSON[T]) Value() (driver.Value, error) {
	data, err := json.Marshal(j.value)
	return string(data), err
}

func (j asJSON[T]) Scan(column any) error {
	text, ok := column.(string)
	if !ok {
		return fmt.Errorf("a column of JSON holds a %T", column)
	}
	*j.value = *new(T) // nothing stays of an earlier row
	return json.Unmarshal([]byte(text), j.value)
}
