package report

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"html/template"
	"math"
	"slices"

	"cldkt-gpu/report/chart"
)

const (
	// listedSkills bounds the skills that are listed though none of the page's learners met them.
	listedSkills = 1000
	// labelColumns is the room for a skill's name where space is short.
	labelColumns = 36
)

// numbers is all that the page's script draws. The script computes nothing of the model.
type numbers struct {
	// Learners has those in most need first. They refer to Skills by their keys in it.
	Learners []*learner     `json:"learners"`
	Skills   map[int]*skill `json:"skills"`
	// First is the learner that the page opens on.
	First string `json:"first,omitempty"`
	// Clock is "dates", "days" for times that count from a start of their own, or "answers" for none.
	Clock string `json:"clock"`
	// Today is the day of the log's last answer.
	Today int `json:"today"`
	// Forgets says that mastery falls while a learner is away.
	Forgets  bool          `json:"forgets"`
	Target   float64       `json:"target"`
	Rules    any           `json:"rules"`
	DaysAway []float64     `json:"daysAway"`
	Bands    []string      `json:"bands"`
	Palette  chart.Palette `json:"palette"`
}

func (r Report) newNumbers(skills []*skill, class *overview) numbers {
	n := numbers{Learners: []*learner{}, Skills: listed(skills), Clock: "answers", Forgets: r.Model.Timed(),
		Target: math.Round(1e4*r.target()) / 100,
		Rules:  rules, DaysAway: daysAway, Bands: bandNames[:], Palette: chart.NewPalette(len(bandNames))}
	if r.Log.Time != nil {
		n.Clock, n.Today = "dates", dayOf(slices.Max(r.Log.Time))
		if r.Log.Summary.RelativeTimes {
			n.Clock = "days"
		}
	}
	if class != nil {
		n.Learners = class.Learners
		if class.first != nil {
			n.First = class.first.Key
		}
	}
	return n
}

// listed returns the most answered skills and all that the page's learners met, by position, and labels them.
func listed(skills []*skill) map[int]*skill {
	order := make([]int, len(skills))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return skills[b].Answers - skills[a].Answers })
	first := min(len(order), listedSkills)
	order = append(order[:first], slices.DeleteFunc(order[first:], func(i int) bool {
		return skills[i].Learners == 0
	})...)
	byPosition := make(map[int]*skill, len(order))
	for i, label := range chart.Labels(each(order, func(i int) string { return skills[i].Name }), labelColumns) {
		skills[order[i]].Label, byPosition[order[i]] = label, skills[order[i]]
	}
	return byPosition
}

// pack gives gzipped JSON in base 64, which needs no escaping.
func (n numbers) pack() (template.HTML, error) {
	var packed bytes.Buffer
	zipper, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // the level is valid
	err := errors.Join(json.NewEncoder(zipper).Encode(n), zipper.Close())
	return template.HTML(base64.StdEncoding.EncodeToString(packed.Bytes())), err
}
