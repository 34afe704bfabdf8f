package main

import (
	"encoding/json"

	"github.com/urfave/cli/v2"
)

func jsonFlag() cli.Flag {
	return switchFlag("json", "print the result as one JSON object")
}

func printJSON(c *cli.Context, v any) error {
	encoder := json.NewEncoder(c.App.Writer)
	encoder.SetIndent("", "  ")
	return encoder.Encode(v)
}
