"""Lambda as far as a function can tell: processes behind the Runtime API, frozen between events."""

import contextlib
import json
import os
import queue
import signal
import subprocess
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

RUNTIME = "/2018-06-01/runtime/invocation/"


class Crashed(Exception):
    pass


class QuietHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(ConnectionError):
            super().handle()

    def pieces(self):
        if "chunked" not in self.headers.get("transfer-encoding", ""):
            yield self.rfile.read(int(self.headers.get("content-length", 0)))
            return
        while size := int(self.rfile.readline().strip() or b"0", 16):
            yield self.rfile.read(size)
            self.rfile.readline()
        while self.rfile.readline().strip():
            pass

    def reply(self, status, headers, body=b""):
        self.send_response(status)
        for name, value in [*headers, ("content-length", len(body))]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def serve(handler):
    server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


class Sandbox:
    """One `bootstrap` process, which takes one event at a time."""

    def __init__(self, function):
        self.events, self.replies = queue.Queue(), queue.Queue()
        self.ready, self.is_killed = threading.Event(), False
        sandbox = self

        class RuntimeApi(QuietHandler):
            def do_GET(self):
                assert self.path == f"{RUNTIME}next"
                sandbox.ready.set()
                event = sandbox.events.get()
                context = {
                    "Aws-Request-Id": uuid.uuid4(),
                    "Deadline-Ms": int(1000 * (time.time() + function.config["Timeout"])),
                    "Invoked-Function-Arn": function.config["FunctionArn"],
                    "Trace-Id": "Root=1-5759e988-bd862e3fe1be46a994272793;Sampled=0",
                }
                headers = [(f"Lambda-Runtime-{name}", value) for name, value in context.items()]
                self.reply(200, headers, json.dumps(event).encode())

            def do_POST(self):
                if self.path.endswith("/response"):
                    sandbox.replies.put(self.headers["Lambda-Runtime-Function-Response-Mode"] or "")
                    for piece in self.pieces():
                        sandbox.replies.put(piece)
                    sandbox.replies.put(None)
                else:
                    sandbox.replies.put(Crashed(b"".join(self.pieces())))
                self.reply(202, [])

        self.api = serve(RuntimeApi)
        runtime_api = {"AWS_LAMBDA_RUNTIME_API": f"127.0.0.1:{self.api.server_port}"}
        self.process = subprocess.Popen(
            [function.folder / "bootstrap"],
            cwd=function.folder,
            env=function.environment | runtime_api,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        threading.Thread(target=self.keep_log, args=[function], daemon=True).start()

    def keep_log(self, function):
        for line in map(bytes.decode, self.process.stdout):
            if function.dies_at and function.dies_at in line:
                self.send(signal.SIGKILL)
                function.dies_at = None
            function.log.append(line)
        self.replies.put(Crashed(f"the process ended: {function.log[-3:]}"))

    def send(self, number):
        if not self.is_killed:
            self.is_killed = number == signal.SIGKILL
            os.killpg(self.process.pid, number)


class Function:
    def __init__(self, config, folder, endpoint, log):
        self.config, self.folder, self.log = config, folder, log
        self.idle, self.busy = [], set()
        # The next process that logs this text is killed.
        self.dies_at = None
        self.lock = threading.Lock()
        # What Lambda itself sets, and where AWS is.
        self.environment = config["Environment"]["Variables"] | {
            "AWS_LAMBDA_FUNCTION_NAME": config["FunctionName"],
            "AWS_LAMBDA_FUNCTION_MEMORY_SIZE": str(config["MemorySize"]),
            "AWS_LAMBDA_FUNCTION_VERSION": "$LATEST",
            "AWS_REGION": "us-east-1",
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": "test",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_ENDPOINT_URL": endpoint,
        }

    def invoke(self, event):
        """Yields the reply's mode, and then its bytes as they come."""
        with self.lock:
            self.idle = [sandbox for sandbox in self.idle if not sandbox.is_killed]
            sandbox = self.idle.pop() if self.idle else Sandbox(self)
            self.busy.add(sandbox)
        sandbox.send(signal.SIGCONT)
        sandbox.events.put(event)
        try:
            while (piece := sandbox.replies.get(timeout=self.config["Timeout"])) is not None:
                if isinstance(piece, Crashed):
                    raise piece
                # The process asks for its next event only after this reply.
                if isinstance(piece, str):
                    sandbox.ready.clear()
                yield piece
        except BaseException:
            sandbox.send(signal.SIGKILL)
            raise
        finally:
            self.busy.discard(sandbox)
        sandbox.ready.wait(0.1)
        sandbox.send(signal.SIGSTOP)
        self.idle.append(sandbox)

    def call(self, event):
        mode, *pieces = self.invoke(event)
        assert mode != "streaming"
        return json.loads(b"".join(pieces))

    def kill(self, also_idle=False):
        victims = list(self.busy) + (self.idle if also_idle else [])
        for sandbox in victims:
            sandbox.send(signal.SIGKILL)
        return len(victims)


class Poller:
    """An event source mapping."""

    def __init__(self, sqs, arn, function):
        self.sqs, self.arn, self.function = sqs, arn, function
        self.url = sqs.get_queue_url(QueueName=arn.split(":")[-1])["QueueUrl"]
        self.groups, self.stopped = [], False
        self.thread = threading.Thread(target=self.poll, daemon=True)
        self.thread.start()

    def poll(self):
        while not self.stopped:
            reply = self.sqs.receive_message(
                QueueUrl=self.url, WaitTimeSeconds=2, MessageSystemAttributeNames=["All"]
            )
            for message in reply.get("Messages", []):
                self.groups.append(message["Attributes"].get("MessageGroupId"))
                threading.Thread(target=self.deliver, args=[message], daemon=True).start()

    def deliver(self, message):
        record = {
            "messageId": message["MessageId"],
            "receiptHandle": message["ReceiptHandle"],
            "body": message["Body"],
            "attributes": message["Attributes"],
            "messageAttributes": {},
            "md5OfBody": message["MD5OfBody"],
            "eventSource": "aws:sqs",
            "eventSourceARN": self.arn,
            "awsRegion": "us-east-1",
        }
        with contextlib.suppress(Crashed):
            if self.function.call({"Records": [record]})["batchItemFailures"] == []:
                self.sqs.delete_message(QueueUrl=self.url, ReceiptHandle=message["ReceiptHandle"])
