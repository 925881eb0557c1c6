openapi: 3.1.0
info:
  title: toolc tasks
  version: "1"
  description: >-
    What `toolc serve --http` offers to an application that talks to a model itself. The caller names principals and
    decides approvals, so its token must never reach a user. The server keeps nothing between requests, apart from its
    ledger. Any request may be sent again: it has one effect.
servers:
  - url: http://127.0.0.1:8080/v1
security:
  - token: []

paths:
  /tasks/open:
    post:
      operationId: open_task
      summary: Open a task, or resume one, and get the tool fields of the provider's request.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [task]
              additionalProperties: false
              properties:
                task: { $ref: "#/components/schemas/Task" }
      responses:
        "200":
          description: The task's state.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/State" }
        default: { $ref: "#/components/responses/Error" }

  /tasks/handle:
    post:
      operationId: handle_response
      summary: Check and run the calls of a model's response, and get the messages to append.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [task]
              additionalProperties: false
              properties:
                task: { $ref: "#/components/schemas/Task" }
                response: { type: object, additionalProperties: true, description: The whole response. Bytes are in base64. }
                events: { type: array, items: {}, description: "In place of `response`, all the events of a stream." }
      responses:
        "200":
          description: What came of it, and the task's state afterwards.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/State"
                  - { type: object, required: [turn], properties: { turn: { $ref: "#/components/schemas/Turn" } } }
        default: { $ref: "#/components/responses/Error" }

  /tasks/call:
    post:
      operationId: call_tool
      summary: Check and run one call, for a framework that owns the loop.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [task, call]
              additionalProperties: false
              properties:
                task: { $ref: "#/components/schemas/Task" }
                call:
                  type: object
                  required: [id, name]
                  additionalProperties: false
                  properties:
                    id: { type: string, minLength: 1, description: Unique in the task. The same call again is a redelivery. }
                    name: { type: string, description: "The provider's name for the tool, or with no provider the contract's." }
                    arguments: { description: "JSON text, or a value." }
                version:
                  description: The version that the arguments are written for. If the conversation has another, the answer is 409.
                  type: integer
      responses:
        "200":
          description: What became of the call, and the task's state afterwards.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/State"
                  - { type: object, required: [call], properties: { call: { $ref: "#/components/schemas/CallResult" } } }
        default: { $ref: "#/components/responses/Error" }

  /approvals/list:
    post:
      operationId: list_approvals
      summary: List the approvals that wait for a decision, oldest first.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                principal: { type: string, description: Only this principal's. }
                tool: { type: string, description: Only this tool's. }
                reveal: { type: boolean, description: Leave the sensitive parts of inputs unmasked. }
      responses:
        "200":
          description: The approvals.
          content:
            application/json:
              schema:
                type: object
                required: [approvals]
                properties:
                  approvals: { type: array, items: { $ref: "#/components/schemas/WaitingApproval" } }
        default: { $ref: "#/components/responses/Error" }

  /approvals/approve:
    post:
      operationId: approve_call
      summary: Approve a waiting call. It runs when its response or call is sent again. The first decision wins.
      requestBody: { $ref: "#/components/requestBodies/Decision" }
      responses:
        "200": { $ref: "#/components/responses/Done" }
        default: { $ref: "#/components/responses/Error" }

  /approvals/deny:
    post:
      operationId: deny_call
      summary: Deny a waiting call. The model is told the note.
      requestBody: { $ref: "#/components/requestBodies/Decision" }
      responses:
        "200": { $ref: "#/components/responses/Done" }
        default: { $ref: "#/components/responses/Error" }

  /writes/settle:
    post:
      operationId: settle_write
      summary: Record what a person found out about a write whose outcome was unknown.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [id, state, by]
              additionalProperties: false
              properties:
                id: { type: string, description: The call's `unknownWrite`. }
                state: { enum: [succeeded, failed] }
                output: { description: What it returned. It must fit the contract. }
                by: { $ref: "#/components/schemas/By" }
                note: { $ref: "#/components/schemas/Note" }
      responses:
        "200": { $ref: "#/components/responses/Done" }
        default: { $ref: "#/components/responses/Error" }

components:
  securitySchemes:
    token: { type: http, scheme: bearer, description: The server's TOOLC_TASKS_TOKEN. }

  requestBodies:
    Decision:
      required: true
      content:
        application/json:
          schema:
            type: object
            required: [id, by]
            additionalProperties: false
            properties:
              id: { type: string, description: The approval's id. }
              by: { $ref: "#/components/schemas/By" }
              note: { $ref: "#/components/schemas/Note" }

  responses:
    Done:
      description: It is recorded.
      content:
        application/json:
          schema: { type: object }
    Error:
      description: >-
        400, a mistake in the request. 401, a wrong token. 404, an unknown path, or the API is off. 409, the ledger
        does not allow the decision or the version. 413, too large. 500, a failure of the server. 503, send it again later.
      content:
        application/json:
          schema:
            type: object
            required: [error]
            properties:
              error: { type: object, required: [message], properties: { message: { type: string } } }

  schemas:
    By: { type: string, minLength: 1, description: Who decided. }
    Note: { type: string, maxLength: 2000, description: Kept in the audit trail. }
    Names: { type: array, items: { type: string } }
    Values: { type: array, items: { type: [string, number] } }

    Task:
      description: The options of `gateway.task`. Only the ids are stored, so send the same with each request.
      type: object
      required: [conversation, id, principal]
      additionalProperties: false
      properties:
        conversation: { type: string, minLength: 1, description: A conversation keeps the tool versions that it was first shown. }
        id: { type: string, minLength: 1, description: Names one request of the user's. }
        principal:
          description: Who the task acts for. All of its state belongs to the id.
          type: object
          required: [id]
          additionalProperties: true
          properties:
            id: { type: string, minLength: 1 }
        provider:
          description: Needed for `request`, and to handle a response.
          enum: [openai, openai-chat, anthropic, gemini, gemini-interactions, bedrock]
        context: { type: object, additionalProperties: true, description: Over the values of `--context`. }
        tools:
          description: A subset, by name or by tag.
          anyOf:
            - $ref: "#/components/schemas/Names"
            - { type: object, required: [tags], properties: { tags: { $ref: "#/components/schemas/Names" } } }
        newTools: { type: boolean, description: Also show the tools that were added since the conversation began. }
        choices:
          description: The values of the fields with `x-choices`, by tool and path.
          type: object
          additionalProperties: { $ref: "#/components/schemas/Names" }
        extraTools: { type: array, items: {}, description: Tools that the provider runs itself. }
        strict: { type: boolean, description: "With false, every tool is sent with strict mode off." }
        policy:
          description: Whether the model may call tools, may not, or must call those named.
          anyOf:
            - enum: [auto, none]
            - { type: object, required: [require], properties: { require: { $ref: "#/components/schemas/Names" } } }
        known:
          description: Values that pass any `x-from`, or lists of them by source.
          anyOf:
            - $ref: "#/components/schemas/Values"
            - { type: object, additionalProperties: { $ref: "#/components/schemas/Values" } }
        budget:
          type: object
          additionalProperties: false
          properties:
            repairs: { type: integer, minimum: 0 }
            turns: { type: integer, minimum: 1 }
            durationMs: { type: integer, minimum: 1 }
        restart: { type: string, minLength: 1, description: "Once for each id, clears the task's stop and budget. Its writes stand." }
        trace:
          description: A trace id, or labels for events.
          anyOf:
            - type: string
            - type: object
              additionalProperties: false
              properties: { id: { type: string }, model: { type: string }, promptVersion: { type: string } }

    State:
      type: object
      properties:
        request: { type: object, additionalProperties: true, description: "With a provider: the tool fields of its next request." }
        stop: { $ref: "#/components/schemas/Stop" }

    Stop:
      description: Why a task ended before the model had finished.
      type: object
      required: [code, message, state, recovery]
      properties:
        code: { type: string }
        message: { type: string }
        state:
          type: object
          required: [unknownWrites]
          properties:
            lastCall:
              type: object
              required: [id, tool, state]
              properties: { id: { type: string }, tool: { type: string }, state: { $ref: "#/components/schemas/CallState" } }
            unknownWrites: { $ref: "#/components/schemas/Names" }
        recovery: { type: string, description: What is safe to do next. }

    Turn:
      type: object
      required: [next, messages, calls, response]
      properties:
        next:
          description: With approval, have each call's approval decided, then send `response` again.
          enum: [continue, done, approval, stop]
        messages:
          description: To append to the conversation, in the provider's form. Bytes are in base64.
          type: array
          items: { type: object, additionalProperties: true }
        calls: { type: array, items: { $ref: "#/components/schemas/CallResult" } }
        response: { type: object, additionalProperties: true, description: "The whole response, even if it came as events." }
        stop: { $ref: "#/components/schemas/Stop" }

    CallState: { enum: [rejected, pending_approval, succeeded, failed, outcome_unknown] }

    CallResult:
      type: object
      required: [id, tool, state, result]
      properties:
        id: { type: string }
        tool: { type: string }
        version: { type: integer, description: Absent for an unknown tool. }
        state: { $ref: "#/components/schemas/CallState" }
        result: { type: string, description: The text that the model gets. }
        cut: { const: true, description: "`result` has been cut. `output` is whole." }
        output: { description: The checked output of a success. }
        rawOutput: { description: "What a write returned, where that is withheld from the model." }
        attachments:
          type: array
          items:
            type: object
            required: [mediaType, data]
            properties:
              mediaType: { type: string }
              data: { type: string, description: Base64. }
              name: { type: string }
        error:
          type: object
          required: [code, kind, class, retryable, message]
          properties:
            code: { type: string }
            kind: { type: string }
            class: { enum: [selection, syntax, schema, semantic, correlation, execution, orchestration] }
            retryable: { type: boolean }
            message: { type: string, description: Fit to show to a user. }
            issues: { type: array, items: { type: object, additionalProperties: true } }
            retryAfterMs: { type: integer }
        replayed: { const: true, description: "The result is a stored one: nothing was done this time." }
        approval: { $ref: "#/components/schemas/Approval" }
        unknownWrite: { type: string, description: The id to settle. }

    Approval:
      description: A call that waits for a person, with the input that would run.
      type: object
      required: [id, tool, version, input, expiresAt]
      properties:
        id: { type: string }
        tool: { type: string }
        version: { type: integer, description: The version whose form the input has. }
        input: {}
        expiresAt: { type: integer, description: Milliseconds since 1970. }
        warning: { type: string, description: "Where the call may repeat an earlier write: what was done, and when." }
        repeatOnly: { const: true, description: It asks only whether the repeat is meant. }

    WaitingApproval:
      allOf:
        - $ref: "#/components/schemas/Approval"
        - type: object
          required: [principal, conversation, task, requestedAt]
          properties:
            principal: { type: string }
            conversation: { type: string }
            task: { type: string }
            requestedAt: { type: integer }
