AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: Moratus, a backend for a tool-using assistant

# tests/e2e/template.rs holds this file to infra/local/src/wiring.rs and to the code's settings.

# An empty parameter counts as unset, so the defaults live in one place: the code.
Parameters:
  Architecture:
    Description: Must match the target that `cargo lambda build` was given.
    Type: String
    Default: x86_64
    AllowedValues: [arm64, x86_64]
  Model:
    Description: PROVIDER/MODEL. The providers are bedrock, anthropic, openai and chat. `moratus deploy` narrows this default to the stack's geography.
    Type: String
    Default: bedrock/global.anthropic.claude-sonnet-5-5
  ModelUrl: {Type: String, Default: "", Description: The model server's base URL.}
  ModelKeySecret:
    Description: The complete ARN of a Secrets Manager secret whose text is the model's key.
    Type: String
    Default: ""
    AllowedPattern: "(arn:aws[a-z-]*:secretsmanager:[a-z0-9-]+:[0-9]{12}:secret:[A-Za-z0-9/_+=.@-]+)?"
    ConstraintDescription: must be the ARN of a secret, never the key itself
  ModelVision: {Type: String, Default: "", AllowedValues: ["", "true", "false"], Description: "Set to false, the model is sent no images."}
  ModelContext: {Type: String, Default: "", AllowedPattern: "[0-9]*", Description: "The model's context window, in tokens."}
  ModelOptions: {Type: String, Default: "", Description: A JSON object of further fields for each request to the model.}
  Models: {Type: String, Default: "", Description: 'Further models by name, as JSON: {"strong": {"model": "PROVIDER/MODEL"}}.'}
  ModelsKeySecret:
    Description: The complete ARN of a Secrets Manager secret whose text is name=key pairs for those models.
    Type: String
    Default: ""
    AllowedPattern: "(arn:aws[a-z-]*:secretsmanager:[a-z0-9-]+:[0-9]{12}:secret:[A-Za-z0-9/_+=.@-]+)?"
    ConstraintDescription: must be the ARN of a secret, never the key itself
  Operator: {Type: String, Default: "", Description: The name of the key's owner whose assistants are everyone's.}
  Search: {Type: String, Default: "", Description: "The search provider, one of brave, tavily, searxng and wikipedia."}
  SearchUrl: {Type: String, Default: "", Description: The search provider's base URL.}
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
  WebAllow: {Type: String, Default: "", Description: "Comma-separated host:port pairs that read_webpage may open although not public."}
  Image: {Type: String, Default: "", Description: "PROVIDER/MODEL for generate_image. The providers are fal, replicate and openai."}
  ImageUrl: {Type: String, Default: "", Description: The image provider's base URL.}
  ImageKeySecret:
    Description: The complete ARN of a Secrets Manager secret whose text is the image key.
    Type: String
    Default: ""
    AllowedPattern: "(arn:aws[a-z-]*:secretsmanager:[a-z0-9-]+:[0-9]{12}:secret:[A-Za-z0-9/_+=.@-]+)?"
    ConstraintDescription: must be the ARN of a secret, never the key itself
  ImageOptions: {Type: String, Default: "", Description: A JSON object of inputs for the image model.}
  Video: {Type: String, Default: "", Description: PROVIDER/MODEL for generate_video. The providers are fal and replicate.}
  VideoUrl: {Type: String, Default: "", Description: The video provider's base URL.}
  VideoKeySecret:
    Description: The complete ARN of a Secrets Manager secret whose text is the video key.
    Type: String
    Default: ""
    AllowedPattern: "(arn:aws[a-z-]*:secretsmanager:[a-z0-9-]+:[0-9]{12}:secret:[A-Za-z0-9/_+=.@-]+)?"
    ConstraintDescription: must be the ARN of a secret, never the key itself
  VideoOptions: {Type: String, Default: "", Description: A JSON object of inputs for the video model.}
  Music: {Type: String, Default: "", Description: PROVIDER/MODEL for generate_music. The providers are fal and replicate.}
  MusicUrl: {Type: String, Default: "", Description: The music provider's base URL.}
  MusicKeySecret:
    Description: The complete ARN of a Secrets Manager secret whose text is the music key.
    Type: String
    Default: ""
    AllowedPattern: "(arn:aws[a-z-]*:secretsmanager:[a-z0-9-]+:[0-9]{12}:secret:[A-Za-z0-9/_+=.@-]+)?"
    ConstraintDescription: must be the ARN of a secret, never the key itself
  MusicOptions: {Type: String, Default: "", Description: A JSON object of inputs for the music model.}
  MediaSeconds: {Type: String, Default: "", AllowedPattern: "[0-9]*", Description: How long a media job may take.}
  ServiceAllow: {Type: String, Default: "", Description: "Comma-separated host:port pairs that apps, webhooks and generated files may be at although not public."}
  Apps: {Type: String, Default: "", Description: 'The apps offered to everyone, as JSON: {"wiki": {"url": "https://example.com/mcp"}}.'}
  AppsKeySecret:
    Description: The complete ARN of a Secrets Manager secret whose text is name=key pairs for those apps.
    Type: String
    Default: ""
    AllowedPattern: "(arn:aws[a-z-]*:secretsmanager:[a-z0-9-]+:[0-9]{12}:secret:[A-Za-z0-9/_+=.@-]+)?"
    ConstraintDescription: must be the ARN of a secret, never the key itself
  ApprovalSeconds: {Type: String, Default: "", AllowedPattern: "[0-9]*", Description: How long a call waits for approval or for a function's result.}
  EventOwners:
    Description: Comma-separated owners for whom an event on the bus may start a batch. Empty for none.
    Type: String
    Default: ""
    AllowedPattern: "([A-Za-z0-9_.@-]+(,[A-Za-z0-9_.@-]+)*)?"
    ConstraintDescription: must be owners' names, with commas and no spaces
  EventBus:
    Description: The name of the EventBridge bus that hears of runs and batches. Empty for none.
    Type: String
    Default: default
    AllowedPattern: "[A-Za-z0-9._/-]*"
  LeaseSeconds: {Type: String, Default: "", AllowedPattern: "[0-9]*", Description: How soon a dead worker's step is taken over.}
  StreamSeconds: {Type: String, Default: "", AllowedPattern: "[0-9]*", Description: How long one event stream stays open before its client must reconnect.}
  RetentionDays: {Type: String, Default: "", AllowedPattern: "[0-9]*", Description: "How long a chat is kept after its last run. Unset, it is kept until deleted."}
  MaxSteps: {Type: String, Default: "", AllowedPattern: "[0-9]*", Description: The default and the ceiling for a run's model steps.}
  MaxToolCalls: {Type: String, Default: "", AllowedPattern: "[0-9]*", Description: The default and the ceiling for a run's tool calls.}
  MaxTokens: {Type: String, Default: "", AllowedPattern: "[0-9]*", Description: "The default and the ceiling for a run's tokens, input and output."}
  MaxSeconds: {Type: String, Default: "", AllowedPattern: "[0-9]*", Description: The default and the ceiling for a run's time.}
  MaxActiveRuns: {Type: String, Default: "", AllowedPattern: "[0-9]*", Description: How many runs one owner may have at once.}
  MaxWritesPerMinute: {Type: String, Default: "", AllowedPattern: "[0-9]*", Description: How many writes one owner may make in a minute.}
  MaxTokensPerDay: {Type: String, Default: "", AllowedPattern: "[0-9]*", Description: How many tokens one owner may spend in a day.}
  MaxActiveBatches: {Type: String, Default: "", AllowedPattern: "[0-9]*", Description: How many batches one owner may have running.}
  MaxBatchConcurrency: {Type: String, Default: "", AllowedPattern: "[0-9]*", Description: The default and the ceiling for a batch's items at once.}
  MaxBatchTokens: {Type: String, Default: "", AllowedPattern: "[0-9]*", Description: The default and the ceiling for a batch's tokens.}
  MaxImagesPerDay: {Type: String, Default: "", AllowedPattern: "[0-9]*", Description: How many image jobs one owner may start in a day.}
  MaxVideosPerDay: {Type: String, Default: "", AllowedPattern: "[0-9]*", Description: How many video jobs one owner may start in a day.}
  MaxMusicPerDay: {Type: String, Default: "", AllowedPattern: "[0-9]*", Description: How many music jobs one owner may start in a day.}
  MaxCallsPerDay: {Type: String, Default: "", AllowedPattern: "[0-9]*", Description: How many tool calls one owner may make in a day.}
  MaxUploadMb: {Type: String, Default: "", AllowedPattern: "[0-9]*", Description: How many megabytes of uploads one owner may keep.}
  MaxStreams: {Type: String, Default: "", AllowedPattern: "[0-9]*", Description: How many event streams one owner may have open.}
  UserMaxTokensPerDay: {Type: String, Default: "", AllowedPattern: "[0-9]*", Description: MaxTokensPerDay for an end user or someone who signs in.}
  UserMaxCallsPerDay: {Type: String, Default: "", AllowedPattern: "[0-9]*", Description: MaxCallsPerDay for an end user or someone who signs in.}
  UserMaxActiveRuns: {Type: String, Default: "", AllowedPattern: "[0-9]*", Description: MaxActiveRuns for an end user or someone who signs in.}
  UserMaxUploadMb: {Type: String, Default: "", AllowedPattern: "[0-9]*", Description: MaxUploadMb for an end user or someone who signs in.}
  UserMaxStreams: {Type: String, Default: "", AllowedPattern: "[0-9]*", Description: MaxStreams for an end user or someone who signs in.}
  UserMaxImagesPerDay: {Type: String, Default: "", AllowedPattern: "[0-9]*", Description: MaxImagesPerDay for an end user or someone who signs in.}
  UserMaxVideosPerDay: {Type: String, Default: "", AllowedPattern: "[0-9]*", Description: MaxVideosPerDay for an end user or someone who signs in.}
  UserMaxMusicPerDay: {Type: String, Default: "", AllowedPattern: "[0-9]*", Description: MaxMusicPerDay for an end user or someone who signs in.}
  TotalTokensPerDay: {Type: String, Default: "", AllowedPattern: "[0-9]*", Description: How many tokens the whole deployment may spend in a day.}
  TotalImagesPerDay: {Type: String, Default: "", AllowedPattern: "[0-9]*", Description: How many image jobs the whole deployment may start in a day.}
  TotalVideosPerDay: {Type: String, Default: "", AllowedPattern: "[0-9]*", Description: How many video jobs the whole deployment may start in a day.}
  TotalMusicPerDay: {Type: String, Default: "", AllowedPattern: "[0-9]*", Description: How many music jobs the whole deployment may start in a day.}
  WaitSeconds: {Type: String, Default: "", AllowedPattern: "[0-9]*", Description: How long a step waits for a model that is rate-limited or down.}
  Contact: {Type: String, Default: "", Description: "Your address or URL, which search services and sites are sent in User-Agent."}
  OidcIssuer:
    Description: Comma-separated OIDC issuers whose tokens are accepted, as they stand in `iss`.
    Type: String
    Default: ""
    AllowedPattern: "(https?://.+)?"
  OidcAudience: {Type: String, Default: "", Description: "Comma-separated audiences, or client ids, that a token must be addressed to."}
  OidcClientId: {Type: String, Default: "", Description: The chat page's public client at the first issuer. It is an audience too.}
  CorsOrigins:
    Description: Comma-separated origins whose pages may call the API, or *.
    Type: String
    Default: ""
    AllowedPattern: "[*]?|[a-z]+://[a-z0-9.:-]+(,[a-z]+://[a-z0-9.:-]+)*"
    ConstraintDescription: must be * or origins such as https://app.example.org, with no spaces
  Log: {Type: String, Default: "", Description: "Which lines are logged, such as warn or info,moratus_turn=debug."}
  LogDays:
    Description: How long logs are kept.
    Type: Number
    Default: 30
    AllowedValues: [1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1827, 3653]
  WithDashboard: {Type: String, Default: "false", AllowedValues: ["true", "false"], Description: "Whether to make a CloudWatch dashboard, which costs $3 a month."}
  AlarmEmail: {Type: String, Default: "", Description: An address to subscribe to the alarms.}
  AlarmInputTokens: {Type: Number, Default: 20000000, MinValue: 1, Description: The input tokens in one hour that raise an alarm.}
  AlarmOutputTokens: {Type: Number, Default: 2000000, MinValue: 1, Description: The output tokens in one hour that raise an alarm.}
  RequestsPerSecond:
    Description: The most requests a second that the gateway lets through, from everyone together.
    Type: Number
    Default: 200
    MinValue: 1
    MaxValue: 10000
  RequestBurst:
    Description: How many requests may come at once, above that rate.
    Type: Number
    Default: 400
    MinValue: 1
    MaxValue: 5000
  PermissionsBoundary:
    Description: The ARN of the policy that bounds every role.
    Type: String
    Default: ""
    AllowedPattern: "(arn:aws[a-z-]*:iam::([0-9]{12}|aws):policy/.+)?"
    ConstraintDescription: must be the ARN of an IAM policy
  SecretsKmsKey:
    Description: The ARN of your own KMS key, if the secrets are encrypted with one.
    Type: String
    Default: ""
    AllowedPattern: "(arn:aws[a-z-]*:kms:[a-z0-9-]+:[0-9]{12}:key/.+)?"
    ConstraintDescription: must be the ARN of a KMS key, not of its alias
  ExistingTable:
    Description: The name of an earlier stack's table, or of a restored one, to use in place of a new one.
    Type: String
    Default: ""
    AllowedPattern: "[A-Za-z0-9_.-]*"
    ConstraintDescription: must be a table's name
  ExistingBucket:
    Description: The name of an earlier stack's bucket, to use in place of a new one.
    Type: String
    Default: ""
    AllowedPattern: "[a-z0-9.-]*"
    ConstraintDescription: must be a bucket's name
  ExistingVaultKeySecret:
    Description: The complete ARN of that stack's VaultKeySecret.
    Type: String
    Default: ""
    AllowedPattern: "(arn:aws[a-z-]*:secretsmanager:[a-z0-9-]+:[0-9]{12}:secret:[A-Za-z0-9/_+=.@-]+)?"
    ConstraintDescription: must be the ARN of a secret, never the key itself

  # Together these defaults fit in an account's usual limit of 1,000 invocations at once.
  ApiConcurrency:
    Description: The most requests at once, long polls included. 0 sets no ceiling.
    Type: Number
    Default: 220
    MinValue: 0
  OpenaiConcurrency:
    Description: The most requests at once to the OpenAI API. 0 sets no ceiling.
    Type: Number
    Default: 80
    MinValue: 0
  StreamConcurrency:
    Description: The most event streams at once. 0 sets no ceiling.
    Type: Number
    Default: 170
    MinValue: 0
  TurnConcurrency:
    Description: The most model steps at once.
    Type: Number
    Default: 250
    MinValue: 2
    MaxValue: 1000
  ToolConcurrency:
    Description: The most invocations at once of the gate, and of each executor but the engines.
    Type: Number
    Default: 33
    MinValue: 2
    MaxValue: 1000
  MediaConcurrency:
    Description: The most invocations at once of each media engine. A waiting job takes none.
    Type: Number
    Default: 10
    MinValue: 2
    MaxValue: 1000

Conditions:
  # Only Bedrock is reached by the role, and only when it is given no key. Any of Models may be such.
  MayUseBedrock: !Or [!Equals [!Ref ModelKeySecret, ""], !Not [!Equals [!Ref Models, ""]]]
  HasModelsKey: !Not [!Equals [!Ref ModelsKeySecret, ""]]
  HasModelKey: !Not [!Equals [!Ref ModelKeySecret, ""]]
  HasSearchKey: !Not [!Equals [!Ref SearchKeySecret, ""]]
  HasImageKey: !Not [!Equals [!Ref ImageKeySecret, ""]]
  HasVideoKey: !Not [!Equals [!Ref VideoKeySecret, ""]]
  HasMusicKey: !Not [!Equals [!Ref MusicKeySecret, ""]]
  HasAppsKey: !Not [!Equals [!Ref AppsKeySecret, ""]]
  HasEventBus: !Not [!Equals [!Ref EventBus, ""]]
  TakesEvents: !And [!Condition HasEventBus, !Not [!Equals [!Ref EventOwners, ""]]]
  HasBoundary: !Not [!Equals [!Ref PermissionsBoundary, ""]]
  HasKmsKey: !Not [!Equals [!Ref SecretsKmsKey, ""]]
  MakesTable: !Equals [!Ref ExistingTable, ""]
  MakesBucket: !Equals [!Ref ExistingBucket, ""]
  MakesVaultKey: !Equals [!Ref ExistingVaultKeySecret, ""]
  HasDashboard: !Equals [!Ref WithDashboard, "true"]
  HasAlarmEmail: !Not [!Equals [!Ref AlarmEmail, ""]]
  LimitsApi: !Not [!Equals [!Ref ApiConcurrency, "0"]]
  LimitsOpenai: !Not [!Equals [!Ref OpenaiConcurrency, "0"]]
  LimitsStreams: !Not [!Equals [!Ref StreamConcurrency, "0"]]

Globals:
  Function:
    Runtime: provided.al2023
    Handler: bootstrap
    Architectures: [!Ref Architecture]
    # One group, so that one query follows a run through every function. Lines are JSON already.
    LoggingConfig: {LogGroup: !Ref Logs, LogFormat: Text}
    Environment:
      Variables:
        MORATUS_STACK: !Ref AWS::StackName
        MORATUS_TABLE: !If [MakesTable, !Ref Table, !Ref ExistingTable]
        MORATUS_BUCKET: !If [MakesBucket, !Ref Bucket, !Ref ExistingBucket]
        MORATUS_LEASE_SECONDS: !Ref LeaseSeconds
        MORATUS_LOG: !Ref Log
        MORATUS_WAIT_SECONDS: !Ref WaitSeconds
        MORATUS_APPROVAL_SECONDS: !Ref ApprovalSeconds
        MORATUS_MAX_TOKENS_PER_DAY: !Ref MaxTokensPerDay
        MORATUS_MAX_CALLS_PER_DAY: !Ref MaxCallsPerDay
        MORATUS_USER_MAX_TOKENS_PER_DAY: !Ref UserMaxTokensPerDay
        MORATUS_USER_MAX_CALLS_PER_DAY: !Ref UserMaxCallsPerDay
        MORATUS_TOTAL_TOKENS_PER_DAY: !Ref TotalTokensPerDay

Resources:
  # ---- Storage

  Table:
    Type: AWS::DynamoDB::Table
    Condition: MakesTable
    DeletionPolicy: RetainExceptOnCreate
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
      SSESpecification: {SSEEnabled: true}

  # Not versioned, so that purging a chat really removes its files.
  Bucket:
    Type: AWS::S3::Bucket
    Condition: MakesBucket
    DeletionPolicy: RetainExceptOnCreate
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
      NotificationConfiguration:
        EventBridgeConfiguration: {EventBridgeEnabled: true}
      LifecycleConfiguration:
        Rules:
          - {Status: Enabled, AbortIncompleteMultipartUpload: {DaysAfterInitiation: 1}}
      # A signed link is its own credential, so the page that fetches it does not matter.
      CorsConfiguration:
        CorsRules:
          - AllowedOrigins: ["*"]
            AllowedMethods: [GET, PUT]
            AllowedHeaders: [Range, Content-Type]
            ExposedHeaders: [Content-Disposition, Content-Range]

  BucketPolicy:
    Type: AWS::S3::BucketPolicy
    Condition: MakesBucket
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      Bucket: !Ref Bucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Deny
            Principal: "*"
            Action: "s3:*"
            Resource: [!GetAtt Bucket.Arn, !Sub "${Bucket.Arn}/*"]
            Condition: {Bool: {"aws:SecureTransport": "false"}}

  # Apps' tokens are encrypted with it, and webhooks' secrets come from it, so it is kept for as long as the table.
  VaultKeySecret:
    Type: AWS::SecretsManager::Secret
    Condition: MakesVaultKey
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      GenerateSecretString: {PasswordLength: 64, ExcludePunctuation: true}

  # The three as they are in use, made here or adopted. A template has no variables but these.
  TableArn:
    Type: AWS::SSM::Parameter
    Properties:
      Type: String
      Value: !If [MakesTable, !GetAtt Table.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTable}"]

  BucketArn:
    Type: AWS::SSM::Parameter
    Properties:
      Type: String
      Value: !If [MakesBucket, !GetAtt Bucket.Arn, !Sub "arn:${AWS::Partition}:s3:::${ExistingBucket}"]

  VaultKeyArn:
    Type: AWS::SSM::Parameter
    Properties:
      Type: String
      Value: !If [MakesVaultKey, !Ref VaultKeySecret, !Ref ExistingVaultKeySecret]

  # Roles are written out because the one that SAM makes for a queue's reader may receive from and
  # delete in every queue of the account. These policies are what the roles share. They name the
  # partitions that they reach, so no worker can read an API key and no function can make one.

  CommonPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
            Resource: [!GetAtt Logs.Arn]
          # It opens only the secrets that a role may read.
          - !If
            - HasKmsKey
            - Effect: Allow
              Action: ["kms:Decrypt"]
              Resource: [!Ref SecretsKmsKey]
              Condition: {StringLike: {"kms:ViaService": "secretsmanager.*"}}
            - !Ref AWS::NoValue

  # A large entry of a run's log is kept in the bucket, so reading and appending both reach it.
  ReadRunsPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: ["dynamodb:GetItem", "dynamodb:Query"]
            Resource: [!GetAtt TableArn.Value]
            Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["chat_*"]}}
          - Effect: Allow
            Action: ["s3:GetObject"]
            Resource: [!Sub "${BucketArn.Value}/*"]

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
            Resource: [!GetAtt TableArn.Value]
            Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["chat_*", "owner#*"]}}
          - Effect: Allow
            Action: ["s3:PutObject"]
            Resource: [!Sub "${BucketArn.Value}/*"]

  UseAppsPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: ["dynamodb:GetItem", "dynamodb:PutItem"]
            Resource: [!GetAtt TableArn.Value]
            Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["apps#*"]}}
          - Effect: Allow
            Action: ["secretsmanager:GetSecretValue"]
            Resource: [!GetAtt VaultKeyArn.Value]
          - !If
            - HasAppsKey
            - Effect: Allow
              Action: ["secretsmanager:GetSecretValue"]
              Resource: [!Ref AppsKeySecret]
            - !Ref AWS::NoValue

  # ---- HTTP

  Gateway:
    Type: AWS::Serverless::Api
    Properties:
      StageName: live
      # Without a version SAM also deploys a stage named Stage.
      OpenApiVersion: 3.0.1
      # Or a workbook would reach the function as broken text.
      BinaryMediaTypes: [multipart~1form-data]
      MinimumCompressionSize: 256
      # An edge-optimized endpoint would cut a stream after 30 idle seconds.
      EndpointConfiguration: {Type: REGIONAL}
      # A request that is throttled is not billed.
      MethodSettings:
        - {ResourcePath: "/*", HttpMethod: "*", ThrottlingRateLimit: !Ref RequestsPerSecond, ThrottlingBurstLimit: !Ref RequestBurst}
      # The functions answer CORS themselves. These replies hold no data, so any page may read them.
      GatewayResponses:
        DEFAULT_4XX:
          ResponseParameters:
            Headers: {Access-Control-Allow-Origin: "'*'"}
          ResponseTemplates:
            application/json: '{"error": {"code": "invalid_request", "message": $context.error.messageString, "user_message": "The request could not be understood."}}'
        # Despite its name, this is the gateway's answer to an unknown route.
        MISSING_AUTHENTICATION_TOKEN:
          StatusCode: 404
          ResponseParameters:
            Headers: {Access-Control-Allow-Origin: "'*'"}
          ResponseTemplates:
            application/json: '{"error": {"code": "not_found", "message": "There is no such route.", "user_message": "This could not be found, and may have been deleted."}}'
        REQUEST_TOO_LARGE:
          StatusCode: 413
          ResponseParameters:
            Headers: {Access-Control-Allow-Origin: "'*'"}
          ResponseTemplates:
            application/json: '{"error": {"code": "too_large", "message": "The request is too large.", "user_message": "The content is too large."}}'
        THROTTLED:
          StatusCode: 429
          ResponseParameters:
            Headers:
              Retry-After: "'1'"
              Access-Control-Allow-Origin: "'*'"
              Access-Control-Expose-Headers: "'Retry-After'"
          ResponseTemplates:
            application/json: '{"error": {"code": "rate_limited", "message": "The server is busy. Try again.", "user_message": "There are too many requests just now, so please try again shortly."}}'
        DEFAULT_5XX:
          StatusCode: 503
          ResponseParameters:
            Headers:
              Retry-After: "'1'"
              Access-Control-Allow-Origin: "'*'"
              Access-Control-Expose-Headers: "'Retry-After'"
          ResponseTemplates:
            application/json: '{"error": {"code": "unavailable", "message": "The server could not do this just now. Try again.", "user_message": "The service is unavailable just now, so please try again shortly."}}'

  ApiFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: target/lambda/api/
      Role: !GetAtt ApiRole.Arn
      Timeout: 29
      MemorySize: 512
      # A reservation is also a ceiling: polls and streams cannot take the workers' share.
      ReservedConcurrentExecutions: !If [LimitsApi, !Ref ApiConcurrency, !Ref AWS::NoValue]
      Environment:
        Variables:
          AWS_LAMBDA_HTTP_IGNORE_STAGE_IN_PATH: "true"
          MORATUS_OIDC_ISSUER: !Ref OidcIssuer
          MORATUS_OIDC_AUDIENCE: !Ref OidcAudience
          MORATUS_OIDC_CLIENT_ID: !Ref OidcClientId
          MORATUS_CORS_ORIGINS: !Ref CorsOrigins
          MORATUS_QUEUE_TURN: !Ref TurnQueue
          MORATUS_QUEUE_VALIDATE: !Ref ValidateQueue
          MORATUS_QUEUE_BATCH: !Ref BatchQueue
          MORATUS_MODELS: !Ref Models
          MORATUS_OPERATOR: !Ref Operator
          MORATUS_MAX_STEPS: !Ref MaxSteps
          MORATUS_MAX_TOOL_CALLS: !Ref MaxToolCalls
          MORATUS_MAX_TOKENS: !Ref MaxTokens
          MORATUS_MAX_SECONDS: !Ref MaxSeconds
          MORATUS_MAX_ACTIVE_RUNS: !Ref MaxActiveRuns
          MORATUS_USER_MAX_ACTIVE_RUNS: !Ref UserMaxActiveRuns
          MORATUS_MAX_WRITES_PER_MINUTE: !Ref MaxWritesPerMinute
          MORATUS_IMAGE: !Ref Image
          MORATUS_MAX_IMAGES_PER_DAY: !Ref MaxImagesPerDay
          MORATUS_USER_MAX_IMAGES_PER_DAY: !Ref UserMaxImagesPerDay
          MORATUS_TOTAL_IMAGES_PER_DAY: !Ref TotalImagesPerDay
          MORATUS_VIDEO: !Ref Video
          MORATUS_MAX_VIDEOS_PER_DAY: !Ref MaxVideosPerDay
          MORATUS_USER_MAX_VIDEOS_PER_DAY: !Ref UserMaxVideosPerDay
          MORATUS_TOTAL_VIDEOS_PER_DAY: !Ref TotalVideosPerDay
          MORATUS_MUSIC: !Ref Music
          MORATUS_MAX_MUSIC_PER_DAY: !Ref MaxMusicPerDay
          MORATUS_USER_MAX_MUSIC_PER_DAY: !Ref UserMaxMusicPerDay
          MORATUS_TOTAL_MUSIC_PER_DAY: !Ref TotalMusicPerDay
          MORATUS_APPS: !Ref Apps
          MORATUS_APPS_KEY_SECRET: !Ref AppsKeySecret
          MORATUS_VAULT_KEY_SECRET: !GetAtt VaultKeyArn.Value
          MORATUS_SERVICE_ALLOW: !Ref ServiceAllow
          MORATUS_MAX_ACTIVE_BATCHES: !Ref MaxActiveBatches
          MORATUS_MAX_BATCH_CONCURRENCY: !Ref MaxBatchConcurrency
          MORATUS_MAX_BATCH_TOKENS: !Ref MaxBatchTokens
          MORATUS_MAX_UPLOAD_MB: !Ref MaxUploadMb
          MORATUS_USER_MAX_UPLOAD_MB: !Ref UserMaxUploadMb
          MORATUS_EVENT_BUS: !Ref EventBus
      Events:
        # The stream's route makes a resource of each of its prefixes. Each has routes of its own
        # here, so that nothing depends on the gateway falling back to a greedy path further up.
        Root: {Type: Api, Properties: {RestApiId: !Ref Gateway, Method: ANY, Path: "/"}}
        UnderRoot: {Type: Api, Properties: {RestApiId: !Ref Gateway, Method: ANY, Path: "/{proxy+}"}}
        V1: {Type: Api, Properties: {RestApiId: !Ref Gateway, Method: ANY, Path: "/v1"}}
        UnderV1: {Type: Api, Properties: {RestApiId: !Ref Gateway, Method: ANY, Path: "/v1/{proxy+}"}}
        Runs: {Type: Api, Properties: {RestApiId: !Ref Gateway, Method: ANY, Path: "/v1/runs"}}
        Run: {Type: Api, Properties: {RestApiId: !Ref Gateway, Method: ANY, Path: "/v1/runs/{id}"}}
        UnderRun: {Type: Api, Properties: {RestApiId: !Ref Gateway, Method: ANY, Path: "/v1/runs/{id}/{proxy+}"}}
        # A preflight has no body, and Lambda is reported never to end such a reply if it is streamed.
        Preflight: {Type: Api, Properties: {RestApiId: !Ref Gateway, Method: OPTIONS, Path: "/v1/runs/{id}/stream"}}
        OpenaiPreflight: {Type: Api, Properties: {RestApiId: !Ref Gateway, Method: ANY, Path: "/openai/v1/{proxy+}"}}

  ApiRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: {Version: "2012-10-17", Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]}
      PermissionsBoundary: !If [HasBoundary, !Ref PermissionsBoundary, !Ref AWS::NoValue]
      ManagedPolicyArns:
        - !Ref CommonPolicy
        - !Ref ReadRunsPolicy
        - !Ref WriteRunsPolicy
        - !Ref UseAppsPolicy
      Policies:
        - PolicyName: api
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["sqs:SendMessage"]
                Resource:
                  - !GetAtt TurnQueue.Arn
                  - !GetAtt ValidateQueue.Arn
                  - !GetAtt BatchQueue.Arn
              - Effect: Allow
                Action: ["dynamodb:Query"]
                Resource: [!Sub "${TableArn.Value}/index/listing"]
              - Effect: Allow
                Action: ["dynamodb:GetItem"]
                Resource: [!GetAtt TableArn.Value]
                Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["key#*", "owner#*"]}}
              - Effect: Allow
                Action: ["dynamodb:Query"]
                Resource: [!GetAtt TableArn.Value]
                Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["owner#*"]}}
              - Effect: Allow
                Action: ["dynamodb:Query", "dynamodb:DeleteItem"]
                Resource: [!GetAtt TableArn.Value]
                Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["apps#*"]}}
              - Effect: Allow
                Action: ["dynamodb:GetItem", "dynamodb:PutItem", "dynamodb:Query", "dynamodb:DeleteItem"]
                Resource: [!GetAtt TableArn.Value]
                Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["assistants#*", "users#*"]}}
              - Effect: Allow
                Action: ["dynamodb:UpdateItem"]
                Resource: [!GetAtt TableArn.Value]
                Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["users#*"]}}
              - Effect: Allow
                Action: ["dynamodb:GetItem", "dynamodb:PutItem"]
                Resource: [!GetAtt TableArn.Value]
                Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["token#*"]}}
              # For uploads, what a refused start has already stored, and an erased owner's inbox and outbox.
              - Effect: Allow
                Action: ["s3:ListBucket"]
                Resource: [!GetAtt BucketArn.Value]
              - Effect: Allow
                Action: ["s3:DeleteObject"]
                Resource: [!Sub "${BucketArn.Value}/*"]

  StreamFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: target/lambda/stream/
      Role: !GetAtt StreamRole.Arn
      Timeout: 900
      # Billed for as long as a client listens, nearly all of it idle.
      MemorySize: 256
      ReservedConcurrentExecutions: !If [LimitsStreams, !Ref StreamConcurrency, !Ref AWS::NoValue]
      Environment:
        Variables:
          AWS_LAMBDA_HTTP_IGNORE_STAGE_IN_PATH: "true"
          MORATUS_OIDC_ISSUER: !Ref OidcIssuer
          MORATUS_OIDC_AUDIENCE: !Ref OidcAudience
          MORATUS_OIDC_CLIENT_ID: !Ref OidcClientId
          MORATUS_CORS_ORIGINS: !Ref CorsOrigins
          MORATUS_STREAM_SECONDS: !Ref StreamSeconds
          MORATUS_MAX_STREAMS: !Ref MaxStreams
          MORATUS_USER_MAX_STREAMS: !Ref UserMaxStreams
      Events:
        Stream:
          Type: Api
          Properties:
            RestApiId: !Ref Gateway
            Method: GET
            Path: /v1/runs/{id}/stream
            # SAM knows only this spelling: given CloudFormation's STREAM, it silently buffers.
            ResponseTransferMode: RESPONSE_STREAM
            TimeoutInMillis: 900000

  StreamRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: {Version: "2012-10-17", Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]}
      PermissionsBoundary: !If [HasBoundary, !Ref PermissionsBoundary, !Ref AWS::NoValue]
      ManagedPolicyArns: [!Ref CommonPolicy, !Ref ReadRunsPolicy]
      Policies:
        - PolicyName: stream
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["dynamodb:GetItem"]
                Resource: [!GetAtt TableArn.Value]
                Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["key#*", "token#*", "users#*"]}}
              - Effect: Allow
                Action: ["dynamodb:PutItem", "dynamodb:Query"]
                Resource: [!GetAtt TableArn.Value]
                Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["streams#*"]}}

  OpenaiFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: target/lambda/openai/
      Role: !GetAtt OpenaiRole.Arn
      Timeout: 900
      MemorySize: 512
      ReservedConcurrentExecutions: !If [LimitsOpenai, !Ref OpenaiConcurrency, !Ref AWS::NoValue]
      Environment:
        Variables:
          AWS_LAMBDA_HTTP_IGNORE_STAGE_IN_PATH: "true"
          MORATUS_OIDC_ISSUER: !Ref OidcIssuer
          MORATUS_OIDC_AUDIENCE: !Ref OidcAudience
          MORATUS_OIDC_CLIENT_ID: !Ref OidcClientId
          MORATUS_CORS_ORIGINS: !Ref CorsOrigins
          MORATUS_QUEUE_TURN: !Ref TurnQueue
          MORATUS_QUEUE_VALIDATE: !Ref ValidateQueue
          MORATUS_MODELS: !Ref Models
          MORATUS_OPERATOR: !Ref Operator
          MORATUS_MAX_STEPS: !Ref MaxSteps
          MORATUS_MAX_TOOL_CALLS: !Ref MaxToolCalls
          MORATUS_MAX_TOKENS: !Ref MaxTokens
          MORATUS_MAX_SECONDS: !Ref MaxSeconds
          MORATUS_MAX_ACTIVE_RUNS: !Ref MaxActiveRuns
          MORATUS_USER_MAX_ACTIVE_RUNS: !Ref UserMaxActiveRuns
          MORATUS_MAX_WRITES_PER_MINUTE: !Ref MaxWritesPerMinute
          MORATUS_IMAGE: !Ref Image
          MORATUS_MAX_IMAGES_PER_DAY: !Ref MaxImagesPerDay
          MORATUS_USER_MAX_IMAGES_PER_DAY: !Ref UserMaxImagesPerDay
          MORATUS_TOTAL_IMAGES_PER_DAY: !Ref TotalImagesPerDay
          MORATUS_VIDEO: !Ref Video
          MORATUS_MAX_VIDEOS_PER_DAY: !Ref MaxVideosPerDay
          MORATUS_USER_MAX_VIDEOS_PER_DAY: !Ref UserMaxVideosPerDay
          MORATUS_TOTAL_VIDEOS_PER_DAY: !Ref TotalVideosPerDay
          MORATUS_MUSIC: !Ref Music
          MORATUS_MAX_MUSIC_PER_DAY: !Ref MaxMusicPerDay
          MORATUS_USER_MAX_MUSIC_PER_DAY: !Ref UserMaxMusicPerDay
          MORATUS_TOTAL_MUSIC_PER_DAY: !Ref TotalMusicPerDay
          MORATUS_APPS: !Ref Apps
          MORATUS_APPS_KEY_SECRET: !Ref AppsKeySecret
          MORATUS_VAULT_KEY_SECRET: !GetAtt VaultKeyArn.Value
          MORATUS_SERVICE_ALLOW: !Ref ServiceAllow
          MORATUS_MAX_ACTIVE_BATCHES: !Ref MaxActiveBatches
          MORATUS_MAX_BATCH_CONCURRENCY: !Ref MaxBatchConcurrency
          MORATUS_MAX_BATCH_TOKENS: !Ref MaxBatchTokens
          MORATUS_MAX_UPLOAD_MB: !Ref MaxUploadMb
          MORATUS_USER_MAX_UPLOAD_MB: !Ref UserMaxUploadMb
          MORATUS_EVENT_BUS: !Ref EventBus
          MORATUS_MAX_STREAMS: !Ref MaxStreams
          MORATUS_USER_MAX_STREAMS: !Ref UserMaxStreams
          MORATUS_WEB_ALLOW: !Ref WebAllow
          MORATUS_CONTACT: !Ref Contact
      Events:
        # A reply that is not a stream is sent as one too, since it may take minutes.
        Get: {Type: Api, Properties: {RestApiId: !Ref Gateway, Method: GET, Path: "/openai/v1/{proxy+}", ResponseTransferMode: RESPONSE_STREAM, TimeoutInMillis: 900000}}
        Post: {Type: Api, Properties: {RestApiId: !Ref Gateway, Method: POST, Path: "/openai/v1/{proxy+}", ResponseTransferMode: RESPONSE_STREAM, TimeoutInMillis: 900000}}
        Delete: {Type: Api, Properties: {RestApiId: !Ref Gateway, Method: DELETE, Path: "/openai/v1/{proxy+}", ResponseTransferMode: RESPONSE_STREAM, TimeoutInMillis: 900000}}

  OpenaiRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: {Version: "2012-10-17", Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]}
      PermissionsBoundary: !If [HasBoundary, !Ref PermissionsBoundary, !Ref AWS::NoValue]
      ManagedPolicyArns: [!Ref CommonPolicy, !Ref ReadRunsPolicy, !Ref WriteRunsPolicy, !Ref UseAppsPolicy]
      Policies:
        - PolicyName: openai
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["sqs:SendMessage"]
                Resource: [!GetAtt TurnQueue.Arn, !GetAtt ValidateQueue.Arn]
              - Effect: Allow
                Action: ["dynamodb:Query"]
                Resource: [!Sub "${TableArn.Value}/index/listing"]
              - Effect: Allow
                Action: ["dynamodb:GetItem"]
                Resource: [!GetAtt TableArn.Value]
                Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["key#*", "token#*", "users#*", "owner#*", "assistants#*"]}}
              - Effect: Allow
                Action: ["dynamodb:Query"]
                Resource: [!GetAtt TableArn.Value]
                Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["owner#*", "apps#*", "assistants#*", "streams#*"]}}
              - Effect: Allow
                Action: ["dynamodb:PutItem"]
                Resource: [!GetAtt TableArn.Value]
                Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["users#*", "streams#*"]}}
              # For uploads, and what a refused start has already stored.
              - Effect: Allow
                Action: ["s3:ListBucket"]
                Resource: [!GetAtt BucketArn.Value]
              - Effect: Allow
                Action: ["s3:DeleteObject"]
                Resource: [!Sub "${BucketArn.Value}/*"]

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
          MORATUS_QUEUE_BATCH: !Ref BatchQueue
          MORATUS_QUEUE_NOTIFY: !Ref NotifyQueue
          MORATUS_MODEL: !Ref Model
          MORATUS_MODEL_URL: !Ref ModelUrl
          MORATUS_MODEL_KEY_SECRET: !Ref ModelKeySecret
          MORATUS_MODEL_CONTEXT: !Ref ModelContext
          MORATUS_MODEL_VISION: !Ref ModelVision
          MORATUS_MODEL_OPTIONS: !Ref ModelOptions
          MORATUS_MODELS: !Ref Models
          MORATUS_MODELS_KEY_SECRET: !Ref ModelsKeySecret
      Events:
        Work:
          Type: SQS
          Properties:
            Queue: !GetAtt TurnQueue.Arn
            BatchSize: 1
            ScalingConfig: {MaximumConcurrency: !Ref TurnConcurrency}
            FunctionResponseTypes: [ReportBatchItemFailures]

  TurnRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: {Version: "2012-10-17", Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]}
      PermissionsBoundary: !If [HasBoundary, !Ref PermissionsBoundary, !Ref AWS::NoValue]
      ManagedPolicyArns: [!Ref CommonPolicy, !Ref ReadRunsPolicy, !Ref WriteRunsPolicy]
      Policies:
        - PolicyName: turn
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes",
                  "sqs:ChangeMessageVisibility"]
                Resource: [!GetAtt TurnQueue.Arn]
              - Effect: Allow
                Action: ["sqs:SendMessage"]
                Resource:
                  - !GetAtt TurnQueue.Arn
                  - !GetAtt ValidateQueue.Arn
                  - !GetAtt BatchQueue.Arn
                  - !GetAtt NotifyQueue.Arn
              - Effect: Allow
                Action: ["dynamodb:Query"]
                Resource: [!GetAtt TableArn.Value]
                Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["owner#*"]}}
              # An inference profile sends a request on to the model in another Region.
              - !If
                - MayUseBedrock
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
              - !If
                - HasModelsKey
                - Effect: Allow
                  Action: ["secretsmanager:GetSecretValue"]
                  Resource: [!Ref ModelsKeySecret]
                - !Ref AWS::NoValue

  TurnQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 900
      SqsManagedSseEnabled: true
      RedrivePolicy: {deadLetterTargetArn: !GetAtt DeadLetters.Arn, maxReceiveCount: 10}

  ValidateFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: target/lambda/validate/
      Role: !GetAtt ValidateRole.Arn
      # No longer than the default lease, so its messages need not be shortened to one.
      Timeout: 30
      MemorySize: 512
      RecursiveLoop: Allow
      Environment:
        Variables:
          MORATUS_QUEUE_TURN: !Ref TurnQueue
          MORATUS_QUEUE_VALIDATE: !Ref ValidateQueue
          MORATUS_QUEUE_WEB_SEARCH: !Ref WebSearchQueue
          MORATUS_QUEUE_READ_WEBPAGE: !Ref ReadWebpageQueue
          MORATUS_QUEUE_CALCULATE: !Ref CalculateQueue
          MORATUS_QUEUE_DOCUMENT: !Ref DocumentQueue
          MORATUS_QUEUE_IMAGE: !Ref ImageQueue
          MORATUS_QUEUE_VIDEO: !Ref VideoQueue
          MORATUS_QUEUE_MUSIC: !Ref MusicQueue
          MORATUS_QUEUE_CONNECTED_APP: !Ref ConnectedAppQueue
          MORATUS_WEB_ALLOW: !Ref WebAllow
          MORATUS_WEB_ANY_URL: !Ref WebAnyUrl
      Events:
        Work:
          Type: SQS
          Properties:
            Queue: !GetAtt ValidateQueue.Arn
            BatchSize: 1
            ScalingConfig: {MaximumConcurrency: !Ref ToolConcurrency}
            FunctionResponseTypes: [ReportBatchItemFailures]

  ValidateRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: {Version: "2012-10-17", Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]}
      PermissionsBoundary: !If [HasBoundary, !Ref PermissionsBoundary, !Ref AWS::NoValue]
      ManagedPolicyArns: [!Ref CommonPolicy, !Ref ReadRunsPolicy, !Ref WriteRunsPolicy]
      Policies:
        - PolicyName: validate
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes",
                  "sqs:ChangeMessageVisibility"]
                Resource: [!GetAtt ValidateQueue.Arn]
              # No other role may start an executor. An executor's own sends only retry its work.
              - Effect: Allow
                Action: ["sqs:SendMessage"]
                Resource:
                  - !GetAtt TurnQueue.Arn
                  - !GetAtt ValidateQueue.Arn
                  - !GetAtt WebSearchQueue.Arn
                  - !GetAtt ReadWebpageQueue.Arn
                  - !GetAtt CalculateQueue.Arn
                  - !GetAtt DocumentQueue.Arn
                  - !GetAtt ImageQueue.Arn
                  - !GetAtt VideoQueue.Arn
                  - !GetAtt MusicQueue.Arn
                  - !GetAtt ConnectedAppQueue.Arn

  ValidateQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 30
      SqsManagedSseEnabled: true
      RedrivePolicy: {deadLetterTargetArn: !GetAtt DeadLetters.Arn, maxReceiveCount: 10}

  WebSearchFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: target/lambda/web-search/
      Role: !GetAtt WebSearchRole.Arn
      # No longer than a lease, so that a worker need not shorten its message's visibility.
      Timeout: 30
      MemorySize: 256
      RecursiveLoop: Allow
      Environment:
        Variables:
          MORATUS_QUEUE_TURN: !Ref TurnQueue
          MORATUS_QUEUE_WEB_SEARCH: !Ref WebSearchQueue
          MORATUS_SEARCH: !Ref Search
          MORATUS_SEARCH_URL: !Ref SearchUrl
          MORATUS_CONTACT: !Ref Contact
          MORATUS_SEARCH_KEY_SECRET: !Ref SearchKeySecret
      Events:
        Work:
          Type: SQS
          Properties:
            Queue: !GetAtt WebSearchQueue.Arn
            BatchSize: 1
            ScalingConfig: {MaximumConcurrency: !Ref ToolConcurrency}
            FunctionResponseTypes: [ReportBatchItemFailures]

  WebSearchRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: {Version: "2012-10-17", Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]}
      PermissionsBoundary: !If [HasBoundary, !Ref PermissionsBoundary, !Ref AWS::NoValue]
      ManagedPolicyArns: [!Ref CommonPolicy, !Ref ReadRunsPolicy, !Ref WriteRunsPolicy]
      Policies:
        - PolicyName: web-search
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes",
                  "sqs:ChangeMessageVisibility"]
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
      VisibilityTimeout: 30
      SqsManagedSseEnabled: true
      RedrivePolicy: {deadLetterTargetArn: !GetAtt DeadLetters.Arn, maxReceiveCount: 10}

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
          MORATUS_CONTACT: !Ref Contact
      Events:
        Work:
          Type: SQS
          Properties:
            Queue: !GetAtt ReadWebpageQueue.Arn
            BatchSize: 1
            ScalingConfig: {MaximumConcurrency: !Ref ToolConcurrency}
            FunctionResponseTypes: [ReportBatchItemFailures]

  ReadWebpageRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: {Version: "2012-10-17", Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]}
      PermissionsBoundary: !If [HasBoundary, !Ref PermissionsBoundary, !Ref AWS::NoValue]
      ManagedPolicyArns: [!Ref CommonPolicy, !Ref ReadRunsPolicy, !Ref WriteRunsPolicy]
      Policies:
        - PolicyName: read-webpage
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes",
                  "sqs:ChangeMessageVisibility"]
                Resource: [!GetAtt ReadWebpageQueue.Arn]
              - Effect: Allow
                Action: ["sqs:SendMessage"]
                Resource: [!GetAtt TurnQueue.Arn, !GetAtt ReadWebpageQueue.Arn]

  ReadWebpageQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 120
      SqsManagedSseEnabled: true
      RedrivePolicy: {deadLetterTargetArn: !GetAtt DeadLetters.Arn, maxReceiveCount: 10}

  CalculateFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: target/lambda/calculate/
      Role: !GetAtt CalculateRole.Arn
      Timeout: 60
      # A whole core, and room for a long table beside the process that queries it.
      MemorySize: 1769
      RecursiveLoop: Allow
      Environment:
        Variables:
          MORATUS_QUEUE_TURN: !Ref TurnQueue
          MORATUS_QUEUE_CALCULATE: !Ref CalculateQueue
      Events:
        Work:
          Type: SQS
          Properties:
            Queue: !GetAtt CalculateQueue.Arn
            BatchSize: 1
            ScalingConfig: {MaximumConcurrency: !Ref ToolConcurrency}
            FunctionResponseTypes: [ReportBatchItemFailures]

  CalculateRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: {Version: "2012-10-17", Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]}
      PermissionsBoundary: !If [HasBoundary, !Ref PermissionsBoundary, !Ref AWS::NoValue]
      ManagedPolicyArns: [!Ref CommonPolicy, !Ref ReadRunsPolicy, !Ref WriteRunsPolicy]
      Policies:
        - PolicyName: calculate
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes",
                  "sqs:ChangeMessageVisibility"]
                Resource: [!GetAtt CalculateQueue.Arn]
              - Effect: Allow
                Action: ["sqs:SendMessage"]
                Resource: [!GetAtt TurnQueue.Arn, !GetAtt CalculateQueue.Arn]

  CalculateQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 60
      SqsManagedSseEnabled: true
      RedrivePolicy: {deadLetterTargetArn: !GetAtt DeadLetters.Arn, maxReceiveCount: 10}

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
            ScalingConfig: {MaximumConcurrency: !Ref ToolConcurrency}
            FunctionResponseTypes: [ReportBatchItemFailures]

  DocumentRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: {Version: "2012-10-17", Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]}
      PermissionsBoundary: !If [HasBoundary, !Ref PermissionsBoundary, !Ref AWS::NoValue]
      ManagedPolicyArns: [!Ref CommonPolicy, !Ref ReadRunsPolicy, !Ref WriteRunsPolicy]
      Policies:
        - PolicyName: document
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes",
                  "sqs:ChangeMessageVisibility"]
                Resource: [!GetAtt DocumentQueue.Arn]
              - Effect: Allow
                Action: ["sqs:SendMessage"]
                Resource: [!GetAtt TurnQueue.Arn, !GetAtt DocumentQueue.Arn]

  DocumentQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 300
      SqsManagedSseEnabled: true
      RedrivePolicy: {deadLetterTargetArn: !GetAtt DeadLetters.Arn, maxReceiveCount: 10}

  # An engine's function submits a job, looks at it or saves it. Between those, no function runs.

  ImageFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: target/lambda/image/
      Role: !GetAtt ImageRole.Arn
      Timeout: 300
      MemorySize: 512
      RecursiveLoop: Allow
      Environment:
        Variables:
          MORATUS_QUEUE_TURN: !Ref TurnQueue
          MORATUS_QUEUE_IMAGE: !Ref ImageQueue
          MORATUS_IMAGE: !Ref Image
          MORATUS_IMAGE_URL: !Ref ImageUrl
          MORATUS_IMAGE_KEY_SECRET: !Ref ImageKeySecret
          MORATUS_IMAGE_OPTIONS: !Ref ImageOptions
          MORATUS_MAX_IMAGES_PER_DAY: !Ref MaxImagesPerDay
          MORATUS_USER_MAX_IMAGES_PER_DAY: !Ref UserMaxImagesPerDay
          MORATUS_TOTAL_IMAGES_PER_DAY: !Ref TotalImagesPerDay
          MORATUS_MEDIA_SECONDS: !Ref MediaSeconds
          MORATUS_SERVICE_ALLOW: !Ref ServiceAllow
      Events:
        Work:
          Type: SQS
          Properties:
            Queue: !GetAtt ImageQueue.Arn
            BatchSize: 1
            ScalingConfig: {MaximumConcurrency: !Ref MediaConcurrency}
            FunctionResponseTypes: [ReportBatchItemFailures]

  ImageRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: {Version: "2012-10-17", Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]}
      PermissionsBoundary: !If [HasBoundary, !Ref PermissionsBoundary, !Ref AWS::NoValue]
      ManagedPolicyArns: [!Ref CommonPolicy, !Ref ReadRunsPolicy, !Ref WriteRunsPolicy]
      Policies:
        - PolicyName: image
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes",
                  "sqs:ChangeMessageVisibility"]
                Resource: [!GetAtt ImageQueue.Arn]
              - Effect: Allow
                Action: ["sqs:SendMessage"]
                Resource: [!GetAtt TurnQueue.Arn, !GetAtt ImageQueue.Arn]
              - Effect: Allow
                Action: ["s3:AbortMultipartUpload"]
                Resource: [!Sub "${BucketArn.Value}/*"]
              - !If
                - HasImageKey
                - Effect: Allow
                  Action: ["secretsmanager:GetSecretValue"]
                  Resource: [!Ref ImageKeySecret]
                - !Ref AWS::NoValue

  ImageQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 300
      SqsManagedSseEnabled: true
      RedrivePolicy: {deadLetterTargetArn: !GetAtt DeadLetters.Arn, maxReceiveCount: 10}

  VideoFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: target/lambda/video/
      Role: !GetAtt VideoRole.Arn
      Timeout: 600
      MemorySize: 512
      RecursiveLoop: Allow
      Environment:
        Variables:
          MORATUS_QUEUE_TURN: !Ref TurnQueue
          MORATUS_QUEUE_VIDEO: !Ref VideoQueue
          MORATUS_VIDEO: !Ref Video
          MORATUS_VIDEO_URL: !Ref VideoUrl
          MORATUS_VIDEO_KEY_SECRET: !Ref VideoKeySecret
          MORATUS_VIDEO_OPTIONS: !Ref VideoOptions
          MORATUS_MAX_VIDEOS_PER_DAY: !Ref MaxVideosPerDay
          MORATUS_USER_MAX_VIDEOS_PER_DAY: !Ref UserMaxVideosPerDay
          MORATUS_TOTAL_VIDEOS_PER_DAY: !Ref TotalVideosPerDay
          MORATUS_MEDIA_SECONDS: !Ref MediaSeconds
          MORATUS_SERVICE_ALLOW: !Ref ServiceAllow
      Events:
        Work:
          Type: SQS
          Properties:
            Queue: !GetAtt VideoQueue.Arn
            BatchSize: 1
            ScalingConfig: {MaximumConcurrency: !Ref MediaConcurrency}
            FunctionResponseTypes: [ReportBatchItemFailures]

  VideoRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: {Version: "2012-10-17", Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]}
      PermissionsBoundary: !If [HasBoundary, !Ref PermissionsBoundary, !Ref AWS::NoValue]
      ManagedPolicyArns: [!Ref CommonPolicy, !Ref ReadRunsPolicy, !Ref WriteRunsPolicy]
      Policies:
        - PolicyName: video
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes",
                  "sqs:ChangeMessageVisibility"]
                Resource: [!GetAtt VideoQueue.Arn]
              - Effect: Allow
                Action: ["sqs:SendMessage"]
                Resource: [!GetAtt TurnQueue.Arn, !GetAtt VideoQueue.Arn]
              - Effect: Allow
                Action: ["s3:AbortMultipartUpload"]
                Resource: [!Sub "${BucketArn.Value}/*"]
              - !If
                - HasVideoKey
                - Effect: Allow
                  Action: ["secretsmanager:GetSecretValue"]
                  Resource: [!Ref VideoKeySecret]
                - !Ref AWS::NoValue

  VideoQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 600
      SqsManagedSseEnabled: true
      RedrivePolicy: {deadLetterTargetArn: !GetAtt DeadLetters.Arn, maxReceiveCount: 10}

  MusicFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: target/lambda/music/
      Role: !GetAtt MusicRole.Arn
      Timeout: 300
      MemorySize: 256
      RecursiveLoop: Allow
      Environment:
        Variables:
          MORATUS_QUEUE_TURN: !Ref TurnQueue
          MORATUS_QUEUE_MUSIC: !Ref MusicQueue
          MORATUS_MUSIC: !Ref Music
          MORATUS_MUSIC_URL: !Ref MusicUrl
          MORATUS_MUSIC_KEY_SECRET: !Ref MusicKeySecret
          MORATUS_MUSIC_OPTIONS: !Ref MusicOptions
          MORATUS_MAX_MUSIC_PER_DAY: !Ref MaxMusicPerDay
          MORATUS_USER_MAX_MUSIC_PER_DAY: !Ref UserMaxMusicPerDay
          MORATUS_TOTAL_MUSIC_PER_DAY: !Ref TotalMusicPerDay
          MORATUS_MEDIA_SECONDS: !Ref MediaSeconds
          MORATUS_SERVICE_ALLOW: !Ref ServiceAllow
      Events:
        Work:
          Type: SQS
          Properties:
            Queue: !GetAtt MusicQueue.Arn
            BatchSize: 1
            ScalingConfig: {MaximumConcurrency: !Ref MediaConcurrency}
            FunctionResponseTypes: [ReportBatchItemFailures]

  MusicRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: {Version: "2012-10-17", Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]}
      PermissionsBoundary: !If [HasBoundary, !Ref PermissionsBoundary, !Ref AWS::NoValue]
      ManagedPolicyArns: [!Ref CommonPolicy, !Ref ReadRunsPolicy, !Ref WriteRunsPolicy]
      Policies:
        - PolicyName: music
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes",
                  "sqs:ChangeMessageVisibility"]
                Resource: [!GetAtt MusicQueue.Arn]
              - Effect: Allow
                Action: ["sqs:SendMessage"]
                Resource: [!GetAtt TurnQueue.Arn, !GetAtt MusicQueue.Arn]
              - Effect: Allow
                Action: ["s3:AbortMultipartUpload"]
                Resource: [!Sub "${BucketArn.Value}/*"]
              - !If
                - HasMusicKey
                - Effect: Allow
                  Action: ["secretsmanager:GetSecretValue"]
                  Resource: [!Ref MusicKeySecret]
                - !Ref AWS::NoValue

  MusicQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 300
      SqsManagedSseEnabled: true
      RedrivePolicy: {deadLetterTargetArn: !GetAtt DeadLetters.Arn, maxReceiveCount: 10}

  ConnectedAppFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: target/lambda/connected-app/
      Role: !GetAtt ConnectedAppRole.Arn
      Timeout: 300
      MemorySize: 512
      RecursiveLoop: Allow
      Environment:
        Variables:
          MORATUS_QUEUE_TURN: !Ref TurnQueue
          MORATUS_QUEUE_CONNECTED_APP: !Ref ConnectedAppQueue
          MORATUS_APPS: !Ref Apps
          MORATUS_APPS_KEY_SECRET: !Ref AppsKeySecret
          MORATUS_VAULT_KEY_SECRET: !GetAtt VaultKeyArn.Value
          MORATUS_SERVICE_ALLOW: !Ref ServiceAllow
      Events:
        Work:
          Type: SQS
          Properties:
            Queue: !GetAtt ConnectedAppQueue.Arn
            BatchSize: 1
            ScalingConfig: {MaximumConcurrency: !Ref ToolConcurrency}
            FunctionResponseTypes: [ReportBatchItemFailures]

  ConnectedAppRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: {Version: "2012-10-17", Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]}
      PermissionsBoundary: !If [HasBoundary, !Ref PermissionsBoundary, !Ref AWS::NoValue]
      ManagedPolicyArns:
        - !Ref CommonPolicy
        - !Ref ReadRunsPolicy
        - !Ref WriteRunsPolicy
        - !Ref UseAppsPolicy
      Policies:
        - PolicyName: connected-app
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes",
                  "sqs:ChangeMessageVisibility"]
                Resource: [!GetAtt ConnectedAppQueue.Arn]
              - Effect: Allow
                Action: ["sqs:SendMessage"]
                Resource: [!GetAtt TurnQueue.Arn, !GetAtt ConnectedAppQueue.Arn]

  ConnectedAppQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 300
      SqsManagedSseEnabled: true
      RedrivePolicy: {deadLetterTargetArn: !GetAtt DeadLetters.Arn, maxReceiveCount: 10}

  # ---- Batches and notices

  BatchFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: target/lambda/batch/
      Role: !GetAtt BatchRole.Arn
      Timeout: 900
      MemorySize: 1024
      # The archive of documents is put together on disk.
      EphemeralStorage: {Size: 5120}
      RecursiveLoop: Allow
      Environment:
        Variables:
          MORATUS_QUEUE_TURN: !Ref TurnQueue
          MORATUS_QUEUE_VALIDATE: !Ref ValidateQueue
          MORATUS_QUEUE_NOTIFY: !Ref NotifyQueue
      Events:
        Work:
          Type: SQS
          Properties:
            Queue: !GetAtt BatchQueue.Arn
            BatchSize: 1
            ScalingConfig: {MaximumConcurrency: 10}
            FunctionResponseTypes: [ReportBatchItemFailures]

  BatchRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: {Version: "2012-10-17", Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]}
      PermissionsBoundary: !If [HasBoundary, !Ref PermissionsBoundary, !Ref AWS::NoValue]
      ManagedPolicyArns: [!Ref CommonPolicy, !Ref ReadRunsPolicy, !Ref WriteRunsPolicy]
      Policies:
        - PolicyName: batch
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes"]
                Resource: [!GetAtt BatchQueue.Arn]
              - Effect: Allow
                Action: ["sqs:SendMessage"]
                Resource: [!GetAtt TurnQueue.Arn, !GetAtt ValidateQueue.Arn, !GetAtt NotifyQueue.Arn]
              - Effect: Allow
                Action: ["dynamodb:Query"]
                Resource: [!GetAtt TableArn.Value]
                Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["owner#*"]}}
              - Effect: Allow
                Action: ["s3:AbortMultipartUpload"]
                Resource: [!Sub "${BucketArn.Value}/*"]

  BatchQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 900
      SqsManagedSseEnabled: true
      RedrivePolicy: {deadLetterTargetArn: !GetAtt DeadLetters.Arn, maxReceiveCount: 10}

  IntakeFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: target/lambda/intake/
      Role: !GetAtt IntakeRole.Arn
      Timeout: 120
      MemorySize: 1024
      RecursiveLoop: Allow
      Environment:
        Variables:
          MORATUS_QUEUE_BATCH: !Ref BatchQueue
          MORATUS_MODELS: !Ref Models
          MORATUS_OPERATOR: !Ref Operator
          MORATUS_MAX_STEPS: !Ref MaxSteps
          MORATUS_MAX_TOOL_CALLS: !Ref MaxToolCalls
          MORATUS_MAX_TOKENS: !Ref MaxTokens
          MORATUS_MAX_SECONDS: !Ref MaxSeconds
          MORATUS_MAX_ACTIVE_RUNS: !Ref MaxActiveRuns
          MORATUS_USER_MAX_ACTIVE_RUNS: !Ref UserMaxActiveRuns
          MORATUS_MAX_WRITES_PER_MINUTE: !Ref MaxWritesPerMinute
          MORATUS_IMAGE: !Ref Image
          MORATUS_MAX_IMAGES_PER_DAY: !Ref MaxImagesPerDay
          MORATUS_USER_MAX_IMAGES_PER_DAY: !Ref UserMaxImagesPerDay
          MORATUS_TOTAL_IMAGES_PER_DAY: !Ref TotalImagesPerDay
          MORATUS_VIDEO: !Ref Video
          MORATUS_MAX_VIDEOS_PER_DAY: !Ref MaxVideosPerDay
          MORATUS_USER_MAX_VIDEOS_PER_DAY: !Ref UserMaxVideosPerDay
          MORATUS_TOTAL_VIDEOS_PER_DAY: !Ref TotalVideosPerDay
          MORATUS_MUSIC: !Ref Music
          MORATUS_MAX_MUSIC_PER_DAY: !Ref MaxMusicPerDay
          MORATUS_USER_MAX_MUSIC_PER_DAY: !Ref UserMaxMusicPerDay
          MORATUS_TOTAL_MUSIC_PER_DAY: !Ref TotalMusicPerDay
          MORATUS_APPS: !Ref Apps
          MORATUS_APPS_KEY_SECRET: !Ref AppsKeySecret
          MORATUS_VAULT_KEY_SECRET: !GetAtt VaultKeyArn.Value
          MORATUS_SERVICE_ALLOW: !Ref ServiceAllow
          MORATUS_MAX_ACTIVE_BATCHES: !Ref MaxActiveBatches
          MORATUS_MAX_BATCH_CONCURRENCY: !Ref MaxBatchConcurrency
          MORATUS_MAX_BATCH_TOKENS: !Ref MaxBatchTokens
          MORATUS_MAX_UPLOAD_MB: !Ref MaxUploadMb
          MORATUS_USER_MAX_UPLOAD_MB: !Ref UserMaxUploadMb
          MORATUS_EVENT_BUS: !Ref EventBus
          MORATUS_EVENT_OWNERS: !Ref EventOwners
      Events:
        Work:
          Type: SQS
          Properties:
            Queue: !GetAtt IntakeQueue.Arn
            BatchSize: 1
            ScalingConfig: {MaximumConcurrency: 2}
            FunctionResponseTypes: [ReportBatchItemFailures]

  IntakeRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: {Version: "2012-10-17", Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]}
      PermissionsBoundary: !If [HasBoundary, !Ref PermissionsBoundary, !Ref AWS::NoValue]
      ManagedPolicyArns: [!Ref CommonPolicy, !Ref UseAppsPolicy]
      Policies:
        - PolicyName: intake
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes"]
                Resource: [!GetAtt IntakeQueue.Arn]
              - Effect: Allow
                Action: ["sqs:SendMessage"]
                Resource: [!GetAtt BatchQueue.Arn]
              - Effect: Allow
                Action: ["dynamodb:GetItem", "dynamodb:PutItem"]
                Resource: [!GetAtt TableArn.Value]
                Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["chat_*", "owner#*"]}}
              - Effect: Allow
                Action: ["dynamodb:UpdateItem"]
                Resource: [!GetAtt TableArn.Value]
                Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["owner#*"]}}
              - Effect: Allow
                Action: ["dynamodb:Query"]
                Resource: [!GetAtt TableArn.Value]
                Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["apps#*"]}}
              - Effect: Allow
                Action: ["dynamodb:GetItem"]
                Resource: [!GetAtt TableArn.Value]
                Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["assistants#*"]}}
              - Effect: Allow
                Action: ["s3:GetObject", "s3:PutObject", "s3:DeleteObject"]
                Resource: [!Sub "${BucketArn.Value}/*"]
              - Effect: Allow
                Action: ["s3:ListBucket"]
                Resource: [!GetAtt BucketArn.Value]

  IntakeQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 120
      SqsManagedSseEnabled: true
      RedrivePolicy: {deadLetterTargetArn: !GetAtt DeadLetters.Arn, maxReceiveCount: 10}

  InboxRule:
    Type: AWS::Events::Rule
    Properties:
      EventPattern:
        source: [aws.s3]
        detail-type: [Object Created]
        detail:
          bucket: {name: [!If [MakesBucket, !Ref Bucket, !Ref ExistingBucket]]}
          object: {key: [{prefix: inbox/}]}
      Targets: [{Id: intake, Arn: !GetAtt IntakeQueue.Arn}]

  RequestRule:
    Type: AWS::Events::Rule
    Condition: TakesEvents
    Properties:
      EventBusName: !Ref EventBus
      EventPattern:
        detail-type: [!Sub "moratus.${AWS::StackName}.batch"]
        detail: {owner: !Split [",", !Ref EventOwners]}
      Targets: [{Id: intake, Arn: !GetAtt IntakeQueue.Arn}]

  IntakeQueuePolicy:
    Type: AWS::SQS::QueuePolicy
    Properties:
      Queues: [!Ref IntakeQueue]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: events.amazonaws.com}
            Action: ["sqs:SendMessage"]
            Resource: [!GetAtt IntakeQueue.Arn]
            Condition:
              ArnEquals:
                "aws:SourceArn":
                  - !GetAtt InboxRule.Arn
                  - !If [TakesEvents, !GetAtt RequestRule.Arn, !Ref AWS::NoValue]

  NotifyFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: target/lambda/notify/
      Role: !GetAtt NotifyRole.Arn
      Timeout: 60
      MemorySize: 256
      RecursiveLoop: Allow
      Environment:
        Variables:
          MORATUS_QUEUE_NOTIFY: !Ref NotifyQueue
          MORATUS_EVENT_BUS: !Ref EventBus
          MORATUS_SERVICE_ALLOW: !Ref ServiceAllow
          MORATUS_VAULT_KEY_SECRET: !GetAtt VaultKeyArn.Value
      Events:
        Work:
          Type: SQS
          Properties:
            Queue: !GetAtt NotifyQueue.Arn
            BatchSize: 1
            ScalingConfig: {MaximumConcurrency: 10}
            FunctionResponseTypes: [ReportBatchItemFailures]

  NotifyRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: {Version: "2012-10-17", Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]}
      PermissionsBoundary: !If [HasBoundary, !Ref PermissionsBoundary, !Ref AWS::NoValue]
      ManagedPolicyArns: [!Ref CommonPolicy]
      Policies:
        - PolicyName: notify
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes"]
                Resource: [!GetAtt NotifyQueue.Arn]
              - Effect: Allow
                Action: ["sqs:SendMessage"]
                Resource: [!GetAtt NotifyQueue.Arn]
              - Effect: Allow
                Action: ["dynamodb:GetItem", "dynamodb:PutItem", "dynamodb:DeleteItem"]
                Resource: [!GetAtt TableArn.Value]
                Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["chat_*"]}}
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: [!GetAtt VaultKeyArn.Value]
              - !If
                - HasEventBus
                - Effect: Allow
                  Action: ["events:PutEvents"]
                  Resource:
                    - !Sub arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:event-bus/${EventBus}
                - !Ref AWS::NoValue

  NotifyQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 60
      SqsManagedSseEnabled: true
      RedrivePolicy: {deadLetterTargetArn: !GetAtt DeadLetters.Arn, maxReceiveCount: 10}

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
          MORATUS_QUEUE_BATCH: !Ref BatchQueue
          MORATUS_QUEUE_INTAKE: !Ref IntakeQueue
          MORATUS_QUEUE_NOTIFY: !Ref NotifyQueue
          MORATUS_RETENTION_DAYS: !Ref RetentionDays
      Events:
        EveryMinute:
          Type: Schedule
          Properties: {Schedule: rate(1 minute)}
        DeadLetters:
          Type: SQS
          Properties:
            Queue: !GetAtt DeadLetters.Arn
            BatchSize: 1
            ScalingConfig: {MaximumConcurrency: 10}
            FunctionResponseTypes: [ReportBatchItemFailures]

  SweepRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: {Version: "2012-10-17", Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]}
      PermissionsBoundary: !If [HasBoundary, !Ref PermissionsBoundary, !Ref AWS::NoValue]
      ManagedPolicyArns: [!Ref CommonPolicy, !Ref ReadRunsPolicy, !Ref WriteRunsPolicy]
      Policies:
        - PolicyName: sweep
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes"]
                Resource: [!GetAtt DeadLetters.Arn]
              - Effect: Allow
                Action: ["sqs:SendMessage"]
                Resource:
                  - !GetAtt TurnQueue.Arn
                  - !GetAtt ValidateQueue.Arn
                  - !GetAtt BatchQueue.Arn
                  - !GetAtt IntakeQueue.Arn
                  - !GetAtt NotifyQueue.Arn
              - Effect: Allow
                Action: ["dynamodb:Query"]
                Resource: [!Sub "${TableArn.Value}/index/due"]
              - Effect: Allow
                Action: ["dynamodb:GetItem"]
                Resource: [!GetAtt TableArn.Value]
                Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["owner#*"]}}
              - Effect: Allow
                Action: ["dynamodb:DeleteItem"]
                Resource: [!GetAtt TableArn.Value]
                Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["chat_*"]}}
              - Effect: Allow
                Action: ["s3:ListBucket"]
                Resource: [!GetAtt BucketArn.Value]
              - Effect: Allow
                Action: ["s3:DeleteObject"]
                Resource: [!Sub "${BucketArn.Value}/*"]

  # Every queue's dead letters. sweep tells them apart by their bodies.
  DeadLetters:
    Type: AWS::SQS::Queue
    Properties: {VisibilityTimeout: 120, MessageRetentionPeriod: 1209600, SqsManagedSseEnabled: true}

  # ---- Logs, alarms and the dashboard

  Logs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: !Ref LogDays

  Alarms:
    Type: AWS::SNS::Topic

  AlarmSubscription:
    Type: AWS::SNS::Subscription
    Condition: HasAlarmEmail
    Properties: {TopicArn: !Ref Alarms, Protocol: email, Endpoint: !Ref AlarmEmail}

  # Counted by sweep, which empties the dead-letter queue before its depth would show.
  DeadLettersAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A message was delivered ten times and never acknowledged.
      Namespace: Moratus
      MetricName: DeadLetters
      Dimensions: [{Name: Stack, Value: !Ref AWS::StackName}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

  SweepAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Sweep keeps failing, so lost work is not resent and dead letters go uncounted.
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: [{Name: FunctionName, Value: !Ref SweepFunction}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 3
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

  # Each run adds a 0 or a 1, so the average is the share that failed.
  FailedRunsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Over 5% of runs failed, in two periods of five minutes in a row.
      Namespace: Moratus
      MetricName: RunsFailed
      Dimensions: [{Name: Stack, Value: !Ref AWS::StackName}]
      Statistic: Average
      Period: 300
      EvaluationPeriods: 2
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0.05
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

  InputTokensAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {Threshold: !Ref AlarmInputTokens, Dimensions: [{Name: Stack, Value: !Ref AWS::StackName}],
      AlarmDescription: "More tokens were spent in an hour than AlarmInputTokens.", Namespace: Moratus,
      MetricName: InputTokens, Statistic: Sum, Period: 3600, EvaluationPeriods: 1,
      ComparisonOperator: GreaterThanThreshold, TreatMissingData: notBreaching, AlarmActions: [!Ref Alarms]}

  OutputTokensAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {Threshold: !Ref AlarmOutputTokens, Dimensions: [{Name: Stack, Value: !Ref AWS::StackName}],
      AlarmDescription: "More tokens were spent in an hour than AlarmOutputTokens.", Namespace: Moratus,
      MetricName: OutputTokens, Statistic: Sum, Period: 3600, EvaluationPeriods: 1,
      ComparisonOperator: GreaterThanThreshold, TreatMissingData: notBreaching, AlarmActions: [!Ref Alarms]}

  ApiErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {Threshold: 0, Dimensions: [{Name: FunctionName, Value: !Ref ApiFunction}],
      AlarmDescription: "The function crashed, or could not start.", Namespace: AWS/Lambda,
      MetricName: Errors, Statistic: Sum, Period: 300, EvaluationPeriods: 1,
      ComparisonOperator: GreaterThanThreshold, TreatMissingData: notBreaching, AlarmActions: [!Ref Alarms]}

  ApiThrottlesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {Threshold: 0, Dimensions: [{Name: FunctionName, Value: !Ref ApiFunction}],
      AlarmDescription: "Requests have been turned away at its ceiling for ten minutes.", Namespace: AWS/Lambda,
      MetricName: Throttles, Statistic: Sum, Period: 300, EvaluationPeriods: 2,
      ComparisonOperator: GreaterThanThreshold, TreatMissingData: notBreaching, AlarmActions: [!Ref Alarms]}

  StreamErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {Threshold: 0, Dimensions: [{Name: FunctionName, Value: !Ref StreamFunction}],
      AlarmDescription: "The function crashed, or could not start.", Namespace: AWS/Lambda,
      MetricName: Errors, Statistic: Sum, Period: 300, EvaluationPeriods: 1,
      ComparisonOperator: GreaterThanThreshold, TreatMissingData: notBreaching, AlarmActions: [!Ref Alarms]}

  StreamThrottlesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {Threshold: 0, Dimensions: [{Name: FunctionName, Value: !Ref StreamFunction}],
      AlarmDescription: "Requests have been turned away at its ceiling for ten minutes.", Namespace: AWS/Lambda,
      MetricName: Throttles, Statistic: Sum, Period: 300, EvaluationPeriods: 2,
      ComparisonOperator: GreaterThanThreshold, TreatMissingData: notBreaching, AlarmActions: [!Ref Alarms]}

  OpenaiErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {Threshold: 0, Dimensions: [{Name: FunctionName, Value: !Ref OpenaiFunction}],
      AlarmDescription: "The function crashed, or could not start.", Namespace: AWS/Lambda,
      MetricName: Errors, Statistic: Sum, Period: 300, EvaluationPeriods: 1,
      ComparisonOperator: GreaterThanThreshold, TreatMissingData: notBreaching, AlarmActions: [!Ref Alarms]}

  OpenaiThrottlesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {Threshold: 0, Dimensions: [{Name: FunctionName, Value: !Ref OpenaiFunction}],
      AlarmDescription: "Requests have been turned away at its ceiling for ten minutes.", Namespace: AWS/Lambda,
      MetricName: Throttles, Statistic: Sum, Period: 300, EvaluationPeriods: 2,
      ComparisonOperator: GreaterThanThreshold, TreatMissingData: notBreaching, AlarmActions: [!Ref Alarms]}

  # SAM names the gateway after the stack.
  GatewayErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {Threshold: 0.05, Dimensions: [{Name: ApiName, Value: !Ref AWS::StackName}],
      AlarmDescription: "Over 5% of requests got a 5xx, in two periods of five minutes in a row.", Namespace: AWS/ApiGateway,
      MetricName: 5XXError, Statistic: Average, Period: 300, EvaluationPeriods: 2,
      ComparisonOperator: GreaterThanThreshold, TreatMissingData: notBreaching, AlarmActions: [!Ref Alarms]}

  # A message also ages while it is worked on, so slower work gets a higher threshold.
  TurnAgeAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {Threshold: 300, Dimensions: [{Name: QueueName, Value: !GetAtt TurnQueue.QueueName}],
      AlarmDescription: "The queue's messages have been waiting too long for five minutes.", Namespace: AWS/SQS,
      MetricName: ApproximateAgeOfOldestMessage, Statistic: Maximum, Period: 60, EvaluationPeriods: 5,
      ComparisonOperator: GreaterThanThreshold, TreatMissingData: notBreaching, AlarmActions: [!Ref Alarms]}

  ValidateAgeAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {Threshold: 60, Dimensions: [{Name: QueueName, Value: !GetAtt ValidateQueue.QueueName}],
      AlarmDescription: "The queue's messages have been waiting too long for five minutes.", Namespace: AWS/SQS,
      MetricName: ApproximateAgeOfOldestMessage, Statistic: Maximum, Period: 60, EvaluationPeriods: 5,
      ComparisonOperator: GreaterThanThreshold, TreatMissingData: notBreaching, AlarmActions: [!Ref Alarms]}

  WebSearchAgeAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {Threshold: 60, Dimensions: [{Name: QueueName, Value: !GetAtt WebSearchQueue.QueueName}],
      AlarmDescription: "The queue's messages have been waiting too long for five minutes.", Namespace: AWS/SQS,
      MetricName: ApproximateAgeOfOldestMessage, Statistic: Maximum, Period: 60, EvaluationPeriods: 5,
      ComparisonOperator: GreaterThanThreshold, TreatMissingData: notBreaching, AlarmActions: [!Ref Alarms]}

  ReadWebpageAgeAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {Threshold: 120, Dimensions: [{Name: QueueName, Value: !GetAtt ReadWebpageQueue.QueueName}],
      AlarmDescription: "The queue's messages have been waiting too long for five minutes.", Namespace: AWS/SQS,
      MetricName: ApproximateAgeOfOldestMessage, Statistic: Maximum, Period: 60, EvaluationPeriods: 5,
      ComparisonOperator: GreaterThanThreshold, TreatMissingData: notBreaching, AlarmActions: [!Ref Alarms]}

  CalculateAgeAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {Threshold: 120, Dimensions: [{Name: QueueName, Value: !GetAtt CalculateQueue.QueueName}],
      AlarmDescription: "The queue's messages have been waiting too long for five minutes.", Namespace: AWS/SQS,
      MetricName: ApproximateAgeOfOldestMessage, Statistic: Maximum, Period: 60, EvaluationPeriods: 5,
      ComparisonOperator: GreaterThanThreshold, TreatMissingData: notBreaching, AlarmActions: [!Ref Alarms]}

  DocumentAgeAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {Threshold: 300, Dimensions: [{Name: QueueName, Value: !GetAtt DocumentQueue.QueueName}],
      AlarmDescription: "The queue's messages have been waiting too long for five minutes.", Namespace: AWS/SQS,
      MetricName: ApproximateAgeOfOldestMessage, Statistic: Maximum, Period: 60, EvaluationPeriods: 5,
      ComparisonOperator: GreaterThanThreshold, TreatMissingData: notBreaching, AlarmActions: [!Ref Alarms]}

  ImageAgeAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {Threshold: 300, Dimensions: [{Name: QueueName, Value: !GetAtt ImageQueue.QueueName}],
      AlarmDescription: "The queue's messages have been waiting too long for five minutes.", Namespace: AWS/SQS,
      MetricName: ApproximateAgeOfOldestMessage, Statistic: Maximum, Period: 60, EvaluationPeriods: 5,
      ComparisonOperator: GreaterThanThreshold, TreatMissingData: notBreaching, AlarmActions: [!Ref Alarms]}

  VideoAgeAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {Threshold: 300, Dimensions: [{Name: QueueName, Value: !GetAtt VideoQueue.QueueName}],
      AlarmDescription: "The queue's messages have been waiting too long for five minutes.", Namespace: AWS/SQS,
      MetricName: ApproximateAgeOfOldestMessage, Statistic: Maximum, Period: 60, EvaluationPeriods: 5,
      ComparisonOperator: GreaterThanThreshold, TreatMissingData: notBreaching, AlarmActions: [!Ref Alarms]}

  MusicAgeAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {Threshold: 300, Dimensions: [{Name: QueueName, Value: !GetAtt MusicQueue.QueueName}],
      AlarmDescription: "The queue's messages have been waiting too long for five minutes.", Namespace: AWS/SQS,
      MetricName: ApproximateAgeOfOldestMessage, Statistic: Maximum, Period: 60, EvaluationPeriods: 5,
      ComparisonOperator: GreaterThanThreshold, TreatMissingData: notBreaching, AlarmActions: [!Ref Alarms]}

  ConnectedAppAgeAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {Threshold: 300, Dimensions: [{Name: QueueName, Value: !GetAtt ConnectedAppQueue.QueueName}],
      AlarmDescription: "The queue's messages have been waiting too long for five minutes.", Namespace: AWS/SQS,
      MetricName: ApproximateAgeOfOldestMessage, Statistic: Maximum, Period: 60, EvaluationPeriods: 5,
      ComparisonOperator: GreaterThanThreshold, TreatMissingData: notBreaching, AlarmActions: [!Ref Alarms]}

  BatchAgeAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {Threshold: 1200, Dimensions: [{Name: QueueName, Value: !GetAtt BatchQueue.QueueName}],
      AlarmDescription: "The queue's messages have been waiting too long for five minutes.", Namespace: AWS/SQS,
      MetricName: ApproximateAgeOfOldestMessage, Statistic: Maximum, Period: 60, EvaluationPeriods: 5,
      ComparisonOperator: GreaterThanThreshold, TreatMissingData: notBreaching, AlarmActions: [!Ref Alarms]}

  IntakeAgeAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {Threshold: 300, Dimensions: [{Name: QueueName, Value: !GetAtt IntakeQueue.QueueName}],
      AlarmDescription: "The queue's messages have been waiting too long for five minutes.", Namespace: AWS/SQS,
      MetricName: ApproximateAgeOfOldestMessage, Statistic: Maximum, Period: 60, EvaluationPeriods: 5,
      ComparisonOperator: GreaterThanThreshold, TreatMissingData: notBreaching, AlarmActions: [!Ref Alarms]}

  NotifyAgeAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties: {Threshold: 300, Dimensions: [{Name: QueueName, Value: !GetAtt NotifyQueue.QueueName}],
      AlarmDescription: "The queue's messages have been waiting too long for five minutes.", Namespace: AWS/SQS,
      MetricName: ApproximateAgeOfOldestMessage, Statistic: Maximum, Period: 60, EvaluationPeriods: 5,
      ComparisonOperator: GreaterThanThreshold, TreatMissingData: notBreaching, AlarmActions: [!Ref Alarms]}

  Dashboard:
    Type: AWS::CloudWatch::Dashboard
    Condition: HasDashboard
    Properties:
      DashboardName: !Sub ${AWS::StackName}-${AWS::Region}
      DashboardBody: !Sub |
        {"widgets": [
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Runs", "region": "${AWS::Region}", "period": 60, "stat": "Sum", "metrics": [
              ["Moratus", "RunsFinished", "Stack", "${AWS::StackName}"],
              ["Moratus", "RunsFailed", "Stack", "${AWS::StackName}"],
              ["Moratus", "Retries", "Stack", "${AWS::StackName}"],
              ["Moratus", "BatchesRefused", "Stack", "${AWS::StackName}"],
              ["Moratus", "NoticesLost", "Stack", "${AWS::StackName}"],
              ["Moratus", "DeadLetters", "Stack", "${AWS::StackName}"]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Time of a run, p95", "region": "${AWS::Region}", "period": 60, "stat": "p95", "metrics": [
              ["Moratus", "RunTime", "Stack", "${AWS::StackName}"]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Tokens", "region": "${AWS::Region}", "period": 60, "stat": "Sum", "metrics": [
              ["Moratus", "InputTokens", "Stack", "${AWS::StackName}"],
              ["Moratus", "CachedInputTokens", "Stack", "${AWS::StackName}"],
              ["Moratus", "OutputTokens", "Stack", "${AWS::StackName}"]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Tool calls", "region": "${AWS::Region}", "period": 60, "stat": "Sum", "metrics": [
              [{"expression": "SEARCH('{Moratus,Stack,Tool} MetricName=\"ToolCalls\" Stack=\"${AWS::StackName}\"', 'Sum', 60)"}]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Tool errors", "region": "${AWS::Region}", "period": 60, "stat": "Sum", "metrics": [
              [{"expression": "SEARCH('{Moratus,Stack,Tool} MetricName=\"ToolErrors\" Stack=\"${AWS::StackName}\"', 'Sum', 60)"}]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Oldest message, seconds", "region": "${AWS::Region}", "period": 60, "stat": "Maximum", "metrics": [
              ["AWS/SQS", "ApproximateAgeOfOldestMessage", "QueueName", "${TurnQueue.QueueName}"],
              ["AWS/SQS", "ApproximateAgeOfOldestMessage", "QueueName", "${ValidateQueue.QueueName}"],
              ["AWS/SQS", "ApproximateAgeOfOldestMessage", "QueueName", "${WebSearchQueue.QueueName}"],
              ["AWS/SQS", "ApproximateAgeOfOldestMessage", "QueueName", "${ReadWebpageQueue.QueueName}"],
              ["AWS/SQS", "ApproximateAgeOfOldestMessage", "QueueName", "${CalculateQueue.QueueName}"],
              ["AWS/SQS", "ApproximateAgeOfOldestMessage", "QueueName", "${DocumentQueue.QueueName}"],
              ["AWS/SQS", "ApproximateAgeOfOldestMessage", "QueueName", "${ImageQueue.QueueName}"],
              ["AWS/SQS", "ApproximateAgeOfOldestMessage", "QueueName", "${VideoQueue.QueueName}"],
              ["AWS/SQS", "ApproximateAgeOfOldestMessage", "QueueName", "${MusicQueue.QueueName}"],
              ["AWS/SQS", "ApproximateAgeOfOldestMessage", "QueueName", "${ConnectedAppQueue.QueueName}"],
              ["AWS/SQS", "ApproximateAgeOfOldestMessage", "QueueName", "${BatchQueue.QueueName}"],
              ["AWS/SQS", "ApproximateAgeOfOldestMessage", "QueueName", "${IntakeQueue.QueueName}"],
              ["AWS/SQS", "ApproximateAgeOfOldestMessage", "QueueName", "${NotifyQueue.QueueName}"]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Invocations at once", "region": "${AWS::Region}", "period": 60, "stat": "Maximum", "metrics": [
              ["AWS/Lambda", "ConcurrentExecutions", "FunctionName", "${ApiFunction}"],
              ["AWS/Lambda", "ConcurrentExecutions", "FunctionName", "${OpenaiFunction}"],
              ["AWS/Lambda", "ConcurrentExecutions", "FunctionName", "${StreamFunction}"],
              ["AWS/Lambda", "ConcurrentExecutions", "FunctionName", "${TurnFunction}"],
              ["AWS/Lambda", "ConcurrentExecutions", "FunctionName", "${ValidateFunction}"],
              ["AWS/Lambda", "ConcurrentExecutions", "FunctionName", "${WebSearchFunction}"],
              ["AWS/Lambda", "ConcurrentExecutions", "FunctionName", "${ReadWebpageFunction}"],
              ["AWS/Lambda", "ConcurrentExecutions", "FunctionName", "${CalculateFunction}"],
              ["AWS/Lambda", "ConcurrentExecutions", "FunctionName", "${DocumentFunction}"],
              ["AWS/Lambda", "ConcurrentExecutions", "FunctionName", "${ImageFunction}"],
              ["AWS/Lambda", "ConcurrentExecutions", "FunctionName", "${VideoFunction}"],
              ["AWS/Lambda", "ConcurrentExecutions", "FunctionName", "${MusicFunction}"],
              ["AWS/Lambda", "ConcurrentExecutions", "FunctionName", "${ConnectedAppFunction}"],
              ["AWS/Lambda", "ConcurrentExecutions", "FunctionName", "${BatchFunction}"],
              ["AWS/Lambda", "ConcurrentExecutions", "FunctionName", "${IntakeFunction}"],
              ["AWS/Lambda", "ConcurrentExecutions", "FunctionName", "${NotifyFunction}"],
              ["AWS/Lambda", "ConcurrentExecutions", "FunctionName", "${SweepFunction}"]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Function errors", "region": "${AWS::Region}", "period": 60, "stat": "Sum", "metrics": [
              ["AWS/Lambda", "Errors", "FunctionName", "${ApiFunction}"],
              ["AWS/Lambda", "Errors", "FunctionName", "${OpenaiFunction}"],
              ["AWS/Lambda", "Errors", "FunctionName", "${StreamFunction}"],
              ["AWS/Lambda", "Errors", "FunctionName", "${TurnFunction}"],
              ["AWS/Lambda", "Errors", "FunctionName", "${ValidateFunction}"],
              ["AWS/Lambda", "Errors", "FunctionName", "${WebSearchFunction}"],
              ["AWS/Lambda", "Errors", "FunctionName", "${ReadWebpageFunction}"],
              ["AWS/Lambda", "Errors", "FunctionName", "${CalculateFunction}"],
              ["AWS/Lambda", "Errors", "FunctionName", "${DocumentFunction}"],
              ["AWS/Lambda", "Errors", "FunctionName", "${ImageFunction}"],
              ["AWS/Lambda", "Errors", "FunctionName", "${VideoFunction}"],
              ["AWS/Lambda", "Errors", "FunctionName", "${MusicFunction}"],
              ["AWS/Lambda", "Errors", "FunctionName", "${ConnectedAppFunction}"],
              ["AWS/Lambda", "Errors", "FunctionName", "${BatchFunction}"],
              ["AWS/Lambda", "Errors", "FunctionName", "${IntakeFunction}"],
              ["AWS/Lambda", "Errors", "FunctionName", "${NotifyFunction}"],
              ["AWS/Lambda", "Errors", "FunctionName", "${SweepFunction}"]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Requests turned away at a ceiling", "region": "${AWS::Region}", "period": 60, "stat": "Sum", "metrics": [
              ["AWS/Lambda", "Throttles", "FunctionName", "${ApiFunction}"],
              ["AWS/Lambda", "Throttles", "FunctionName", "${OpenaiFunction}"],
              ["AWS/Lambda", "Throttles", "FunctionName", "${StreamFunction}"]]}}
        ]}

Outputs:
  Address:
    Description: The API's base URL.
    Value: !Sub https://${Gateway}.execute-api.${AWS::Region}.${AWS::URLSuffix}/live
  Table:
    Description: The table of chats, runs and API keys.
    Value: !If [MakesTable, !Ref Table, !Ref ExistingTable]
  Bucket:
    Description: The bucket of files and large values.
    Value: !If [MakesBucket, !Ref Bucket, !Ref ExistingBucket]
  VaultKeySecret:
    Description: The secret that apps' tokens are encrypted with.
    Value: !GetAtt VaultKeyArn.Value
  IntakeQueue:
    Description: The queue that takes requests for batches.
    Value: !Ref IntakeQueue
  Logs:
    Description: The log group of every function.
    Value: !Ref Logs
  Alarms:
    Description: The topic that alarms are published to.
    Value: !Ref Alarms
