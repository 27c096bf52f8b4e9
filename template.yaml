AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: Moratus, a backend for a tool-using assistant

# tests/e2e/template.rs holds this file to infra/local/src/wiring.rs and to the code's settings.

# An empty parameter counts as unset, so the defaults live in one place: the code.
Parameters:
  Architecture:
    Description: Must match the target that `cargo lambda build` was given.
    Type: String
    Default: arm64
    AllowedValues: [arm64, x86_64]
  Model:
    Description: PROVIDER/MODEL. The providers are bedrock, anthropic, openai and chat.
    Type: String
    Default: bedrock/global.anthropic.claude-sonnet-5-5
  ModelUrl:
    Description: The model server's base URL.
    Type: String
    Default: ""
  ModelKeySecret:
    Description: The complete ARN of a Secrets Manager secret whose text is the model's key.
    Type: String
    Default: ""
    AllowedPattern: "(arn:aws[a-z-]*:secretsmanager:[a-z0-9-]+:[0-9]{12}:secret:[A-Za-z0-9/_+=.@-]+)?"
    ConstraintDescription: must be the ARN of a secret, never the key itself
  ModelContext:
    Description: The model's context window, in tokens.
    Type: String
    Default: ""
    AllowedPattern: "[0-9]*"
  ModelOptions:
    Description: A JSON object of further fields for each request to the model.
    Type: String
    Default: ""
  Search:
    Description: The search provider, one of brave, tavily, searxng and wikipedia.
    Type: String
    Default: ""
  SearchUrl:
    Description: The search provider's base URL.
    Type: String
    Default: ""
  SearchKeySecret:
    Description: The complete ARN of a Secrets Manager secret whose text is the search key.
    Type: String
    Default: ""
    AllowedPattern: "(arn:aws[a-z-]*:secretsmanager:[a-z0-9-]+:[0-9]{12}:secret:[A-Za-z0-9/_+=.@-]+)?"
    ConstraintDescription: must be the ARN of a secret, never the key itself
  WebAnyUrl:
    Description: Set to true, read_webpage opens addresses that neither the user nor a tool gave.
    Type: String
    Default: ""
    AllowedValues: ["", "true", "false"]
  WebAllow:
    Description: Comma-separated host:port pairs that read_webpage may open although not public.
    Type: String
    Default: ""
  LeaseSeconds:
    Description: How soon a dead worker's step is taken over.
    Type: String
    Default: ""
    AllowedPattern: "[0-9]*"
  StreamSeconds:
    Description: How long one event stream stays open before its client must reconnect.
    Type: String
    Default: ""
    AllowedPattern: "[0-9]*"
  RetentionDays:
    Description: How long a chat is kept after its last run. Unset, it is kept until deleted.
    Type: String
    Default: ""
    AllowedPattern: "[0-9]*"
  MaxSteps:
    Description: The default and the ceiling for a run's model steps.
    Type: String
    Default: ""
    AllowedPattern: "[0-9]*"
  MaxToolCalls:
    Description: The default and the ceiling for a run's tool calls.
    Type: String
    Default: ""
    AllowedPattern: "[0-9]*"
  MaxTokens:
    Description: The default and the ceiling for a run's tokens, input and output.
    Type: String
    Default: ""
    AllowedPattern: "[0-9]*"
  MaxSeconds:
    Description: The default and the ceiling for a run's time.
    Type: String
    Default: ""
    AllowedPattern: "[0-9]*"
  MaxActiveRuns:
    Description: How many runs one owner may have at once.
    Type: String
    Default: ""
    AllowedPattern: "[0-9]*"
  MaxWritesPerMinute:
    Description: How many writes one owner may make in a minute.
    Type: String
    Default: ""
    AllowedPattern: "[0-9]*"
  MaxTokensPerDay:
    Description: How many tokens one owner may spend in a day.
    Type: String
    Default: ""
    AllowedPattern: "[0-9]*"
  Log:
    Description: Which lines are logged, such as warn or moratus_turn=debug.
    Type: String
    Default: ""

Conditions:
  UsesBedrock: !Equals [!Select [0, !Split ["/", !Ref Model]], bedrock]
  HasModelKey: !Not [!Equals [!Ref ModelKeySecret, ""]]
  HasSearchKey: !Not [!Equals [!Ref SearchKeySecret, ""]]

