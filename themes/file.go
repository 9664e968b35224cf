package themes

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
)

// themeFile is a user's theme: a built-in one, with some roles changed.
type themeFile struct {
	Version int               `yaml:"version"`
	Base    string            `yaml:"base"`
	Colors  map[string]string `yaml:"colors"`
}

func readPalette(path string) (Palette, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return Palette{}, err
	}
	return parsePalette(text)
}

func parsePalette(text []byte) (Palette, error) {
	var file themeFile
	if err := yaml.UnmarshalWithOptions(bytes.TrimPrefix(text, []byte("\ufeff")), &file, yaml.Strict()); err != nil {
		return Palette{}, errors.New(yaml.FormatError(err, false, false))
	}
	if file.Version != 1 {
		return Palette{}, errors.New("the file must say `version: 1`")
	}
	base := cmp.Or(strings.ToLower(strings.TrimSpace(file.Base)), "dark")
	at := slices.IndexFunc(builtIn(), func(p namedPalette) bool { return p.name == base })
	if at < 0 {
		return Palette{}, fmt.Errorf("base: no built-in theme is called %q", file.Base)
	}
	palette := builtIn()[at].Palette
	roles := palette.roles()
	for _, role := range slices.Sorted(maps.Keys(file.Colors)) {
		target := roles[strings.ToLower(role)]
		if target == nil {
			return Palette{}, fmt.Errorf("colors: no role is called %q; there are %s", role, strings.Join(slices.Sorted(maps.Keys(roles)), ", "))
		}
		if *target = hexOf(file.Colors[role]); *target == "" {
			return Palette{}, fmt.Errorf(`colors: %s must be a colour name or "#rrggbb", in quotes`, role)
		}
	}
	return palette, nil
}

func (p *Palette) roles() map[string]*string {
	return map[string]*string{
		"background": &p.Background, "text": &p.Text, "muted": &p.Muted, "border": &p.Border,
		"selection": &p.Selection, "accent": &p.Accent,
		"success": &p.Success, "warning": &p.Warning, "danger": &p.Danger,
		"field": &p.Field, "string": &p.String, "number": &p.Number, "literal": &p.Literal,
	}
}
