package format

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"cldkt-gpu/data/internal/source"
)

// Options are those of data.Options that bear on cells.
type Options struct {
	Format, Sheet                          string
	Columns                                map[string]string
	KeepUnanswered, KeepAnswerIDs, MapRows bool
	Spelling                               Spelling
	// Trained is zero unless a trained model will be given the log.
	Trained Habits
	Rules   Rules
}

// Habits is how a log was written. A trained model's settle what a small file of the same kind cannot
// show by itself.
type Habits struct {
	Format   string            `json:"format"`
	Columns  map[string]string `json:"columns"` // as Options.Columns takes them
	Spelling Spelling          `json:"spelling"`
	// RelativeTimes says that times count from some start of their own, not from 1970.
	RelativeTimes bool `json:"relative_times"`
	// CoarseTimes says that times are days or minutes, so that two attempts may share one.
	CoarseTimes bool    `json:"coarse_times,omitempty"`
	IDs         IDRules `json:"tidy_ids,omitempty"`
	Rules       Rules   `json:"rules,omitzero"`
	// Unused names the columns that were not read.
	Unused []string `json:"unused_columns,omitempty"`
}

// Spelling is how cells are written. An empty field is decided from the content.
type Spelling struct {
	SkillSeparator string   `json:"skill_separator,omitempty"` // between the skills of one cell, or "none"
	TimeUnit       string   `json:"time_unit,omitempty"`       // of numeric times: one of TimeUnits
	DateOrder      string   `json:"date_order,omitempty"`      // of dates like 01/02/2024: dmy or mdy
	PassScore      *float64 `json:"pass_score,omitempty"`      // the lowest score that is right
}

// Rules say what a file cannot show of itself. A list of just "none" sets aside that of a trained model.
type Rules struct {
	// Encoding is that of text files, by any of its names on the web.
	Encoding string `json:"encoding,omitempty"`
	// Wide names the columns that are questions: NAME, FIRST..LAST, or a pattern with *.
	Wide []string `json:"wide,omitempty"`
	// Join names the keys of side tables: NAME, or LOG_COLUMN=SIDE_COLUMN.
	Join []string `json:"join,omitempty"`
	// Where keeps the rows that meet every condition: COLUMN=VALUE,... or COLUMN!=VALUE,...
	Where []string `json:"where,omitempty"`
	// Right lists the outcomes that are right, all others being wrong, and NoResponse those that are neither.
	Right        []string `json:"right,omitempty"`
	NoResponse   []string `json:"no_response,omitempty"`
	BlankIsWrong bool     `json:"blank_is_wrong,omitempty"`
	// Duplicates says whether rows that repeat, with no time to tell them apart, are kept or dropped.
	Duplicates string `json:"duplicates,omitempty"`
	// ExactIDs keeps 12.0 apart from 12. Habits.IDs remembers it.
	ExactIDs bool `json:"-"`
}

// The values of Rules.Duplicates.
const (
	KeepDuplicates = "keep"
	DropDuplicates = "drop"
)

// rules are the user's own, and otherwise those of training.
func (o Options) rules() Rules {
	own, trained := o.Rules, o.Trained.Rules
	if o.Spelling.PassScore != nil {
		trained.Right = nil
	}
	list := func(own, trained []string) []string {
		if len(own) == 0 {
			return trained
		} else if len(own) == 1 && own[0] == None {
			return nil
		}
		return own
	}
	return Rules{
		Encoding: cmp.Or(own.Encoding, trained.Encoding), Duplicates: cmp.Or(own.Duplicates, trained.Duplicates),
		Wide: list(own.Wide, trained.Wide), Join: list(own.Join, trained.Join), Where: list(own.Where, trained.Where),
		Right: list(own.Right, trained.Right), NoResponse: list(own.NoResponse, trained.NoResponse),
		BlankIsWrong: own.BlankIsWrong || trained.BlankIsWrong,
	}
}

func (o Options) passScore() *float64 {
	return cmp.Or(o.Spelling.PassScore, o.Trained.Spelling.PassScore)
}

// asks reports whether the user has named a role's column, or none.
func (o Options) asks(r role) bool {
	_, asked := o.Columns[r.String()]
	return asked
}

func (o Options) isTrained() bool { return o.Trained.Format != "" }

// keepsOldReading is true for a model of 0.1.0, to which a file must mean what it meant then.
func (o Options) keepsOldReading() bool { return o.isTrained() && o.Trained.IDs == ExactIDs }

// None, as a column, a separator or a rule, says that there is not one.
const None = "none"

// checked returns the options with their words in one letter case, or what is wrong with them.
func (o Options) checked() (Options, error) {
	for _, c := range []struct {
		flag    string
		value   *string
		choices []string
	}{
		{"format", &o.Format, Formats()},
		{"time-unit", &o.Spelling.TimeUnit, TimeUnits()},
		{"date-order", &o.Spelling.DateOrder, []string{dayFirst, monthFirst}},
		{"duplicates", &o.Rules.Duplicates, []string{KeepDuplicates, DropDuplicates}},
	} {
		*c.value = strings.ToLower(strings.TrimSpace(*c.value))
		if *c.value != "" && !slices.Contains(c.choices, *c.value) {
			return o, fmt.Errorf("--%s %s: choose one of %s", c.flag, Quote(*c.value), strings.Join(c.choices, ", "))
		}
	}
	if pass := o.Spelling.PassScore; pass != nil && (math.IsNaN(*pass) || math.IsInf(*pass, 0)) {
		return o, fmt.Errorf("--pass-score %v: give a finite number", *pass)
	}
	if err := o.checkRules(); err != nil {
		return o, err
	}
	if strings.EqualFold(o.Spelling.SkillSeparator, None) {
		o.Spelling.SkillSeparator = None
	}
	columns := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(o.Columns)) {
		r, known := roleNamed(key)
		if !known {
			return o, fmt.Errorf("--columns %s: the roles are %s", Quote(key), strings.Join(Roles(), ", "))
		}
		if _, twice := columns[r.String()]; twice {
			return o, fmt.Errorf("--columns names the %s column twice", r)
		}
		columns[r.String()] = strings.TrimSpace(o.Columns[key])
	}
	o.Columns = columns
	return o, nil
}

func (o *Options) checkRules() error {
	for _, list := range []*[]string{&o.Rules.Wide, &o.Rules.Join, &o.Rules.Where, &o.Rules.Right, &o.Rules.NoResponse} {
		if len(*list) == 0 {
			*list = nil
		}
	}
	rules := o.rules()
	if _, err := source.Decoder(rules.Encoding); err != nil {
		return fmt.Errorf("--encoding %s: give a name such as utf-8, utf-16le, windows-1252, shift_jis or gbk", Quote(rules.Encoding))
	}
	if rules.Right != nil && o.Spelling.PassScore != nil {
		return errors.New("--right and --pass-score both say what is right: give one")
	}
	for _, text := range rules.Where {
		if _, err := parseCondition(text); err != nil {
			return err
		}
	}
	return nil
}
