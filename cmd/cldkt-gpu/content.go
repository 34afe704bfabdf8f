package main

import (
	"errors"
	"math"
	"slices"

	"github.com/urfave/cli/v2"

	"cldkt-gpu/assess"
	"cldkt-gpu/internal/table"
	"cldkt-gpu/model"
)

func itemsCommand() *cli.Command {
	return contentCommand("items", "give each item's difficulty, and the answers that it rests on", itemsTable)
}

func skillsCommand() *cli.Command {
	return contentCommand("skills", "give each skill's difficulty and half-life, and the answers that they rest on",
		skillsTable)
}

func contentCommand(name, usage string, tabulate func(*cli.Context, *model.Model,
	*assess.Content) (table.Table, error)) *cli.Command {
	return &cli.Command{
		Name:      name,
		Usage:     usage,
		ArgsUsage: "DIR [DATA...]",
		Description: "Difficulty is the log-odds of a wrong answer by a learner of whom nothing is known.\n\n" +
			examples(
				"cldkt-gpu "+name+" run log.csv --out "+name+".csv", "with the log that the model was trained on"),
		Flags: slices.Concat([]cli.Flag{originsFlag()}, tableFlags(), deviceFlags(), dataFlags()),
		Action: tableAction(func(c *cli.Context) (none table.Table, _ error) {
			m, log, backend, err := readForScoring(c, false)
			if err != nil {
				return none, err
			}
			content, err := assess.ContentOf(m, backend, log)
			if err != nil {
				return none, err
			}
			return tabulate(c, m, content)
		}),
	}
}

func withSupport(cs table.Columns) table.Columns {
	return cs.With("difficulty", table.Float).With("answers", table.Int).With("right", table.Int).
		With("learners", table.Int)
}

func addSupport(rows table.Rows, s assess.Support) {
	addRounded(rows, s.Difficulty, true)
	for _, count := range []int{s.Answers, s.Right, s.Learners} {
		rows.Int(int64(count))
	}
}

func addRounded(rows table.Rows, x float64, known bool) {
	if known {
		rows.Float(math.Round(x*1e4) / 1e4)
	} else {
		rows.Empty()
	}
}

// itemsTable has the items that the model was fitted on.
func itemsTable(_ *cli.Context, _ *model.Model, content *assess.Content) (table.Table, error) {
	if content.Fitted.Item == nil {
		return table.Table{}, errors.New("the log has no items; 'skills' gives each skill's difficulty")
	}
	cells := content.Fitted.Cells()
	return table.Table{Columns: withSupport(cells.QuestionAfter(nil)), Blocks: 1, Fill: func(_ int, rows table.Rows) {
		for _, item := range content.Items {
			if item.Answers > 0 {
				cells.AddQuestion(rows, item.Row)
				addSupport(rows, item)
			}
		}
	}}, nil
}

func skillsTable(c *cli.Context, m *model.Model, content *assess.Content) (table.Table, error) {
	log := content.Fitted
	fadings, err := assess.Fadings(m, log)
	if err != nil {
		return table.Table{}, err
	}
	fades := fadings != nil
	if !fades {
		fadings = make([]assess.Fading, len(log.Skills))
		say(c, aNote, "there are no half-lives, as this model's mastery does not follow time; "+
			"those need a log with times, and a model such as %s", model.Default)
	}
	named := len(log.Summary.SkillNames) > 0
	header := withSupport(table.Columns{}.With("skill_id", table.Text).WithIf(named, "skill_name", table.Text)).
		With("mastery_fresh", table.Float).With("mastery_faded", table.Float).With("half_life_days", table.Float)
	return table.Table{Columns: header, Blocks: 1, Fill: func(_ int, rows table.Rows) {
		for skill, id := range log.Skills {
			if content.Skills[skill].Answers == 0 {
				continue
			}
			rows.Text(id)
			if named {
				rows.Text(log.Summary.SkillName(id))
			}
			addSupport(rows, content.Skills[skill])
			f := fadings[skill]
			addRounded(rows, f.Fresh, fades)
			addRounded(rows, f.Faded, fades)
			addRounded(rows, f.HalfLife.Hours()/24, f.HalfLife > 0)
		}
	}}, nil
}
