package main

import (
	"errors"
	"fmt"
	"log"
	"net"
	"slices"

	"github.com/urfave/cli/v2"

	"cldkt-gpu/data"
	"cldkt-gpu/live"
	"cldkt-gpu/serve"
	"cldkt-gpu/serve/store"
)

func serveCommand() *cli.Command {
	return &cli.Command{
		Name:      "serve",
		Usage:     "trace learners live over HTTP",
		ArgsUsage: "DIR",
		Description: "GET /openapi.yaml describes the routes.\n\n" + examples(
			"cldkt-gpu serve run", "serve this machine alone",
			"cldkt-gpu serve run --import log.csv", "start from the histories in a log"),
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "listen", Aliases: []string{"addr"}, Value: "127.0.0.1:8080", Usage: "listen on `HOST:PORT`; any host but loopback needs a token"},
			&cli.StringFlag{Name: "store", Value: "learners.db", Usage: "keep learners' answers in this `FILE`", TakesFile: true},
			&cli.StringFlag{Name: "token", EnvVars: []string{"CLDKT_GPU_TOKEN"}, Usage: "the `SECRET` that clients must send; other users can see a flag, so prefer the variable"},
			&cli.GenericFlag{Name: "import", Value: &repeated{}, Usage: "first add the answers of this log `FILE` that the store lacks; repeat for more", TakesFile: true},
			threadsFlag(),
		}, dataFlags()),
		Action: runServe,
	}
}

func runServe(c *cli.Context) (err error) {
	if c.NArg() != 1 {
		return fmt.Errorf("name one run's folder, and any log with --import: %s DIR", c.Command.HelpName)
	}
	address, err := serve.Address(c.String("listen"), c.String("token"))
	if err != nil {
		return err
	}
	trained, err := loadModel(c)
	if err != nil {
		return err
	}
	m, err := live.New(trained)
	if err != nil {
		return err
	}
	answers, err := store.Open(c.String("store"))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, answers.Close()) }()
	if c.IsSet("import") {
		if err := importLog(c, m, answers); err != nil {
			return fmt.Errorf("cannot import: %w", err)
		}
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return err
	}
	fmt.Fprintf(c.App.ErrWriter, "serving %s on http://%s with the answers in %s\n", m.Trained().Config.Model, listener.Addr(), c.String("store"))
	return serve.New(m, answers, c.String("token"), log.New(c.App.ErrWriter, "", log.LstdFlags)).Serve(c.Context, listener)
}

func importLog(c *cli.Context, m *live.Model, answers *store.Store) error {
	imported, err := untilInterrupted(c.Context, func() (*data.Log, error) {
		return readDataFor(c, m.Trained(), repeatedValues(c, "import"), false)
	})
	if err != nil {
		return err
	}
	if err := m.Check(imported); err != nil {
		return err
	}
	describeLog(c, m.Trained(), imported)
	added, err := answers.Import(c.Context, imported)
	if err == nil {
		fmt.Fprintf(c.App.ErrWriter, "imported %d new answers of the log's %d\n", added, imported.Len())
	}
	return err
}
