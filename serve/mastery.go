package serve

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"time"

	"cldkt-gpu/live"
)

// maxStandings bounds the reply about a class.
const maxStandings = 100_000

// view is which of a learner's skills a request wants, and as of when.
type view struct {
	at     time.Time // zero for now
	skills []string  // none for those that the learner has met
	review int       // if not zero, this many of the skills met that most need review
	target float64
}

func (v *serving) readView(at, target string, skills []string) (read view, err error) {
	for _, skill := range skills {
		read.skills = append(read.skills, v.model.Trained().Data.ID(skill))
	}
	if len(skills) > maxListed || slices.Contains(read.skills, "") {
		return read, badRequest("name at most %d skills, none of them empty", maxListed)
	}
	read.target = live.DefaultTarget
	if target != "" {
		if read.target, err = strconv.ParseFloat(target, 64); err != nil || live.CheckTarget(read.target) != nil {
			return read, badRequest("target must be a chance between 0 and 1, such as %v", live.DefaultTarget)
		}
	}
	if at != "" && !v.model.Timed() {
		return read, badRequest("at: %v", live.ErrUntimed)
	}
	read.at, err = v.readTime(at)
	return read, err
}

func (w view) choose(l *live.Learner, at time.Time) []live.Standing {
	l = l.WithTarget(w.target)
	switch {
	case w.review > 0:
		return l.Review(at, w.review)
	case len(w.skills) > 0:
		return l.Standings(at, w.skills...)
	}
	return l.Standings(at, l.Skills()...)
}

type namedStanding struct {
	live.Standing
	Name string `json:"skill_name,omitempty"`
}

type standings struct {
	about
	Skills []namedStanding `json:"skills"`
}

// standingsOf is what mastery, review and the class route say of one learner.
func (v *serving) standingsOf(id string, w view) (reply standings, err error) {
	trained := v.model.Trained()
	reply.Learner, reply.Skills = id, []namedStanding{}
	reply.UnknownSkills = distinct(trained.Skills.Unknown(w.skills))
	err = v.withLearner(id, occasion{at: w.at}, func(l *live.Learner, stored int) {
		reply.Answers = stored
		for _, standing := range w.choose(l, cmp.Or(w.at, v.now(l.Last()))) {
			reply.Skills = append(reply.Skills, namedStanding{standing, trained.Data.SkillNames[standing.Skill]})
		}
	})
	return reply, err
}

func (v *serving) mastery(r *http.Request) (any, error) {
	query, err := readQuery(r, "at", "target", "skill_id")
	if err != nil {
		return nil, err
	}
	w, err := v.readView(query.Get("at"), query.Get("target"), query["skill_id"])
	if err != nil {
		return nil, err
	}
	return v.standingsOf(learnerOf(r), w)
}

func (v *serving) review(r *http.Request) (any, error) {
	query, err := readQuery(r, "at", "target", "limit")
	if err != nil {
		return nil, err
	}
	w, err := v.readView(query.Get("at"), query.Get("target"), nil)
	if err != nil {
		return nil, err
	}
	if w.review, err = strconv.Atoi(cmp.Or(query.Get("limit"), "5")); err != nil || w.review < 1 ||
		w.review > maxListed {
		return nil, badRequest("limit must be a whole number from 1 to %d", maxListed)
	}
	return v.standingsOf(learnerOf(r), w)
}

func (v *serving) classMastery(r *http.Request) (any, error) {
	var body struct {
		Learners []cell `json:"user_ids"`
		Skills   []cell `json:"skill_ids"`
		At       cell   `json:"at"`
		Target   cell   `json:"target"`
	}
	if err := readBody(r, &body); err != nil {
		return nil, err
	}
	w, err := v.readView(string(body.At), string(body.Target), texts(body.Skills))
	if err := cmp.Or(err, checkLength("user_ids", len(body.Learners))); err != nil {
		return nil, err
	}
	if slices.Contains(body.Learners, "") {
		return nil, errNoLearner
	}
	class, total := make([]standings, len(body.Learners)), len(body.Learners)*len(w.skills)
	for i := 0; i < len(class) && total <= maxStandings; i++ {
		if class[i], err = v.standingsOf(string(body.Learners[i]), w); err != nil {
			return nil, err
		}
		if len(w.skills) == 0 {
			total += len(class[i].Skills)
		}
		if r.Context().Err() != nil {
			return nil, refuse(http.StatusRequestTimeout, "the client has left")
		}
	}
	if total > maxStandings {
		return nil, refuse(http.StatusRequestEntityTooLarge, "the reply would list more than the limit of %d "+
			"skills in all; ask for fewer learners or skills", maxStandings)
	}
	return map[string]any{"learners": class}, nil
}
