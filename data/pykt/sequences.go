package pykt

import (
	"slices"
	"strconv"

	"cldkt-gpu/data"
	"cldkt-gpu/internal/table"
)

// window is the length that sequences are cut and padded to.
const window = 200

const testFold, validFold, trainFold = -1, 0, 1

// file is one of a split's tables, under its key in configFile.
type file struct {
	key, name string
	test      bool
	// stride is how far apart a history's windows start. At zero the history is one row, with no padding.
	stride int
}

// pyKT's own test windows move on by one step, which takes 200 times the room. These overlap as ours do.
var files = []file{
	{"train_valid_original_file", "train_valid", false, 0},
	{"train_valid_file", "train_valid_sequences", false, window},
	{"test_original_file", "test", true, 0},
	{"test_file", "test_sequences", true, window},
	{"test_window_file", "test_window_sequences", true, window / 2},
}

// sequence is a row of a file: some of one learner's answers, of which those from first on count.
type sequence struct {
	learner          int32
	fold             int
	from, first, end int
}

func (f file) sequences(log *data.Log, split data.Split) (all []sequence) {
	learners := slices.Concat(split.Train, split.Valid)
	if f.test {
		learners = split.Test
	}
	for _, learner := range learners {
		start, end := log.Rows(learner)
		s := sequence{learner, trainFold, start, start, end}
		if f.test {
			s.fold = testFold
		} else if split.RoleOf(learner, 0) == data.Validates {
			s.fold = validFold
		}
		if split.Past != nil && f.test {
			s.first += split.Past.Length(learner)
		} else if split.Past != nil {
			end = start + split.Past.Length(learner)
		}
		s.end = end
		if f.stride == 0 {
			all = append(all, s)
			continue
		}
		for ; s.first < end; s.from += f.stride {
			// pyKT predicts nothing of a window's first step.
			s.end = min(s.from+window, end)
			if s.end > max(s.first, s.from+1) {
				all = append(all, s)
			}
			s.first = max(s.first, s.end)
		}
	}
	return all
}

// list is a column with a value for each step.
type list struct {
	name string
	of   func(text []byte, s sequence, row int) []byte
}

func (v *vocabulary) lists(f file, concepts []string) (lists []list) {
	number := func(name string, wanted bool, of func(s sequence, row int) int64) {
		if wanted {
			lists = append(lists, list{name, func(text []byte, s sequence, row int) []byte {
				return strconv.AppendInt(text, of(s, row), 10)
			}})
		}
	}
	number("questions", v.Item != nil, func(_ sequence, row int) int64 {
		if v.Item[row] == data.None {
			return int64(len(v.Items))
		}
		return int64(v.Item[row])
	})
	lists = append(lists, list{"concepts", func(text []byte, _ sequence, row int) []byte {
		return append(text, concepts[v.SkillSet[row]+1]...)
	}})
	number("responses", true, func(_ sequence, row int) int64 { return int64(v.Outcome[row]) })
	number("timestamps", v.Time != nil, func(_ sequence, row int) int64 { return v.Time[row] })
	number("selectmasks", f.stride > 0, func(s sequence, row int) int64 {
		if row < s.first {
			return -1
		}
		return 1
	})
	number("positions", f.test, func(s sequence, row int) int64 { return int64(row+1) - int64(v.Start[s.learner]) })
	return lists
}

func (v *vocabulary) table(f file, split data.Split, concepts []string) table.Table {
	const sequencesPerBlock = 64
	blocks, lists := slices.Collect(slices.Chunk(f.sequences(v.Log, split), sequencesPerBlock)), v.lists(f, concepts)
	header := []table.Column{{Name: "fold", Type: table.Int}, {Name: "uid", Type: table.Text}}
	for _, l := range lists {
		header = append(header, table.Column{Name: l.name, Type: table.Text})
	}
	return table.Table{Columns: header, Blocks: len(blocks), Fill: func(block int, rows table.Rows) {
		var text []byte
		for _, s := range blocks[block] {
			rows.Int(int64(s.fold))
			rows.Text(v.Learners[s.learner])
			for _, l := range lists {
				text = text[:0]
				for row := s.from; row < s.end; row++ {
					text = append(l.of(text, s, row), ',')
				}
				for row := s.end; f.stride > 0 && row < s.from+window; row++ {
					text = append(text, "-1,"...)
				}
				rows.Text(string(text[:len(text)-1]))
			}
		}
	}}
}
