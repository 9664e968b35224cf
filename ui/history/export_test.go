package history

import "testing"

// PauseEvery makes scans pause after so many bytes, until the test ends.
func PauseEvery(t *testing.T, bytes int64) {
	usual := pauseEvery
	pauseEvery = bytes
	t.Cleanup(func() { pauseEvery = usual })
}
