package features

// Prior is how easy other learners found a question.
type Prior struct {
	Logit    float64 // of a right answer by an average learner
	Item     float64 // the item's own part of Logit
	Evidence float64 // from 0 for an unknown item toward 1
}
