"""Judges template.yaml as CloudFormation would get it, after SAM's transform. Needs no account."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from samtranslator.parser.parser import Parser
from samtranslator.translator.translator import Translator
from samtranslator.yaml_helper import yaml_parse

TEMPLATE = Path(__file__).resolve().parents[2] / "template.yaml"
REGION = "us-east-1"
STREAM = "/v1/runs/{id}/stream"
OPENAI = "/openai/v1/{proxy+}"
NOT_EXECUTORS = {
    "Api",
    "Openai",
    "Stream",
    "Turn",
    "Validate",
    "Sweep",
    "Batch",
    "Intake",
    "Notify",
}


@pytest.fixture(scope="module")
def resources():
    template = yaml_parse(TEMPLATE.read_text())
    # The transform takes only uploaded code, as `sam package` leaves it.
    for function in of_type(template["Resources"], "AWS::Serverless::Function").values():
        function["CodeUri"] = f"s3://packages/{function['CodeUri']}bootstrap.zip"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_DEFAULT_REGION", REGION)
        return Translator({}, Parser()).translate(template, {})["Resources"]


@pytest.fixture(scope="module")
def gateway(resources):
    return resources["Gateway"]["Properties"]


def of_type(resources, kind):
    return {name: each["Properties"] for name, each in resources.items() if each["Type"] == kind}


def arn(name):
    return {"Fn::GetAtt": [name, "Arn"]}


def integration(gateway, path, method="x-amazon-apigateway-any-method"):
    return gateway["Body"]["paths"][path][method]["x-amazon-apigateway-integration"]


def statements(resources, function):
    """All that a function's role may do, with every condition true."""
    role = resources[resources[function]["Properties"]["Role"]["Fn::GetAtt"][0]]["Properties"]
    policies = list(role.get("Policies", []))
    policies += [resources[policy["Ref"]]["Properties"] for policy in role["ManagedPolicyArns"]]
    return [
        statement["Fn::If"][1] if "Fn::If" in statement else statement
        for policy in policies
        for statement in policy["PolicyDocument"]["Statement"]
    ]


def test_sam_validates_and_lints_it(sam_settings):
    result = subprocess.run(
        ["sam", "validate", "--lint", "--region", REGION, "--template-file", TEMPLATE],
        env=os.environ | sam_settings,
        capture_output=True,
        text=True,
        timeout=180,
        check=False,
    )
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize(
    ("path", "method", "function"),
    [(STREAM, "get", "Stream"), *((OPENAI, it, "Openai") for it in ("get", "post", "delete"))],
)
def test_a_long_reply_has_a_streaming_integration(gateway, path, method, function):
    stream = integration(gateway, path, method)
    assert stream["type"] == "aws_proxy"
    assert stream["responseTransferMode"] == "STREAM"
    assert stream["timeoutInMillis"] == 900_000
    assert stream["uri"]["Fn::Sub"].endswith(
        f"/2021-11-15/functions/${{{function}Function.Arn}}/response-streaming-invocations"
    )
    assert gateway["EndpointConfiguration"]["Types"] == ["REGIONAL"]


def test_every_path_beside_the_stream_goes_to_api_buffered(gateway):
    paths = set(gateway["Body"]["paths"]) - {STREAM}
    prefixes = {"/", "/v1", "/v1/runs", "/v1/runs/{id}"}
    assert paths == prefixes | {"/{proxy+}", "/v1/{proxy+}", "/v1/runs/{id}/{proxy+}", OPENAI}
    preflight = integration(gateway, STREAM, "options")
    for api in [preflight, *(integration(gateway, path) for path in paths)]:
        assert "responseTransferMode" not in api
        assert api["uri"]["Fn::Sub"].endswith("/${ApiFunction.Arn}/invocations")


def test_the_gateways_own_errors_have_our_shape(gateway):
    responses = gateway["Body"]["x-amazon-apigateway-gateway-responses"]
    assert {"DEFAULT_4XX", "DEFAULT_5XX"} <= set(responses)
    for response in responses.values():
        body = response["responseTemplates"]["application/json"]
        error = json.loads(body.replace("$context.error.messageString", '"quoted"'))["error"]
        assert set(error) == {"code", "message", "user_message"}


def test_only_validate_and_the_executor_itself_can_send_to_its_queue(resources):
    functions = set(of_type(resources, "AWS::Lambda::Function"))
    executors = functions - {f"{name}Function" for name in NOT_EXECUTORS}
    queues = {
        source["FunctionName"]["Ref"]: source["EventSourceArn"]
        for source in of_type(resources, "AWS::Lambda::EventSourceMapping").values()
    }
    assert executors
    for executor in executors:
        senders = {
            function
            for function in functions
            for statement in statements(resources, function)
            if queues[executor] in statement["Resource"]
            and "sqs:SendMessage" in statement["Action"]
        }
        assert senders == {"ValidateFunction", executor}


