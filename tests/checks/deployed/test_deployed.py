import json
import re
import time

import docx
import httpx
import pytest
from httpx_sse import connect_sse

QUESTION = "Türkiye'deki elektrikli araç pazarını araştırıp kısa bir Word özeti hazırlar mısın?"
ROWS = [
    "Web araması tamamlandı · web_search · 12 kaynak",
    "Sayfalar okundu · read_webpage · 6 sayfa",
    "Doküman hazır · create_document · EV pazarı özeti.docx",
]


def start(client, text=QUESTION):
    reply = client.post("/v1/runs", json={"input": text, "locale": "tr"})
    assert reply.status_code == 202, reply.text
    return reply.json()["id"]


def follow(client, run, per_connection=None):
    """Yields a run's events, reconnecting whenever the stream ends or has given enough."""
    last, deadline = 0, time.monotonic() + 180
    while time.monotonic() < deadline:
        headers = {"Last-Event-ID": str(last)}
        with connect_sse(client, "GET", f"/v1/runs/{run}/stream", headers=headers) as source:
            if source.response.status_code == 204:
                return
            for count, sse in enumerate(filter(lambda sse: sse.data, source.iter_sse()), 1):
                last = int(sse.id)
                yield sse.json()
                if count == per_connection:
                    break
    pytest.fail("the run did not end")


def assert_whole(client, run, streamed):
    assert streamed == client.get(f"/v1/runs/{run}/events").json()["events"]
    assert streamed[-1]["status"] == "completed", streamed[-1]
    return client.get(f"/v1/runs/{run}").json()


def rows(run):
    tools = [item for item in run["items"] if item["type"] == "tool"]
    return [f"{row['label']} · {row['name']} · {row['detail']}" for row in tools]


def until(is_done):
    deadline = time.monotonic() + 120
    while not is_done():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def test_ask_runs_the_demo_against_the_stack(stack, moratus, tmp_path):
    server = ["--server", stack.address, "--out", tmp_path]
    printed = moratus("ask", *server, QUESTION, MORATUS_API_KEY=stack.key)
    assert re.findall("✓ (.*)", printed) == ROWS
    saved = docx.Document(tmp_path / "EV pazarı özeti.docx")
    assert "105.315" in " ".join(paragraph.text for paragraph in saved.paragraphs)
    assert stack.printed["Chat page"] == f"{stack.printed['Address']}/#key={stack.key}"


def test_a_stream_resumes_after_every_second_event(client):
    run = start(client)
    assert rows(assert_whole(client, run, list(follow(client, run, per_connection=2)))) == ROWS
    etag = client.get(f"/v1/runs/{run}").headers["etag"]
    assert client.get(f"/v1/runs/{run}?wait=1", headers={"If-None-Match": etag}).status_code == 304


def test_a_model_step_and_its_stream_are_killed_half_way(stack, client):
    run, events = start(client, "Count"), []
    for event in follow(client, run):
        events.append(event)
        if len(events) == 4:
            assert stack.functions["TurnFunction"].kill()
            stack.functions["StreamFunction"].kill(also_idle=True)
    items = assert_whole(client, run, events)["items"]
    assert "text_discarded" in [event["type"] for event in events]
    assert [item["text"].split() for item in items] == [[str(n) for n in range(1, 201)]]


def test_the_demo_survives_a_kill_of_each_worker_in_mid_step(stack, client):
    names = ("Turn", "Validate", "WebSearch", "ReadWebpage", "Document")
    workers = [stack.functions[f"{name}Function"] for name in names]
    for worker in workers:
        worker.dies_at = "claimed"
    run = start(client)
    finished = assert_whole(client, run, list(follow(client, run)))
    assert rows(finished) == ROWS and len(finished["files"]) == 1
    assert not any(worker.dies_at for worker in workers)
    # Undisturbed, the demo is four steps, three checks and three calls.
    assert sum(run in line and "claimed" in line for line in stack.log) > 10


def test_ask_saves_media_whose_functions_are_killed_while_they_follow_their_jobs(
    stack, moratus, tmp_path
):
    engines = [stack.functions[f"{name}Function"] for name in ("Image", "Video", "Music")]
    for engine in engines:
        engine.dies_at = "taken by the provider"
    moratus(
        "ask", "--server", stack.address, "--out", tmp_path, "Launch", MORATUS_API_KEY=stack.key
    )
    saved = {path.name for path in tmp_path.iterdir()}
    assert saved == {"Poster.png", "Teaser.mp4", "Theme.mp3", "Launch plan.docx"}
    assert not any(engine.dies_at for engine in engines)
    assert len(docx.Document(tmp_path / "Launch plan.docx").inline_shapes) == 1


def test_a_video_in_several_parts_reaches_the_bucket(client):
    call = {"name": "generate_video", "arguments": {"prompt": "Large 20"}}
    run = client.post("/v1/runs", json={"tool_call": call}).json()["id"]
    [file] = assert_whole(client, run, list(follow(client, run)))["files"]
    url = client.get(f"/v1/files/{file['id']}").json()["url"]
    assert len(httpx.get(url, trust_env=False).content) == file["size"] > 20_000_000


