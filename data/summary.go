package data

import "fmt"

// Summary says what was read. It is stored with a trained model.
type Summary struct {
	Protocol Protocol `json:"protocol"`
	Learners int      `json:"learners"`
	Skills   int      `json:"skills"`
	Items    int      `json:"items"`
	Answers  int      `json:"answers"`
	HasTime  bool     `json:"has_time"`
	Checksum string   `json:"checksum"`
}

// ProtocolLabel is the text that goes beside every AUC.
func (s Summary) ProtocolLabel() string { return "protocol " + string(s.Protocol) }

// Short is the summary in a few lines, with no final newline.
func (s Summary) Short() string {
	return fmt.Sprintf("%d learners, %d skills, %d items, %d answers", s.Learners, s.Skills, s.Items, s.Answers)
}

// Long is the whole summary, with no final newline.
func (s Summary) Long() string { return s.Short() }
