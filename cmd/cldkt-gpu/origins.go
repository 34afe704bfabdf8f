package main

import (
	"encoding/json"
	"io"

	"github.com/urfave/cli/v2"

	"cldkt-gpu/data"
	"cldkt-gpu/internal/atomicfile"
)

func originsFlag() cli.Flag {
	return fileFlag("origins",
		"also write the input's columns by role, and each learner's first row, to this JSON `FILE`")
}

// origins lets a caller find, in its own table, the values that the results spell as text.
type origins struct {
	Columns     map[string]string `json:"columns"`
	Rows        int               `json:"rows"`
	LearnerRows map[string]int    `json:"learner_rows"`
}

func writeOrigins(c *cli.Context, log *data.Log) error {
	path := c.String("origins")
	if path == "" {
		return nil
	}
	o := origins{log.Summary.Columns, len(log.RowAnswer), log.FirstRows()}
	return atomicfile.StreamPrivate(path, func(w io.Writer) error { return json.NewEncoder(w).Encode(o) })
}
