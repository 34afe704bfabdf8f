openapi: 3.0.3
info:
  title: cldkt-gpu serve
  version: "1"
  description: >
    Live knowledge tracing. Ids are those of the training log. A learner who has no stored answers
    is a new learner, not an error. A request that these schemas allow is refused only for what no
    schema can say: a body over 1 MiB, a query parameter that is not listed, an answer more than a day
    ahead, more than 256 skills once lists are split, an "at" for a model that is not timed, and the conflicts and limits that its route names.
security:
  - token: []
  - {}
paths:
  /healthz:
    get:
      operationId: health
      summary: Check that the server can read its store
      security: []
      responses:
        "200": {$ref: "#/components/responses/Fine"}
        default: {$ref: "#/components/responses/Error"}
  /readyz:
    get:
      operationId: ready
      summary: Check that the server can write its store
      description: It fails with 503. The result stands for a second.
      security: []
      responses:
        "200": {$ref: "#/components/responses/Fine"}
        default: {$ref: "#/components/responses/Error"}
  /metrics:
    get:
      operationId: metrics
      summary: Get the server's measurements
      responses:
        "200":
          description: Prometheus's text format.
          content:
            text/plain: {}
        default: {$ref: "#/components/responses/Error"}
  /openapi.yaml:
    get:
      operationId: openAPI
      summary: Get this file
      security: []
      responses:
        "200":
          description: This file.
          content:
            application/yaml: {}
  /v1/model:
    get:
      operationId: describeModel
      summary: Describe the model
      responses:
        "200":
          description: The model.
          content:
            application/json:
              schema:
                type: object
                required: [model, fingerprint, protocol, timed, interrupted, skill_ids]
                properties:
                  model: {type: string}
                  fingerprint: {type: string, description: A SHA-256 of all that decides its predictions.}
                  protocol: {type: string, enum: [answers, paper]}
                  timed: {type: boolean, description: Whether predictions depend on times.}
                  interrupted: {type: boolean, description: Whether its training was stopped before the end.}
                  skill_ids: {type: array, items: {type: string}}
        default: {$ref: "#/components/responses/Error"}
  /v1/answers:
    post:
      operationId: observeMany
      summary: Store many answers, of any learners
      description: >
        Each is taken as if sent alone, in turn. If one is refused, the error gives its place in the
        list, and none is stored.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [answers]
              properties:
                answers:
                  type: array
                  minItems: 1
                  maxItems: 1000
                  items: {$ref: "#/components/schemas/LearnersAnswer"}
      responses:
        "200":
          description: The answers are stored.
          content:
            application/json:
              schema:
                type: object
                required: [results]
                properties:
                  results: {type: array, items: {$ref: "#/components/schemas/Receipt"}}
        default: {$ref: "#/components/responses/Error"}
  /v1/mastery:
    post:
      operationId: classMastery
      summary: Read the mastery of many learners
      description: A reply that would list more than 100,000 skills in all gets 413.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [user_ids]
              properties:
                user_ids: {type: array, minItems: 1, maxItems: 1000, items: {$ref: "#/components/schemas/Name"}}
                skill_ids:
                  description: The default is the skills that each learner has met.
                  type: array
                  maxItems: 1000
                  items: {$ref: "#/components/schemas/Name"}
                at: {$ref: "#/components/schemas/Time"}
                target: {$ref: "#/components/schemas/Target"}
      responses:
        "200":
          description: Where each learner stands, in the order asked.
          content:
            application/json:
              schema:
                type: object
                required: [learners]
                properties:
                  learners: {type: array, items: {$ref: "#/components/schemas/Standings"}}
        default: {$ref: "#/components/responses/Error"}
  /v1/learners/{user_id}/answers/{answer_id}:
    parameters:
      - $ref: "#/components/parameters/Learner"
      - {name: answer_id, in: path, required: true, schema: {$ref: "#/components/schemas/Segment"}}
    patch:
      operationId: regrade
      summary: Change an answer's outcome
      description: >
        The answer keeps its place in the history. The grade with the highest revision stands, in
        whatever order the requests arrive, and no retry of the answer itself undoes it.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [correct, revision]
              properties:
                correct: {$ref: "#/components/schemas/Outcome"}
                revision:
                  description: Higher for each new grade of this answer. A count will do, or the time of grading.
                  type: integer
                  minimum: 1
                  maximum: 9007199254740991
      responses:
        "200":
          description: The answer, if it is stored, has the grade of its highest revision.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Learner"
                  - type: object
                    required: [found, duplicate]
                    properties:
                      found: {type: boolean, description: "It is stored. If not, nothing was changed."}
                      duplicate: {type: boolean, description: "This revision or a higher one came before, and stands."}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteAnswer
      summary: Delete one answer
      description: Its id may then be stored again with another outcome, item, skill or time.
      responses:
        "200":
          description: The learner has no such answer now.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Learner"
                  - type: object
                    required: [found]
                    properties:
                      found: {type: boolean, description: It was stored until this request.}
        default: {$ref: "#/components/responses/Error"}
  /v1/learners/{user_id}/answers:
    parameters:
      - $ref: "#/components/parameters/Learner"
    post:
      operationId: observe
      summary: Store an answer
      description: >
        The reply comes once the answer is on disk. The timestamp places it in the history, however
        late it arrives. Give an answer_id, a timestamp or both. A request is a retry, and changes
        nothing, if its answer_id is stored, or if it has none and an answer with the same timestamp,
        skills, item and outcome is. A stored answer_id with other content gets 409, as does a
        learner who has 250,000 answers.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Answer"}
      responses:
        "200":
          description: The answer is stored.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Receipt"}
        default: {$ref: "#/components/responses/Error"}
    get:
      operationId: history
      summary: List the stored answers, oldest first
      responses:
        "200":
          description: The history.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Learner"
                  - type: object
                    required: [history]
                    properties:
                      history:
                        type: array
                        items:
                          type: object
                          required: [skill_ids, timestamp, correct]
                          properties:
                            answer_id: {type: string}
                            skill_ids: {type: array, items: {type: string}}
                            item_id: {type: string}
                            timestamp: {type: string, format: date-time}
                            correct: {type: boolean}
        default: {$ref: "#/components/responses/Error"}
  /v1/learners/{user_id}/predict:
    parameters:
      - $ref: "#/components/parameters/Learner"
    post:
      operationId: predict
      summary: Score candidates for the next question
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [questions]
              properties:
                questions:
                  type: array
                  minItems: 1
                  maxItems: 1000
                  items: {$ref: "#/components/schemas/Question"}
      responses:
        "200":
          description: The probability of a right answer to each question, were it asked next.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Learner"
                  - type: object
                    required: [p]
                    properties:
                      p: {type: array, items: {$ref: "#/components/schemas/Probability"}}
        default: {$ref: "#/components/responses/Error"}
  /v1/learners/{user_id}/mastery:
    parameters:
      - $ref: "#/components/parameters/Learner"
    get:
      operationId: mastery
      summary: Read the mastery of skills
      description: Mastery is the probability of a right answer to a typical item of the skill that the learner has not met.
      parameters:
        - $ref: "#/components/parameters/At"
        - $ref: "#/components/parameters/Target"
        - name: skill_id
          in: query
          description: Repeat it for each skill. The default is the skills that the learner has met.
          schema: {type: array, maxItems: 1000, items: {$ref: "#/components/schemas/Text"}}
      responses:
        "200": {$ref: "#/components/responses/Skills"}
        default: {$ref: "#/components/responses/Error"}
  /v1/learners/{user_id}/review:
    parameters:
      - $ref: "#/components/parameters/Learner"
    get:
      operationId: review
      summary: List the skills most in need of review
      description: The skills that the learner has met, the least mastered first.
      parameters:
        - $ref: "#/components/parameters/At"
        - $ref: "#/components/parameters/Target"
        - name: limit
          in: query
          schema: {type: integer, minimum: 1, maximum: 1000, default: 5}
      responses:
        "200": {$ref: "#/components/responses/Skills"}
        default: {$ref: "#/components/responses/Error"}
  /v1/learners/{user_id}:
    parameters:
      - $ref: "#/components/parameters/Learner"
    delete:
      operationId: deleteLearner
      summary: Erase a learner
      description: No retry and no import brings their answers back.
      responses:
        "200":
          description: The learner has no answers now.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Learner"}
        default: {$ref: "#/components/responses/Error"}
