package batch

import "testing"

// KeepOnly makes the tables of a test's batches drop all but so many rows.
func KeepOnly(t *testing.T, rows int) {
	before := keptRows
	keptRows = rows
	t.Cleanup(func() { keptRows = before })
}
