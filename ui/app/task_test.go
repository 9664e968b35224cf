package app

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"go.uber.org/goleak"

	"github.com/ktrawl/ktrawl/themes"
)

func bareEnv(t *testing.T) *Env {
	before := goleak.IgnoreCurrent()
	env := NewEnv(t.Context(), nil, themes.Monochrome())
	t.Cleanup(func() {
		env.Close()
		goleak.VerifyNone(t, before)
	})
	return env
}

// drain plays the interface's part until the command has nothing more to say.
func drain(cmd tea.Cmd) (batches int) {
	for ; cmd != nil; batches++ {
		cmd = cmd().(Event)()
	}
	return batches
}

func TestEveryChangeArrivesInOrderBeforeTheFinish(t *testing.T) {
	task, next, finished := bareEnv(t).NewTask(), 0, false
	batches := drain(task.Start(func(_ context.Context, post Post) Finish {
		relay := Relay(post, func(i int) {
			if next++; i != next-1 || finished {
				t.Errorf("change %d came as number %d", i, next-1)
			}
		})
		for i := range 500 {
			relay(i)
		}
		return func() tea.Cmd { finished = !task.Running(); return nil }
	}))
	if next != 500 || !finished || batches >= 500 {
		t.Errorf("%d changes in %d batches; finished: %v", next, batches, finished)
	}
}

func TestANewRunSilencesTheOld(t *testing.T) {
	task, heard := bareEnv(t).NewTask(), []string(nil)
	old := task.Start(func(ctx context.Context, post Post) Finish {
		for ctx.Err() == nil {
			post(func() { heard = append(heard, "old") })
		}
		return func() tea.Cmd { heard = append(heard, "old finish"); return nil }
	})
	late := old().(Event)
	fresh := task.Start(func(context.Context, Post) Finish {
		return func() tea.Cmd { heard = append(heard, "new"); return nil }
	})
	drain(late())
	if drain(fresh); !slices.Equal(heard, []string{"new"}) {
		t.Errorf("heard %q", heard)
	}
}

func TestAStoppedRunStillReports(t *testing.T) {
	task, reason := bareEnv(t).NewTask(), error(nil)
	cmd := task.Start(func(ctx context.Context, _ Post) Finish {
		<-ctx.Done()
		return func() tea.Cmd { reason = ctx.Err(); return nil }
	})
	task.Stop()
	if drain(cmd); !errors.Is(reason, context.Canceled) {
		t.Errorf("it ended with %v", reason)
	}
}

func TestClosingFreesWorkThatNobodyListensTo(t *testing.T) {
	env, posted := bareEnv(t), 0
	env.NewTask().Start(func(_ context.Context, post Post) Finish {
		for ; posted < 10*queueLength; posted++ {
			post(func() {})
		}
		return nil
	})
	if env.Close(); posted != 10*queueLength {
		t.Errorf("the work got to %d", posted)
	}
}

func TestAFailedWriteLeavesTheFolderAsItWas(t *testing.T) {
	folder := t.TempDir()
	old := filepath.Join(folder, "old.json")
	if err := os.WriteFile(old, []byte("kept"), 0o600); err != nil {
		t.Fatal(err)
	}
	fail := func(w io.Writer) error {
		_, err := io.WriteString(w, "half")
		return errors.Join(err, errors.New("disk full"))
	}
	if replaceFile(old, fail) == nil || createFile(filepath.Join(folder, "new.json"), fail) == nil {
		t.Fatal("a failure was not reported")
	}
	entries, _ := os.ReadDir(folder)
	if text, _ := os.ReadFile(old); string(text) != "kept" || len(entries) != 1 {
		t.Errorf("%q among %v", text, entries)
	}
}

func TestQueriesAreSharedBetweenExplorers(t *testing.T) {
	path := filepath.Join(t.TempDir(), "queries")
	if err := os.WriteFile(path, []byte("\ufeffa \r\n\r\nb\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	one, other := bareEnv(t), bareEnv(t)
	one.Queries, other.Queries = LoadQueries(path), LoadQueries(path)
	drain(one.Remember("c"))
	drain(other.Remember("a"))
	if got := LoadQueries(path).List(); !slices.Equal(got, []string{"b", "c", "a"}) {
		t.Errorf("got %q", got)
	}
}

func TestPlainTextIsLookedForAsItIs(t *testing.T) {
	for text, expression := range map[string]bool{
		"plant-2": false, "out of stock": false, "not found": false, "stuck in transit": false, "": false, "café (x)": false, "key not found": false, "key not in [1]": true,
		"$.a": true, `key == "k"`: true, "header.retry": true, "not $.a": true, "size > 9": true, "partition in (1, 2)": true, "key contains ord": true,
	} {
		if spec := FilterSpec(text); (spec.Where != "") != expression || spec.Where+spec.Grep != text {
			t.Errorf("%q became %+v", text, spec)
		}
	}
}

func TestTextThatLooksLikeAnExpressionIsToldToUseQuotes(t *testing.T) {
	for text, want := range map[string]string{
		"YWJj==": "quotes", "/pay?id=7": "quotes", "List<String>": "quotes", "$5 off": "quotes", "severity=warning": "$.", "$.a == ": "column 8: expected a value",
	} {
		if err := CheckFilter(FilterSpec(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
}
