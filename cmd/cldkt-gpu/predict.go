package main

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"cldkt-gpu/data"
	"cldkt-gpu/internal/table"
	"cldkt-gpu/live"
)

func predictCommand() *cli.Command {
	return &cli.Command{
		Name:      "predict",
		Usage:     "give the probability of a right answer for each row of a log",
		ArgsUsage: "DIR [DATA...]",
		Description: "Each row is predicted from the learner's earlier answers. A row with an empty outcome is a question not yet asked.\n\n" + examples(
			"cldkt-gpu predict run log.csv --out p.csv", "one row for each answer, in the log's order",
			"cldkt-gpu predict run --jsonl", "the built-in demo, as JSON lines"),
		Flags:  slices.Concat(tableFlags(), deviceFlags(), dataFlags()),
		Action: tableAction(preparePredict),
	}
}

func preparePredict(c *cli.Context) (none table.Table, _ error) {
	m, log, err := readModelAndData(c, true)
	if err != nil {
		return none, err
	}
	backends, err := chooseDevice(c)
	if err != nil {
		return none, err
	}
	describeLog(c, m, log)
	scores, err := live.Score(m, backends[0], log)
	if err != nil {
		return none, err
	}
	inInputOrder := make([]prediction, log.Len())
	for learner := range log.Learners {
		for row := log.Start[learner]; row < log.Start[learner+1]; row++ {
			inInputOrder[log.Order[row]] = prediction{int32(learner), row, scores[row]}
		}
	}
	return predictionTable(log, inInputOrder), nil
}

type prediction struct {
	learner, row int32
	p            float32
}

// predictionsOf places scores that run through these learners' answers in turn.
func predictionsOf(log *data.Log, learners []int32, scores []float32) []prediction {
	predictions := make([]prediction, 0, len(scores))
	for _, learner := range learners {
		for row := log.Start[learner]; row < log.Start[learner+1]; row++ {
			predictions = append(predictions, prediction{learner, row, scores[len(predictions)]})
		}
	}
	return predictions
}

func predictionTable(log *data.Log, predictions []prediction) table.Table {
	const rowsPerPart = 4096
	parts, named := slices.Collect(slices.Chunk(predictions, rowsPerPart)), len(log.Summary.SkillNames) > 0
	ids, names := joinSkillSets(log, func(id string) string { return id }), joinSkillSets(log, log.Summary.SkillName)
	columns := slices.Concat([]string{"user_id"}, columnIf(log.Item != nil, "item_id"), []string{"skill_id"},
		columnIf(named, "skill_name"), columnIf(log.Time != nil, "timestamp"), []string{"correct", "p"})
	return table.Table{Columns: columns, Parts: len(parts), Fill: func(part int, rows *table.Rows) {
		for _, p := range parts[part] {
			rows.Text(log.Learners[p.learner])
			if log.Item != nil {
				addName(rows, log.Items, log.Item[p.row])
			}
			addName(rows, ids, log.SkillSet[p.row])
			if named {
				addName(rows, names, log.SkillSet[p.row])
			}
			if log.Time != nil {
				addTime(rows, log, log.Time[p.row])
			}
			if outcome := log.Outcome[p.row]; outcome == data.Unanswered {
				rows.Empty()
			} else {
				rows.Int(int64(outcome))
			}
			rows.Probability(p.p)
		}
	}}
}

func addName(rows *table.Rows, names []string, id int32) {
	if id == data.None {
		rows.Empty()
	} else {
		rows.Text(names[id])
	}
}

// joinSkillSets spells each of the log's sets of skills as one cell.
func joinSkillSets(log *data.Log, spell func(id string) string) (cells []string) {
	separator := log.Summary.Spelling.SkillSeparator
	if separator == "" || separator == "none" {
		separator = "~~"
	}
	for set := 1; set < len(log.SetStart); set++ {
		var skills []string
		for _, skill := range log.SetSkills[log.SetStart[set-1]:log.SetStart[set]] {
			skills = append(skills, spell(log.Skills[skill]))
		}
		cells = append(cells, strings.Join(skills, separator))
	}
	return cells
}
