//go:build !linux

package scan

// lowerPriority does nothing where only a whole process has a niceness.
func lowerPriority() {}
