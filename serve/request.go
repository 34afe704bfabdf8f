package serve

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"cldkt-gpu/data"
	"cldkt-gpu/live"
	"cldkt-gpu/serve/store"
)

const (
	maxBodyBytes   = 1 << 20
	maxHeaderBytes = 64 << 10
	// maxListed is the most questions, answers, learners or skills in a request.
	maxListed      = 1000
	lastUnixSecond = 4e9
	// maxRevision is the greatest whole number that every JSON library keeps.
	maxRevision = 1<<53 - 1
)

func badRequest(format string, args ...any) error {
	return refuse(http.StatusBadRequest, format, args...)
}

var errNoLearner = badRequest("a user_id cannot be empty")

func checkLength(list string, length int) error {
	if length == 0 || length > maxListed {
		return badRequest("%s must list 1 to %d, not %d", list, maxListed, length)
	}
	return nil
}

// cell is a string or a number, read as the same text in a log would be.
type cell string

func (c *cell) UnmarshalJSON(text []byte) error {
	switch first := text[0]; {
	case first == '-' || '0' <= first && first <= '9':
		*c = cell(text)
	case first == '"' || first == 'n':
		if err := json.Unmarshal(text, (*string)(c)); err != nil {
			return err
		}
		*c = cell(strings.TrimSpace(string(*c)))
	default:
		return badRequest("an id or a timestamp must be a string or a number, not %.40s", text)
	}
	if len(*c) > data.MaxIDBytes {
		return badRequest("an id is longer than the limit of %d bytes", data.MaxIDBytes)
	}
	return nil
}

func texts(cells []cell) []string {
	all := make([]string, len(cells))
	for i, c := range cells {
		all[i] = string(c)
	}
	return all
}

type question struct {
	Skills    []cell `json:"skill_ids"`
	Item      cell   `json:"item_id"`
	Timestamp cell   `json:"timestamp"`
}

type answer struct {
	question
	ID      cell            `json:"answer_id"`
	Correct json.RawMessage `json:"correct"`
}

func readBody(r *http.Request, into any) error {
	body, err := io.ReadAll(r.Body)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return refuse(http.StatusRequestEntityTooLarge, "the body is larger than the limit of %d bytes", maxBodyBytes)
	} else if errors.Is(err, os.ErrDeadlineExceeded) {
		return refuse(http.StatusRequestTimeout, "the request took more than %s to arrive", readTimeout)
	} else if err != nil {
		return badRequest("cannot read the body: %v", err)
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(into)
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mistyped.Field != "" {
		return badRequest("%s cannot be a JSON %s; see /openapi.yaml",
			mistyped.Field[strings.LastIndex(mistyped.Field, ".")+1:], mistyped.Value)
	} else if ok || errors.Is(err, io.EOF) || err == nil && len(bytes.TrimSpace(body[decoder.InputOffset():])) > 0 {
		return badRequest("the body must be one JSON object")
	} else if err != nil {
		return badRequest("%s; see /openapi.yaml", strings.TrimPrefix(err.Error(), "json: "))
	}
	return nil
}

// readQuery refuses a misspelt parameter, which would otherwise pass for a default.
func readQuery(r *http.Request, names ...string) (url.Values, error) {
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, badRequest("cannot read the query: %v", err)
	}
	for name := range query {
		if !slices.Contains(names, name) {
			return nil, badRequest("there is no parameter %q; choose from %s", name, strings.Join(names, ", "))
		}
	}
	return query, nil
}

// readTime gives zero for an empty text.
func (v *serving) readTime(text string) (none time.Time, _ error) {
	if text == "" {
		return none, nil
	}
	milliseconds, err := v.requests.ParseTime(text)
	// Of some numbers a log's reader asks the unit. A request cannot say, so it means Unix time.
	if n, notNumber := strconv.ParseFloat(text, 64); err != nil && notNumber == nil && 0 <= n &&
		n <= 1000*lastUnixSecond {
		milliseconds, err = int64(n), nil
		if n <= lastUnixSecond {
			milliseconds = int64(1000 * n)
		}
	}
	if err != nil {
		return none, badRequest("%v", err)
	}
	t := time.UnixMilli(milliseconds).UTC()
	if t.Year() <= 1 || t.Year() > 9999 {
		return none, badRequest("the time %.40q is out of range", text)
	}
	return t, nil
}

// now is the time of a request that gives none, for a learner whose last answer was at last. The
// clock means nothing beside times that count from a start of their own.
func (v *serving) now(last time.Time) time.Time {
	now := time.Now()
	if last.After(now) || v.requests.RelativeTimes && !last.IsZero() && data.IsRelative(last) {
		return last
	}
	return now
}

// readQuestion gives a question as it is stored: with lists split as in a log, but none of the skills that
// this model would put in their place, and a later one might not.
func (v *serving) readQuestion(q question) (read live.Question, err error) {
	read = live.Question{Skills: texts(q.Skills), Item: string(q.Item)}
	if trained := v.model.Trained(); !trained.Data.ItemsAsSkills {
		read = trained.Spell(read)
	}
	if max(len(q.Skills), len(read.Skills)) > data.MaxSkillsPerAnswer {
		return read, badRequest("a question may have at most %d skills", data.MaxSkillsPerAnswer)
	}
	read.Time, err = v.readTime(string(q.Timestamp))
	return read, err
}

func readOutcome(value json.RawMessage) (correct bool, _ error) {
	switch number, err := strconv.ParseFloat(string(value), 64); {
	case string(value) == "true" || number == 1:
		return true, nil
	case string(value) == "false" || err == nil && number == 0:
		return false, nil
	}
	return false, badRequest("correct must be true, false, 1 or 0")
}

func (v *serving) readEntry(learner string, a answer) (e store.Entry, err error) {
	e.Learner, e.ID = learner, string(a.ID)
	if e.Correct, err = readOutcome(a.Correct); err != nil {
		return e, err
	}
	e.Question, err = v.readQuestion(a.question)
	switch {
	case err != nil:
	case learner == "":
		err = errNoLearner
	case a.Timestamp == "" && a.ID == "":
		err = badRequest("give an answer_id or a timestamp, so that a retry can be told from a new answer")
	}
	return e, err
}
