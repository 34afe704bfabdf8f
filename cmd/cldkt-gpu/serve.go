package main

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"slices"
	"syscall"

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
		Description: "GET /openapi.yaml describes the routes. SIGHUP loads the model again.\n\n" + examples(
			"cldkt-gpu serve run", "serve this machine alone",
			"cldkt-gpu serve run --import log.csv", "start from the histories in a log",
			"cldkt-gpu serve run --store postgres://db/kt", "be one of several replicas"),
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "listen", Aliases: []string{"addr"}, Value: "127.0.0.1:8080",
				Usage: "listen on `HOST:PORT`; any host but loopback needs a token"},
			storeFlag(),
			&cli.StringFlag{Name: "token", EnvVars: []string{"CLDKT_GPU_TOKEN"},
				Usage: "the `SECRET` that clients must send; other users can see a flag, so prefer the variable"},
			filesFlag("import", "first add the answers of this log `FILE` that the store lacks; repeat for more"),
			threadsFlag(),
		}, dataFlags()),
		Action: runServe,
	}
}

func runServe(c *cli.Context) (err error) {
	if c.NArg() != 1 {
		return fmt.Errorf("name one run's folder, and any log with --import: %s DIR", c.Command.HelpName)
	}
	// A hang-up that comes during a long start waits for its end.
	hangUps := make(chan os.Signal, 1)
	signal.Notify(hangUps, syscall.SIGHUP)
	defer signal.Stop(hangUps)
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
	answers, err := openStore(c, store.Open)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, answers.Close()) }()
	if c.IsSet("import") {
		if err := importLog(c, m, answers); err != nil {
			return fmt.Errorf("cannot import: %w", err)
		}
	}
	server, err := serve.New(m, answers, c.String("token"), slog.New(slog.NewTextHandler(c.App.ErrWriter, nil)))
	if err != nil {
		return err
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return err
	}
	say(c, aboutProgress, "serving %s on http://%s with the answers in %s", m.Trained().Config.Model,
		listener.Addr(), answers)
	stopped := make(chan error)
	go func() { stopped <- server.Serve(c.Context, listener) }()
	for {
		select {
		case <-hangUps:
			server.Reload(c.Args().First())
		case err := <-stopped:
			return err
		}
	}
}

func importLog(c *cli.Context, m *live.Model, answers *store.Store) error {
	log, err := untilInterrupted(c.Context, func() (*data.Log, error) {
		options, err := dataOptions(c)
		if err != nil {
			return nil, err
		}
		options.Trained, options.KeepAnswerIDs = &m.Trained().Data, true
		return data.Read(repeatedValues(c, "import"), options)
	})
	if err != nil {
		return err
	}
	if err := cmp.Or(m.Check(log), checkKnown(c, m.Trained(), log)); err != nil {
		return err
	}
	describeLog(c, log)
	imported, err := answers.Import(c.Context, log)
	if err != nil {
		return err
	}
	say(c, aboutProgress, "imported %d new answers of the log's %d", imported.Added, log.Len())
	if imported.Deleted > 0 {
		say(c, aNote, "%d were left out, as they or their learners were deleted", imported.Deleted)
	}
	if imported.Differing > 0 {
		say(c, aNote, "%d were left out, as their answer_id is that of another answer", imported.Differing)
	}
	return nil
}
