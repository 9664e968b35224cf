package themes

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Auto is the name of the theme that follows the terminal's background.
const Auto = "auto"

// ForTerminal is the Auto theme. It keeps the terminal's own text and
// background colours, so it is readable even before the terminal has said
// which it has.
func ForTerminal(dark bool) *Theme {
	palette := builtIn()[1].Palette
	if dark {
		palette = builtIn()[0].Palette
	}
	theme := New(Auto, palette)
	theme.Page = Style{}
	return theme
}

// Catalogue is the themes to choose from.
type Catalogue struct {
	themes []*Theme
	broken map[string]error
}

// Load returns the built-in themes and the YAML files in a folder, which
// need not exist. A faulty file only matters to whoever asks for its theme.
func Load(folder string) *Catalogue {
	c := &Catalogue{themes: []*Theme{ForTerminal(true)}, broken: map[string]error{}}
	for _, p := range builtIn() {
		c.themes = append(c.themes, New(p.name, p.Palette))
	}
	c.themes = append(c.themes, Monochrome())
	entries, _ := os.ReadDir(folder) // most people have no such folder
	for _, entry := range entries {
		file := strings.ToLower(entry.Name())
		if extension := filepath.Ext(file); extension == ".yaml" || extension == ".yml" {
			c.add(strings.TrimSuffix(file, extension), filepath.Join(folder, entry.Name()))
		}
	}
	return c
}

func (c *Catalogue) add(name, path string) {
	c.themes = slices.DeleteFunc(c.themes, func(t *Theme) bool { return t.Name == name })
	palette, err := readPalette(path)
	if err != nil {
		if _, namesFile := errors.AsType[*fs.PathError](err); !namesFile {
			err = fmt.Errorf("%s: %w", path, err)
		}
		c.broken[name] = fmt.Errorf("theme %s: %w", name, err)
	}
	c.themes = append(c.themes, New(name, palette))
}

// Names lists the themes, the user's own last.
func (c *Catalogue) Names() []string {
	names := make([]string, len(c.themes))
	for i, theme := range c.themes {
		names[i] = theme.Name
	}
	return names
}

// Find returns a theme by its name, in any letter case.
func (c *Catalogue) Find(name string) (*Theme, error) {
	name = strings.ToLower(strings.TrimSpace(name))
	if err := c.broken[name]; err != nil {
		return nil, err
	}
	if at := slices.Index(c.Names(), name); at >= 0 {
		return c.themes[at], nil
	}
	return nil, fmt.Errorf("no theme is called %q; there are %s", name, strings.Join(c.Names(), ", "))
}
