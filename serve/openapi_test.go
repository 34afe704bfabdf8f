package serve

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"cldkt-gpu/serve/store"
	"cldkt-gpu/train/traintest"
)

func specOf(t *testing.T, s *running) *openapi3.T {
	_, file := s.send("GET /openapi.yaml", "")
	spec := must(openapi3.NewLoader().LoadFromData(file))
	if err := spec.Validate(t.Context()); err != nil {
		t.Fatal(err)
	}
	return spec
}

func TestTheOpenAPIFileListsTheRoutes(t *testing.T) {
	described, served := map[string]bool{}, map[string]bool{}
	for path, item := range specOf(t, fresh(t)).Paths.Map() {
		for method, operation := range item.Operations() {
			described[method+" "+path] = operation.Security != nil
		}
	}
	for _, route := range routes {
		served[route.pattern] = route.public
	}
	if !maps.Equal(described, served) {
		t.Errorf("described as public or not: %v\nserved: %v", described, served)
	}
}

// awkward holds JSON values at and past the edges of every schema.
var awkward = strings.Fields(
	`true false null 0 1 1.0 0e0 -0 2 0.5 -1 7 1000 1001 45000 45000.5 20240131 599999999 1600000000 1600000000.25
	5e9 1600000000000 4e12 1e15 1e300 "" "\u0020" "\u00a0" "\u0000" "." ".." "a/b" "%" "NA"
	"s0" "q1" "s0~~s1" "é" "\ud800" "0" "45000" "1600000000"
	"soon" "2021-01-01T00:00:00Z" "2021-01-01t00:00:00z" "2021-02-30T00:00:00Z"
	"2016-12-31T23:59:60Z" "1900-01-01T00:00:00.123456789-11:30"
	"1970-01-01T00:00:00Z" "0001-01-01T00:00:00Z" "2999-12-31T23:59:59+14:00" [] {} ["s0"] "` + strings.Repeat("😀",
		4096) + `" "` + strings.Repeat("é", 9000) + `"`)

// maker writes JSON in the shape of a schema, which mostly fits it.
type maker struct{ *rand.Rand }

func parse(text string) (value any) {
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		panic(fmt.Sprint(err, " in ", text))
	}
	return value
}

func fits(schema *openapi3.Schema, value any) bool {
	return schema.VisitJSON(value, openapi3.EnableFormatValidation()) == nil
}

func (m maker) make(schema *openapi3.Schema) string {
	var parts []string
	switch astray := m.IntN(25) == 0; {
	case astray:
		return awkward[m.IntN(len(awkward))]
	case schema.Type.Is("object"):
		for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
			if m.IntN(3) > 0 || slices.Contains(schema.Required, name) && m.IntN(10) > 0 {
				parts = append(parts, fmt.Sprintf("%q:%s", name, m.make(schema.Properties[name].Value)))
			}
		}
		if m.IntN(20) == 0 {
			parts = append(parts, `"further":1`)
		}
		return "{" + strings.Join(parts, ",") + "}"
	case schema.Type.Is("array"):
		if m.IntN(40) == 0 {
			item := m.make(schema.Items.Value)
			return "[" + strings.Repeat(item+",", min(int(*schema.MaxItems)-m.IntN(2), 50_000/len(item))) + item + "]"
		}
		for range m.IntN(3) {
			parts = append(parts, m.make(schema.Items.Value))
		}
		return "[" + strings.Join(parts, ",") + "]"
	}
	for {
		if text := awkward[m.IntN(len(awkward))]; fits(schema, parse(text)) {
			return text
		} else if m.IntN(4) == 0 {
			if number := fmt.Sprint(math.Floor(math.Exp(30 * m.Float64()))); fits(schema, parse(number)) {
				return number
			}
		}
	}
}

// request returns one for an operation, and whether the file allows it.
func (m maker) request(
	path string, item *openapi3.PathItem, operation *openapi3.Operation,
) (target, body string, allowed bool) {
	query := url.Values{}
	allowed = true
	for _, ref := range slices.Concat(item.Parameters, operation.Parameters) {
		p := ref.Value
		if !p.Required && m.IntN(3) == 0 {
			continue
		}
		value := parse(m.make(p.Schema.Value))
		allowed = allowed && fits(p.Schema.Value, value)
		values, isList := value.([]any)
		if !isList {
			values = []any{value}
		}
		for _, value := range values {
			if p.In == "path" {
				path = strings.Replace(path, "{"+p.Name+"}", url.PathEscape(fmt.Sprint(value)), 1)
			} else {
				query.Add(p.Name, fmt.Sprint(value))
			}
		}
	}
	if operation.RequestBody != nil {
		schema := operation.RequestBody.Value.Content.Get("application/json").Schema.Value
		body = m.make(schema)
		allowed = allowed && fits(schema, parse(body))
	}
	return path + "?" + query.Encode(), body, allowed
}

// excused is true of the refusals that the file describes in words.
func excused(status int, reply string) bool {
	return status == http.StatusConflict || status == http.StatusRequestEntityTooLarge ||
		strings.Contains(reply, store.ErrAhead.Error()) ||
		strings.Contains(reply, "at most 256 skills")
}

func TestWhatTheOpenAPIFileAllowsIsAcceptedAndRepliesFitIt(t *testing.T) {
	relative := traintest.Default(t, 1)
	relative.Data.RelativeTimes, relative.Data.Spelling.TimeUnit = true, "s"
	for _, s := range []*running{fresh(t), start(t, relative, t.TempDir()+"/store", "")} {
		spec, m := specOf(t, s), maker{rand.New(rand.NewPCG(1, 0))}
		for _, route := range routes {
			method, path, _ := strings.Cut(route.pattern, " ")
			item := spec.Paths.Value(path)
			accepted := 0
			tries := map[string]int{"GET": 100, "POST": 300, "PATCH": 100, "DELETE": 20}[method]
			operation := item.GetOperation(method)
			if len(item.Parameters) == 0 && method == "GET" {
				tries = 1
			}
			tries = lesserIfShort(tries, 20)
			for range tries {
				target, body, allowed := m.request(path, item, operation)
				if len(target) > maxHeaderBytes-1000 {
					continue
				}
				response, reply := s.send(method+" "+target, body)
				described := operation.Responses.Default()
				if response.StatusCode == http.StatusOK {
					accepted, described = accepted+1, operation.Responses.Status(http.StatusOK)
				} else if allowed && !excused(response.StatusCode, string(reply)) || response.StatusCode >= 500 {
					t.Errorf("%s %.100s %.200s: %s %s", method, target, body, response.Status, reply)
				}
				content := described.Value.Content.Get(response.Header.Get("Content-Type"))
				if content == nil || content.Schema != nil && !fits(content.Schema.Value, parse(string(reply))) {
					t.Errorf("%s %.100s: the reply does not fit: %.200s", method, target, reply)
				}
			}
			if accepted == 0 || accepted < tries/10 {
				t.Errorf("%s accepted only %d of %d requests", route.pattern, accepted, tries)
			}
		}
	}
}
