package data

// Excerpt returns a log of some rows, with the same ids. Its history i is rows[start[i]:start[i+1]].
func (l *Log) Excerpt(start, rows []int32) *Log {
	kept := *l
	kept.Start, kept.SkillSet, kept.Outcome = start, pick(l.SkillSet, rows), pick(l.Outcome, rows)
	if l.Item != nil {
		kept.Item = pick(l.Item, rows)
	}
	if l.Time != nil {
		kept.Time = pick(l.Time, rows)
	}
	kept.Order, kept.AnswerID, kept.RowAnswer, kept.sent = nil, nil, nil, nil
	return &kept
}

// Until returns the log with only so many of each learner's first answers, which may be none.
func (l *Log) Until(answers func(learner int32) int) *Log {
	start, rows := []int32{0}, make([]int32, 0, l.Len())
	for _, learner := range l.Everyone() {
		for step := range int32(answers(learner)) {
			rows = append(rows, l.Start[learner]+step)
		}
		start = append(start, int32(len(rows)))
	}
	return l.Excerpt(start, rows)
}