components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
      description: Needed unless the server was started with --no-token.
  parameters:
    Learner:
      name: user_id
      in: path
      required: true
      schema: {$ref: "#/components/schemas/Segment"}
    At:
      name: at
      in: query
      description: A time, written as a timestamp is. The default is now. Answers after it are left out. A model that is not timed refuses it.
      schema: {$ref: "#/components/schemas/TimeText"}
    Target:
      name: target
      in: query
      schema: {$ref: "#/components/schemas/Target"}
  schemas:
    Target:
      description: A skill is due for practice once its mastery falls to this.
      type: number
      minimum: 0
      maximum: 1
      exclusiveMinimum: true
      exclusiveMaximum: true
      default: 0.8
    Text:
      description: Spaces around an id are dropped, so it needs something else.
      type: string
      maxLength: 4096
      pattern: "[^\\s\v\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]"
    Segment:
      description: An id in a path, percent-encoded.
      type: string
      minLength: 1
      maxLength: 4096
      not: {enum: [".", ".."]}
    Name:
      oneOf: [{$ref: "#/components/schemas/Text"}, {type: number}]
    ID:
      description: An empty string stands for none.
      oneOf: [{type: string, maxLength: 4096}, {type: number}]
    TimeText:
      description: RFC 3339, or a number as digits. The server also reads a time written as in the training log.
      type: string
      anyOf:
        - {format: date-time, pattern: '^(19|2\d)\d\d-\d\d-\d\dT\d\d:\d\d:[0-5]\d'}
        - {pattern: '^[0-3]?\d{1,12}(\.\d+)?$'}
    Time:
      description: The default is now.
      oneOf:
        - $ref: "#/components/schemas/TimeText"
        - {type: number, minimum: 0, maximum: 4000000000000, description: "Unix seconds or milliseconds, or a count as in the training log."}
    Probability: {type: number, minimum: 0, maximum: 1}
    SkillIDs:
      description: With none, a known item has the skills that it had in training.
      type: array
      maxItems: 256
      items: {$ref: "#/components/schemas/ID"}
    Outcome:
      oneOf: [{type: boolean}, {type: integer, enum: [0, 1]}]
    Question:
      type: object
      additionalProperties: false
      properties:
        skill_ids: {$ref: "#/components/schemas/SkillIDs"}
        item_id: {$ref: "#/components/schemas/ID"}
        timestamp: {$ref: "#/components/schemas/Time"}
    Identified:
      description: An id or a time tells a retry from a new answer.
      anyOf:
        - {required: [answer_id], properties: {answer_id: {$ref: "#/components/schemas/Name"}}}
        - {required: [timestamp]}
    Answer:
      type: object
      additionalProperties: false
      required: [correct]
      allOf: [{$ref: "#/components/schemas/Identified"}]
      properties:
        answer_id: {$ref: "#/components/schemas/ID"}
        skill_ids: {$ref: "#/components/schemas/SkillIDs"}
        item_id: {$ref: "#/components/schemas/ID"}
        timestamp: {$ref: "#/components/schemas/Time"}
        correct: {$ref: "#/components/schemas/Outcome"}
    LearnersAnswer:
      type: object
      additionalProperties: false
      required: [user_id, correct]
      allOf: [{$ref: "#/components/schemas/Identified"}]
      properties:
        user_id: {$ref: "#/components/schemas/Name"}
        answer_id: {$ref: "#/components/schemas/ID"}
        skill_ids: {$ref: "#/components/schemas/SkillIDs"}
        item_id: {$ref: "#/components/schemas/ID"}
        timestamp: {$ref: "#/components/schemas/Time"}
        correct: {$ref: "#/components/schemas/Outcome"}
    Learner:
      type: object
      required: [user_id, answers]
      properties:
        user_id: {type: string}
        answers: {type: integer, description: How many answers are stored.}
        unknown_skill_ids:
          description: The request's skills that the model was not trained on. It takes them as average.
          type: array
          items: {type: string}
        unknown_item_ids:
          description: The same for its items.
          type: array
          items: {type: string}
    Receipt:
      allOf:
        - $ref: "#/components/schemas/Learner"
        - type: object
          required: [duplicate]
          properties:
            duplicate: {type: boolean, description: It was stored before.}
            deleted: {type: boolean, description: "It was stored before and then deleted or regraded, and stays so."}
    Standings:
      allOf:
        - $ref: "#/components/schemas/Learner"
        - type: object
          required: [skills]
          properties:
            skills:
              type: array
              items:
                type: object
                required: [skill_id, mastery, answers, right, evidence, due]
                properties:
                  skill_id: {type: string}
                  skill_name: {type: string}
                  mastery: {$ref: "#/components/schemas/Probability"}
                  answers: {type: integer}
                  right: {type: integer}
                  evidence: {type: string, enum: [none, little, some, much], description: "No answers on the skill, 1 or 2, 3 to 9, or more."}
                  last_answer: {type: string, format: date-time}
                  due: {type: string, enum: [now, later, never]}
                  due_at: {type: string, format: date-time, description: "When mastery falls to the target, if that is later."}
  responses:
    Fine:
      description: It can.
      content:
        application/json:
          schema:
            type: object
            required: [status]
            properties:
              status: {type: string, enum: [ok]}
    Skills:
      description: Where the learner stands.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Standings"}
    Error:
      description: >
        400 for a malformed request, 401 for a missing or wrong token, 403 for a request from another
        site to a server with no token, 404 and 405 for an unknown route or method, 408 for a slow body,
        409 for a reused answer_id or a full history, 413 for a large body or reply, 500 if the store
        fails, and 503 if it is not ready or a deletion must be sent again.
      content:
        application/json:
          schema:
            type: object
            required: [error]
            properties:
              error: {type: string}
