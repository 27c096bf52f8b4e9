"""Packages a stack's functions, and runs those of one that has been deployed."""

import contextlib
import io
import json
import re
import shutil
import zipfile
from types import SimpleNamespace

import gateway
from lambdas import Function, Poller


def package(template, binaries, folder):
    """Makes a folder to deploy from, whose packages start these programs."""
    shutil.copy(template, folder)
    for name in re.findall(r"target/lambda/(.*)/", template.read_text()):
        bootstrap = folder / "target/lambda" / name / "bootstrap"
        bootstrap.parent.mkdir(parents=True)
        bootstrap.write_text(f"#!/bin/sh\nexec '{binaries / name}'\n")
        bootstrap.chmod(0o755)


@contextlib.contextmanager
def running(stack, aws, endpoint, tmp_path_factory):
    formation = aws("cloudformation")
    template = formation.get_template(StackName=stack, TemplateStage="Processed")
    resources = json.loads(json.dumps(template["TemplateBody"]))["Resources"]
    log, functions, pollers = [], {}, []
    for made in formation.describe_stack_resources(StackName=stack)["StackResources"]:
        if made["ResourceType"] != "AWS::Lambda::Function":
            continue
        name, real_name = made["LogicalResourceId"], made["PhysicalResourceId"]
        code, folder = resources[name]["Properties"]["Code"], tmp_path_factory.mktemp(name)
        packed = aws("s3").get_object(Bucket=code["S3Bucket"], Key=code["S3Key"])["Body"].read()
        packed = zipfile.ZipFile(io.BytesIO(packed))
        packed.extractall(folder)
        (folder / "bootstrap").chmod(packed.getinfo("bootstrap").external_attr >> 16)
        config = aws("lambda").get_function_configuration(FunctionName=real_name)
        functions[name] = Function(config, folder, endpoint, log)
        mappings = aws("lambda").list_event_source_mappings(FunctionName=real_name)
        for mapping in mappings["EventSourceMappings"]:
            pollers.append(Poller(aws("sqs"), mapping["EventSourceArn"], functions[name]))
    server, address = gateway.start(resources, functions)
    try:
        yield SimpleNamespace(
            resources=resources, log=log, functions=functions, pollers=pollers, address=address
        )
    finally:
        for poller in pollers:
            poller.stopped = True
        for poller in pollers:
            poller.thread.join()
        for function in functions.values():
            function.kill(also_idle=True)
        server.shutdown()
