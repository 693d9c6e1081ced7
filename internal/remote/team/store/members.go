package store

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"time"

	"github.com/autocursor/autocursor/internal/cloud/github"
)

// ErrSignedOut means that a session has ended, or that a member's token was encrypted with another secret.
var ErrSignedOut = errors.New("you are not signed in")

// Member is somebody who has signed in. Whether they are still on the list is for the caller to ask.
type Member struct {
	github.User
	Token string `json:"-"`
}

// keys are not in the database, and all of a team's servers make the same ones. A new secret thus ends every session.
type keys struct {
	tokens   cipher.AEAD
	sessions []byte
}

// keysFrom ignores errors that only a key of another length could cause.
func keysFrom(secret string) keys {
	key, _ := hkdf.Key(sha256.New, []byte(secret), nil, "autocursor team", 64)
	block, _ := aes.NewCipher(key[:32])
	tokens, _ := cipher.NewGCMWithRandomNonce(block)
	return keys{tokens, key[32:]}
}

func (k keys) hashOf(session string) string {
	hash := hmac.New(sha256.New, k.sessions)
	hash.Write([]byte(session))
	return hex.EncodeToString(hash.Sum(nil))
}

// owner keeps a token that is copied to another member's row from opening there.
func (m Member) owner() []byte { return fmt.Append(nil, m.ID) }

// SignIn saves a member, and returns a new session, of which only a hash is kept.
func (s *Store) SignIn(ctx context.Context, m Member, lasts time.Duration) (string, error) {
	id := rand.Text()
	return id, s.inTransaction(ctx, func(tx queries) error {
		return errors.Join(
			tx.exec(ctx, `INSERT INTO team_members (id, login, emails, token) VALUES ($1, $2, $3, $4)
				ON CONFLICT (id) DO UPDATE SET login = excluded.login, emails = excluded.emails, token = excluded.token`,
				m.ID, m.Login, jsonOf(&m.VerifiedEmails), s.tokens.Seal(nil, nil, []byte(m.Token), m.owner())),
			tx.exec(ctx, `DELETE FROM team_sessions WHERE member = $1 AND expires < {now}`, m.ID),
			tx.exec(ctx, `INSERT INTO team_sessions (hash, member, expires) VALUES ($1, $2, {now} + $3)`, s.hashOf(id), m.ID, lasts.Milliseconds()))
	})
}

// SignedIn returns whose a session is.
func (s *Store) SignedIn(ctx context.Context, session string) (Member, error) {
	return s.member(ctx, `(SELECT member FROM team_sessions WHERE hash = $1 AND expires > {now})`, s.hashOf(session))
}

// Member returns one by their id.
func (s *Store) Member(ctx context.Context, id int64) (Member, error) { return s.member(ctx, `$1`, id) }

func (s *Store) member(ctx context.Context, id string, arg any) (m Member, err error) {
	var sealed []byte
	err = s.one(ctx, []any{&m.ID, &m.Login, jsonOf(&m.VerifiedEmails), &sealed}, `SELECT id, login, emails, token FROM team_members WHERE id = `+id, arg)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return m, err
	}
	token, err := s.tokens.Open(nil, nil, sealed, m.owner())
	if err != nil {
		return m, ErrSignedOut
	}
	m.Token = string(token)
	return m, nil
}

// SignOut ends one session.
func (s *Store) SignOut(ctx context.Context, session string) error {
	return s.exec(ctx, `DELETE FROM team_sessions WHERE hash = $1`, s.hashOf(session))
}

// SignOutEverywhere ends all of a member's sessions.
func (s *Store) SignOutEverywhere(ctx context.Context, member int64) error {
	return s.exec(ctx, `DELETE FROM team_sessions WHERE member = $1`, member)
}
