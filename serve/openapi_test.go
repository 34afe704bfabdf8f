package serve

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
)

func TestTheOpenAPIFileMatchesTheRoutes(t *testing.T) {
	s := fresh(t)
	_, file := s.send("GET /openapi.yaml", "")
	spec := must(openapi3.NewLoader().LoadFromData(file))
	if err := spec.Validate(t.Context()); err != nil {
		t.Fatal(err)
	}
	conforms := func(what string, content openapi3.Content, text []byte) {
		var value any
		if err := json.Unmarshal(text, &value); err != nil {
			t.Fatalf("%s: %v", what, err)
		}
		if err := content.Get("application/json").Schema.Value.VisitJSON(value); err != nil {
			t.Errorf("%s: %v", what, err)
		}
	}
	bodies := map[string]string{
		"observe": `{"answer_id":"x","skill_ids":["s0",7],"item_id":"q1","timestamp":1600000000,"correct":true}`,
		"predict": `{"questions":[{"skill_ids":["s0"],"timestamp":"2021-01-01T00:00:00Z"}]}`,
	}
	var described, served []string
	for path, item := range spec.Paths.Map() {
		for method := range item.Operations() {
			described = append(described, method+" "+path)
		}
	}
	for _, route := range s.routes() {
		served = append(served, route.pattern)
	}
	if slices.Sort(described); !slices.Equal(described, slices.Sorted(slices.Values(served))) {
		t.Fatalf("described %q, served %q", described, served)
	}
	for _, route := range s.routes() {
		method, path, _ := strings.Cut(route.pattern, " ")
		operation := spec.Paths.Value(path).GetOperation(method)
		if public := operation.Security != nil; public != route.public {
			t.Errorf("%s: described as public: %t", route.pattern, public)
		}
		body := bodies[operation.OperationID]
		if operation.RequestBody != nil {
			conforms(route.pattern, operation.RequestBody.Value.Content, []byte(body))
		}
		if response, text := s.send(strings.Replace(route.pattern, "{user_id}", "a", 1), body); response.Header.Get("Content-Type") != "application/yaml" {
			conforms(route.pattern, operation.Responses.Status(200).Value.Content, text)
		}
	}
	_, refusal := s.send(answersOfA, "")
	conforms("a refusal", spec.Components.Responses["Error"].Value.Content, refusal)
}
