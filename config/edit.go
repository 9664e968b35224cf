package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// abandoned is the age at which a lock was left by a process that died.
const abandoned = 10 * time.Second

// Edit loads the profile file, changes it and saves it. Processes that do so
// at the same time take turns, so that no change is lost.
func Edit(env Environment, change func(*File) error) (*File, error) {
	path, err := Path(env)
	if err != nil {
		return nil, err
	}
	if err := lock(path + ".lock"); err != nil {
		return nil, fmt.Errorf("saving profiles to %s: %w", path, err)
	}
	defer os.Remove(path + ".lock")
	file, err := Load(env)
	if err != nil {
		return nil, err
	}
	if err := change(file); err != nil {
		return nil, err
	}
	return file, file.Save()
}

func lock(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	for {
		err := os.Mkdir(path, 0o700)
		if !errors.Is(err, fs.ErrExist) {
			return err
		}
		if info, err := os.Lstat(path); err == nil && time.Since(info.ModTime()).Abs() > abandoned {
			if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		time.Sleep(5 * time.Millisecond)
	}
}
