package report

import (
	"errors"
	"fmt"

	"cldkt-gpu/data"
	"cldkt-gpu/metrics"
	"cldkt-gpu/model"
)

// tile is one figure with its name.
type tile struct{ Name, Value, Note string }

// quality is how well the model predicts.
type quality struct {
	Headline        tile
	Sentences       []string
	Table           Table
	Training, Tests []*figure
}

// measure takes the test figures from the model's file, where they are of answers held out of training.
// Any other log is scored beside them.
func (r Report) measure() (q quality, err error) {
	runs, held, whose := r.Folds, "test learners", "Learners held out of training"
	if r.Model.Split.Kind == data.ByTime {
		held, whose = "answers after the cut", fmt.Sprint("Answers after the cut at ", r.Model.Split.Cut)
	}
	if len(runs) == 0 {
		runs = []Run{{held, r.Model.Training}}
	}
	protocol, tests := r.Model.Data.ProtocolLabel(), testsOf(runs)
	q.Training, q.Headline = trainingFigures(runs, protocol), tile{"Test AUC", "none", "no learners were held out"}
	var mean metrics.Evaluation
	if len(tests) > 0 {
		var folds []metrics.Evaluation
		for _, test := range tests {
			folds = append(folds, *test.Evaluation)
		}
		mean = metrics.MeanOf(folds).Evaluation
		q.Headline = tile{"Test AUC", mean.AUC.String(), protocol}
		q.Sentences = append(q.Sentences,
			fmt.Sprintf("The %s had no part in training. AUC is how often the model rates a right answer "+
				"as likelier than a wrong one: %s here, where guessing gives 50%% (%s).", held,
				percent(float64(mean.AUC)), protocol))
	}
	if other := r.Log.Summary.Checksum != r.Model.Data.Checksum; other || r.IncludeFitted || len(tests) == 0 {
		own, sentence, err := r.scoreLog()
		if err != nil {
			return q, err
		}
		q.Sentences = append(q.Sentences, sentence)
		if own.Evaluation != nil {
			tests = append(tests, own)
			whose = "The training log's " + held + "; " + own.name
		}
		if other {
			q.Headline.Name += ", on the training log"
		}
	}
	q.Tests = testFigures(tests, whose, protocol)
	if len(r.Folds) > 1 {
		q.Headline.Name = fmt.Sprintf("Test AUC, mean of %d folds", len(r.Folds))
		q.Sentences = append(q.Sentences,
			"Each fold trains its own model. Mastery on this page comes from the model of "+r.Folds[0].Name+".")
		tests = append(tests, tested{"mean", &mean})
	}
	q.Table = metricsTable(tests)
	return q, nil
}

// scoreLog measures the model on the report's log, if anything is left to score, and says on which answers.
func (r Report) scoreLog() (own tested, sentence string, err error) {
	selected := r.Model.Select(r.Log, r.Log.Everyone(), r.IncludeFitted)
	assessed, err := r.Model.Assess(r.Backend, selected)
	if errors.Is(err, model.ErrAllFitted) {
		return own, "The model was fitted on every answer of this log, so nothing here is left to score.", nil
	}
	own, fitted := tested{"this log", &assessed.Evaluation}, countOf(selected.Fitted, "answer")
	switch {
	case selected.Unsure:
		sentence = "The model's file does not record which answers it was fitted on. If some of them are here, " +
			"that figure flatters the model."
	case selected.Fitted == 0:
		sentence = "The model was fitted on none of them."
	case r.IncludeFitted:
		own.name = "this log, with fitted answers"
		sentence = "That includes " + fitted + " that the model was fitted on, so the figure flatters it."
	default:
		sentence = "It leaves out " + fitted + " that the model was fitted on."
	}
	if selected.Caveat != "" && !selected.Unsure {
		sentence += " Note: " + selected.Caveat + "."
	}
	return own, fmt.Sprintf("“This log” scores %s here (%s). %s", countOf(assessed.Answers, "answer"),
		r.Log.Summary.ProtocolLabel(), sentence), err
}
