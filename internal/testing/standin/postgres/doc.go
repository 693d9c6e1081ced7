// Package postgres starts a real PostgreSQL server of a test's own, which listens only on a socket in its own folder.
package postgres
