package serve

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"cldkt-gpu/data"
	"cldkt-gpu/live"
	"cldkt-gpu/train/traintest"
)

func TestMasteryKeepsItsPromises(t *testing.T) {
	s, learners := fresh(t), 0
	traintest.Promises(t, func(history []data.Answer, at time.Time) map[string]live.Standing {
		learners++
		var answers []string
		for i, a := range history {
			answers = append(answers, fmt.Sprintf(`{"user_id":%d,"answer_id":%d,%s,"correct":%t}`, learners, i,
				fields(a.Question), a.Correct))
		}
		s.ok("POST /v1/answers", `{"answers":[`+strings.Join(answers, ",")+`]}`)
		standings := map[string]live.Standing{}
		for _, skill := range s.ok(fmt.Sprintf("GET /v1/learners/%d/review?limit=100&target=0.6&at=%s", learners,
			at.UTC().Format(time.RFC3339Nano)), "").Skills {
			standings[skill.Skill] = skill
		}
		return standings
	}, true)
}

func TestTheTargetDecidesWhatIsDue(t *testing.T) {
	s := fresh(t)
	s.observe("a", 1, live.Answer{Question: live.Question{Skills: []string{"s1"}, Time: time.Unix(1_700_000_000, 0)},
		Correct: true})
	for target, want := range map[string]live.Due{"0.9999": live.DueNow, "0.0001": live.DueNever} {
		one := s.ok("GET /v1/learners/a/mastery?target="+target, "")
		class := s.ok("POST /v1/mastery", `{"user_ids":["a"],"target":`+target+`}`)
		if one.Skills[0].Due != want || class.Learners[0].Skills[0].Due != want {
			t.Errorf("at %s: %+v and %+v", target, one.Skills, class.Learners)
		}
	}
}
