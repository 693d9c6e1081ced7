package team

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/riverqueue/river"

	"github.com/autocursor/autocursor/internal/cloud"
	"github.com/autocursor/autocursor/internal/platform/wait"
	"github.com/autocursor/autocursor/internal/remote/team/store"
)

const (
	// tick is how soon a server notices a cancel, or a run that is due.
	tick = time.Second
	// jobTimeout is far beyond any run. Only then does River clear away the job of a server that has died.
	jobTimeout  = 7 * 24 * time.Hour
	stopTimeout = 20 * time.Second
	// cancelQueue has workers of its own, so that a full server still ends a run that waits.
	cancelQueue = "cancel"
)

// driveJob asks a server to drive a run. River cannot tell a long job from a dead server's, so the run's lease
// decides: one that has run out gets a new job, and a job for a run that is held does nothing.
type driveJob struct {
	Run string `json:"run"`
}

func (driveJob) Kind() string { return "drive_run" }

// leaseTime is how long a server may be silent before it loses its runs.
func (s *Server) leaseTime() time.Duration { return max(2*s.cfg.Cloud.Poll, 5*tick) }

func (s *Server) newQueue() (store.Queue, error) {
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[driveJob]) error { return s.drive(ctx, job.Args.Run) }))
	return s.store.NewQueue(&river.Config{
		Queues: map[string]river.QueueConfig{
			river.QueueDefault: {MaxWorkers: min(s.cfg.Team.MaxRuns, river.QueueNumWorkersMax)}, cancelQueue: {MaxWorkers: 10},
		},
		Workers: workers, JobTimeout: jobTimeout, MaxAttempts: 1, Logger: slog.New(warningsOnly{s.log.Handler()}),
	})
}

type warningsOnly struct{ slog.Handler }

func (warningsOnly) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }

// Work drives runs until ctx ends, and then hands them on. Their agents work on meanwhile.
func (s *Server) Work(ctx context.Context) error {
	if err := s.queue.Start(ctx); err != nil {
		return err
	}
	var chores sync.WaitGroup
	chores.Go(func() { s.tryKey(ctx) })
	chores.Go(func() { s.repeat(ctx, tick, "runs cannot be queued", s.queueDue) })
	chores.Go(func() { s.repeat(ctx, s.cfg.Cloud.Poll, "agents cannot be looked after", s.checkUndriven) })
	chores.Wait()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	return s.queue.StopAndCancel(ctx)
}

// repeat logs a failure once, however long it lasts.
func (s *Server) repeat(ctx context.Context, every time.Duration, failure string, do func(context.Context) error) {
	for failing := false; ctx.Err() == nil; _ = wait.For(ctx, every) {
		err := do(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			s.log.Error(failure, "error", err)
		}
		failing = err != nil
	}
}

func (s *Server) queueDue(ctx context.Context) error {
	due, err := s.store.Due(ctx, s.leaseTime())
	if len(due) == 0 || err != nil {
		return err
	}
	jobs := make([]river.InsertManyParams, len(due))
	for i, run := range due {
		jobs[i].Args = driveJob{run.AgentID}
		if run.CancelledBy != "" {
			jobs[i].InsertOpts = &river.InsertOpts{Queue: cancelQueue}
		}
	}
	_, err = s.queue.InsertMany(ctx, jobs)
	return err
}

// checkUndriven asks about the agents that may still be at work though their runs have ended, since each holds a place.
func (s *Server) checkUndriven(ctx context.Context) error {
	runs, err := s.store.Active(ctx)
	for _, run := range runs {
		if !run.Held && (run.CancelledBy != "" || time.Since(run.SeenAt) >= 4*s.cfg.Cloud.Poll) {
			err = errors.Join(err, s.checkAgent(ctx, run))
		}
	}
	return err
}

// checkAgent records how the agent of a run that has ended stands, and cancels it if its member wants that.
func (s *Server) checkAgent(ctx context.Context, run store.Run) error {
	service := s.clients(ctx, run, "").Service
	launch, _, err := service.Refresh(ctx, run.Launch)
	if err != nil || cloud.Ended(launch.Status) || launch.RunID == "" {
		return err
	}
	wanted := false // it may have been carried on while Cursor was asked
	err = s.store.Change(ctx, run.AgentID, func(now *store.Run) error {
		if wanted = now.CancelledBy != "" && !now.Held; wanted {
			now.Stopped = launch.RunID
		}
		return nil
	})
	if err != nil || !wanted {
		return err
	}
	if err := s.cursor.Cancel(ctx, launch.AgentID, launch.RunID); err != nil && !cloud.HasCode(err, "run_not_cancellable") {
		return err
	}
	_, _, err = service.Refresh(ctx, launch)
	return err
}
