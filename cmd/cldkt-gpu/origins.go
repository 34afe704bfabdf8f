package main

import (
	"encoding/json"
	"io"
	"slices"

	"github.com/urfave/cli/v2"

	"cldkt-gpu/data"
	"cldkt-gpu/internal/atomicfile"
)

func originsFlag() cli.Flag {
	return &cli.StringFlag{Name: "origins", Usage: "also write the input's columns by role, and each learner's first row, to this JSON `FILE`", TakesFile: true}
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
	if err := refuseToReplaceInput(c, path); err != nil {
		return err
	}
	firstRow := make([]int32, log.Len())
	for row, answer := range slices.Backward(log.RowAnswer) {
		if answer != data.None {
			firstRow[answer] = int32(row + 1)
		}
	}
	o := origins{log.Summary.Columns, len(log.RowAnswer), make(map[string]int, len(log.Learners))}
	for learner, id := range log.Learners {
		o.LearnerRows[id] = int(slices.Min(firstRow[log.Start[learner]:log.Start[learner+1]]))
	}
	return atomicfile.Stream(path, func(w io.Writer) error { return json.NewEncoder(w).Encode(o) })
}
