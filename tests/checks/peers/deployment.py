"""A local deployment for the protocol's own peers to meet."""

import socket
import subprocess

import httpx

KEY = "a-key-for-these-checks"


class Deployment:
    def __init__(self, program, data, settings):
        # The peers listen on every interface, so they run only where loopback is the only one.
        assert [name for _, name in socket.if_nameindex()] == ["lo"], (
            "run these by tests/checks/run"
        )
        self.command = [program, "serve", "--port=0", "--data", data, f"--key=me={KEY}"]
        self.settings = settings
        self.start()

    def start(self):
        self.process = subprocess.Popen(self.command, env=self.settings, stdout=subprocess.PIPE)
        base = self.process.stdout.readline().decode().split()[-1]
        headers = {"Authorization": f"Bearer {KEY}"}
        self.http = httpx.Client(
            base_url=f"{base}/v1", headers=headers, timeout=60, trust_env=False
        )

    def kill(self):
        self.process.kill()
        self.process.wait()

    def send(self, method, path, **body):
        reply = self.http.request(method, path, json=body or None)
        assert reply.is_success, reply.text
        return reply.json()

    def call(self, name, **arguments):
        """The run, once it has ended or waits for approval."""
        call = {"name": name, "arguments": arguments}
        return self.settled(self.send("POST", "runs", tool_call=call))

    def settled(self, run):
        while run["status"] == "running":
            known = {"If-None-Match": f'"{run["cursor"]}"'}
            reply = self.http.get(f"runs/{run['id']}?wait=25", headers=known)
            run = reply.json() if reply.status_code == 200 else run
        return run

    def answer(self, run, approve):
        path = f"runs/{run['id']}/calls/{run['items'][0]['call_id']}/approval"
        return self.settled(self.send("POST", path, approve=approve))

    def result(self, run):
        return self.send("GET", f"runs/{run['id']}/calls/{run['items'][0]['call_id']}")["result"]
