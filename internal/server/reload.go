package server

import (
	"context"
	"os"
	"slices"
	"time"

	"github.com/steptwo/steptwo/internal/folder"
)

// watch reloads the files from time to time, which keeps the file system off
// the path of a request. A large folder is looked at less often.
func (s *Server) watch(ctx context.Context) {
	const interval = 300 * time.Millisecond
	for pause := interval; len(s.library.sources) > 0; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		began := time.Now()
		s.mu.Lock()
		s.reload()
		s.mu.Unlock()
		pause = min(max(interval, 50*time.Since(began)), 10*interval)
	}
}

// reload gives the shared stub what has changed. The caller holds the lock.
func (s *Server) reload() {
	before, passedOver := s.library.problems, s.library.passedOver
	news := s.library.refresh()
	if len(news) > 0 {
		if err := s.state.Load().shared.Load(s.library.contents()); err != nil {
			news = []string{"cannot reload: " + err.Error()}
		}
	}
	if len(news) > 0 || !slices.Equal(before, s.library.problems) {
		s.version.Add(1)
	}
	for _, problem := range s.library.problems {
		if !slices.Contains(before, problem) {
			news = append(news, problem+"; the last good version, if any, is still played")
		}
	}
	if now := s.library.passedOver; !slices.Equal(now, passedOver) {
		news = append(news, now...)
	}
	for _, line := range news {
		s.log.printf("%s", line)
	}
}

// lookUp finds a file for a new run, as it is on disk now. Its content is copied out.
func (s *Server) lookUp(wanted folder.Kind, name string, hasFallback bool) (found file, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f, _ := s.library.find(wanted, name)
	if f == nil && !hasFallback || f != nil && f.edited() {
		s.reload()
	}
	if f, err = s.library.find(wanted, name); f != nil {
		found = *f
	}
	return found, err
}

func (f *file) edited() bool {
	info, err := os.Stat(f.Path)
	return err != nil || f.stale(info)
}