def test_an_apps_call_is_approved_and_no_token_is_logged(stack, client, mock_apps):
    client.put("/v1/apps/mail", json={"url": mock_apps.token, "token": mock_apps.secret})
    apps = client.get("/v1/apps").json()["items"]
    assert {app["name"]: app["status"] for app in apps} == {
        "mail": "connected",
        "wiki": "connected",
    }
    run = start(client, "Mail")
    until(lambda: client.get(f"/v1/runs/{run}").json()["status"] == "waiting")
    client.post(f"/v1/runs/{run}/calls/call_1_1/approval", json={"approve": True})
    assert assert_whole(client, run, list(follow(client, run)))["items"][-1]["text"] == "Sent."
    assert mock_apps.secret not in "".join(stack.log)


def test_batches_come_in_by_file_message_and_event_and_their_ends_reach_the_bus(stack, client, aws):
    [described] = aws("cloudformation").describe_stacks(StackName="moratus")["Stacks"]
    outputs = {each["OutputKey"]: each["OutputValue"] for each in described["Outputs"]}
    s3, sqs, events, bucket = aws("s3"), aws("sqs"), aws("events"), outputs["Bucket"]
    ended = sqs.create_queue(QueueName="ended")["QueueUrl"]
    arn = sqs.get_queue_attributes(QueueUrl=ended, AttributeNames=["QueueArn"])["Attributes"]
    pattern = {"source": ["moratus.moratus"], "detail-type": ["batch.finished"]}
    events.put_rule(Name="ended", EventPattern=json.dumps(pattern))
    events.put_targets(Rule="ended", Targets=[{"Id": "queue", "Arn": arn["QueueArn"]}])

    request = {"owner": "analyst", "items": [{"input": "Item 1"}]}
    s3.put_object(Bucket=bucket, Key="inbox/analyst/yeni liste.csv", Body=b"input\nItem 1\n")
    sqs.send_message(QueueUrl=outputs["IntakeQueue"], MessageBody=json.dumps(request))
    event = {"Source": "crm", "DetailType": "moratus.moratus.batch", "Detail": json.dumps(request)}
    unlisted = event | {"Detail": json.dumps(request | {"owner": "first"})}
    events.put_events(Entries=[unlisted, event])
    client.post("/v1/batches", files={"file": ("list.txt", b"Item 1")}).raise_for_status()

    heard = {}

    def all_ended():
        for message in sqs.receive_message(QueueUrl=ended).get("Messages", []):
            data = json.loads(message["Body"])["detail"]["data"]
            heard[data["id"]] = data["status"]
        return len(heard) == 4

    until(all_ended)
    assert set(heard.values()) == {"completed"}
    listed = s3.list_objects_v2(Bucket=bucket, Prefix="outbox/analyst/")["Contents"]
    assert sum(each["Key"].endswith("/results.xlsx") for each in listed) == 3
    assert len(client.get("/v1/batches").json()["items"]) == 1


def test_the_page_and_the_description_are_served_under_the_stage(stack):
    http = httpx.Client(trust_env=False, follow_redirects=True)
    page = http.get(stack.address)
    assert page.url == f"{stack.address}/"
    assert stack.session_issuer.client in page.text
    script = re.findall(r'<script type="module" src="(.*?)"', page.text)[0]
    assert "signIn" in http.get(page.url.join(script)).raise_for_status().text
    description = http.get(f"{stack.address}/openapi.json")
    assert description.url.join(description.json()["servers"][0]["url"]) == page.url


def test_both_http_functions_check_tokens_and_answer_cors(stack, client):
    token = {"Authorization": f"Bearer {stack.session_issuer.token()}"}
    run = start(client, "Recall")
    for path in (f"/v1/runs/{run}", f"/v1/runs/{run}/stream"):
        assert client.get(path, headers=token).json()["error"]["code"] == "not_found"
        refused = client.get(path, headers={"Authorization": "", "Origin": "https://app.example"})
        assert refused.json()["error"]["code"] == "unauthorized"
        assert refused.headers["access-control-allow-origin"] == "https://app.example"
        for origin, is_allowed in (("https://app.example", True), ("https://other.example", False)):
            asked = {"Origin": origin, "Access-Control-Request-Method": "GET"}
            preflight = client.options(path, headers=asked).raise_for_status()
            assert ("access-control-allow-origin" in preflight.headers) == is_allowed


def test_keys_are_created_listed_and_revoked(stack, moratus, client):
    key = moratus("keys", "create", "Satış ekibi").strip()
    headers = {"Authorization": f"Bearer {key}"}
    assert client.get("/v1/conversations", headers=headers).json()["items"] == []
    listed = moratus("keys", "list")
    first, second = (line.split("  ") for line in listed.splitlines())
    assert (first[2], second[2]) == ("first", "Satış ekibi") and key not in listed

    moratus("keys", "revoke", second[0])
    assert client.get("/v1/me", headers=headers).status_code == 401
    assert client.get("/v1/me").status_code == 200
    assert "no such key" in moratus("keys", "revoke", key, succeeds=False)
    assert "stack other" in moratus("keys", "list", "--stack=other", succeeds=False)


