package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"cldkt-gpu/data"
	"cldkt-gpu/internal/table"
	"cldkt-gpu/live"
)

func masteryCommand() *cli.Command {
	return &cli.Command{
		Name:      "mastery",
		Usage:     "give each learner's mastery of each skill",
		ArgsUsage: "DIR [DATA...]",
		Description: "Mastery is the probability of a right answer to a typical item of the skill that the learner has not met.\n\n" + examples(
			"cldkt-gpu mastery run log.csv", "after each learner's last answer",
			"cldkt-gpu mastery run log.csv --at now", "after the time away since then",
			"cldkt-gpu mastery run log.csv --steps --learner 42", "one learner's heat map"),
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "at", Usage: "at this `TIME`, or now, from the answers up to then", DefaultText: "each learner's last answer"},
			&cli.BoolFlag{Name: "steps", Usage: "after every answer"},
			&cli.BoolFlag{Name: "all-skills", Usage: "add the model's skills that a learner has not met"},
			&cli.BoolFlag{Name: "slots", Usage: "give the paper's output for each memory slot in place of skills"},
			&cli.StringFlag{Name: "learner", Usage: "only the learner with this `ID`"},
			threadsFlag(),
		}, tableFlags(), dataFlags()),
		Action: tableAction(prepareMastery),
	}
}

// masteryTable is what the command was asked for.
type masteryTable struct {
	model                   *live.Model
	log                     *data.Log
	times                   timeColumn
	at                      time.Time
	steps, allSkills, slots bool
}

func prepareMastery(c *cli.Context) (none table.Table, _ error) {
	for _, pair := range [][2]string{{"at", "steps"}, {"slots", "all-skills"}} {
		if c.IsSet(pair[0]) && c.IsSet(pair[1]) {
			return none, fmt.Errorf("choose --%s or --%s, not both", pair[0], pair[1])
		}
	}
	trained, log, err := readModelAndData(c, false)
	if err != nil {
		return none, err
	}
	t := masteryTable{log: log, times: timesOf(log), steps: c.Bool("steps"), allSkills: c.Bool("all-skills"), slots: c.Bool("slots")}
	open := live.ForMastery
	if t.slots {
		open = live.New
	}
	if t.model, err = open(trained); err != nil {
		return none, err
	}
	if err := t.model.Check(log); err != nil {
		return none, err
	}
	if t.slots {
		if _, err := t.model.NewLearner().Slots(t.at); err != nil {
			return none, err
		}
	}
	if c.IsSet("at") {
		if t.at, err = t.parseTime(c.String("at")); err != nil {
			return none, fmt.Errorf("--at: %w", err)
		}
	}
	first, count := 0, len(log.Learners)
	if id := c.String("learner"); c.IsSet("learner") {
		if first, count = log.Find(id), 1; first < 0 {
			return none, fmt.Errorf("the log has no learner %q", id)
		}
	}
	describeLog(c, trained, log)
	return table.Table{Columns: t.columns(), Blocks: count, Fill: func(i int, rows table.Rows) { t.addLearner(rows, first+i) }}, nil
}

func (t masteryTable) parseTime(text string) (time.Time, error) {
	switch now := strings.EqualFold(text, "now"); {
	case !t.model.Timed():
		return time.Time{}, errors.New("the model reads no times, so its mastery does not change with time")
	case now && t.log.Summary.RelativeTimes:
		return time.Time{}, errors.New("the log's times are not dates; give a number like theirs")
	case now:
		return time.Now(), nil
	}
	milliseconds, err := t.log.Summary.ParseTime(text)
	return time.UnixMilli(milliseconds), err
}

func (t masteryTable) skillName(id string) string {
	return cmp.Or(t.log.Summary.SkillNames[id], t.model.Trained().Data.SkillName(id))
}

func (t masteryTable) named() bool {
	return len(t.log.Summary.SkillNames)+len(t.model.Trained().Data.SkillNames) > 0
}

func (t masteryTable) columns() columns {
	header := columns{}.with("user_id", table.Text).withIf(t.steps, "step", table.Int).withIf(t.steps && t.log.Time != nil, "timestamp", t.times.Type)
	if t.slots {
		return header.with("slot", table.Int).with("mastery", table.Probability)
	}
	return header.with("skill_id", table.Text).withIf(t.named(), "skill_name", table.Text).with("mastery", table.Probability).with("answers", table.Int)
}

func (t masteryTable) addLearner(rows table.Rows, learner int) {
	start, end := int(t.log.Start[learner]), int(t.log.Start[learner+1])
	if !t.at.IsZero() {
		end = start + sort.Search(end-start, func(i int) bool { return t.log.Time[start+i] > t.at.UnixMilli() })
	}
	l := t.model.NewLearner()
	l.ObserveRows(t.log, start, end)
	skills := l.Skills()
	if t.allSkills {
		skills = slices.Concat(t.model.Skills(), t.model.Trained().Skills.Unknown(skills))
	}
	if !t.steps {
		t.addStep(rows, l, learner, skills)
		return
	}
	l = t.model.NewLearner()
	for row := start; row < end; row++ {
		l.ObserveRows(t.log, row, row+1)
		t.addStep(rows, l, learner, skills)
	}
}

func (t masteryTable) addStep(rows table.Rows, l *live.Learner, learner int, skills []string) {
	begin := func() {
		rows.Text(t.log.Learners[learner])
		if t.steps {
			rows.Int(int64(l.Answers()))
		}
		if t.steps && t.log.Time != nil {
			t.times.add(rows, t.log.Time[int(t.log.Start[learner])+l.Answers()-1])
		}
	}
	if t.slots {
		outputs, _ := l.Slots(t.at) // prepareMastery saw that the model has slots
		for slot, output := range outputs {
			begin()
			rows.Int(int64(slot + 1))
			rows.Probability(output)
		}
		return
	}
	for _, standing := range l.Standings(t.at, skills...) {
		begin()
		rows.Text(standing.Skill)
		if t.named() {
			rows.Text(t.skillName(standing.Skill))
		}
		rows.Probability(standing.Mastery)
		rows.Int(int64(standing.Answers))
	}
}
