// Package pykt writes a log and its splits as the files that pyKT trains and tests on.
//
// Every answer is one step. pyKT would give an answer with several skills a step for each, and so show its own
// outcome to the later ones. Here those skills count as one further concept, except in the files of whole questions.
package pykt

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"cldkt-gpu/data"
	"cldkt-gpu/internal/atomicfile"
	"cldkt-gpu/internal/table"
)

// configFile has an entry for each split, as pyKT's file of the same name has for each data set.
const configFile = "data_config.json"

// Write makes a folder, with one inside it for each split. In each, pyKT's fold 0 validates and its fold 1 trains.
func Write(ctx context.Context, folder string, log *data.Log, splits []data.Split) error {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return err
	}
	// pyKT caches each file beside it, and would go on reading the old folds.
	if held, err := os.ReadDir(folder); len(held) > 0 {
		return fmt.Errorf("%s is not empty; name a new folder", folder)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	v, configs := newVocabulary(log), map[string]any{}
	for _, split := range splits {
		name := fmt.Sprint("fold", max(split.By.Fold, 1))
		if configs[filepath.Base(folder)+"_"+name], err = v.writeSplit(ctx, filepath.Join(folder, name),
			split); err != nil {
			return err
		}
	}
	return writeJSON(filepath.Join(folder, configFile), configs)
}

func writeJSON(path string, value any) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.WritePrivate(path, text)
}

// vocabulary numbers concepts and questions from 0. The log's skills keep their numbers, and an answer that has no
// skill or no item gets one more.
type vocabulary struct {
	*data.Log
	concepts, questions []string
	// joint and apart spell each set of skills, at its number plus one, as one concept and as several.
	joint, apart []string
	mostConcepts int
}

func newVocabulary(log *data.Log) *vocabulary {
	v := &vocabulary{Log: log, concepts: slices.Clone(log.Skills), questions: log.Items, mostConcepts: 1}
	further := func(name string) string {
		v.concepts = append(v.concepts, name)
		return strconv.Itoa(len(v.concepts) - 1)
	}
	v.joint, v.apart = []string{""}, []string{""}
	if slices.Contains(log.SkillSet, data.None) {
		v.joint[0] = further("")
		v.apart[0] = v.joint[0]
	}
	for set := range int32(len(log.SetStart) - 1) {
		var numbers []string
		for _, skill := range log.SetSkills[log.SetStart[set]:log.SetStart[set+1]] {
			numbers = append(numbers, strconv.Itoa(int(skill)))
		}
		joint := numbers[0]
		if len(numbers) > 1 {
			joint = further(strings.Join(log.Set(set), "~~"))
		}
		v.joint = append(v.joint, joint)
		v.apart = append(v.apart, strings.Join(numbers, "_"))
		v.mostConcepts = max(v.mostConcepts, len(numbers))
	}
	if slices.Contains(log.Item, data.None) {
		v.questions = append(slices.Clip(log.Items), "")
	}
	return v
}

func numbered(names []string) map[string]int {
	numbers := make(map[string]int, len(names))
	for number, name := range names {
		numbers[name] = number
	}
	return numbers
}

// writeSplit returns the split's entry in configFile.
func (v *vocabulary) writeSplit(ctx context.Context, folder string, split data.Split) (map[string]any, error) {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return nil, err
	}
	ids := map[string]any{"concepts": numbered(v.concepts), "max_concepts": v.mostConcepts}
	config := map[string]any{"dpath": folder, "num_c": len(v.concepts), "num_q": len(v.questions),
		"input_type":   []string{"concepts"},
		"max_concepts": v.mostConcepts, "min_seq_len": 2, "maxlen": window, "emb_path": "",
		"folds": []int{validFold, trainFold}}
	levels := map[string][]string{"": v.joint}
	if v.Item != nil {
		ids["questions"] = numbered(v.questions)
		config["input_type"] = []string{"questions", "concepts"}
		levels["_quelevel"] = v.apart
	}
	for suffix, concepts := range levels {
		for _, f := range files {
			name := f.name + suffix + ".csv"
			config[f.key+suffix] = name
			if err := v.table(f, split, concepts).Save(ctx, filepath.Join(folder, name), table.Format{}); err != nil {
				return nil, err
			}
		}
	}
	return config, writeJSON(filepath.Join(folder, "keyid2idx.json"), ids)
}
