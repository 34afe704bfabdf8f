package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"cldkt-gpu/model"
	"cldkt-gpu/report"
	"cldkt-gpu/serve/store"
	"cldkt-gpu/train/study"
)

// Every flag that takes a file is in one of these lists.
var (
	inputFlags  = []string{"valid", "test", "import", "outside", "space", "store"}
	outputFlags = []string{"out", "report", "predictions", "origins", "pykt"}
)

// filesInFolder has, for the commands whose --out is a folder, the files that they may write in it.
var filesInFolder = map[string][]string{
	"train":   {model.FileName, study.CheckpointName, report.FileName},
	"compare": {comparisonPage},
	"sweep":   {},
}

// guardOutputs runs before every command. No output may replace an input, a model or another output, nor lie in a
// folder whose files the command reads.
func guardOutputs(c *cli.Context) error {
	inputs, outputs := inputsOf(c), []string(nil)
	names, outIsFolder := filesInFolder[c.Command.Name]
	for _, flag := range outputFlags {
		path := c.String(flag)
		if path == "" || path == "-" || flag == "out" && outIsFolder {
			continue
		}
		outputs = append(outputs, path)
	}
	named := len(outputs)
	if folder := c.String("out"); folder != "" && !c.IsSet("report") {
		for _, name := range names {
			outputs = append(outputs, filepath.Join(folder, name))
		}
	}
	for i, path := range outputs {
		isThis := func(other string) bool { return isSameFile(path, other) }
		if slices.ContainsFunc(inputs, isThis) {
			return fmt.Errorf("%s is an input of this command; write to another file", path)
		}
		if slices.ContainsFunc(outputs[:i], isThis) || c.IsSet("pykt") && isWithin(path, c.String("pykt")) {
			return fmt.Errorf("%s is where two outputs would go; write to another file", path)
		}
	}
	for _, path := range outputs[:named] {
		if err := checkPlace(path, inputs); err != nil {
			return err
		}
	}
	return nil
}

// inputsOf lists the files and folders that a command reads.
func inputsOf(c *cli.Context) (paths []string) {
	args := slices.Clone(c.Args().Slice())
	if strings.HasPrefix(c.Command.ArgsUsage, "DIR") && len(args) > 0 {
		args[0] = model.PathIn(args[0])
	}
	if strings.Contains(c.Command.ArgsUsage, "DIR") || strings.Contains(c.Command.ArgsUsage, "DATA") {
		paths = args
	}
	for _, flag := range inputFlags {
		values := []string{c.String(flag)}
		if list, repeats := c.Generic(flag).(*repeated); repeats {
			values = *list
		}
		for _, value := range values {
			switch {
			case value == "":
			case flag == "store":
				paths = append(paths, store.Files(value)...)
			case flag == "outside":
				_, path := outsideFile(value)
				paths = append(paths, path)
			default:
				paths = append(paths, value)
			}
		}
	}
	if i := slices.Index(paths, "-"); i >= 0 {
		paths[i] = os.Stdin.Name() // it may be a file
	}
	return paths
}

// checkPlace refuses the name of a model, and a place in a folder that is an input.
func checkPlace(output string, inputs []string) error {
	target := resolved(output)
	if name := filepath.Base(target); name == model.FileName || name == study.CheckpointName {
		return fmt.Errorf("%s has the name of a model's own file; write to another file", output)
	}
	for _, input := range inputs {
		if isWithin(output, input) {
			return fmt.Errorf("%s is in %s, whose files this command reads; write to another folder", output, input)
		}
		if isLinkedFrom(input, output) {
			return fmt.Errorf("%s is an input of this command, by a link in %s; write to another file", output, input)
		}
	}
	return nil
}

func isLinkedFrom(folder, output string) (linked bool) {
	if _, err := os.Stat(output); err != nil {
		return false
	}
	_ = filepath.WalkDir(resolved(folder), func(path string, entry fs.DirEntry, err error) error {
		linked = linked || err == nil && entry.Type()&fs.ModeSymlink != 0 && isSameFile(output, path)
		return nil // reading will report what cannot be listed
	})
	return linked
}

func isWithin(path, folder string) bool {
	within, err := filepath.Rel(resolved(folder), resolved(path))
	return err == nil && within != "." && filepath.IsLocal(within)
}

// isSameFile is false of folders, devices and pipes, since writing replaces none of those.
func isSameFile(a, b string) bool {
	first, err := os.Stat(a)
	if err != nil {
		return resolved(a) == resolved(b)
	}
	second, err := os.Stat(b)
	return err == nil && first.Mode().IsRegular() && os.SameFile(first, second)
}

// resolved follows the links in as much of a path as exists.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	} else if folder := filepath.Dir(path); folder != path {
		path = filepath.Join(resolved(folder), filepath.Base(path))
	}
	absolute, _ := filepath.Abs(path) // without a working folder, nothing can be opened either
	return absolute
}
