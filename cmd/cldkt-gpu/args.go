package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"github.com/xrash/smetrics"
)

// flagsFirst moves a command's flags ahead of its file names, where the parser looks for them.
func flagsFirst(app *cli.App, args []string) []string {
	if len(args) > 0 && args[0] == "help" {
		args = append(slices.Clone(args[1:]), "--help")
	}
	if len(args) == 0 || app.Command(args[0]) == nil {
		return args
	}
	command := app.Command(args[0])
	flags, names := []string{args[0]}, []string{"--"}
	for i := 1; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			return slices.Concat(flags, names, args[i+1:])
		case arg == "--help" || arg == "-h":
			return []string{args[0], arg}
		case arg == "-" || !strings.HasPrefix(arg, "-"):
			names = append(names, arg)
		case !takesValue(command, strings.TrimLeft(arg, "-")):
			flags = append(flags, arg)
		case i+1 == len(args) || strings.HasPrefix(args[i+1], "--"):
			return append(flags, arg) // the parser reports the missing value
		default:
			flags = append(flags, arg, args[i+1])
			i++
		}
	}
	if len(names) == 1 {
		return flags
	}
	return append(flags, names...)
}

func takesValue(command *cli.Command, name string) bool {
	return slices.ContainsFunc(command.Flags, func(flag cli.Flag) bool {
		documented, ok := flag.(cli.DocGenerationFlag)
		return ok && documented.TakesValue() && slices.Contains(flag.Names(), name)
	})
}

// The parser's errors have no types to match.
var (
	unknownFlag  = regexp.MustCompile(`^flag provided but not defined: -(.*)`)
	missingValue = regexp.MustCompile(`^flag needs an argument: -(.*)`)
	badValue     = regexp.MustCompile(`^invalid (?:boolean )?value (".*") for (?:flag )?-([^:]*): (.*)`)
)

// usageError words a flag's error as one line, in place of the whole help text.
func usageError(c *cli.Context, err error, inCommand bool) error {
	problem := err.Error()
	if match := unknownFlag.FindStringSubmatch(problem); match != nil {
		problem = fmt.Sprintf("%s has no flag --%s", c.Command.Name, match[1])
		if meant := closest(match[1], flagNames(c.Command.Flags)); meant != "" {
			return fmt.Errorf("%s; did you mean --%s?", problem, meant)
		}
		if !inCommand {
			problem = fmt.Sprintf("--%s needs a command before it", match[1])
		}
	} else if match := missingValue.FindStringSubmatch(problem); match != nil {
		problem = fmt.Sprintf("--%s needs a value", match[1])
	} else if match := badValue.FindStringSubmatch(problem); match != nil {
		problem = fmt.Sprintf("--%s cannot be %s", match[2], match[1])
		if match[3] != "parse error" {
			problem += ": " + match[3]
		}
	}
	return fmt.Errorf("%s; see '%s --help'", problem, c.Command.HelpName)
}

func flagNames(flags []cli.Flag) (names []string) {
	for _, flag := range flags {
		names = append(names, flag.Names()[0])
	}
	return names
}

func commandNames(app *cli.App) (names []string) {
	for _, command := range app.VisibleCommands() {
		names = append(names, command.Name)
	}
	return names
}

func unknownCommand(app *cli.App, typed string) error {
	if meant := closest(typed, append(commandNames(app), "help", "--version")); meant != "" {
		return fmt.Errorf("there is no command %q; did you mean '%s %s'?", typed, app.Name, meant)
	}
	return fmt.Errorf("there is no command %q; choose from %s", typed, strings.Join(commandNames(app), ", "))
}

// closest returns the name that was likely meant, or "" if none is near.
func closest(typed string, names []string) (meant string) {
	best := 0.8
	for _, name := range names {
		if likeness := smetrics.JaroWinkler(strings.ToLower(typed), name, 0.7, 4); likeness > best {
			best, meant = likeness, name
		}
	}
	return meant
}

// repeated is a flag's value that grows at each use. A slice flag would cut names at their commas.
type repeated []string

func (r *repeated) Set(value string) error {
	*r = append(*r, value)
	return nil
}

func (r *repeated) String() string { return strings.Join(*r, " ") }

func repeatedValues(c *cli.Context, flag string) []string { return *c.Generic(flag).(*repeated) }

func switchFlag(name, usage string) cli.Flag { return &cli.BoolFlag{Name: name, Usage: usage} }

func textFlag(name, usage string) cli.Flag { return &cli.StringFlag{Name: name, Usage: usage} }

func fileFlag(name, usage string) cli.Flag {
	return &cli.StringFlag{Name: name, Usage: usage, TakesFile: true}
}

func filesFlag(name, usage string) cli.Flag {
	return &cli.GenericFlag{Name: name, Value: &repeated{}, Usage: usage, TakesFile: true}
}