def test_a_second_deploy_keeps_parameters_and_makes_no_key(stack, moratus, aws):
    printed = moratus(*stack.deploy, "MaxSteps=7", "--address", stack.address)
    assert "200 million tokens" in moratus.said and "Trial: a run was answered" in moratus.said
    assert len(moratus("keys", "list").splitlines()) == 1
    assert printed == f"Address: {stack.printed['Address']}\n"
    described = aws("cloudformation").describe_stacks(StackName="moratus")["Stacks"][0]
    now = {each["ParameterKey"]: each["ParameterValue"] for each in described["Parameters"]}
    assert now.items() >= (stack.parameters | {"MaxSteps": "7"}).items()
    tags = {tag["Key"]: tag["Value"] for tag in described["Tags"]}
    assert tags == {"Cost centre": "R and D", "team": "ai"}


def test_sweep_takes_its_schedule_and_dead_letters(stack, aws):
    schedule = {"source": "aws.events", "detail-type": "Scheduled Event", "detail": {}}
    assert stack.functions["SweepFunction"].call(schedule) == {"batchItemFailures": []}
    chat = {"owner": "key:first", "token": "0" * 24}
    message = {"run": {"chat": chat, "number": 1}, "work": {"step": 1}}
    dead = next(poller for poller in stack.pollers if "DeadLetters" in poller.arn)
    aws("sqs").send_message(QueueUrl=dead.url, MessageBody=json.dumps(message))
    until(lambda: any('"DeadLetters":1' in line for line in stack.log))


def test_messages_are_grouped_by_owner(stack, client):
    turn = next(poller for poller in stack.pollers if "TurnQueue" in poller.arn)
    for key in (stack.key, stack.session_issuer.token()):
        client.headers["Authorization"] = f"Bearer {key}"
        list(follow(client, start(client, "Table")))
    # Two owners and a trial have chatted, and two have run batches, which are groups of their own.
    assert len(set(turn.groups)) == 5 and all(turn.groups)


def test_logs_metrics_and_the_timeline_tell_runs_without_their_words(stack, client, moratus, mocks):
    run, failed = start(client), start(client, "Refuse")
    list(follow(client, run)), list(follow(client, failed))
    timeline = moratus("timeline", run)
    assert "call_1_1    web_search done" in timeline and "run completed" in timeline

    lines = [json.loads(line) for line in stack.log]
    searched = {"run": run, "call": "call_1_1", "message": "web_search done"}
    assert any(line.items() >= searched.items() for line in lines)
    keys = [stack.key, mocks[0]["MORATUS_MODEL_KEY"], mocks[1]["MORATUS_VIDEO_KEY"], "eyJ"]
    for private in (*keys, "elektrikli", "105.315", "EV pazar", "Teaser", "at dusk"):
        assert private not in "".join(stack.log) + timeline

    written = set()
    for line in filter(lambda line: "_aws" in line, lines):
        [directive] = line["_aws"]["CloudWatchMetrics"]
        assert abs(line["_aws"]["Timestamp"] / 1000 - time.time()) < 3600
        assert directive["Namespace"] == "Moratus" and line["Stack"] == "moratus"
        assert all(isinstance(line[name], str) for name in directive["Dimensions"][0])
        written |= {each["Name"] for each in directive["Metrics"] if line[each["Name"]] >= 0}
    watched = json.dumps(stack.resources).replace("\\", "")
    watched = set(re.findall(r'"Moratus", (?:"MetricName": )?"(\w+)"', watched))
    assert {"RunsFailed", "DeadLetters"} <= watched
    assert watched - {"Retries", "DeadLetters", "BatchesRefused", "NoticesLost"} <= written
    assert any(line.get("RunsFailed") == 1 for line in lines)


def test_doctor_tries_the_stacks_settings_and_a_rotated_key_costs_no_run(
    stack, client, moratus, aws, mock_settings
):
    doctor = ["doctor", "--stack=moratus", "--address", stack.address]
    services = re.findall("✓ (.*?):", moratus(*doctor))
    assert {"settings", "model", "search", "app wiki", "stack"} < set(services)

    def rotate(key):
        secret = stack.parameters["ModelKeySecret"]
        aws("secretsmanager").put_secret_value(SecretId=secret, SecretString=key)

    rotate("a-withdrawn-key")
    stack.functions["TurnFunction"].kill(also_idle=True)
    moratus(*doctor, succeeds=False)
    assert moratus.said.count("refused ModelKeySecret") == 2
    assert "a-withdrawn-key" not in moratus.said

    # The warm process still has the withdrawn key.
    rotate(mock_settings["MORATUS_MODEL_KEY"])
    run = start(client, "Table")
    events = list(follow(client, run))
    assert_whole(client, run, events)
    assert "waiting" in [event["type"] for event in events]
