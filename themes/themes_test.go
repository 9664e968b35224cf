package themes

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"charm.land/lipgloss/v2"
)

func contrast(a, b string) float64 {
	luminance := func(hex string) float64 {
		linear := func(channel uint32) float64 {
			if c := float64(channel) / 0xffff; c > 0.04045 {
				return math.Pow((c+0.055)/1.055, 2.4)
			}
			return float64(channel) / 0xffff / 12.92
		}
		r, g, b, _ := lipgloss.Color(hex).RGBA()
		return 0.2126*linear(r) + 0.7152*linear(g) + 0.0722*linear(b) + 0.05
	}
	return max(luminance(a), luminance(b)) / min(luminance(a), luminance(b))
}

func TestTextIsReadableInEveryTheme(t *testing.T) {
	for _, p := range builtIn() {
		least, found := map[string]float64{"dark": 4.5, "light": 4.5, "high-contrast": 7}[p.name]
		if !found {
			least = 3
		}
		for role, colour := range p.roles() {
			if role == "background" || role == "selection" || role == "border" {
				continue
			}
			if ratio := contrast(*colour, p.Background); ratio < least {
				t.Errorf("%s: %s has a contrast of %.1f, want %.1f", p.name, role, ratio, least)
			}
		}
	}
}

func TestFileAsPeopleSaveIt(t *testing.T) {
	const clean = "version: 1\nbase: light\ncolors:\n  accent: \"#ff00aa\"\n  danger: red\n"
	want, err := parsePalette([]byte(clean))
	if err != nil || want.Accent != "#ff00aa" || want.Background != "#ffffff" || want.Danger != hexOf("red") {
		t.Fatalf("got %+v, %v", want, err)
	}
	for _, text := range []string{
		"\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "  \n\n"),
		strings.NewReplacer("light", "Light", "ff00aa", "FF00AA", "red", "RED", "accent", "Accent").Replace(clean),
	} {
		if got, err := parsePalette([]byte(text)); got != want {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"":                                       "version: 1",
		"version: 2":                             "version: 1",
		"version: 1\ncolours: {}":                `[2:1] unknown field "colours"`,
		"version: 1\nbase: mauve":                `"mauve"`,
		"version: 1\ncolors: {acent: red}":       `"acent"`,
		"version: 1\ncolors:\n  accent: #ff0000": "in quotes",
		"version: 1\ncolors: {text: '#12345g'}":  "text must be",
	} {
		if _, err := parsePalette([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestAFaultyFileSpoilsOnlyItself(t *testing.T) {
	folder := t.TempDir()
	for name, text := range map[string]string{"Mine.YML": "version: 1", "bad.yaml": "version: [", "notes.txt": "x"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	catalogue := Load(folder)
	if theme, err := catalogue.Find("MINE"); err != nil || theme.Name != "mine" {
		t.Errorf("got %v, %v", theme, err)
	}
	for name, want := range map[string]string{"bad": "bad.yaml", "notes": "there are auto, dark, light"} {
		if _, err := catalogue.Find(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", name, err, want)
		}
	}
}

func TestUnderOutlastsInnerStyles(t *testing.T) {
	theme := ForTerminal(true)
	if row := theme.Selection.Under(theme.Number.Paint("1") + " x"); !strings.Contains(row, theme.Selection.open+" x") {
		t.Errorf("the background stops at the number: %q", row)
	}
	if _, coloured := Monochrome().Banner("red"); coloured {
		t.Error("a banner has colour in the monochrome theme")
	}
	if banner, _ := theme.Banner("Yellow"); !strings.Contains(banner.open, "38;2;17;17;27") {
		t.Errorf("text on yellow is not dark: %q", banner.open)
	}
}

func FuzzParsePalette(f *testing.F) {
	f.Add("version: 1\nbase: nord\ncolors: {text: white}")
	f.Fuzz(func(t *testing.T, text string) {
		palette, err := parsePalette([]byte(text))
		for role, colour := range palette.roles() {
			if err == nil && hexOf(*colour) == "" {
				t.Errorf("%s is %q", role, *colour)
			}
		}
	})
}
