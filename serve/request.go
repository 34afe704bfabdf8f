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
	"strings"
	"time"

	"cldkt-gpu/data"
	"cldkt-gpu/live"
)

const (
	maxBodyBytes   = 1 << 20
	maxHeaderBytes = 64 << 10
	maxQuestions   = 1000
	// maxClockLead is how far ahead of the server an answer's time may be. Beyond it the time is a
	// mistake, which would make every later answer a late one.
	maxClockLead = 24 * time.Hour
)

func badRequest(format string, args ...any) error {
	return refuse(http.StatusBadRequest, format, args...)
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
		return badRequest("%s cannot be a JSON %s; see /openapi.yaml", strings.ReplaceAll(mistyped.Field, "question.", ""), mistyped.Value)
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
func (s *Server) readTime(text string) (none time.Time, _ error) {
	if text == "" {
		return none, nil
	}
	milliseconds, err := s.model.Trained().Data.ParseTime(text)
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
func (s *Server) now(last time.Time) time.Time {
	now := time.Now()
	if last.After(now) || s.model.Trained().Data.RelativeTimes && !last.IsZero() && data.IsRelative(last) {
		return last
	}
	return now
}

func (s *Server) readQuestion(q question) (read live.Question, err error) {
	for _, skill := range q.Skills {
		read.Skills = append(read.Skills, string(skill))
	}
	read.Item = string(q.Item)
	if read = s.model.Trained().Spell(read); max(len(q.Skills), len(read.Skills)) > data.MaxSkillsPerAnswer {
		return read, badRequest("a question may have at most %d skills", data.MaxSkillsPerAnswer)
	}
	read.Time, err = s.readTime(string(q.Timestamp))
	return read, err
}

func (s *Server) readAnswer(a answer) (read live.Answer, err error) {
	switch string(a.Correct) {
	case "true", "1":
		read.Correct = true
	case "false", "0":
	default:
		return read, badRequest("correct must be true, false, 1 or 0")
	}
	read.Question, err = s.readQuestion(a.question)
	switch {
	case err != nil:
		return read, err
	case a.Timestamp == "" && a.ID == "":
		return read, badRequest("give an answer_id or a timestamp, so that a retry can be told from a new answer")
	case time.Until(read.Time) > maxClockLead:
		return read, badRequest("the timestamp is %s, which is more than a day ahead", read.Time.Format(time.RFC3339))
	}
	return read, nil
}
