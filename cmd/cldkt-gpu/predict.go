package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"cldkt-gpu/data"
	"cldkt-gpu/internal/table"
	"cldkt-gpu/live"
	"cldkt-gpu/model"
)

func predictCommand() *cli.Command {
	return &cli.Command{
		Name:      "predict",
		Usage:     "give the probability of a right answer for each row of a log",
		ArgsUsage: "DIR [DATA...]",
		Description: "Each row is predicted from the learner's earlier answers. A row with an empty outcome is a " +
			"question not yet asked.\n\n" + examples(
			"cldkt-gpu predict run log.csv --out p.csv", "one row for each answer, in the log's order",
			"cldkt-gpu predict run log.csv --out p.parquet", "the same, as Parquet",
			"cldkt-gpu predict run log.csv --rows", "one row for each row of the file, to put beside it"),
		Flags: slices.Concat([]cli.Flag{
			switchFlag("rows", "write the number and probability of every input row, merged and left-out ones too"),
			originsFlag(),
		}, tableFlags(), deviceFlags(), dataFlags()),
		Action: tableAction(preparePredict),
	}
}

func preparePredict(c *cli.Context) (none table.Table, _ error) {
	m, log, backend, err := readForScoring(c, true)
	if err != nil {
		return none, err
	}
	scores, err := live.Score(m, backend, log)
	if err != nil {
		return none, err
	}
	if c.Bool("rows") {
		return rowTable(log, scores), nil
	}
	inInputOrder := make([]model.Prediction, log.Len())
	for learner := range log.Learners {
		for row := log.Start[learner]; row < log.Start[learner+1]; row++ {
			inInputOrder[log.Order[row]] = model.Prediction{Learner: int32(learner), Row: row, P: scores[row]}
		}
	}
	return predictionTable(log, inInputOrder), nil
}

const rowsPerBlock = 4096

// rowTable gives each input row the score of the answer that it became or was merged into.
func rowTable(log *data.Log, scores []float32) table.Table {
	blocks := slices.Collect(slices.Chunk(log.RowAnswer, rowsPerBlock))
	header := table.Columns{}.With("row", table.Int).With("p", table.Probability)
	return table.Table{Columns: header, Blocks: len(blocks), Fill: func(block int, rows table.Rows) {
		for i, answer := range blocks[block] {
			rows.Int(int64(block*rowsPerBlock + i + 1))
			if answer == data.None {
				rows.Empty()
			} else {
				rows.Probability(scores[answer])
			}
		}
	}}
}

func predictionTable(log *data.Log, predictions []model.Prediction) table.Table {
	blocks, answers := slices.Collect(slices.Chunk(predictions, rowsPerBlock)), log.Cells()
	header := answers.AnswerAfter(table.Columns{}.With("user_id", table.Text)).With("p", table.Probability)
	return table.Table{Columns: header, Blocks: len(blocks), Fill: func(block int, rows table.Rows) {
		for _, p := range blocks[block] {
			rows.Text(log.Learners[p.Learner])
			answers.AddAnswer(rows, int(p.Row))
			rows.Probability(p.P)
		}
	}}
}
