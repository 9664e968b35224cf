package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/goccy/go-yaml"
)

const fileVersion = 1

// File is the profile file.
type File struct {
	Version  int                `yaml:"version"`
	Default  string             `yaml:"default,omitempty"`
	Profiles map[string]Profile `yaml:"profiles,omitempty"`

	path     string
	comments yaml.CommentMap
}

// Path returns where the profile file is, whether or not it exists.
func Path(env Environment) (string, error) {
	if path := env.get("KTRAWL_CONFIG"); path != "" {
		return filepath.Abs(path)
	}
	dir := env.get("XDG_CONFIG_HOME")
	if dir == "" {
		var err error
		if dir, err = os.UserConfigDir(); err != nil {
			return "", fmt.Errorf("no folder for profiles (%w): set KTRAWL_CONFIG to a file", err)
		}
	}
	return filepath.Join(dir, "ktrawl", "config.yaml"), nil
}

// Dir returns the folder of the profile file.
func Dir(env Environment) (string, error) {
	path, err := Path(env)
	if err != nil {
		return "", err
	}
	return filepath.Dir(path), nil
}

// Load reads the profile file. A missing file has no profiles.
func Load(env Environment) (*File, error) {
	file := &File{Version: fileVersion}
	var err error
	if file.path, err = Path(env); err != nil {
		return file, nil // a container may have no home folder; only saving needs one
	}
	text, err := readText(file.path)
	if errors.Is(err, fs.ErrNotExist) {
		return file, nil
	}
	if err != nil {
		return nil, fmt.Errorf("reading profiles: %w", err)
	}
	if err := file.decode(text); err != nil {
		return nil, fmt.Errorf("%s: %w", file.path, err)
	}
	return file, nil
}

// Path returns where the file is saved.
func (f *File) Path() string { return f.path }

// Names returns the names of the profiles, sorted.
func (f *File) Names() []string { return slices.Sorted(maps.Keys(f.Profiles)) }

// Profile returns a profile, with its paths made absolute.
func (f *File) Profile(name string) (Profile, error) {
	p, ok := f.Profiles[name]
	switch {
	case ok:
		p.anchorPaths(filepath.Dir(f.path))
		return p, nil
	case len(f.Profiles) == 0:
		return p, fmt.Errorf("there is no profile %q: make one with `ktrawl profile add` or `ktrawl profile import`", name)
	default:
		return p, fmt.Errorf("there is no profile %q: %s has %s", name, f.path, strings.Join(f.Names(), ", "))
	}
}

// Set adds or replaces a profile, once it has checked it and its client file.
// The first profile becomes the default.
func (f *File) Set(name string, p Profile) error {
	if name == "" || name[0] == '-' || strings.ContainsFunc(name, notInName) {
		return usagef("profile name %q: use letters, digits, dots, dashes and underscores", name)
	}
	whole, err := p.Expanded()
	if err != nil {
		return err
	}
	if len(whole.Brokers) == 0 {
		return usagef("profile %s has no brokers: give them with --brokers", name)
	}
	if err := whole.check(); err != nil {
		return err
	}
	if len(f.Profiles) == 0 {
		f.Default = name
	}
	f.Profiles = union(f.Profiles, map[string]Profile{name: p})
	return nil
}

func notInName(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(".-_", r)
}

// Use makes a profile the default.
func (f *File) Use(name string) error {
	if _, err := f.Profile(name); err != nil {
		return err
	}
	f.Default = name
	return nil
}

// Remove deletes a profile. No other takes its place as the default.
func (f *File) Remove(name string) error {
	if _, err := f.Profile(name); err != nil {
		return err
	}
	delete(f.Profiles, name)
	if f.Default == name {
		f.Default = ""
	}
	return nil
}

// Save writes the file, readable by its owner alone. If that fails, the old
// file stays whole.
func (f *File) Save() error {
	if f.path == "" {
		return errors.New("there is no home folder for profiles: set KTRAWL_CONFIG to a file")
	}
	data, err := f.encode()
	if err == nil {
		err = writeAtomically(f.path, data)
	}
	if err != nil {
		return fmt.Errorf("saving profiles to %s: %w", f.path, err)
	}
	return nil
}

func writeAtomically(path string, data []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target // keep a link into a dotfiles folder
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"-*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(data)
	if err := errors.Join(err, temp.Sync(), temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}
