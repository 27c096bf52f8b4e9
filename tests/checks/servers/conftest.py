import json
import socket
import subprocess
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from pathlib import Path

import gguf
import httpx
import numpy as np
import pytest

TEMPLATES = Path(find_spec("trl").origin).parent / "chat_templates"
WIDTH = 32
SCHEMA = {"type": "object", "properties": {"code": {"type": "string", "pattern": r"\d+\S"}}}


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """One random layer that reads bytes. Only what the server makes of a request matters."""
    path = tmp_path_factory.mktemp("model") / "tiny.gguf"
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(65536)
    writer.add_embedding_length(WIDTH)
    writer.add_block_count(1)
    writer.add_feed_forward_length(WIDTH)
    writer.add_head_count(1)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("llama")
    control = ["<unk>", "<s>", "</s>"]
    tokens = control + [f"<0x{byte:02X}>" for byte in range(256)] + ["▁"]
    writer.add_token_list(tokens)
    writer.add_token_scores([0.0] * len(tokens))
    writer.add_token_types([2, 3, 3] + [6] * 256 + [1])
    shapes = {"token_embd": (len(tokens), WIDTH), "output_norm": (WIDTH,)}
    shapes |= {f"blk.0.{part}_norm": (WIDTH,) for part in ["attn", "ffn"]}
    squares = ["attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"]
    shapes |= {f"blk.0.{part}": (WIDTH, WIDTH) for part in squares}
    random = np.random.default_rng(1)
    for name, shape in shapes.items():
        writer.add_tensor(f"{name}.weight", random.normal(0, 0.02, shape).astype(np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


@pytest.fixture
def llama_server(tiny_model, tmp_path):
    """Starts the real server with one of trl's chat templates, and gives a client of it."""

    @contextmanager
    def start(template):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        command = ["llama-server", "--model", tiny_model, "--offline", "--jinja", "--parallel", "1"]
        command += ["--chat-template-file", TEMPLATES / f"{template}.jinja"]
        command += ["--host", "127.0.0.1", "--port", str(port)]
        client = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120, trust_env=False)
        # The server drops a connection after a stream, without saying so.
        client.headers["connection"] = "close"
        with open(tmp_path / "server.log", "w") as log:
            server = subprocess.Popen(command, stdout=log, stderr=log)
        try:
            while not is_ready(client):
                assert server.poll() is None, (tmp_path / "server.log").read_text()
                time.sleep(0.1)
            yield client
        finally:
            server.kill()
            server.wait()

    return start


def is_ready(client):
    try:
        return client.get("/health").is_success
    except httpx.TransportError:
        return False


def call(name, arguments, index=0):
    function = {"name": name, "arguments": json.dumps(arguments)}
    return {"index": index, "function": function}


@pytest.fixture
def conversation(serve, engine_settings):
    """Every request of one chat that has each kind of run, for a model of this name. `refusal_of`
    may answer a request in the script's place."""

    def hold(model, refusal_of=lambda request: None):
        requests, script, is_held, done = [], [], threading.Event(), threading.Event()

        class Model(BaseHTTPRequestHandler):
            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["content-length"])))
                if refusal := refusal_of(request):
                    self.send_response(refusal.status_code)
                    self.end_headers()
                    self.wfile.write(refusal.content)
                    return
                requests.append(request)
                reply = script.pop(0)
                if reply == "hang":
                    is_held.set()
                    done.wait()
                    return
                self.send_response(400 if reply == "refuse" else 200)
                self.end_headers()
                choice = {"delta": reply, "finish_reason": "stop"}
                self.wfile.write(f"data: {json.dumps({'choices': [choice]})}\n\n".encode())

            def log_message(self, *arguments):
                pass

        def run(replies, status, **body):
            script.extend(replies)
            run = client.post("/v1/runs", json=body | chat).raise_for_status().json()
            chat["conversation_id"] = run["conversation_id"]
            if "hang" in replies:
                assert is_held.wait(60)
                is_held.clear()
                client.post(f"/v1/runs/{run['id']}/cancel")
            while not run["finished_at"]:
                time.sleep(0.05)
                run = client.get(f"/v1/runs/{run['id']}").json()
            assert (run["status"], script) == (status, []), run

        def search(query):
            return {"tool_calls": [call("web_search", {"query": query, "max_results": 1})]}

        with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
            threading.Thread(target=server.serve_forever).start()
            url, chat = f"http://127.0.0.1:{server.server_port}/v1", {}
            client = serve(MORATUS_MODEL=f"chat/{model}", MORATUS_MODEL_URL=url, **engine_settings)
            two = [call("web_search", {"query": "1"}), call("no_such_tool", {}, 1)]
            first = {"content": "I will look.", "reasoning_content": "Search.", "tool_calls": two}
            answer = {"content": "It is 412 metres.[^1]"}
            try:
                run([first, search("2"), answer], "completed", input="How long is the quay?")
                run(["refuse"], "failed", input="This fails at once.")
                run([search("3"), "refuse"], "failed", input="This fails after a result.")
                run(["hang"], "cancelled", input="This is stopped at once.")
                run([search("4"), "hang"], "cancelled", input="This is stopped after a result.")
                run([], "completed", tool_call={"name": "web_search", "arguments": {"query": "5"}})
                run([search("6"), {}, answer], "completed", input="This is silent at first.")
                run([search("7"), answer], "completed", input="A limit.", limits={"max_steps": 1})
                result = {"tool_calls": [call("submit_result", {"code": "12a"})]}
                run([answer, result], "completed", input="A result.", output_schema=SCHEMA)
            finally:
                done.set()
                server.shutdown()
        return requests

    return hold
