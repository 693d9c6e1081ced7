//go:build linux

package postgres

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
)

// Server is one that has started.
type Server struct {
	dir, bin  string
	owner     *syscall.Credential
	process   *exec.Cmd
	databases atomic.Int32
}

// Start returns once the server answers.
func Start() (_ *Server, err error) {
	initdb, err := exec.LookPath("initdb")
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); err != nil && found != nil { // Debian keeps it out of PATH
		initdb, err = found[len(found)-1], nil
	}
	if err != nil {
		return nil, errors.New("PostgreSQL is not installed")
	}
	s := &Server{bin: filepath.Dir(initdb)}
	if s.dir, err = os.MkdirTemp("", "postgres"); err != nil {
		return nil, err
	}
	if err = s.leaveRoot(); err == nil {
		if out, failed := s.command("initdb", "--no-sync", "--auth=trust", "--username=team", "--encoding=UTF8", "--locale=C", "data").CombinedOutput(); failed != nil {
			err = fmt.Errorf("initdb: %w: %s", failed, out)
		}
	}
	if err == nil {
		err = s.Resume()
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// leaveRoot gives the folder to nobody, since PostgreSQL refuses to run as root.
func (s *Server) leaveRoot() error {
	if os.Geteuid() != 0 {
		return nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return err
	}
	uid, _ := strconv.Atoi(nobody.Uid)
	gid, _ := strconv.Atoi(nobody.Gid)
	s.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	return os.Chown(s.dir, uid, gid)
}

func (s *Server) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(s.bin, name), args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = s.dir, []string{}, &syscall.SysProcAttr{Credential: s.owner}
	return cmd
}

// Resume starts a server that was stopped.
func (s *Server) Resume() error {
	s.process = s.command("postgres", "-D", "data", "-k", s.dir, "-c", "listen_addresses=", "-c", "fsync=off", "-c", "max_connections=300")
	err := s.process.Start()
	if err != nil {
		s.process = nil
		return err
	}
	for range 1200 {
		if err = s.exec("SELECT 1"); err == nil {
			break
		}
		time.Sleep(50 * time.Millisecond)
	}
	return err
}

// Stop cuts all connections, and keeps the data.
func (s *Server) Stop() {
	if s.process != nil {
		_ = s.process.Process.Signal(syscall.SIGINT)
		_ = s.process.Wait()
		s.process = nil
	}
}

// Close ends the server, and removes its data.
func (s *Server) Close() {
	s.Stop()
	os.RemoveAll(s.dir)
}

func (s *Server) address(database string) string {
	return "postgres://team@/" + database + "?host=" + s.dir
}

func (s *Server) exec(statement string) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, s.address("postgres"))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statement)
	return err
}

// NewDatabase returns the address of an empty one.
func (s *Server) NewDatabase() (string, error) {
	name := fmt.Sprint("team", s.databases.Add(1))
	return s.address(name), s.exec("CREATE DATABASE " + name)
}
