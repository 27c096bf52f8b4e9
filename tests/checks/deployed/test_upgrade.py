"""A release's stack is upgraded with work under way. `tests/checks/upgrade` builds the release."""

import os
import time
from pathlib import Path

import httpx
import pytest
import stacks
from test_deployed import start, until

ITEMS = 30
SCHEDULE = {"source": "aws.events", "detail-type": "Scheduled Event", "detail": {}}


def without_new_fields(new, old):
    if isinstance(old, dict):
        return {name: without_new_fields(new[name], old[name]) for name in old}
    if isinstance(old, list):
        return [without_new_fields(*pair) for pair in zip(new, old, strict=True)]
    return new


@pytest.mark.skipif("MORATUS_PREVIOUS" not in os.environ, reason="needs a release's build")
def test_a_waiting_approval_and_a_running_batch_finish_after_an_upgrade(
    aws, endpoint, moratus, source, mock_parameters, mock_apps, tmp_path, tmp_path_factory
):
    previous = Path(os.environ["MORATUS_PREVIOUS"])
    built = previous / "target/debug"
    stacks.package(previous / "source/template.yaml", built, tmp_path)
    deploy = ["deploy", "--stack=upgraded", "--architecture=x86_64"]
    parameters = [f"{name}={value}" for name, value in mock_parameters.items()]
    printed = moratus(
        *deploy,
        "--no-build",
        *parameters,
        "LeaseSeconds=4",
        program=built / "moratus",
        cwd=tmp_path,
    )
    key = dict(line.split(": ") for line in printed.splitlines())["API key"]
    client = httpx.Client(headers={"Authorization": f"Bearer {key}"}, timeout=60, trust_env=False)

    def read(path):
        return client.get(path).raise_for_status().json()

    with stacks.running("upgraded", aws, endpoint, tmp_path_factory) as old:
        client.base_url = old.address
        client.put("/v1/apps/mail", json={"url": mock_apps.token, "token": mock_apps.secret})
        run = f"/v1/runs/{start(client, 'Mail')}"
        until(lambda: read(run)["status"] == "waiting")
        waiting = read(run)
        # The slow item is in mid-answer when its function is replaced.
        items = [{"input": "Count"}, *({"input": f"Item {n}"} for n in range(1, ITEMS))]
        batch = client.post("/v1/batches", json={"items": items, "concurrency": 2}).json()
        batch = f"/v1/batches/{batch['id']}"
        until(lambda: read(batch)["counts"]["completed"] >= 2)

    moratus(*deploy, *source[1])

    with stacks.running("upgraded", aws, endpoint, tmp_path_factory) as new:
        client.base_url = new.address
        assert read(batch)["counts"]["completed"] < ITEMS
        assert without_new_fields(read(run), waiting) == waiting
        client.post(f"{run}/calls/call_1_1/approval", json={"approve": True}).raise_for_status()

        def both_ended():
            assert new.functions["SweepFunction"].call(SCHEDULE) == {"batchItemFailures": []}
            time.sleep(1)
            return read(run)["finished_at"] and read(batch)["finished_at"]

        until(both_ended)
        assert (read(run)["status"], read(run)["items"][-1]["text"]) == ("completed", "Sent.")
        assert (read(batch)["status"], read(batch)["counts"]["completed"]) == ("completed", ITEMS)
        results = read(f"/v1/files/{read(batch)['results']['jsonl']['id']}")["url"]
        assert len(httpx.get(results, trust_env=False).text.splitlines()) == ITEMS
        slow = read(f"{batch}/items")["items"][0]
        assert slow["text"].split() == [str(n) for n in range(1, 201)]
