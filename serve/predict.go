package serve

import (
	"cmp"
	"net/http"

	"cldkt-gpu/live"
)

func (v *serving) predict(r *http.Request) (any, error) {
	var body struct {
		Questions []question `json:"questions"`
	}
	err := readBody(r, &body)
	if err == nil {
		err = checkLength("questions", len(body.Questions))
	}
	questions := make([]live.Question, len(body.Questions))
	for i := 0; i < len(questions) && err == nil; i++ {
		questions[i], err = v.readQuestion(body.Questions[i])
	}
	if err != nil {
		return nil, err
	}
	var reply struct {
		about
		P []float32 `json:"p"`
	}
	err = v.withLearner(learnerOf(r), occasion{questions[0].Time, true}, func(l *live.Learner, stored int) {
		now := v.now(l.Last())
		for i := range questions {
			questions[i].Time = cmp.Or(questions[i].Time, now)
		}
		reply.about, reply.P = about{learnerOf(r), stored, v.unknownIn(questions...)}, l.Predict(questions...)
	})
	return reply, err
}
