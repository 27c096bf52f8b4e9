openapi: 3.1.0
info:
  title: Moratus
  version: set when served
  summary: A backend for an assistant that uses tools.
  description: >-
    Start a run, then follow it by long polls or as a stream. Ignore fields, item types, event types
    and error codes that you do not know. The values of `status` and `state` are closed sets.
    Another owner's id is 404, as if it did not exist.
  license: {name: Apache-2.0, identifier: Apache-2.0}
servers:
  - url: "."
security:
  - bearer: []

paths:
  /v1/runs:
    post:
      operationId: startRun
      summary: Start a run
      parameters:
        - name: Idempotency-Key
          in: header
          description: For 48 hours a repeat gets the first run, whatever else would refuse it.
          schema: {type: string, minLength: 1, maxLength: 255}
        - name: Accept-Language
          in: header
          description: Chooses the locale if the body does not.
          schema: {type: string}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/RunRequest"}
            examples:
              question:
                value: {input: "Togg kaç araç sattı?", locale: tr}
              document:
                value:
                  tool_call:
                    name: create_document
                    arguments: {title: Notes, markdown: "A first line."}
      responses:
        "202":
          description: The run, which goes on by itself.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
            Location: {required: true, schema: {type: string}}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Run"}
          links:
            run: {operationId: getRun, parameters: {id: "$response.body#/id"}}
            events: {operationId: getEvents, parameters: {id: "$response.body#/id"}}
            stream: {operationId: streamEvents, parameters: {id: "$response.body#/id"}}
            cancel: {operationId: cancelRun, parameters: {id: "$response.body#/id"}}
            chat: {operationId: getConversation, parameters: {id: "$response.body#/conversation_id"}}
            runs: {operationId: listRuns, parameters: {id: "$response.body#/conversation_id"}}
            rename: {operationId: renameConversation, parameters: {id: "$response.body#/conversation_id"}}
            delete: {operationId: deleteConversation, parameters: {id: "$response.body#/conversation_id"}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: "`conversation_busy` or `idempotency_conflict`."
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ErrorReply"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TooMany"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/runs/{id}:
    get:
      operationId: getRun
      summary: Read a run, or wait for it to change
      parameters:
        - $ref: "#/components/parameters/Id"
        - $ref: "#/components/parameters/Wait"
        - name: If-None-Match
          in: header
          description: The last `ETag`. Without it the reply comes at once.
          schema: {type: string}
      responses:
        "200":
          description: All that an app needs to draw the turn.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Run"}
          links:
            call:
              operationId: getCall
              parameters: {id: "$response.body#/id", call_id: "$response.body#/items/0/call_id"}
            file: {operationId: getFile, parameters: {id: "$response.body#/files/0/id"}}
        "304":
          description: Nothing changed within `wait`.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/runs/{id}/events:
    get:
      operationId: getEvents
      summary: Read a run's events, or wait for the next
      parameters:
        - $ref: "#/components/parameters/Id"
        - $ref: "#/components/parameters/AfterSeq"
        - $ref: "#/components/parameters/Wait"
      responses:
        "200":
          description: Up to 1,000 events or 1 MB.
          content:
            application/json:
              schema:
                type: object
                required: [events, cursor, done]
                properties:
                  events: {type: array, items: {$ref: "#/components/schemas/Event"}}
                  cursor: {type: integer, description: "The last `seq` returned, else `after`."}
                  done: {type: boolean, description: "The event at `cursor` is `run_finished`."}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/runs/{id}/stream:
    get:
      operationId: streamEvents
      summary: Follow a run's events as SSE
      parameters:
        - $ref: "#/components/parameters/Id"
        - $ref: "#/components/parameters/AfterSeq"
        - name: Last-Event-ID
          in: header
          description: Outranks `after`.
          schema: {type: string, pattern: "^[0-9]*$"}
      responses:
        "200":
          description: >-
            Each `id` is a `seq`, and each `data` an `Event`. The stream ends after `run_finished`,
            or at its time limit, when the client reconnects.
          content:
            text/event-stream: {}
        "204":
          description: Nothing is left of a finished run.
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/runs/{id}/calls/{call_id}:
    get:
      operationId: getCall
      summary: Read one call, with its whole arguments and page text
      parameters:
        - $ref: "#/components/parameters/Id"
        - {name: call_id, in: path, required: true, schema: {type: string}}
      responses:
        "200":
          description: The call, and its result once it has one.
          content:
            application/json:
              schema:
                type: object
                required: [call, result]
                properties:
                  call: {$ref: "#/components/schemas/ToolCall"}
                  result:
                    oneOf: [{$ref: "#/components/schemas/ToolResult"}, {type: "null"}]
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/runs/{id}/calls/{call_id}/approval:
    post:
      operationId: answerApproval
      summary: Approve or deny a waiting call
      parameters:
        - $ref: "#/components/parameters/Id"
        - {name: call_id, in: path, required: true, schema: {type: string}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [approve]
              additionalProperties: false
              properties:
                approve: {type: boolean}
                reason: {type: [string, "null"], maxLength: 2000, description: The model reads it with a denial.}
      responses:
        "200":
          description: The run. The first decision wins, and repeating it is harmless.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Run"}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: "`approval_closed`: it was decided otherwise, has expired, or is not waiting."
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ErrorReply"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/runs/{id}/cancel:
    post:
      operationId: cancelRun
      summary: Stop a run
      parameters:
        - $ref: "#/components/parameters/Id"
      responses:
        "200":
          description: The run, ended. A repeat is harmless.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Run"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/conversations:
    get:
      operationId: listConversations
      summary: List chats, last changed first
      parameters:
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: One page of chats.
          content:
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Conversation"}}
                  next: {$ref: "#/components/schemas/Next"}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/conversations/{id}:
    parameters:
      - $ref: "#/components/parameters/Id"
    get:
      operationId: getConversation
      summary: Read a chat
      responses:
        "200": {$ref: "#/components/responses/Conversation"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
    patch:
      operationId: renameConversation
      summary: Set a chat's title
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [title]
              additionalProperties: false
              properties:
                title: {type: string, minLength: 1, maxLength: 500, pattern: '\S'}
      responses:
        "200": {$ref: "#/components/responses/Conversation"}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TooMany"}
        "503": {$ref: "#/components/responses/Unavailable"}
    delete:
      operationId: deleteConversation
      summary: Delete a chat with its runs and files
      responses:
        "204":
          description: Deleted. An active run was cancelled.
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/TooMany"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/conversations/{id}/runs:
    get:
      operationId: listRuns
      summary: List a chat's runs, newest first
      parameters:
        - $ref: "#/components/parameters/Id"
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: One page of runs, which ends early at 1 MB.
          content:
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Run"}}
                  next: {$ref: "#/components/schemas/Next"}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/files/{id}:
    get:
      operationId: getFile
      summary: Get fresh links to a file
      parameters:
        - $ref: "#/components/parameters/Id"
      responses:
        "200":
          description: The file. Its links need no credential.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/File"
                  - type: object
                    required: [url, url_expires_at]
                    properties:
                      url: {type: string, format: uri, description: "It supports `Range`."}
                      preview_url: {type: string, format: uri, description: A document as a web page.}
                      url_expires_at: {type: string, format: date-time}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/tools:
    get:
      operationId: listTools
      summary: List the tools on offer
      parameters:
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: One page of tools.
          content:
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  items:
                    type: array
                    items:
                      type: object
                      required: [name, description, input_schema]
                      properties:
                        name: {type: string}
                        description: {type: string}
                        input_schema: {type: object}
                  next: {$ref: "#/components/schemas/Next"}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/batches:
    post:
      operationId: startBatch
      summary: Start a batch
      parameters:
        - $ref: "#/components/parameters/BatchKey"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/BatchRequest"}
            examples:
              questions:
                value: {items: [{id: togg, input: "Togg kaç araç sattı?"}]}
          multipart/form-data:
            schema:
              type: object
              required: [file]
              additionalProperties: false
              properties:
                file: {type: string, format: binary, description: "CSV, TSV, XLSX, JSONL or text, as its name says."}
                options: {type: string, description: "The same JSON, without `items`."}
      responses:
        "200":
          description: A dry run.
          content:
            application/json:
              schema:
                type: object
                required: [total, columns, items, bad_rows, errors]
                properties:
                  total: {type: integer}
                  columns: {type: array, items: {type: string}}
                  items: {type: array, maxItems: 5, items: {$ref: "#/components/schemas/BatchItem"}}
                  bad_rows: {type: integer}
                  errors: {type: array, maxItems: 5, items: {$ref: "#/components/schemas/Error"}}
        "202":
          description: The batch, which goes on by itself.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Batch"}
          links:
            batch: {operationId: getBatch, parameters: {id: "$response.body#/id"}}
            items: {operationId: listItems, parameters: {id: "$response.body#/id"}}
            cancel: {operationId: cancelBatch, parameters: {id: "$response.body#/id"}}
            retry: {operationId: retryBatch, parameters: {id: "$response.body#/id"}}
            delete: {operationId: deleteBatch, parameters: {id: "$response.body#/id"}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/BatchConflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TooMany"}
        "503": {$ref: "#/components/responses/Unavailable"}
    get:
      operationId: listBatches
      summary: List batches, newest first
      parameters:
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: One page of batches.
          content:
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Batch"}}
                  next: {$ref: "#/components/schemas/Next"}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/batches/{id}:
    parameters:
      - $ref: "#/components/parameters/Id"
    get:
      operationId: getBatch
      summary: Read a batch
      responses:
        "200": {$ref: "#/components/responses/Batch"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
    delete:
      operationId: deleteBatch
      summary: Delete a batch with its items and results
      responses:
        "204":
          description: Deleted. A running one was cancelled.
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/TooMany"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/batches/{id}/items:
    get:
      operationId: listItems
      summary: List a batch's items, in the order given
      parameters:
        - $ref: "#/components/parameters/Id"
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: One page of items, which ends early at 1 MB.
          content:
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/BatchItem"}}
                  next: {$ref: "#/components/schemas/Next"}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/batches/{id}/cancel:
    post:
      operationId: cancelBatch
      summary: Stop a batch, and wait up to 15 seconds for its results
      parameters:
        - $ref: "#/components/parameters/Id"
      responses:
        "200": {$ref: "#/components/responses/Batch"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/batches/{id}/retry:
    post:
      operationId: retryBatch
      summary: Start a new batch of this one's failed items
      parameters:
        - $ref: "#/components/parameters/Id"
        - $ref: "#/components/parameters/BatchKey"
      responses:
        "202": {$ref: "#/components/responses/Batch"}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/BatchConflict"}
        "429": {$ref: "#/components/responses/TooMany"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/apps:
    get:
      operationId: listApps
      summary: List the owner's apps and those offered to everyone, by name
      parameters:
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: One page of apps. An app that is slow to answer holds it up by 10 seconds at most.
          content:
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/App"}}
                  next: {$ref: "#/components/schemas/Next"}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/apps/{name}:
    parameters:
      - $ref: "#/components/parameters/AppName"
    put:
      operationId: putApp
      summary: Connect an app, or change it
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                url:
                  description: Its MCP endpoint. It may be left out for an app that is already listed.
                  type: [string, "null"]
                  maxLength: 2048
                token:
                  description: A bearer token, never shown again. Left out, it is kept unless `url` changes.
                  type: [string, "null"]
                approval:
                  description: "`writes` by default, or what the operator set for an offered app."
                  enum: [always, writes, never, null]
      responses:
        "200": {$ref: "#/components/responses/App"}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TooMany"}
        "503": {$ref: "#/components/responses/Unavailable"}
    delete:
      operationId: deleteApp
      summary: Remove an app with its tokens
      responses:
        "204":
          description: Removed. An offered app goes back to how it is offered.
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403":
          description: "`forbidden`: it is offered to everyone, and the owner has nothing of their own in it."
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ErrorReply"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/apps/{name}/authorization:
    parameters:
      - $ref: "#/components/parameters/AppName"
    post:
      operationId: beginSignIn
      summary: Begin an OAuth sign-in to an app
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [redirect_uri]
              additionalProperties: false
              properties:
                redirect_uri: {type: string, description: The page or phone app that the browser returns to.}
                client_id: {type: [string, "null"], description: For an app that registers no clients by itself.}
                client_secret: {type: [string, "null"]}
      responses:
        "200":
          description: Where to send the user's browser.
          content:
            application/json:
              schema:
                type: object
                required: [authorization_url, expires_at]
                properties:
                  authorization_url: {type: string, format: uri}
                  expires_at: {type: string, format: date-time}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/SignInFailed"}
        "429": {$ref: "#/components/responses/TooMany"}
        "503": {$ref: "#/components/responses/Unavailable"}
    put:
      operationId: finishSignIn
      summary: Finish the sign-in. A repeat is harmless
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [returned_to]
              additionalProperties: false
              properties:
                returned_to: {type: string, description: The whole address that the browser came back to.}
      responses:
        "200": {$ref: "#/components/responses/App"}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/SignInFailed"}
        "429": {$ref: "#/components/responses/TooMany"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/me:
    get:
      operationId: getMe
      summary: Read the owner's usage today, and their limits
      responses:
        "200":
          description: The day is UTC's. A run's tokens count when it ends.
          content:
            application/json:
              schema:
                type: object
                required: [usage, limits, webhook_secret]
                properties:
                  webhook_secret: {type: string, description: What verifies this owner's webhooks.}
                  usage:
                    type: object
                    required: [date, input_tokens, output_tokens, active_runs]
                    properties:
                      date: {type: string, format: date}
                      input_tokens: {type: integer}
                      output_tokens: {type: integer}
                      active_runs: {type: integer}
                      jobs:
                        description: Media jobs started, by tool. Only the engines on offer are listed.
                        type: object
                        additionalProperties: {type: integer}
                  limits:
                    type: object
                    properties:
                      max_steps: {type: integer}
                      max_tool_calls: {type: integer}
                      max_tokens: {type: integer}
                      max_seconds: {type: integer}
                      max_active_runs: {type: integer}
                      max_writes_per_minute: {type: integer}
                      max_tokens_per_day: {type: integer}
                      max_active_batches: {type: integer}
                      max_batch_concurrency: {type: integer}
                      max_batch_tokens: {type: integer}
                      max_jobs_per_day: {type: object, additionalProperties: {type: integer}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "503": {$ref: "#/components/responses/Unavailable"}
    delete:
      operationId: eraseMe
      summary: Delete all of the owner's chats, runs, files, batches and apps
      responses:
        "204":
          description: All are deleted. After a 503 some are, and a repeat goes on from there.
        "401": {$ref: "#/components/responses/Unauthorized"}
        "429": {$ref: "#/components/responses/TooMany"}
        "503": {$ref: "#/components/responses/Unavailable"}

components:
  securitySchemes:
    bearer:
      type: http
      scheme: bearer
      description: An API key, or a token of one of the operator's OIDC issuers.

  parameters:
    Id: {name: id, in: path, required: true, schema: {type: string}}
    BatchKey:
      name: Idempotency-Key
      in: header
      description: For as long as the first batch is kept, a repeat gets that one.
      schema: {type: string, minLength: 1, maxLength: 255}
    AppName:
      name: name
      in: path
      required: true
      description: It has no `__`, and does not end in `_`.
      schema: {type: string, pattern: "^[A-Za-z0-9_-]{1,32}$"}
    After:
      name: after
      in: query
      description: The `next` of the previous page.
      schema: {type: string}
    Limit:
      name: limit
      in: query
      description: More than 100 counts as 100.
      schema: {type: integer, minimum: 1, default: 20}
    AfterSeq:
      name: after
      in: query
      description: The last `seq` that the client has.
      schema: {type: integer, minimum: 0, default: 0}
    Wait:
      name: wait
      in: query
      description: How many seconds to wait for a change. More than 25 counts as 25.
      schema: {type: number, minimum: 0, default: 0}

  headers:
    ETag: {required: true, schema: {type: string}}
    RetryAfter: {required: true, description: Seconds., schema: {type: integer}}

  responses:
    Conversation:
      description: The chat.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Conversation"}
    App:
      description: The app, after an attempt to list its tools.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/App"}
    Batch:
      description: The batch.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Batch"}
    BatchConflict:
      description: "`idempotency_conflict`, or for a retry `nothing_to_retry`."
      content:
        application/json:
          schema: {$ref: "#/components/schemas/ErrorReply"}
    SignInFailed:
      description: "`sign_in_failed`, with the cause in its message."
      content:
        application/json:
          schema: {$ref: "#/components/schemas/ErrorReply"}
    Invalid:
      description: "`invalid_request`, as an unknown field is too; or, for an app or a webhook, `blocked_address`."
      content:
        application/json:
          schema: {$ref: "#/components/schemas/ErrorReply"}
    Unauthorized:
      description: "`unauthorized`: no valid key or token."
      content:
        application/json:
          schema: {$ref: "#/components/schemas/ErrorReply"}
    NotFound:
      description: "`not_found`: no such thing for this owner."
      content:
        application/json:
          schema: {$ref: "#/components/schemas/ErrorReply"}
    TooLarge:
      description: "`too_large`: the body is over 4 MB."
      content:
        application/json:
          schema: {$ref: "#/components/schemas/ErrorReply"}
    TooMany:
      description: "`rate_limited` or `quota_exceeded`."
      headers:
        Retry-After: {$ref: "#/components/headers/RetryAfter"}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/ErrorReply"}
    Unavailable:
      description: "`unavailable`: repeat the request."
      headers:
        Retry-After: {$ref: "#/components/headers/RetryAfter"}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/ErrorReply"}

  schemas:
    RunRequest:
      description: Has exactly one of `input` and `tool_call`. A null counts as left out.
      type: object
      additionalProperties: false
      oneOf:
        - {required: [input], properties: {input: {type: string}}}
        - {required: [tool_call], properties: {tool_call: {type: object}}}
      properties:
        input: {type: [string, "null"], minLength: 1, pattern: '\S'}
        tool_call:
          description: Runs one tool through the gate, with no model.
          type: [object, "null"]
          required: [name]
          additionalProperties: false
          properties:
            name: {type: string}
            arguments: {type: object}
        conversation_id: {type: [string, "null"], description: A chat to go on with.}
        locale: {enum: [en, tr, null]}
        instructions:
          description: Added to the system prompt. At most 100,000 bytes.
          type: [string, "null"]
        tools:
          description: The names to offer, at most 120. All by default.
          type: [array, "null"]
          items: {type: string}
        limits:
          description: Each is lowered to the operator's.
          type: [object, "null"]
          additionalProperties: false
          properties:
            max_steps: {type: [integer, "null"], minimum: 1}
            max_tool_calls: {type: [integer, "null"], minimum: 0}
            max_tokens: {type: [integer, "null"], minimum: 1}
            max_seconds: {type: [integer, "null"], minimum: 1}
        output_schema:
          description: A JSON Schema of an object, for the run's `output`. Any property may come back null.
          type: [object, "null"]
        webhook_url: {type: [string, "null"], maxLength: 2048, description: Told when it ends or needs approval.}
        metadata: {type: [object, "null"], description: Returned with the run. At most 64 KB.}

    BatchRequest:
      description: The options of a run hold for every item, but the webhook hears only of the batch.
      type: object
      additionalProperties: false
      required: [items]
      properties:
        items:
          type: array
          minItems: 1
          maxItems: 10000
          items:
            type: object
            required: [input]
            additionalProperties: false
            properties:
              id: {type: [string, number, "null"], description: "Its place, from 1, by default."}
              input: {type: string, minLength: 1}
        template: {type: [string, "null"], description: "For a file: the request, with `{Column}` filled in."}
        name: {type: [string, "null"], description: Names its result files.}
        concurrency: {type: [integer, "null"], minimum: 1}
        max_total_tokens: {type: [integer, "null"], minimum: 1}
        dry_run: {type: [boolean, "null"]}
        locale: {$ref: "#/components/schemas/RunRequest/properties/locale"}
        instructions: {$ref: "#/components/schemas/RunRequest/properties/instructions"}
        tools: {$ref: "#/components/schemas/RunRequest/properties/tools"}
        limits: {$ref: "#/components/schemas/RunRequest/properties/limits"}
        output_schema: {$ref: "#/components/schemas/RunRequest/properties/output_schema"}
        webhook_url: {$ref: "#/components/schemas/RunRequest/properties/webhook_url"}
        metadata: {$ref: "#/components/schemas/RunRequest/properties/metadata"}
    Batch:
      type: object
      required: [id, name, status, counts, usage, error, results, created_at, finished_at]
      properties:
        id: {type: string}
        name: {type: string}
        status: {type: string, enum: [running, completed, failed, cancelled]}
        counts:
          type: object
          required: [total, completed, failed, cancelled]
          properties:
            total: {type: integer}
            completed: {type: integer}
            failed: {type: integer}
            cancelled: {type: integer}
        usage: {$ref: "#/components/schemas/Usage"}
        error: {$ref: "#/components/schemas/ErrorOrNull"}
        results:
          type: object
          required: [workbook, jsonl, archive]
          properties:
            workbook: {$ref: "#/components/schemas/FileOrNull"}
            jsonl: {$ref: "#/components/schemas/FileOrNull"}
            archive: {$ref: "#/components/schemas/FileOrNull"}
        created_at: {type: string, format: date-time}
        finished_at: {type: [string, "null"], format: date-time}
    BatchItem:
      type: object
      required: [id, input, status, run_id, text, output, sources, files, stop_reason, error]
      properties:
        id: {type: string}
        input: {type: string}
        status: {type: string, enum: [queued, running, completed, failed, cancelled]}
        run_id: {type: [string, "null"]}
        text: {type: [string, "null"], description: The final answer.}
        output: {type: [object, "null"]}
        sources: {type: array, items: {$ref: "#/components/schemas/Source"}}
        files: {type: array, items: {$ref: "#/components/schemas/File"}}
        stop_reason: {$ref: "#/components/schemas/StopReason"}
        error: {$ref: "#/components/schemas/ErrorOrNull"}
    FileOrNull:
      oneOf: [{$ref: "#/components/schemas/File"}, {type: "null"}]

    Run:
      type: object
      required:
        [id, conversation_id, status, cursor, input, items, sources, files, output, usage,
         stop_reason, error, created_at, finished_at, metadata]
      properties:
        id: {type: string}
        conversation_id: {type: string}
        status: {$ref: "#/components/schemas/Status"}
        cursor: {type: integer, description: "The `seq` of the last event that this reflects."}
        input: {type: [string, "null"]}
        items:
          type: array
          items:
            oneOf: [{$ref: "#/components/schemas/TextItem"}, {$ref: "#/components/schemas/Row"}]
        sources: {type: array, items: {$ref: "#/components/schemas/Source"}}
        files: {type: array, items: {$ref: "#/components/schemas/File"}}
        output: {type: [object, "null"]}
        usage: {$ref: "#/components/schemas/Usage"}
        stop_reason: {$ref: "#/components/schemas/StopReason"}
        error: {$ref: "#/components/schemas/ErrorOrNull"}
        created_at: {type: string, format: date-time}
        finished_at: {type: [string, "null"], format: date-time}
        metadata: {type: object}
    Status:
      description: "`waiting` is for a call that needs approval."
      type: string
      enum: [running, waiting, completed, failed, cancelled]
    StopReason:
      description: "For a completed run: `answered`, or the name of the limit that cut it short."
      type: [string, "null"]
    Usage:
      type: object
      required: [input_tokens, output_tokens]
      properties:
        input_tokens: {type: integer}
        output_tokens: {type: integer}
        cached_input_tokens: {type: integer, description: Part of the input. Left out when zero.}
    TextItem:
      type: object
      required: [type, message_id, text]
      properties:
        type: {const: text}
        message_id: {type: string}
        text: {type: string, description: "Markdown, which cites a source as `[^3]`."}
    Row:
      description: A tool call as an app draws it.
      type: object
      required: [type, call_id, name, state, label, detail]
      properties:
        type: {const: tool}
        call_id: {type: string}
        name: {type: string}
        state: {type: string, enum: [queued, waiting, running, done, failed, cancelled]}
        label: {type: string}
        detail: {type: string}
        arguments: {type: object, description: "While it is `waiting`: exactly what will run."}
        expires_at: {type: string, format: date-time, description: "While it is `waiting`."}
        progress: {type: number, minimum: 0, maximum: 1}
        files: {type: array, items: {$ref: "#/components/schemas/File"}}
        warnings: {type: array, items: {$ref: "#/components/schemas/Warning"}}
        error: {$ref: "#/components/schemas/Error"}
    Source:
      type: object
      required: [source, title, url, read, cited]
      properties:
        source: {type: integer, description: Its number through the chat.}
        title: {type: string}
        url: {type: string}
        read: {type: boolean}
        cited: {type: boolean}
    File:
      type: object
      required: [id, name, media_type, size]
      properties:
        id: {type: string}
        name: {type: string}
        media_type: {type: string}
        size: {type: integer}
    Conversation:
      type: object
      required: [id, title, created_at, updated_at, latest_run_id]
      properties:
        id: {type: string}
        title: {type: string}
        created_at: {type: string, format: date-time}
        updated_at: {type: string, format: date-time}
        latest_run_id: {type: string}
    App:
      type: object
      required: [name, url, approval, offered, removable, auth, status, error, tools, skipped]
      properties:
        name: {type: string}
        url: {type: [string, "null"], description: Null for an offered app.}
        approval: {enum: [always, writes, never]}
        offered: {type: boolean, description: The operator offers it to everyone.}
        removable: {type: boolean}
        auth: {enum: [none, token, oauth]}
        status: {enum: [connected, sign_in_needed, unreachable]}
        error: {$ref: "#/components/schemas/ErrorOrNull"}
        tools:
          type: array
          items:
            type: object
            required: [name, read_only, needs_approval]
            properties:
              name: {type: string}
              read_only: {type: boolean}
              needs_approval: {type: boolean}
        skipped:
          description: The app's tools that cannot be offered.
          type: array
          items:
            type: object
            required: [name, reason]
            properties:
              name: {type: string}
              reason: {type: string}
    Next:
      description: The `after` of the next page, or null on the last.
      type: [string, "null"]

    Event:
      oneOf:
        - $ref: "#/components/schemas/RunStarted"
        - $ref: "#/components/schemas/Text"
        - $ref: "#/components/schemas/TextDiscarded"
        - $ref: "#/components/schemas/ToolCall"
        - $ref: "#/components/schemas/ToolProgress"
        - $ref: "#/components/schemas/ToolResult"
        - $ref: "#/components/schemas/RunFinished"
    Numbered:
      type: object
      required: [seq, type, at]
      properties:
        seq: {type: integer, minimum: 1, description: It has no gaps.}
        type: {type: string}
        at: {type: string, format: date-time}
    RunStarted:
      allOf: [{$ref: "#/components/schemas/Numbered"}]
      properties:
        type: {const: run_started}
        input: {type: string}
        tool_call: {type: object}
    Text:
      allOf: [{$ref: "#/components/schemas/Numbered"}]
      required: [message_id, delta]
      properties:
        type: {const: text}
        message_id: {type: string}
        delta: {type: string}
    TextDiscarded:
      description: That step broke off and is being redone, so drop its text.
      allOf: [{$ref: "#/components/schemas/Numbered"}]
      required: [message_id]
      properties:
        type: {const: text_discarded}
        message_id: {type: string}
    ToolCall:
      allOf: [{$ref: "#/components/schemas/Numbered"}]
      required: [call_id, name, arguments]
      properties:
        type: {const: tool_call}
        call_id: {type: string}
        name: {type: string}
        arguments: {type: object, description: "Events cut strings to 2,000 characters."}
    ToolProgress:
      allOf: [{$ref: "#/components/schemas/Numbered"}]
      required: [call_id, row]
      properties:
        type: {const: tool_progress}
        call_id: {type: string}
        row: {$ref: "#/components/schemas/Row"}
    ToolResult:
      description: Exactly one for each call. It has the tool's own fields, or `error`.
      allOf: [{$ref: "#/components/schemas/Numbered"}]
      required: [call_id, name, row]
      properties:
        type: {const: tool_result}
        call_id: {type: string}
        name: {type: string}
        row: {$ref: "#/components/schemas/Row"}
        results: {type: array, items: {$ref: "#/components/schemas/Hit"}}
        pages: {type: array, items: {$ref: "#/components/schemas/Page"}}
        content:
          description: What an app said. Past 4 KB, only the call's own route has all of it.
          type: array
          items:
            type: object
            required: [type, text]
            properties:
              type: {const: text}
              text: {type: string}
        structured_content: {description: "The app's result as data, where it gave that."}
        files: {type: array, items: {$ref: "#/components/schemas/File"}}
        warnings: {type: array, items: {$ref: "#/components/schemas/Warning"}}
        error: {$ref: "#/components/schemas/Error"}
    RunFinished:
      description: Always the last.
      allOf: [{$ref: "#/components/schemas/Numbered"}]
      required: [status, stop_reason, error, usage]
      properties:
        type: {const: run_finished}
        status: {$ref: "#/components/schemas/Status"}
        stop_reason: {$ref: "#/components/schemas/StopReason"}
        error: {$ref: "#/components/schemas/ErrorOrNull"}
        usage: {$ref: "#/components/schemas/Usage"}
    Hit:
      type: object
      required: [source, title, url, snippet]
      properties:
        source: {type: integer}
        title: {type: string}
        url: {type: string}
        snippet: {type: string}
        published: {type: string, format: date, description: "The page's date, if the search service gives one."}
        updated: {type: string, format: date, description: The day of a Wikipedia article's last edit.}
    Page:
      description: A page that could not be read has only `url` and `error`.
      type: object
      required: [url]
      properties:
        url: {type: string}
        source: {type: integer}
        title: {type: string}
        final_url: {type: string}
        author: {type: string}
        published: {type: string}
        text: {type: string, description: "Markdown. Only the call's own route has it."}
        repeated_chars:
          type: integer
          description: How many characters at the start of `text` come from before `offset`, such as a table's header. Skip them to join parts.
        next_offset: {type: [integer, "null"]}
        error: {$ref: "#/components/schemas/Error"}

    Warning:
      type: object
      required: [code, message]
      properties:
        code: {type: string}
        message: {type: string}
    Error:
      type: object
      required: [code, message]
      properties:
        code: {type: string}
        message: {type: string}
        details:
          type: array
          items:
            type: object
            required: [path, message]
            properties:
              path: {type: string, description: A JSON pointer into the body or the arguments.}
              message: {type: string}
    ErrorOrNull:
      oneOf: [{$ref: "#/components/schemas/Error"}, {type: "null"}]
    ErrorReply:
      type: object
      required: [error]
      properties:
        error: {$ref: "#/components/schemas/Error"}
