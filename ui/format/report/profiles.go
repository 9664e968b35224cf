package report

import (
	"strconv"
	"strings"

	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/format/table"
)

// Profile is what a list shows of a saved connection.
type Profile struct {
	Name     string   `json:"name"`
	Brokers  []string `json:"brokers"`
	User     string   `json:"user,omitempty"`
	Default  bool     `json:"default"`
	ReadOnly bool     `json:"readOnly"`
	Problem  string   `json:"problem,omitempty"`
}

// Profiles prints saved connections.
func (p Printer) Profiles(profiles []Profile) error {
	switch p.Kind {
	case Table:
		return p.profilesTable(profiles)
	case format.Raw:
		return writeNames(p, profiles, func(profile Profile) string { return profile.Name })
	case format.CSV:
		text := format.AppendCSVRow(nil, "name", "brokers", "user", "default", "readOnly", "problem")
		for _, profile := range profiles {
			text = format.AppendCSVRow(text, profile.Name, strings.Join(profile.Brokers, ","), profile.User,
				strconv.FormatBool(profile.Default), strconv.FormatBool(profile.ReadOnly), profile.Problem)
		}
		return p.write(text)
	}
	return writeList(p, profiles)
}

func (p Printer) profilesTable(profiles []Profile) error {
	if len(profiles) == 0 {
		return nil
	}
	rows := make([][]table.Cell, len(profiles))
	for i, profile := range profiles {
		var notes []string
		if profile.Default {
			notes = append(notes, "default")
		}
		if profile.ReadOnly {
			notes = append(notes, "read-only")
		}
		rows[i] = []table.Cell{table.Text(profile.Name), table.Text(strings.Join(profile.Brokers, ",")), table.Text(profile.User),
			table.Text(strings.Join(notes, ", ")), table.Text(profile.Problem)}
	}
	return p.write(p.Page.Append(nil, []table.Column{{Title: "NAME", Style: table.Accent, Whole: true}, {Title: "BROKERS"},
		{Title: "USER", Sparse: true}, {Title: "NOTES", Sparse: true}, problemColumn()}, rows))
}
