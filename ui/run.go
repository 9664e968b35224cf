// Package ui is the explorer's root: the frame, the tabs, and which screen
// each route leads to. The screens are in its sub-packages; package app
// describes how one is written.
package ui

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/ktrawl/ktrawl/config"
	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/scan"
	"github.com/ktrawl/ktrawl/themes"
	"github.com/ktrawl/ktrawl/ui/app"
)

// farewell is how long work may take to end after the user quits: enough to leave a consumer group.
const farewell = 2 * time.Second

// framesPerSecond bounds how long a finished frame waits to be drawn.
const framesPerSecond = 120

// Options say where the explorer starts.
type Options struct {
	Dial   app.Dial
	Topic  string         // opens at once; the demo has one of its own
	Theme  string         // else KTRAWL_THEME, else the one that suits the terminal
	Query  kafkaops.Query // the decoding, isolation and limits of every query
	Input  io.Reader
	Output io.Writer
	// Terminal, if set, adjusts the program for a terminal that is not the process's own.
	Terminal tea.ProgramOption
}

// Run shows the explorer until the user quits or the context ends.
func Run(ctx context.Context, options Options) error {
	if options.Dial.Env.Getenv == nil {
		options.Dial.Env.Getenv = os.Getenv
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	scan.GiveWay()
	m, err := newModel(ctx, options)
	if err != nil {
		return err
	}
	settings := []tea.ProgramOption{tea.WithContext(ctx), tea.WithoutSignalHandler(), tea.WithFPS(framesPerSecond)}
	if options.Input != nil {
		settings = append(settings, tea.WithInput(options.Input))
	}
	if options.Output != nil {
		settings = append(settings, tea.WithOutput(options.Output))
	}
	if options.Terminal != nil {
		settings = append(settings, options.Terminal)
	}
	_, err = tea.NewProgram(m, settings...).Run()
	m.shutDown()
	if errors.Is(err, tea.ErrProgramKilled) && ctx.Err() != nil {
		return ctx.Err()
	}
	return cmp.Or(err, m.fatal)
}

// loadPreferences reads the themes and the query history from beside the profiles.
func (m *model) loadPreferences() error {
	env := m.options.Dial.Env
	themeFolder := ""
	m.queries = &app.Queries{}
	if folder, err := config.Dir(env); err == nil {
		themeFolder, m.queries = filepath.Join(folder, "themes"), app.LoadQueries(filepath.Join(folder, "queries"))
	}
	m.themes = themes.Load(themeFolder)
	name := cmp.Or(m.options.Theme, env.Getenv("KTRAWL_THEME"), themes.Auto)
	theme, err := m.themes.Find(name)
	if err != nil {
		return &kafkaops.RequestError{Err: err}
	}
	if env.Getenv("NO_COLOR") != "" {
		theme = themes.Monochrome()
	}
	*m.theme = *theme
	return nil
}

func (m *model) shutDown() {
	m.retire(m.env)
	m.retire(m.lobbyEnv)
	m.writing.Wait()
	closed := make(chan struct{})
	go func() {
		m.closing.Wait()
		close(closed)
	}()
	select {
	case <-closed:
	case <-time.After(farewell):
	}
}

// retire closes an Env without holding the interface up.
func (m *model) retire(env *app.Env) {
	if env != nil {
		m.closing.Go(env.Close)
	}
}
