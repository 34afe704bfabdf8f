package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
)

// version also names the archives of `make dist`.
const version = "0.3.0"

// describeBuild gives the version, the commit if Go recorded one, and what the program can run on.
func describeBuild() string {
	commit, devices := "", "CPU only"
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			switch {
			case setting.Key == "vcs.revision":
				commit = fmt.Sprintf("commit %.10s, ", setting.Value)
			case setting.Key == "-tags" && strings.Contains(setting.Value, "gpu"):
				devices = "GPU and CPU"
			}
		}
	}
	return fmt.Sprintf("%s (%s%s, %s/%s, %s)", version, commit, runtime.Version(), runtime.GOOS,
		runtime.GOARCH, devices)
}
