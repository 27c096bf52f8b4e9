"""The providers' own clients against the mocks of the media tests, and Moratus's files in FFmpeg."""

import base64
import json
import subprocess
import time

import fal_client
import httpx
import openai
import pytest
import replicate

FAL = [
    ("fal-ai/flux-2-pro", "images", "png"),
    ("bytedance/seedance-2.0/fast/text-to-video", "video", "h264"),
    ("fal-ai/elevenlabs/music", "audio", "mp3"),
]
REPLICATE = [
    ("black-forest-labs/flux-2-pro", "png"),
    ("bytedance/seedance-2.0-fast", "h264"),
    ("elevenlabs/music", "mp3"),
]


@pytest.fixture
def base(engine_settings):
    return engine_settings["MORATUS_IMAGE_URL"].rsplit("/", 1)[0]


@pytest.fixture
def key(engine_settings):
    return engine_settings["MORATUS_IMAGE_KEY"]


@pytest.fixture
def fal(base, key, monkeypatch):
    # Its setting takes only an https host.
    monkeypatch.setattr(fal_client.client, "QUEUE_URL_FORMAT", f"{base}/fal/")
    return fal_client.SyncClient(key=key)


@pytest.fixture
def replicates(base, key):
    client = replicate.Client(api_token=key, base_url=f"{base}/replicate")
    client.poll_interval = 0.01
    return client


def codec(content):
    """Decodes the whole file."""
    decoding = ["ffmpeg", "-v", "error", "-xerror", "-i", "-", "-f", "null", "-"]
    subprocess.run(decoding, input=content, check=True)
    probing = ["ffprobe", "-v", "error", "-show_streams", "-of", "json", "-"]
    [stream] = json.loads(subprocess.check_output(probing, input=content))["streams"]
    return stream["codec_name"]


def fetch(url):
    return httpx.get(url, trust_env=False).raise_for_status().content


@pytest.mark.parametrize("model, field, expected", FAL)
def test_fal_follows_a_job_to_its_file(fal, model, field, expected):
    handle = fal.submit(model, {"prompt": "Staged"})
    # A handle that is made from the id finds the job at the same address.
    assert fal.status(model, handle.request_id) == fal_client.Queued(position=3)
    assert isinstance(handle.status(), fal_client.InProgress)
    file = handle.get()[field]
    assert codec(fetch((file[0] if field == "images" else file)["url"])) == expected


def test_fal_reports_errors_and_cancels(fal):
    model = FAL[0][0]
    assert fal.submit(model, {"prompt": "Fails"}).status().error_type == "runner_server_error"
    with pytest.raises(fal_client.client.FalClientHTTPError, match="content_policy_violation"):
        fal.submit(model, {"prompt": "Refused"}).get()
    with pytest.raises(fal_client.client.FalClientHTTPError, match="Invalid key"):
        fal_client.SyncClient(key="wrong").submit(model, {"prompt": "A"})
    endless = fal.submit(model, {"prompt": "Endless"})
    endless.cancel()
    assert isinstance(endless.status(), fal_client.Completed)


@pytest.mark.parametrize("model, expected", REPLICATE)
def test_replicate_follows_a_job_to_its_file(replicates, model, expected):
    url = replicates.run(model, {"prompt": "Staged"}, wait=False, use_file_output=False)
    assert codec(fetch(url)) == expected


def test_replicate_reports_progress_and_errors_and_cancels(replicates):
    endless = replicates.predictions.create(version="671a", input={"prompt": "Endless"})
    endless.reload()
    assert endless.progress.percentage == 0.4
    endless.cancel()
    assert endless.status == "canceled"
    with pytest.raises(replicate.exceptions.ModelError, match="E005"):
        replicates.run(REPLICATE[0][0], {"prompt": "Refused"}, wait=False)
    with pytest.raises(replicate.exceptions.ReplicateError, match="duration"):
        replicates.run(REPLICATE[1][0], {"prompt": "A", "duration": "8"}, wait=False)


def test_openai_gets_an_image_or_a_refusal(base, key):
    images = openai.OpenAI(api_key=key, base_url=f"{base}/openai", max_retries=0).images
    [image] = images.generate(model="gpt-image-2.6-flare", prompt="A", size="1536x864").data
    assert codec(base64.b64decode(image.b64_json)) == "png"
    with pytest.raises(openai.BadRequestError) as refusal:
        images.generate(model="gpt-image-2.6-flare", prompt="Refused")
    assert refusal.value.code == "moderation_blocked"


@pytest.mark.parametrize("format", ["docx", "pdf", "pptx"])
def test_a_generated_image_is_drawn_in_a_document(serve, engine_settings, tmp_path, format):
    client = serve(**engine_settings)

    def file_of(name, **arguments):
        run = client.post("/v1/runs", json={"tool_call": {"name": name, "arguments": arguments}})
        while (run := client.get(f"/v1/runs/{run.json()['id']}")).json()["status"] == "running":
            time.sleep(0.2)
        return run.json()["files"][0]["id"]

    markdown = f"## Poster\n\n![The poster](file:{file_of('generate_image', prompt='A')})"
    file = file_of("create_document", title="Plan", markdown=markdown, format=format)
    (tmp_path / f"plan.{format}").write_bytes(fetch(client.get(f"/v1/files/{file}").json()["url"]))
    if format != "pdf":
        profile = f"-env:UserInstallation={(tmp_path / 'office').as_uri()}"
        converting = ["soffice", profile, "--headless", "--convert-to", "pdf", f"plan.{format}"]
        subprocess.run(converting, cwd=tmp_path, check=True, capture_output=True)
    listed = subprocess.check_output(["pdfimages", "-list", tmp_path / "plan.pdf"], text=True)
    assert ["image", "640", "360"] in [line.split()[2:5] for line in listed.splitlines()]
