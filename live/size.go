package live

import "unsafe"

// Bytes is about how much memory the learner takes.
func (l *Learner) Bytes() int {
	p, undo := l.progress, &l.progress.Before.History
	size := int(unsafe.Sizeof(*p)+unsafe.Sizeof(*p.History)) +
		mapBytes(p.History.Skills) + mapBytes(p.History.Items) + mapBytes(p.History.Practice) +
		sliceBytes(p.States) + sliceBytes(p.Before.States) +
		sliceBytes(undo.Skills) + sliceBytes(undo.Items) + sliceBytes(undo.Practice) +
		textBytes(p.Skills) + sliceBytes(p.Tail.Answers)
	for _, answer := range p.Tail.Answers {
		size += len(answer.Item) + textBytes(answer.Skills)
	}
	return size
}

func sliceBytes[T any](values []T) int { return cap(values) * int(unsafe.Sizeof(*new(T))) }

// mapBytes allows for the room that a map keeps free, which is up to as much again.
func mapBytes[T any](values map[uint64]T) int {
	const fewestSlots, keyBytes = 8, 8
	return max(len(values)*7/4, fewestSlots) * (keyBytes + int(unsafe.Sizeof(*new(T))))
}

func textBytes(texts []string) int {
	size := sliceBytes(texts)
	for _, text := range texts {
		size += len(text)
	}
	return size
}
