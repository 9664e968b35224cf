package themes

import (
	"strconv"
	"strings"
)

// Palette is a colour, as #rrggbb, for each role.
type Palette struct {
	Background, Text, Muted, Border, Selection, Accent string
	Success, Warning, Danger                           string
	Field, String, Number, Literal                     string
}

type namedPalette struct {
	name string
	Palette
}

// builtIn lists the palettes that ship, dark and light first.
func builtIn() []namedPalette {
	// Three lines each: background, text, muted, border, selection, accent;
	// success, warning, danger; field, string, number, literal.
	return []namedPalette{
		{"dark", Palette{
			"#14161c", "#d8dee9", "#8a93a6", "#434b5e", "#2b3448", "#4fd6be",
			"#8bd97c", "#f2c46d", "#ff7a85",
			"#7fb4ff", "#a9dc8e", "#ffab70", "#c9a0ff"}},
		{"light", Palette{
			"#ffffff", "#22272e", "#636c7a", "#b9c0cb", "#dcebf5", "#00796b",
			"#1a7f37", "#946200", "#cf222e",
			"#0a5cc2", "#2c7a1f", "#b34d00", "#7d3fd1"}},
		{"high-contrast", Palette{
			"#000000", "#ffffff", "#d0d0d0", "#b0b0b0", "#00329e", "#00ffff",
			"#4dff4d", "#ffff00", "#ff8c8c",
			"#9fd4ff", "#9dff9d", "#ffd24d", "#ffb3ff"}},
		{"catppuccin", Palette{
			"#1e1e2e", "#cdd6f4", "#9399b2", "#585b70", "#313244", "#cba6f7",
			"#a6e3a1", "#f9e2af", "#f38ba8",
			"#89b4fa", "#a6e3a1", "#fab387", "#f5c2e7"}},
		{"dracula", Palette{
			"#282a36", "#f8f8f2", "#939ec9", "#6272a4", "#44475a", "#bd93f9",
			"#50fa7b", "#f1fa8c", "#ff5555",
			"#8be9fd", "#f1fa8c", "#ffb86c", "#ff79c6"}},
		{"gruvbox", Palette{
			"#282828", "#ebdbb2", "#a89984", "#665c54", "#3c3836", "#fabd2f",
			"#b8bb26", "#fe8019", "#fb4934",
			"#83a598", "#b8bb26", "#d3869b", "#8ec07c"}},
		{"nord", Palette{
			"#2e3440", "#eceff4", "#9aa5bb", "#4c566a", "#434c5e", "#88c0d0",
			"#a3be8c", "#ebcb8b", "#e07f88",
			"#81a1c1", "#a3be8c", "#d08770", "#b48ead"}},
		{"solarized-light", Palette{
			"#fdf6e3", "#073642", "#586e75", "#93a1a1", "#eee8d5", "#1d74b3",
			"#687800", "#916e00", "#dc322f",
			"#1d74b3", "#1f7f78", "#cb4b16", "#6c71c4"}},
	}
}

// hexOf returns a colour name or #rrggbb as #rrggbb, or "" for anything else.
func hexOf(colour string) string {
	colour = strings.ToLower(strings.TrimSpace(colour))
	if digits, found := strings.CutPrefix(colour, "#"); found && len(digits) == 6 {
		if _, err := strconv.ParseUint(digits, 16, 32); err == nil {
			return colour
		}
	}
	return map[string]string{
		"red": "#d92d3a", "orange": "#f08c2e", "yellow": "#f2c94c", "green": "#23863a",
		"cyan": "#3cc8dc", "blue": "#2563d9", "magenta": "#c02fa8", "purple": "#7d3fd1",
		"gray": "#6b7280", "grey": "#6b7280", "black": "#000000", "white": "#ffffff",
	}[colour]
}
