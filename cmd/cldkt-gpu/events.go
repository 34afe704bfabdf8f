package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/urfave/cli/v2"

	"cldkt-gpu/internal/option"
)

// eventsVariable, set to json, makes each message on standard error a line of JSON.
const eventsVariable = "CLDKT_GPU_EVENTS"

// kind is what a message is about.
type kind string

const (
	aboutData     kind = "data"
	aboutSplit    kind = "split"
	aboutDevice   kind = "device"
	aboutReport   kind = "report"
	aboutProgress kind = "progress"
	aNote         kind = "note"
	aWarning      kind = "warning"
	anError       kind = "error"
)

// events writes what it is given, a call at a time, as messages of one kind.
type events struct {
	w    io.Writer
	kind kind
}

func (e events) Write(p []byte) (_ int, err error) {
	text := strings.TrimSuffix(string(p), "\n")
	switch {
	case wantsJSONEvents():
		err = json.NewEncoder(e.w).Encode(map[string]string{"kind": string(e.kind), "text": text})
	case e.kind == aboutProgress:
		_, err = fmt.Fprintln(e.w, text)
	case e.kind == anError:
		_, err = fmt.Fprintln(e.w, "cldkt-gpu:", text)
	default:
		_, err = fmt.Fprintf(e.w, "%s: %s\n", e.kind, text)
	}
	return len(p), err
}

func wantsJSONEvents() bool { return strings.EqualFold(os.Getenv(eventsVariable), "json") }

func eventsOf(c *cli.Context, k kind) io.Writer { return events{c.App.ErrWriter, k} }

// say writes one message to standard error.
func say(c *cli.Context, k kind, format string, args ...any) {
	fmt.Fprintf(eventsOf(c, k), format, args...)
}

var wordStart = regexp.MustCompile(`([a-z])([A-Z])`)

// The libraries' options are flags here: PassScore is --pass-score.
func init() {
	option.Spell = func(name string) string { return "--" + strings.ToLower(wordStart.ReplaceAllString(name, "$1-$2")) }
}
