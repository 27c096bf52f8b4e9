"""Each role against the AWS calls that its function made in the end-to-end tests."""

import json
import os
from fnmatch import fnmatchcase
from pathlib import Path

import pytest
from test_template import arn, of_type, resources, statements  # noqa: F401

POLLER = "Lambda's own poller uses the function's role"
NEVER_SEEN = {
    "logs:CreateLogStream": "Lambda writes the function's output",
    "logs:PutLogEvents": "Lambda writes the function's output",
    "sqs:ReceiveMessage": POLLER,
    "sqs:DeleteMessage": POLLER,
    "sqs:GetQueueAttributes": POLLER,
    "secretsmanager:GetSecretValue": "read as a process starts, which tests/checks/deployed does",
    "kms:Decrypt": "Secrets Manager does it for the function",
    "bedrock:InvokeModelWithResponseStream": "the model's client is not tapped",
}
SELDOM_USED = {
    ("BatchFunction", "s3:AbortMultipartUpload"): "for an archive whose upload broke off",
    (
        "IntakeFunction",
        "dynamodb:GetItem",
    ): "for an app whose token must be renewed to list its tools",
    ("OpenaiFunction", "dynamodb:PutItem"): "for an app's token that is renewed, likewise",
}
RESOURCES = {
    "table": {"Fn::GetAtt": ["TableArn", "Value"]},
    "bus": {
        "Fn::Sub": "arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:event-bus/${EventBus}"
    },
    "bucket": {"Fn::GetAtt": ["BucketArn", "Value"]},
    "object": {"Fn::Sub": "${BucketArn.Value}/*"},
}


def logical(name, suffix):
    return name.title().replace("-", "") + suffix


def in_template(resource):
    kind, _, name = resource.partition("/")
    if kind == "index":
        return {"Fn::Sub": "${TableArn.Value}/" + resource}
    return arn(logical(name, "Queue")) if kind == "queue" else RESOURCES[resource]


def allows(statement, call):
    if call["action"] not in statement["Action"]:
        return False
    condition = dict(statement.get("Condition", {}))
    partitions = condition.pop("ForAllValues:StringLike", {"dynamodb:LeadingKeys": ["*"]})
    assert statement["Effect"] == "Allow" and not condition
    return in_template(call["resource"]) in statement["Resource"] and any(
        fnmatchcase(call.get("partition") or "", pattern)
        for pattern in partitions["dynamodb:LeadingKeys"]
    )


@pytest.fixture(scope="module")
def functions(resources):  # noqa: F811
    """Each function's statements and calls."""
    lines = Path(os.environ["MORATUS_AWS_CALLS"]).read_text().splitlines()
    calls = [json.loads(line) for line in set(lines)]
    return {
        name: (
            statements(resources, name),
            [call for call in calls if logical(call["function"], "Function") == name],
        )
        for name in of_type(resources, "AWS::Lambda::Function")
    }


def test_every_call_is_allowed(functions):
    for name, (granted, calls) in functions.items():
        assert calls, name
        assert not [call for call in calls if not any(allows(each, call) for each in granted)]


def test_every_right_is_used(functions):
    unused = [
        (name, action, resource)
        for name, (granted, calls) in functions.items()
        for statement in granted
        for action in set(statement["Action"]) - set(NEVER_SEEN)
        if (name, action) not in SELDOM_USED
        for resource in statement["Resource"]
        if not any(
            allows(statement | {"Action": [action], "Resource": [resource]}, call) for call in calls
        )
    ]
    assert not unused, "\n".join(map(str, unused))


def test_no_function_can_make_a_key_and_no_worker_can_read_one(functions):
    for name, (granted, _) in functions.items():
        actions = {
            action
            for statement in granted
            for action in statement["Action"]
            if action.startswith("dynamodb:")
            and allows(statement, {"action": action, "resource": "table", "partition": "key#"})
        }
        is_http = name in ("ApiFunction", "OpenaiFunction", "StreamFunction")
        assert actions == ({"dynamodb:GetItem"} if is_http else set()), name