Globals:
  Function:
    Runtime: provided.al2023
    Handler: bootstrap
    Architectures: [!Ref Architecture]
    Environment:
      Variables:
        MORATUS_TABLE: !Ref Table
        MORATUS_BUCKET: !Ref Bucket
        MORATUS_LEASE_SECONDS: !Ref LeaseSeconds
        MORATUS_LOG: !Ref Log

Resources:
  # ---- Storage

  Table:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - {AttributeName: pk, AttributeType: S}
        - {AttributeName: sk, AttributeType: S}
        - {AttributeName: listed_under, AttributeType: S}
        - {AttributeName: updated_at, AttributeType: "N"}
        - {AttributeName: due_for, AttributeType: S}
        - {AttributeName: due_at, AttributeType: "N"}
      KeySchema:
        - {AttributeName: pk, KeyType: HASH}
        - {AttributeName: sk, KeyType: RANGE}
      GlobalSecondaryIndexes:
        - IndexName: listing
          KeySchema:
            - {AttributeName: listed_under, KeyType: HASH}
            - {AttributeName: updated_at, KeyType: RANGE}
          Projection: {ProjectionType: ALL}
        - IndexName: due
          KeySchema:
            - {AttributeName: due_for, KeyType: HASH}
            - {AttributeName: due_at, KeyType: RANGE}
          Projection: {ProjectionType: ALL}
      TimeToLiveSpecification: {AttributeName: expires_at, Enabled: true}
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}

  # Not versioned, so that purging a chat really removes its files.
  Bucket:
    Type: AWS::S3::Bucket
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true

  # Roles are written out because the one that SAM makes for a queue's reader may receive from and
  # delete in every queue of the account. These two policies are what the roles share.

  # A large entry of a run's log is kept in the bucket, so reading and appending both reach it.
  ReadRunsPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: ["dynamodb:GetItem", "dynamodb:Query"]
            Resource: [!GetAtt Table.Arn]
          - Effect: Allow
            Action: ["s3:GetObject"]
            Resource: [!Sub "${Bucket.Arn}/*"]

  # Any append may end a run, which updates its chat and its owner's counts. IAM checks a
  # transaction as the puts and updates in it.
  WriteRunsPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: ["dynamodb:PutItem", "dynamodb:UpdateItem"]
            Resource: [!GetAtt Table.Arn]
          - Effect: Allow
            Action: ["s3:PutObject"]
            Resource: [!Sub "${Bucket.Arn}/*"]

  # ---- HTTP

  Gateway:
    Type: AWS::Serverless::Api
    Properties:
      StageName: live
      # Without a version SAM also deploys a stage named Stage.
      OpenApiVersion: 3.0.1
      # An edge-optimized endpoint would cut a stream after 30 idle seconds.
      EndpointConfiguration: {Type: REGIONAL}
      GatewayResponses:
        DEFAULT_4XX:
          ResponseTemplates:
            application/json: '{"error": {"code": "invalid_request", "message": $context.error.messageString}}'
        # Despite its name, this is the gateway's answer to an unknown route.
        MISSING_AUTHENTICATION_TOKEN:
          StatusCode: 404
          ResponseTemplates:
            application/json: '{"error": {"code": "not_found", "message": "There is no such route."}}'
        REQUEST_TOO_LARGE:
          StatusCode: 413
          ResponseTemplates:
            application/json: '{"error": {"code": "too_large", "message": "The request is too large."}}'
        THROTTLED:
          StatusCode: 429
          ResponseParameters:
            Headers: {Retry-After: "'1'"}
          ResponseTemplates:
            application/json: '{"error": {"code": "rate_limited", "message": "The server is busy. Try again."}}'
        DEFAULT_5XX:
          StatusCode: 503
          ResponseParameters:
            Headers: {Retry-After: "'1'"}
          ResponseTemplates:
            application/json: '{"error": {"code": "unavailable", "message": "The server could not do this just now. Try again."}}'

  ApiFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: target/lambda/api/
      Role: !GetAtt ApiRole.Arn
      Timeout: 29
      MemorySize: 512
      Environment:
        Variables:
          AWS_LAMBDA_HTTP_IGNORE_STAGE_IN_PATH: "true"
          MORATUS_QUEUE_TURN: !Ref TurnQueue
          MORATUS_QUEUE_VALIDATE: !Ref ValidateQueue
          MORATUS_MAX_STEPS: !Ref MaxSteps
          MORATUS_MAX_TOOL_CALLS: !Ref MaxToolCalls
          MORATUS_MAX_TOKENS: !Ref MaxTokens
          MORATUS_MAX_SECONDS: !Ref MaxSeconds
          MORATUS_MAX_ACTIVE_RUNS: !Ref MaxActiveRuns
          MORATUS_MAX_WRITES_PER_MINUTE: !Ref MaxWritesPerMinute
          MORATUS_MAX_TOKENS_PER_DAY: !Ref MaxTokensPerDay
      Events:
        # The stream's route makes a resource of each of its prefixes. Each has routes of its own
        # here, so that nothing depends on the gateway falling back to a greedy path further up.
        Root:
          Type: Api
          Properties: {RestApiId: !Ref Gateway, Method: ANY, Path: "/"}
        UnderRoot:
          Type: Api
          Properties: {RestApiId: !Ref Gateway, Method: ANY, Path: "/{proxy+}"}
        V1:
          Type: Api
          Properties: {RestApiId: !Ref Gateway, Method: ANY, Path: "/v1"}
        UnderV1:
          Type: Api
          Properties: {RestApiId: !Ref Gateway, Method: ANY, Path: "/v1/{proxy+}"}
        Runs:
          Type: Api
          Properties: {RestApiId: !Ref Gateway, Method: ANY, Path: "/v1/runs"}
        Run:
          Type: Api
          Properties: {RestApiId: !Ref Gateway, Method: ANY, Path: "/v1/runs/{id}"}
        UnderRun:
          Type: Api
          Properties: {RestApiId: !Ref Gateway, Method: ANY, Path: "/v1/runs/{id}/{proxy+}"}

  ApiRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}
      ManagedPolicyArns:
        - !Sub arn:${AWS::Partition}:iam::aws:policy/service-role/AWSLambdaBasicExecutionRole
        - !Ref ReadRunsPolicy
        - !Ref WriteRunsPolicy
      Policies:
        - PolicyName: api
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["sqs:SendMessage"]
                Resource: [!GetAtt TurnQueue.Arn, !GetAtt ValidateQueue.Arn]
              - Effect: Allow
                Action: ["dynamodb:Query"]
                Resource: [!Sub "${Table.Arn}/index/listing"]
              # For what a refused start has already stored.
              - Effect: Allow
                Action: ["s3:DeleteObject"]
                Resource: [!Sub "${Bucket.Arn}/*"]

  StreamFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: target/lambda/stream/
      Role: !GetAtt StreamRole.Arn
      Timeout: 900
      # Billed for as long as a client listens, nearly all of it idle.
      MemorySize: 256
      Environment:
        Variables:
          AWS_LAMBDA_HTTP_IGNORE_STAGE_IN_PATH: "true"
          MORATUS_STREAM_SECONDS: !Ref StreamSeconds
      Events:
        Stream:
          Type: Api
          Properties:
            RestApiId: !Ref Gateway
            Method: ANY
            Path: /v1/runs/{id}/stream
            # SAM knows only this spelling: given CloudFormation's STREAM, it silently buffers.
            ResponseTransferMode: RESPONSE_STREAM
            TimeoutInMillis: 900000

  StreamRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}
      ManagedPolicyArns:
        - !Sub arn:${AWS::Partition}:iam::aws:policy/service-role/AWSLambdaBasicExecutionRole
        - !Ref ReadRunsPolicy

  # ---- Workers
  #
  # A run is a chain of messages far longer than the 16 at which Lambda would call it a loop and
  # drop it, hence RecursiveLoop; the run's own limits end it. Lambda wants a queue's visibility to
  # cover its reader's timeout. A worker shortens that to one lease as soon as it has the message.

  TurnFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: target/lambda/turn/
      Role: !GetAtt TurnRole.Arn
      Timeout: 900
      MemorySize: 512
      RecursiveLoop: Allow
      Environment:
        Variables:
          MORATUS_QUEUE_TURN: !Ref TurnQueue
          MORATUS_QUEUE_VALIDATE: !Ref ValidateQueue
          MORATUS_MODEL: !Ref Model
          MORATUS_MODEL_URL: !Ref ModelUrl
          MORATUS_MODEL_KEY_SECRET: !Ref ModelKeySecret
          MORATUS_MODEL_CONTEXT: !Ref ModelContext
          MORATUS_MODEL_OPTIONS: !Ref ModelOptions
      Events:
        Work:
          Type: SQS
          Properties:
            Queue: !GetAtt TurnQueue.Arn
            BatchSize: 1
            FunctionResponseTypes: [ReportBatchItemFailures]

  TurnRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}
      ManagedPolicyArns:
        - !Sub arn:${AWS::Partition}:iam::aws:policy/service-role/AWSLambdaBasicExecutionRole
        - !Ref ReadRunsPolicy
        - !Ref WriteRunsPolicy
      Policies:
        - PolicyName: turn
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action:
                  - sqs:ReceiveMessage
                  - sqs:DeleteMessage
                  - sqs:GetQueueAttributes
                  - sqs:ChangeMessageVisibility
                Resource: [!GetAtt TurnQueue.Arn]
              - Effect: Allow
                Action: ["sqs:SendMessage"]
                Resource: [!GetAtt TurnQueue.Arn, !GetAtt ValidateQueue.Arn]
              # An inference profile sends a request on to the model in another Region.
              - !If
                - UsesBedrock
                - Effect: Allow
                  Action: ["bedrock:InvokeModelWithResponseStream"]
                  Resource:
                    - !Sub arn:${AWS::Partition}:bedrock:*::foundation-model/*
                    - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:inference-profile/*
                    - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:application-inference-profile/*
                    - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:project/*
                - !Ref AWS::NoValue
              - !If
                - HasModelKey
                - Effect: Allow
                  Action: ["secretsmanager:GetSecretValue"]
                  Resource: [!Ref ModelKeySecret]
                - !Ref AWS::NoValue

  TurnQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 900
      RedrivePolicy: {deadLetterTargetArn: !GetAtt TurnDeadLetters.Arn, maxReceiveCount: 10}

  TurnDeadLetters:
    Type: AWS::SQS::Queue
    Properties: {VisibilityTimeout: 120, MessageRetentionPeriod: 1209600}

  ValidateFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: target/lambda/validate/
      Role: !GetAtt ValidateRole.Arn
      Timeout: 60
      MemorySize: 512
      RecursiveLoop: Allow
      Environment:
        Variables:
          MORATUS_QUEUE_TURN: !Ref TurnQueue
          MORATUS_QUEUE_VALIDATE: !Ref ValidateQueue
          MORATUS_QUEUE_WEB_SEARCH: !Ref WebSearchQueue
          MORATUS_QUEUE_READ_WEBPAGE: !Ref ReadWebpageQueue
          MORATUS_QUEUE_DOCUMENT: !Ref DocumentQueue
          MORATUS_WEB_ALLOW: !Ref WebAllow
          MORATUS_WEB_ANY_URL: !Ref WebAnyUrl
      Events:
        Work:
          Type: SQS
          Properties:
            Queue: !GetAtt ValidateQueue.Arn
            BatchSize: 1
            FunctionResponseTypes: [ReportBatchItemFailures]

  ValidateRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}
      ManagedPolicyArns:
        - !Sub arn:${AWS::Partition}:iam::aws:policy/service-role/AWSLambdaBasicExecutionRole
        - !Ref ReadRunsPolicy
        - !Ref WriteRunsPolicy
      Policies:
        - PolicyName: validate
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action:
                  - sqs:ReceiveMessage
                  - sqs:DeleteMessage
                  - sqs:GetQueueAttributes
                  - sqs:ChangeMessageVisibility
                Resource: [!GetAtt ValidateQueue.Arn]
              # No other role may start an executor. An executor's own sends only retry its work.
              - Effect: Allow
                Action: ["sqs:SendMessage"]
                Resource:
                  - !GetAtt TurnQueue.Arn
                  - !GetAtt ValidateQueue.Arn
                  - !GetAtt WebSearchQueue.Arn
                  - !GetAtt ReadWebpageQueue.Arn
                  - !GetAtt DocumentQueue.Arn

  ValidateQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 60
      RedrivePolicy: {deadLetterTargetArn: !GetAtt ValidateDeadLetters.Arn, maxReceiveCount: 10}

  ValidateDeadLetters:
    Type: AWS::SQS::Queue
    Properties: {VisibilityTimeout: 120, MessageRetentionPeriod: 1209600}

  WebSearchFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: target/lambda/web-search/
      Role: !GetAtt WebSearchRole.Arn
      Timeout: 60
      MemorySize: 256
      RecursiveLoop: Allow
      Environment:
        Variables:
          MORATUS_QUEUE_TURN: !Ref TurnQueue
          MORATUS_QUEUE_WEB_SEARCH: !Ref WebSearchQueue
          MORATUS_SEARCH: !Ref Search
          MORATUS_SEARCH_URL: !Ref SearchUrl
          MORATUS_SEARCH_KEY_SECRET: !Ref SearchKeySecret
      Events:
        Work:
          Type: SQS
          Properties:
            Queue: !GetAtt WebSearchQueue.Arn
            BatchSize: 1
            FunctionResponseTypes: [ReportBatchItemFailures]

  WebSearchRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}
      ManagedPolicyArns:
        - !Sub arn:${AWS::Partition}:iam::aws:policy/service-role/AWSLambdaBasicExecutionRole
        - !Ref ReadRunsPolicy
        - !Ref WriteRunsPolicy
      Policies:
        - PolicyName: web-search
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action:
                  - sqs:ReceiveMessage
                  - sqs:DeleteMessage
                  - sqs:GetQueueAttributes
                  - sqs:ChangeMessageVisibility
                Resource: [!GetAtt WebSearchQueue.Arn]
              - Effect: Allow
                Action: ["sqs:SendMessage"]
                Resource: [!GetAtt TurnQueue.Arn, !GetAtt WebSearchQueue.Arn]
              - !If
                - HasSearchKey
                - Effect: Allow
                  Action: ["secretsmanager:GetSecretValue"]
                  Resource: [!Ref SearchKeySecret]
                - !Ref AWS::NoValue

  WebSearchQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 60
      RedrivePolicy: {deadLetterTargetArn: !GetAtt WebSearchDeadLetters.Arn, maxReceiveCount: 10}

  WebSearchDeadLetters:
    Type: AWS::SQS::Queue
    Properties: {VisibilityTimeout: 120, MessageRetentionPeriod: 1209600}

  ReadWebpageFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: target/lambda/read-webpage/
      Role: !GetAtt ReadWebpageRole.Arn
      Timeout: 120
      # It parses up to ten large pages at once, and Lambda's CPU share grows with memory.
      MemorySize: 2048
      RecursiveLoop: Allow
      Environment:
        Variables:
          MORATUS_QUEUE_TURN: !Ref TurnQueue
          MORATUS_QUEUE_READ_WEBPAGE: !Ref ReadWebpageQueue
          MORATUS_WEB_ALLOW: !Ref WebAllow
      Events:
        Work:
          Type: SQS
          Properties:
            Queue: !GetAtt ReadWebpageQueue.Arn
            BatchSize: 1
            FunctionResponseTypes: [ReportBatchItemFailures]

  ReadWebpageRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}
      ManagedPolicyArns:
        - !Sub arn:${AWS::Partition}:iam::aws:policy/service-role/AWSLambdaBasicExecutionRole
        - !Ref ReadRunsPolicy
        - !Ref WriteRunsPolicy
      Policies:
        - PolicyName: read-webpage
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action:
                  - sqs:ReceiveMessage
                  - sqs:DeleteMessage
                  - sqs:GetQueueAttributes
                  - sqs:ChangeMessageVisibility
                Resource: [!GetAtt ReadWebpageQueue.Arn]
              - Effect: Allow
                Action: ["sqs:SendMessage"]
                Resource: [!GetAtt TurnQueue.Arn, !GetAtt ReadWebpageQueue.Arn]

  ReadWebpageQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 120
      RedrivePolicy: {deadLetterTargetArn: !GetAtt ReadWebpageDeadLetters.Arn, maxReceiveCount: 10}

  ReadWebpageDeadLetters:
    Type: AWS::SQS::Queue
    Properties: {VisibilityTimeout: 120, MessageRetentionPeriod: 1209600}

  DocumentFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: target/lambda/document/
      Role: !GetAtt DocumentRole.Arn
      Timeout: 300
      MemorySize: 2048
      RecursiveLoop: Allow
      Environment:
        Variables:
          MORATUS_QUEUE_TURN: !Ref TurnQueue
          MORATUS_QUEUE_DOCUMENT: !Ref DocumentQueue
      Events:
        Work:
          Type: SQS
          Properties:
            Queue: !GetAtt DocumentQueue.Arn
            BatchSize: 1
            FunctionResponseTypes: [ReportBatchItemFailures]

  DocumentRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}
      ManagedPolicyArns:
        - !Sub arn:${AWS::Partition}:iam::aws:policy/service-role/AWSLambdaBasicExecutionRole
        - !Ref ReadRunsPolicy
        - !Ref WriteRunsPolicy
      Policies:
        - PolicyName: document
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action:
                  - sqs:ReceiveMessage
                  - sqs:DeleteMessage
                  - sqs:GetQueueAttributes
                  - sqs:ChangeMessageVisibility
                Resource: [!GetAtt DocumentQueue.Arn]
              - Effect: Allow
                Action: ["sqs:SendMessage"]
                Resource: [!GetAtt TurnQueue.Arn, !GetAtt DocumentQueue.Arn]

  DocumentQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 300
      RedrivePolicy: {deadLetterTargetArn: !GetAtt DocumentDeadLetters.Arn, maxReceiveCount: 10}

  DocumentDeadLetters:
    Type: AWS::SQS::Queue
    Properties: {VisibilityTimeout: 120, MessageRetentionPeriod: 1209600}

  # ---- Recovery and purging

  SweepFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: target/lambda/sweep/
      Role: !GetAtt SweepRole.Arn
      Timeout: 120
      MemorySize: 512
      RecursiveLoop: Allow
      Environment:
        Variables:
          MORATUS_QUEUE_TURN: !Ref TurnQueue
          MORATUS_QUEUE_VALIDATE: !Ref ValidateQueue
          MORATUS_RETENTION_DAYS: !Ref RetentionDays
      Events:
        EveryMinute:
          Type: Schedule
          Properties: {Schedule: rate(1 minute)}
        Turn:
          Type: SQS
          Properties:
            Queue: !GetAtt TurnDeadLetters.Arn
            BatchSize: 1
            FunctionResponseTypes: [ReportBatchItemFailures]
        Validate:
          Type: SQS
          Properties:
            Queue: !GetAtt ValidateDeadLetters.Arn
            BatchSize: 1
            FunctionResponseTypes: [ReportBatchItemFailures]
        WebSearch:
          Type: SQS
          Properties:
            Queue: !GetAtt WebSearchDeadLetters.Arn
            BatchSize: 1
            FunctionResponseTypes: [ReportBatchItemFailures]
        ReadWebpage:
          Type: SQS
          Properties:
            Queue: !GetAtt ReadWebpageDeadLetters.Arn
            BatchSize: 1
            FunctionResponseTypes: [ReportBatchItemFailures]
        Document:
          Type: SQS
          Properties:
            Queue: !GetAtt DocumentDeadLetters.Arn
            BatchSize: 1
            FunctionResponseTypes: [ReportBatchItemFailures]

  SweepRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}
      ManagedPolicyArns:
        - !Sub arn:${AWS::Partition}:iam::aws:policy/service-role/AWSLambdaBasicExecutionRole
        - !Ref ReadRunsPolicy
        - !Ref WriteRunsPolicy
      Policies:
        - PolicyName: sweep
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes"]
                Resource:
                  - !GetAtt TurnDeadLetters.Arn
                  - !GetAtt ValidateDeadLetters.Arn
                  - !GetAtt WebSearchDeadLetters.Arn
                  - !GetAtt ReadWebpageDeadLetters.Arn
                  - !GetAtt DocumentDeadLetters.Arn
              - Effect: Allow
                Action: ["sqs:SendMessage"]
                Resource: [!GetAtt TurnQueue.Arn, !GetAtt ValidateQueue.Arn]
              - Effect: Allow
                Action: ["dynamodb:Query"]
                Resource: [!Sub "${Table.Arn}/index/due"]
              - Effect: Allow
                Action: ["dynamodb:DeleteItem"]
                Resource: [!GetAtt Table.Arn]
              - Effect: Allow
                Action: ["s3:ListBucket"]
                Resource: [!GetAtt Bucket.Arn]
              - Effect: Allow
                Action: ["s3:DeleteObject"]
                Resource: [!Sub "${Bucket.Arn}/*"]

Outputs:
  Address:
    Description: The API's base URL.
    Value: !Sub https://${Gateway}.execute-api.${AWS::Region}.${AWS::URLSuffix}/live
  Table:
    Description: The table of chats, runs and API keys.
    Value: !Ref Table
  Bucket:
    Description: The bucket of files and large values.
    Value: !Ref Bucket