def test_no_right_is_granted_where_the_test_of_senders_would_miss_it(resources):
    for kind in ("AWS::IAM::Policy", "AWS::IAM::RolePolicy"):
        assert not of_type(resources, kind)
    [opened] = of_type(resources, "AWS::SQS::QueuePolicy").values()
    [sender] = opened["PolicyDocument"]["Statement"]
    assert opened["Queues"] == [{"Ref": "IntakeQueue"}]
    assert sender["Condition"]["ArnEquals"]["aws:SourceArn"][0] == arn("InboxRule")
    for policy in of_type(resources, "AWS::IAM::ManagedPolicy").values():
        assert set(policy) == {"PolicyDocument"}
    queues = [arn(queue) for queue in of_type(resources, "AWS::SQS::Queue")]
    for function in of_type(resources, "AWS::Lambda::Function"):
        for statement in statements(resources, function):
            for action in statement["Action"]:
                assert "*" not in action
                assert action.split(":")[0] in {
                    "bedrock",
                    "dynamodb",
                    "events",
                    "kms",
                    "logs",
                    "s3",
                    "secretsmanager",
                    "sqs",
                }
                if action.startswith("sqs:"):
                    assert all(resource in queues for resource in statement["Resource"])
            assert "*" not in statement["Resource"]


def test_data_is_private_and_outlives_the_stack(resources):
    for store in (resources[name] for name in ("Table", "Bucket", "VaultKeySecret")):
        assert store["DeletionPolicy"] == "RetainExceptOnCreate"
        assert store["UpdateReplacePolicy"] == "Retain"
    table, bucket = resources["Table"]["Properties"], resources["Bucket"]["Properties"]
    assert table["PointInTimeRecoverySpecification"]["PointInTimeRecoveryEnabled"] is True
    assert list(bucket["PublicAccessBlockConfiguration"].values()) == [True] * 4
    assert bucket["BucketEncryption"]["ServerSideEncryptionConfiguration"]
    assert table["SSESpecification"]["SSEEnabled"] is True
    assert all(
        each["SqsManagedSseEnabled"] for each in of_type(resources, "AWS::SQS::Queue").values()
    )


def test_every_function_has_a_ceiling_and_together_they_fit_an_account(resources):
    parameters = yaml_parse(TEMPLATE.read_text())["Parameters"]

    def default(value):
        return value if isinstance(value, int) else parameters[value["Ref"]]["Default"]

    reserved = [
        default(resources[name]["Properties"]["ReservedConcurrentExecutions"]["Fn::If"][1])
        for name in ("ApiFunction", "OpenaiFunction", "StreamFunction")
    ]
    workers = [
        default(source["ScalingConfig"]["MaximumConcurrency"])
        for source in of_type(resources, "AWS::Lambda::EventSourceMapping").values()
    ]
    assert sum(reserved) + sum(workers) < 1000


def test_every_queue_and_function_is_watched(resources):
    alarms = of_type(resources, "AWS::CloudWatch::Alarm")
    assert all(alarm["AlarmActions"] == [{"Ref": "Alarms"}] for alarm in alarms.values())
    assert resources["Dashboard"]["Condition"] == "HasDashboard"
    body = resources["Dashboard"]["Properties"]["DashboardBody"]["Fn::Sub"]
    assert all(widget["properties"]["metrics"] for widget in json.loads(body)["widgets"])
    drawn = set(re.findall(r"\$\{(\w+)", body))
    for name, queue in of_type(resources, "AWS::SQS::Queue").items():
        if "RedrivePolicy" in queue:
            [watched] = alarms[name.replace("Queue", "AgeAlarm")]["Dimensions"]
            assert name in drawn and watched["Value"] == {"Fn::GetAtt": [name, "QueueName"]}
    for name, function in of_type(resources, "AWS::Lambda::Function").items():
        assert name in drawn and function["LoggingConfig"]["LogGroup"] == {"Ref": "Logs"}
    assert resources["Logs"]["Properties"]["RetentionInDays"] == {"Ref": "LogDays"}


def test_the_gateway_is_throttled_and_its_alarm_has_its_name(resources, gateway):
    [limits] = resources["GatewayliveStage"]["Properties"]["MethodSettings"]
    assert (limits["ResourcePath"], limits["HttpMethod"]) == ("/*", "*")
    assert limits["ThrottlingRateLimit"] == {"Ref": "RequestsPerSecond"}
    [name] = resources["GatewayErrorsAlarm"]["Properties"]["Dimensions"]
    assert name["Value"] == gateway["Body"]["info"]["title"]


def test_every_role_takes_the_boundary(resources):
    for role in of_type(resources, "AWS::IAM::Role").values():
        assert role["PermissionsBoundary"]["Fn::If"][1] == {"Ref": "PermissionsBoundary"}
