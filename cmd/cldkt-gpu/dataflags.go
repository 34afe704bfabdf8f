package main

import (
	"github.com/urfave/cli/v2"

	"cldkt-gpu/data"
)

func dataFlags() []cli.Flag {
	return []cli.Flag{&cli.StringFlag{Name: "protocol", Usage: "what one step is: answers or paper"}}
}

func dataOptions(c *cli.Context) (data.Options, error) {
	return data.Options{Protocol: data.Protocol(c.String("protocol"))}, nil
}

// readData reads the files, or the built-in demo when there are none.
func readData(paths []string, o data.Options) (*data.Log, error) {
	if len(paths) == 0 {
		return data.Demo(o)
	}
	return data.Read(paths, o)
}
