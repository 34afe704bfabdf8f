//go:build gpu

package device

import "cldkt-gpu/gpu"

func countCards() (int, error) { return gpu.Count() }

func openCard(ordinal int) (card, error) { return gpu.New(ordinal) }
