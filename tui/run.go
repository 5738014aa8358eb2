package tui

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"peerscope/internal/safefile"
	"peerscope/internal/table"
	"peerscope/tui/live"
	"peerscope/world"
)

// redrawsPerSecond bounds how long a finished frame waits for the terminal.
const redrawsPerSecond = 120

// Run shows a scenario on this process's terminal until the user quits or the
// terminal goes away. Saved runs go to the working directory, as do the changes
// that were unsaved if it ended without a question.
func Run(ctx context.Context, scenario *world.Scenario, paused bool) error {
	lesson, err := NewLesson(scenario)
	if err != nil {
		return err
	}
	session, err := live.Start(scenario, live.Options{Paused: paused || lesson != nil})
	if err != nil {
		return err
	}
	defer session.Close()
	var saved []string
	save := func(name string, file []byte) (string, error) {
		path, err := safefile.CreateNumbered(name, safefile.Bytes(file))
		if err == nil {
			saved = append(saved, path)
		}
		return "Saved as " + path, err
	}
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	jobs := newJobControl()
	m := New(session.Join(false), Options{Save: save, Suspend: jobs.suspendKey(), Lesson: lesson})
	defer m.Close()
	// The program sends the environment too, but perhaps after the first frame.
	m.appearance.readEnvironment(os.Getenv)
	program := tea.NewProgram(m, tea.WithContext(ctx), tea.WithoutSignalHandler(), tea.WithFPS(redrawsPerSecond),
		tea.WithColorProfile(ColourProfile(colorprofile.Detect(os.Stdout, os.Environ()), os.Environ())))
	defer jobs.watch(ctx, program, hangUp)()
	_, err = program.Run()

	for _, path := range saved {
		fmt.Fprintln(os.Stderr, "Saved as", path)
	}
	if lost := SaveUnasked(os.Stderr, m.Unsaved()); lost != nil {
		return lost
	}
	switch {
	case err != nil:
		return errors.Join(ctx.Err(), err)
	case !m.started:
		return m.frame.Err
	}
	return nil
}

// SaveUnasked saves runs when nobody can be asked, and reports where: in the working
// directory or, if that cannot be written, among the temporary files.
func SaveUnasked(report io.Writer, runs []*world.Scenario) error {
	for _, run := range runs {
		name, file := FileName(run), safefile.Bytes(run.TOML())
		path, err := safefile.CreateNumbered(name, file)
		if err != nil {
			path, err = safefile.CreateNumbered(filepath.Join(os.TempDir(), name), file)
		}
		if err != nil {
			return fmt.Errorf("the unsaved changes could not be kept: %w\n\n%s", err, run.TOML())
		}
		fmt.Fprintln(report, "Kept the unsaved changes in", table.Printable(path))
	}
	return nil
}
