# `src/openapi.rs` adds the schemas, which it makes from the types, and to each route `Moratus-User`, 400 and 403.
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
        - $ref: "#/components/parameters/Prefer"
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
        - $ref: "#/components/parameters/Prefer"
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
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/runs/{id}/events:
    get:
      operationId: getEvents
      summary: Read a run's events, or wait for the next
      parameters:
        - name: join
          in: query
          description: Joins neighbouring text events, and one call's progress, into one with the last `seq`.
          schema: {type: boolean, default: false}
        - $ref: "#/components/parameters/Id"
        - $ref: "#/components/parameters/AfterSeq"
        - $ref: "#/components/parameters/Wait"
      responses:
        "200":
          description: Up to 1,000 events or 1 MB.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/EventList"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/runs/{id}/figures:
    get:
      operationId: listRunFigures
      summary: List the figures of a finished run's answer and output
      parameters:
        - $ref: "#/components/parameters/Id"
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: One page of figures, in the order that they were written.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/FigureList"}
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
            at its time limit, or while the run waits only for approvals or results. The client then reconnects.
          content:
            text/event-stream: {}
        "204":
          description: Nothing is left of a finished run.
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/TooMany"}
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
            schema: {$ref: "#/components/schemas/ApprovalRequest"}
      responses:
        "200":
          description: The run. The first decision wins, and repeating it is harmless.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Run"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: "`approval_closed`: it was decided otherwise, has expired, or is not waiting."
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ErrorReply"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/runs/{id}/calls/{call_id}/result:
    post:
      operationId: giveResult
      summary: Give the result of one of the caller's functions
      parameters:
        - $ref: "#/components/parameters/Id"
        - {name: call_id, in: path, required: true, schema: {type: string}}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/FunctionResult"}
      responses:
        "200":
          description: The run. The first result wins, and repeating it is harmless.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Run"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: "`approval_closed`: it has another result, has expired, or is not waiting for one."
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
        - name: q
          in: query
          description: Words that must all be in its title or questions. A page can be short, or empty, and have a `next`.
          schema: {type: string, maxLength: 500}
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: One page of chats.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ConversationList"}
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
            schema: {$ref: "#/components/schemas/RenameRequest"}
      responses:
        "200": {$ref: "#/components/responses/Conversation"}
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
        - name: branch
          in: query
          description: A run's id. Only that run and its ancestors are listed.
          schema: {type: string}
        - $ref: "#/components/parameters/Id"
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: One page of runs, which ends early at 1 MB.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/RunList"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/files:
    get:
      operationId: listFiles
      summary: List uploads and the files that chats made, newest first
      parameters:
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: One page of files.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ListedFileList"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "503": {$ref: "#/components/responses/Unavailable"}
    post:
      operationId: uploadFile
      summary: Upload a file, or get a link to send it to
      parameters:
        - name: Idempotency-Key
          in: header
          description: For as long as the first file is kept, a repeat gets that one, with a fresh link.
          schema: {type: string, minLength: 1, maxLength: 255}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/UploadRequest"}
          multipart/form-data:
            schema:
              type: object
              required: [file]
              additionalProperties: false
              properties:
                file: {type: string, format: binary, description: Up to 4 MB.}
      responses:
        "201":
          description: The file.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Upload"}
          links:
            file: {operationId: getFile, parameters: {id: "$response.body#/id"}}
            delete: {operationId: deleteFile, parameters: {id: "$response.body#/id"}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/FileConflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TooMany"}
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
              schema: {$ref: "#/components/schemas/LinkedFile"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/FileConflict"}
        "503": {$ref: "#/components/responses/Unavailable"}
    delete:
      operationId: deleteFile
      summary: Delete an upload, with all that was read from it
      parameters:
        - $ref: "#/components/parameters/Id"
      responses:
        "204": {description: It is deleted.}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/TooMany"}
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
              schema: {$ref: "#/components/schemas/ToolList"}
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
                file: {type: string, format: binary, description: "CSV, TSV, XLSX, XLS, ODS, JSONL or text, as its name says."}
                options: {type: string, description: "The same JSON, without `items`."}
      responses:
        "200":
          description: A dry run.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/DryRun"}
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
            rerun: {operationId: rerunBatch, parameters: {id: "$response.body#/id"}}
            delete: {operationId: deleteBatch, parameters: {id: "$response.body#/id"}}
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
              schema: {$ref: "#/components/schemas/BatchList"}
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
              schema: {$ref: "#/components/schemas/BatchItemList"}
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
      summary: Start a new batch of this one's failed items, whose files hold every row
      parameters:
        - $ref: "#/components/parameters/Id"
        - $ref: "#/components/parameters/BatchKey"
      responses:
        "202": {$ref: "#/components/responses/Batch"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/BatchConflict"}
        "429": {$ref: "#/components/responses/TooMany"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/batches/{id}/rerun:
    post:
      operationId: rerunBatch
      summary: Run a batch again, and report what changed
      parameters:
        - $ref: "#/components/parameters/Id"
        - $ref: "#/components/parameters/BatchKey"
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/RerunRequest"}
      responses:
        "202": {$ref: "#/components/responses/Batch"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/BatchConflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TooMany"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/schedules:
    get:
      operationId: listSchedules
      summary: List schedules, by name
      parameters:
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: One page of schedules.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ScheduleList"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/schedules/{name}:
    parameters:
      - {name: name, in: path, required: true, schema: {type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$"}}
    put:
      operationId: putSchedule
      summary: Rerun a batch at set times
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ScheduleRequest"}
      responses:
        "200":
          description: The schedule.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Schedule"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TooMany"}
        "503": {$ref: "#/components/responses/Unavailable"}
    get:
      operationId: getSchedule
      summary: Read a schedule
      responses:
        "200":
          description: The schedule.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Schedule"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
    delete:
      operationId: deleteSchedule
      summary: End a schedule
      responses:
        "204":
          description: Ended. Its batches stay.
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/apps:
    get:
      operationId: listApps
      summary: List the owner's apps and those offered to everyone, by name
      parameters:
        - name: check
          in: query
          description: With `false` no app is asked, so the reply comes at once.
          schema: {type: boolean, default: true}
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: One page of apps. An app that is slow to answer holds it up by 10 seconds at most.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/AppList"}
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
            schema: {$ref: "#/components/schemas/AppRequest"}
      responses:
        "200": {$ref: "#/components/responses/App"}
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
            schema: {$ref: "#/components/schemas/SignInRequest"}
      responses:
        "200":
          description: Where to send the user's browser.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/SignIn"}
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
            schema: {$ref: "#/components/schemas/SignInReturn"}
      responses:
        "200": {$ref: "#/components/responses/App"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/SignInFailed"}
        "429": {$ref: "#/components/responses/TooMany"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/files/{id}/figures:
    get:
      operationId: listFileFigures
      summary: List a document's figures, each with its evidence
      parameters:
        - $ref: "#/components/parameters/Id"
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: One page of figures, in the order that they were written.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/FigureList"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/tokens:
    post:
      operationId: createToken
      summary: Make a short-lived credential for one end user
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/TokenRequest"}
      responses:
        "201":
          description: The token, which dies with the key that made it.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Token"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TooMany"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/usage:
    get:
      operationId: listUsage
      summary: List what was spent, by day, user and model
      parameters:
        - {name: from, in: query, description: "The first day, in UTC. By default, `to`.", schema: {type: string, format: date}}
        - {name: to, in: query, description: "The last day. By default, today.", schema: {type: string, format: date}}
        - {name: user, in: query, description: "Only this end user's.", schema: {type: string, pattern: "^[!-~]{1,128}$"}}
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: One page, oldest first. A key's owner gets their users' too.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/DailyUsageList"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/models:
    get:
      operationId: listModels
      summary: List the models that a run can name
      parameters:
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: One page of models.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ModelList"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/assistants:
    get:
      operationId: listAssistants
      summary: List the assistants that the caller may use, by name
      parameters:
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: One page of assistants.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/AssistantList"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/assistants/{name}:
    parameters:
      - {name: name, in: path, required: true, schema: {type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$"}}
    get:
      operationId: getAssistant
      summary: Read an assistant
      responses:
        "200":
          description: The assistant.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Assistant"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
    put:
      operationId: putAssistant
      summary: Make an assistant, or replace all of it
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/AssistantRequest"}
      responses:
        "200":
          description: The assistant.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Assistant"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/FileConflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TooMany"}
        "503": {$ref: "#/components/responses/Unavailable"}
    delete:
      operationId: deleteAssistant
      summary: Delete an assistant
      responses:
        "204":
          description: Deleted. Its chats can go on only under another.
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/me:
    get:
      operationId: getMe
      summary: Read the owner's usage today, and their limits
      responses:
        "200":
          description: The day is UTC's.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Me"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "503": {$ref: "#/components/responses/Unavailable"}
    delete:
      operationId: eraseMe
      summary: Delete all of the owner's chats, files, batches, apps, assistants and end users
      responses:
        "204":
          description: All are deleted. After a 503 some are, and a repeat goes on from there.
        "401": {$ref: "#/components/responses/Unauthorized"}
        "429": {$ref: "#/components/responses/TooMany"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /health:
    get:
      operationId: getHealth
      summary: Find out whether the server can serve
      security: []
      responses:
        "200":
          description: It can read its table. No provider is asked.
          content:
            application/json:
              schema: {type: object, required: [status], properties: {status: {const: ok}}}
        "503": {$ref: "#/components/responses/Unavailable"}

components:
  securitySchemes:
    bearer:
      type: http
      scheme: bearer
      description: An API key, an end user's token, or a token of one of the operator's OIDC issuers.

  parameters:
    Id: {name: id, in: path, required: true, schema: {type: string}}
    User:
      name: Moratus-User
      in: header
      description: With an API key, acts as this end user of the key's owner.
      schema: {type: string, pattern: "^[!-~]{1,128}$"}
    Prefer:
      name: Prefer
      in: header
      description: With `return=minimal`, the run's `input` is null.
      schema: {type: string}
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
    FileConflict:
      description: "`idempotency_conflict`, or `upload_incomplete`."
      content:
        application/json:
          schema: {$ref: "#/components/schemas/ErrorReply"}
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
    Forbidden:
      description: "`forbidden`: this credential may not do that."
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
