package main

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"math"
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
				Usage: "listen on `HOST:PORT`"},
			storeFlag(),
			&cli.StringFlag{Name: "token", EnvVars: []string{"CLDKT_GPU_TOKEN"},
				Usage:       "the `SECRET` that clients must send; other users can see a flag, so prefer the variable",
				DefaultText: "the store's own"},
			switchFlag("no-token", "let every account on this machine read and erase learners"),
			filesFlag("import", "first add the answers of this log `FILE` that the store lacks; repeat for more"),
			&cli.IntFlag{Name: "cache-mb", Value: serve.DefaultCacheBytes >> 20,
				Usage: "keep learners' states in `N` MiB of memory; the whole process takes more",
				Action: func(_ *cli.Context, megabytes int) error {
					if megabytes < 1 || megabytes > math.MaxInt>>20 {
						return fmt.Errorf("--cache-mb must be 1 or more, not %d", megabytes)
					}
					return nil
				}},
			threadsFlag(),
		}, readingFlags()),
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
	if c.Bool("no-token") && c.String("token") != "" {
		return errors.New("--no-token does not go with --token or CLDKT_GPU_TOKEN")
	}
	address, err := serve.Address(c.String("listen"), !c.Bool("no-token"))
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
	token, err := chooseToken(c, answers)
	if err != nil {
		return err
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return err
	}
	defer listener.Close()
	server, err := serve.New(m, answers, serve.Options{Token: token, CacheBytes: c.Int("cache-mb") << 20,
		Log: slog.New(slog.NewTextHandler(c.App.ErrWriter, nil))})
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

func chooseToken(c *cli.Context, answers *store.Store) (string, error) {
	if c.Bool("no-token") || c.String("token") != "" {
		return c.String("token"), nil
	}
	token, err := answers.Token()
	if err != nil {
		return "", fmt.Errorf("cannot keep a token: %w", err)
	}
	say(c, aboutProgress, "clients must send the token %s, which 'cldkt-gpu store token' prints", answers.TokenPlace())
	return token, nil
}

func importLog(c *cli.Context, m *live.Model, answers *store.Store) error {
	options, err := dataOptions(c)
	if err != nil {
		return err
	}
	options.Trained = &m.Trained().Data
	var rows int
	accept := func(log *data.Log, knownToStore bool) error {
		if !knownToStore {
			if err := cmp.Or(m.Check(log), checkKnown(c, m.Trained(), log)); err != nil {
				return err
			}
		}
		if knownToStore && !log.IsExport {
			say(c, aboutProgress, "read as the store last imported a file with these columns, but for any flags given")
		}
		rows += log.Len()
		if log.Len() > 0 {
			describeLog(c, log)
		}
		return nil
	}
	imported, err := untilInterrupted(c.Context, func() (store.Imported, error) {
		return answers.ImportFiles(c.Context, repeatedValues(c, "import"), options, accept)
	})
	if err != nil {
		return err
	}
	if imported.Before {
		say(c, aboutProgress, "imported 0 new answers, as these files were imported before")
		return nil
	}
	say(c, aboutProgress, "imported %d new answers of the log's %d", imported.Added, rows)
	if imported.Deleted > 0 {
		say(c, aNote, "%d were left out, as they or their learners were deleted", imported.Deleted)
	}
	if imported.Differing > 0 {
		say(c, aNote, "%d are stored with another outcome or item, and stay as they were", imported.Differing)
	}
	return nil
}
