//go:build !gpu

package device

import (
	"errors"
	"os"
	"slices"
)

const supportsCards = false

// driverFiles show an NVIDIA driver on Linux, under WSL and on Windows.
var driverFiles = []string{"/dev/nvidiactl", "/usr/lib/wsl/lib/libcuda.so.1",
	os.Getenv("SystemRoot") + `\System32\nvcuda.dll`}

func noSupport() error {
	if slices.ContainsFunc(driverFiles, exists) {
		return errors.New(
			"this build has no GPU support, though an NVIDIA card is present: on Linux, `make gpu` builds one that has")
	}
	return errors.New("this build has no GPU support")
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func countCards() (int, error) { return 0, noSupport() }

func openCard(int) (card, error) { return nil, noSupport() }
