openapi: 3.0.3
info:
  title: cldkt-gpu serve
  version: "1"
  description: >
    Live knowledge tracing. Ids are those of the training log. A learner who has no stored answers
    is a new learner, not an error. A body may have at most 1 MiB.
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
        "200":
          description: It can.
          content:
            application/json:
              schema:
                type: object
                required: [status]
                properties:
                  status: {type: string, enum: [ok]}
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
                required: [model, protocol, timed, interrupted, skill_ids]
                properties:
                  model: {type: string}
                  protocol: {type: string, enum: [answers, paper]}
                  timed: {type: boolean, description: Whether predictions depend on times.}
                  interrupted: {type: boolean, description: Whether its training was stopped before the end.}
                  skill_ids: {type: array, items: {type: string}}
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
        skills, item and outcome is. A stored answer_id with other content gets 409.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - $ref: "#/components/schemas/Question"
                - type: object
                  required: [correct]
                  properties:
                    answer_id: {$ref: "#/components/schemas/ID"}
                    correct:
                      oneOf: [{type: boolean}, {type: integer, enum: [0, 1]}]
      responses:
        "200":
          description: The answer is stored.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Learner"
                  - type: object
                    required: [duplicate]
                    properties:
                      duplicate: {type: boolean, description: It was stored before.}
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
        - name: skill_id
          in: query
          description: Repeat it for each skill. The default is the skills that the learner has met.
          schema: {type: array, maxItems: 1000, items: {type: string}}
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
      summary: Delete a learner's answers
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
      description: Needed if the server was started with a token.
  parameters:
    Learner:
      name: user_id
      in: path
      required: true
      schema: {type: string}
    At:
      name: at
      in: query
      description: A time, written as a timestamp is. The default is now. One before the last answer stands for that answer's time.
      schema: {type: string}
  schemas:
    ID:
      oneOf: [{type: string, maxLength: 16384}, {type: number}]
    Probability: {type: number, minimum: 0, maximum: 1}
    Question:
      type: object
      properties:
        skill_ids: {type: array, maxItems: 256, items: {$ref: "#/components/schemas/ID"}}
        item_id: {$ref: "#/components/schemas/ID"}
        timestamp:
          description: RFC 3339, Unix seconds or milliseconds, or as in the training log. The default is now.
          oneOf: [{type: string}, {type: number}]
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
  responses:
    Skills:
      description: Where the learner stands.
      content:
        application/json:
          schema:
            allOf:
              - $ref: "#/components/schemas/Learner"
              - type: object
                required: [skills]
                properties:
                  skills:
                    type: array
                    items:
                      type: object
                      required: [skill_id, mastery, answers]
                      properties:
                        skill_id: {type: string}
                        skill_name: {type: string}
                        mastery: {$ref: "#/components/schemas/Probability"}
                        answers: {type: integer}
                        last_answer: {type: string, format: date-time}
    Error:
      description: >
        400 for a malformed request, 401 for a missing or wrong token, 403 for a request from another
        site to a server with no token, 408 for a slow body, 409 for a reused answer_id, 413 for a
        large body, and 500 if the store fails.
      content:
        application/json:
          schema:
            type: object
            required: [error]
            properties:
              error: {type: string}
