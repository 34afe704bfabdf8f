//go:build gpu

package device

import "cldkt-gpu/gpu"

const supportsCards = true

func countCards() (int, error) { return gpu.Count() }

func openCard(ordinal int) (card, error) { return gpu.New(ordinal) }
