package data

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"cldkt-gpu/data/internal/read"
	"cldkt-gpu/internal/option"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Counts is the summary in one line.
func (s Summary) Counts() string {
	return fmt.Sprintf("%s, %s, %s, %s (%.1f%% correct)", plural(s.Learners, "learner"), plural(s.Skills, "skill"),
		plural(s.Items, "item"), plural(s.Answers, "answer"), 100*s.ShareCorrect)
}

// Caveats are what a user should know of how the log was read, a line each.
func (s Summary) Caveats() (lines []string) {
	if len(s.Merged) > 0 {
		lines = append(lines, "merged "+listCounts(s.Merged))
	}
	if len(s.LeftOut) > 0 {
		lines = append(lines, "left out "+listCounts(s.LeftOut))
	}
	if !s.HasTime {
		lines = append(lines, noTimes)
	}
	return append(lines, s.remarks()...)
}

const noTimes = "no times: gaps between answers count steps"

// Long is the whole summary, with no final newline.
func (s Summary) Long() string {
	var lines []string
	add := func(label string, values ...string) {
		for _, value := range values {
			lines = append(lines, fmt.Sprintf("%-10s%s", label, value))
			label = ""
		}
	}
	add("format", s.Format)
	add("columns", s.columnLines()...)
	add("unused", s.unusedLines()...)
	add("rules", s.ruleLines()...)
	add("learners", commas(s.Learners))
	add("skills", commas(s.Skills))
	add("items", commas(s.Items))
	add("answers", commas(s.Answers)+" from "+plural(s.Rows, "row"))
	if s.MultiSkill > 0 {
		add("", commas(s.MultiSkill)+" with several skills")
	}
	add("correct", fmt.Sprintf("%.1f%%", 100*s.ShareCorrect))
	add("history", fmt.Sprintf("shortest %s, median %s, mean %.1f, longest %s",
		commas(s.History.Min), commas(s.History.Median), s.History.Mean, commas(s.History.Max)))
	add("times", s.timeLine())
	if s.LearnersSorted > 0 {
		add("sorted", "the rows of "+plural(s.LearnersSorted, "learner")+" were out of order")
	}
	add("folds", map[bool]string{true: "from the file", false: "drawn from the seed"}[s.HasFolds])
	add("protocol", strings.TrimPrefix(s.ProtocolLabel(), "protocol "))
	add("merged", countLines(s.Merged)...)
	add("left out", countLines(s.LeftOut)...)
	add("checksum", s.Checksum)
	add("notes", s.remarks()...)
	return strings.Join(lines, "\n")
}

func (s Summary) columnLines() (lines []string) {
	for _, role := range Roles() {
		if name, used := s.Columns[role]; used {
			line := role + " = " + read.Quote(name)
			if separator := s.Spelling.SkillSeparator; role == "skill" && separator != "" && separator != read.None {
				line += ", split at " + read.Quote(separator)
			}
			lines = append(lines, line)
		}
	}
	return lines
}

func (s Summary) unusedLines() (lines []string) {
	const width = 90
	for _, name := range s.Unused {
		switch last := len(lines) - 1; {
		case last < 0:
			lines = []string{read.Quote(name)}
		case len(lines[last])+len(name) >= width:
			lines[last] += ","
			lines = append(lines, read.Quote(name))
		default:
			lines[last] += ", " + read.Quote(name)
		}
	}
	if lines == nil {
		return []string{"no column"}
	}
	return lines
}

// ruleLines are the rules in force, as their options.
func (s Summary) ruleLines() (lines []string) {
	r := s.Rules
	for name, values := range map[string][]string{"Encoding": {r.Encoding}, "Duplicates": {r.Duplicates},
		"Wide": r.Wide, "Join": r.Join,
		"Where": r.Where, "Right": r.Right, "NoResponse": r.NoResponse} {
		for _, value := range values {
			if value != "" {
				lines = append(lines, option.Spell(name)+" "+read.Quote(value))
			}
		}
	}
	if r.BlankIsWrong {
		lines = append(lines, option.Spell("BlankIsWrong"))
	}
	slices.Sort(lines)
	return lines
}

func (s Summary) timeLine() string {
	switch {
	case !s.HasTime:
		return noTimes
	case s.RelativeTimes:
		return "yes, in " + s.Spelling.TimeUnit + " from a start of their own"
	case s.Spelling.TimeUnit != "":
		return "yes, in " + s.Spelling.TimeUnit
	case s.Spelling.DateOrder != "":
		return "yes, dates read as " + s.Spelling.DateOrder
	}
	return "yes"
}

// remarks are the things that a user should know before trusting a figure.
func (s Summary) remarks() (remarks []string) {
	if s.ItemsAsSkills {
		remarks = append(remarks, option.Sprintf(
			"no skills, so each item is its own skill (if the file has them, give {Columns} skill=NAME)"))
	}
	for _, r := range []struct {
		n          int
		noun, text string
	}{
		{s.PartialScores, "partial score", option.Sprintf("counted as wrong (change this with {PassScore})")},
		{s.WithoutSkill, "answer", "kept with no skill"},
		{s.WithoutItem, "answer", "kept with no item"},
		{s.WithoutTime, "answer", "with no time took the time of a neighbour"},
		{s.LikeSkillRows, "answer",
			"kept that repeat the item and outcome before them under another skill, at another time or order id"},
	} {
		if r.n > 0 {
			remarks = append(remarks, plural(r.n, r.noun)+" "+r.text)
		}
	}
	return append(remarks, s.Notes...)
}

func countLines(counts map[Reason]int) (lines []string) {
	if len(counts) == 0 {
		return []string{"nothing"}
	}
	for _, reason := range slices.Sorted(maps.Keys(counts)) {
		lines = append(lines, plural(counts[reason], "row")+" "+option.Sprintf(reasonTexts[reason]))
	}
	return lines
}

func listCounts(counts map[Reason]int) string { return strings.Join(countLines(counts), "; ") }

func commas(n int) string { return message.NewPrinter(language.English).Sprint(n) }

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return commas(n) + " " + noun
}
