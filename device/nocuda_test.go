//go:build !gpu

package device

import "testing"

func TestCPUOnlyBuild(t *testing.T) {
	defer func(files []string) { driverFiles = files }(driverFiles)
	driverFiles = nil
	expect(t, "auto", "cpu", "no GPU support")
	expect(t, "cuda", "", "no GPU support")
	expect(t, "cuda:0", "", "no GPU support")

	driverFiles = []string{t.TempDir()}
	expect(t, "auto", "cpu", "an NVIDIA card is present")
}
