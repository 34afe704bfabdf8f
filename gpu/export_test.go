//go:build gpu

package gpu

// Helpers for the tests that train. Those are outside the package, as train may depend on it.
var (
	Card, Must, Training                   = card, must, training
	ExpectClose, ExpectCounts, ExpectError = expectClose, expectCounts, expectError
	SomeUpdate                             = someUpdate
)
