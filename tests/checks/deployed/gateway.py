"""A REST API Gateway, routed by the transformed template's own paths and integrations."""

import base64
import contextlib
import json
import re
import time
import uuid
from urllib.parse import parse_qs, urlsplit

from lambdas import Crashed, QuietHandler, serve

END_OF_PRELUDE = b"\0" * 8


def find_route(paths, path):
    """A literal part outranks a parameter, and that a greedy one."""

    def rank(resource):
        return [("{" in part) + ("+}" in part) for part in resource.split("/")]

    for resource in sorted(paths, key=rank):
        pattern = resource.replace("{proxy+}", "(?P<proxy>.+)").replace("{id}", "(?P<id>[^/]+)")
        if found := re.fullmatch(pattern, path):
            return resource, found.groupdict()


def event_of(request, stage, resource, parameters, path):
    url, body = urlsplit(request.path), b"".join(request.pieces())
    query = parse_qs(url.query, keep_blank_values=True)
    return {
        "resource": resource,
        "path": path,
        "httpMethod": request.command,
        "headers": dict(request.headers),
        "multiValueHeaders": {name: request.headers.get_all(name) for name in request.headers},
        "queryStringParameters": {name: values[-1] for name, values in query.items()} or None,
        "multiValueQueryStringParameters": query or None,
        "pathParameters": parameters or None,
        "stageVariables": None,
        "requestContext": {
            "resourceId": "abc123",
            "resourcePath": resource,
            "httpMethod": request.command,
            "path": url.path,
            "accountId": "000000000000",
            "protocol": "HTTP/1.1",
            "stage": stage,
            "requestTimeEpoch": int(1000 * time.time()),
            "requestId": str(uuid.uuid4()),
            "identity": {"sourceIp": "192.0.2.1", "userAgent": request.headers["user-agent"]},
            "domainName": request.headers["host"],
            "apiId": "1234567890",
        },
        "body": base64.b64encode(body).decode() or None,
        "isBase64Encoded": bool(body),
    }


def headers_of(reply):
    headers = {name: [value] for name, value in (reply.get("headers") or {}).items()}
    headers |= reply.get("multiValueHeaders") or {}
    headers.pop("content-length", None)
    return [(name, value) for name, values in headers.items() for value in values]


def start(resources, functions):
    """Returns the server and its address, which ends in the stage."""
    paths = resources["Gateway"]["Properties"]["Body"]["paths"]
    stage = resources["GatewayliveStage"]["Properties"]["StageName"]

    class Gateway(QuietHandler):
        def answer(self):
            path = urlsplit(self.path).path
            if path.split("/")[1] != stage:
                return self.reply(403, [])
            path = path.removeprefix(f"/{stage}") or "/"
            resource, parameters = find_route(paths, path)
            methods = paths[resource]
            method = methods.get(self.command.lower()) or methods["x-amazon-apigateway-any-method"]
            integration = method["x-amazon-apigateway-integration"]
            function = functions[re.findall(r"\$\{(\w+)\.Arn}", integration["uri"]["Fn::Sub"])[0]]
            event = event_of(self, stage, resource, parameters, path)
            if integration.get("responseTransferMode") == "STREAM":
                self.close_connection = True
                with contextlib.suppress(Crashed):
                    self.stream(function.invoke(event))
                return
            reply = function.call(event)
            body = (reply.get("body") or "").encode()
            body = base64.b64decode(body) if reply.get("isBase64Encoded") else body
            self.reply(reply["statusCode"], headers_of(reply), body)

        def stream(self, pieces):
            assert next(pieces) == "streaming"
            start = b""
            while END_OF_PRELUDE not in start:
                start += next(pieces)
            prelude, first = start.split(END_OF_PRELUDE, 1)
            self.send_response(json.loads(prelude)["statusCode"])
            for header in [*headers_of(json.loads(prelude)), ("connection", "close")]:
                self.send_header(*header)
            self.end_headers()
            # Lambda is reported never to end a reply that has no body.
            self.wfile.write(first or next(pieces))
            for piece in pieces:
                # The function is not told that its client has left.
                with contextlib.suppress(ConnectionError):
                    self.wfile.write(piece)

        do_GET = do_PUT = do_POST = do_PATCH = do_DELETE = do_OPTIONS = answer

    server = serve(Gateway)
    return server, f"http://127.0.0.1:{server.server_port}/{stage}"
