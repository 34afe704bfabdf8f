package report

import (
	"fmt"

	"cldkt-gpu/train"
)

// quality is how well the model predicts.
type quality struct {
	Headline        tile
	Sentences       []string
	Table           Table
	Training, Tests []*figure
}

// measure takes the test figures from the model's file, where they are of learners held out of
// training. It scores only a log that the model was not trained on.
func (r Report) measure() (q quality, err error) {
	runs := r.Folds
	if len(runs) == 0 {
		record, err := train.RecordOf(r.Model)
		if err != nil {
			return q, fmt.Errorf("cannot read the model's training record: %w", err)
		}
		runs = []Run{{"test learners", record}}
	}
	protocol, tests, whose := r.Model.Data.ProtocolLabel(), testsOf(runs), "Learners held out of training"
	q.Training, q.Headline = trainingFigures(runs, protocol), tile{"Test AUC", "none", "no learners were held out"}
	var mean train.Evaluation
	if len(tests) > 0 {
		var folds []train.Evaluation
		for _, test := range tests {
			folds = append(folds, *test.Evaluation)
		}
		mean, _ = train.MeanEvaluation(folds)
		q.Headline = tile{"Test AUC", mean.AUC.String(), protocol}
		q.Sentences = append(q.Sentences, fmt.Sprintf("The test learners had no part in training. AUC is how often the model rates one of their right answers "+
			"as likelier than one of their wrong ones: %s here, where guessing gives 50%% (%s).", percent(float64(mean.AUC)), protocol))
	}
	if !r.trainedOnLog() {
		everyone := r.Log.Everyone()
		scores, err := r.Model.Score(r.Backend, r.Log, everyone)
		if err != nil {
			return q, err
		}
		evaluation, _ := train.Evaluate(r.Log, everyone, scores)
		tests, whose = append(tests, tested{"this log", &evaluation}), "Test learners of the training log; all learners of this log"
		q.Headline.Name += ", on the training log"
		q.Sentences = append(q.Sentences, fmt.Sprintf("The model was trained on another log, and its test learners come from that one. “This log” scores every learner here (%s). "+
			"If some of them were also in the training log, that figure flatters the model.", r.Log.Summary.ProtocolLabel()))
	}
	q.Tests = testFigures(tests, whose, protocol)
	if len(r.Folds) > 1 {
		q.Headline.Name = fmt.Sprintf("Test AUC, mean of %d folds", len(r.Folds))
		q.Sentences = append(q.Sentences, "Each fold trains its own model. Mastery on this page comes from the model of "+r.Folds[0].Name+".")
		tests = append(tests, tested{"mean", &mean})
	}
	q.Table = metricsTable(tests)
	return q, nil
}
