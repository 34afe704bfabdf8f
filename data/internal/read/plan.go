package read

import (
	"net/url"
	"path"
	"strings"

	"cldkt-gpu/data/internal/source"
)

// Plan is a Schema as it applies to some files: where each of their columns stands.
type Plan struct {
	Schema Schema
	Sides  []*Side
	Logs   []File
	// KeepUnanswered keeps rows with an empty outcome, and MapRows asks for Findings.Taken.
	KeepUnanswered, MapRows bool
}

// File is an input and its layout.
type File struct {
	source.Input
	*Layout
	// Opened is nil unless the file is open already. A stream can be opened only once.
	Opened *source.File
	// Group is that of the file's rows, and IDPrefix starts the id of each of its learners.
	Group    uint8
	IDPrefix string
}

// Layout says where a table keeps each role.
type Layout struct {
	// View is the delimiter or the sheet, and Skip counts the rows before the data.
	View, Skip int
	// Names lists the columns: the file's Own, those of its Folders, the implied ones, and each side table's.
	Names        []string
	Own, Folders int
	// Used lists the columns whose cells are needed, in order.
	Used  []int
	Roles [RoleCount]Columns

	// Lines is set for a file with several lines for each learner. Lists is set for one with a row for each, and
	// has the columns whose cells are lists, the outcomes first.
	Lines *Lines
	Lists []int
	// Questions is set for a wide table. Total is a column that holds a dash until the row is marked.
	Questions []Question
	Total     Columns
	// Remarks is set for a store's export: the column in which it says what is not an answer.
	Remarks Columns

	Joins   []Join
	Drops   []Drop
	Voiding *Voiding
	Grading Grading
}

// Columns are those that give one value.
type Columns struct {
	// Name is as in Schema.Columns.
	Name   string
	Places []int
	// FirstOf takes the first that is filled, where otherwise all are joined.
	FirstOf bool
}

// Voiding is how one row takes back another. A row that meets When has, as its Target, the ID of the other. One that
// meets Outranks takes back its learner's row before or after it, if that does not and has the same item and outcome.
type Voiding struct {
	When, Outranks Condition
	ID, Target     Columns
}

// Partitions gives the folders like user_id=7 that Spark and pandas put a file in.
func Partitions(in source.Input) (names, values []string) {
	for folder := range strings.SplitSeq(path.Dir(in.Member), "/") {
		name, value, found := strings.Cut(folder, "=")
		if !found {
			continue
		}
		if plain, err := url.PathUnescape(value); err == nil {
			value = plain
		}
		names = append(names, name)
		values = append(values, strings.TrimPrefix(value, "__HIVE_DEFAULT_PARTITION__"))
	}
	return names, values
}
