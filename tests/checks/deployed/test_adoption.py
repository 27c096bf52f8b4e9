"""A new stack takes over what a deleted one left."""

import httpx
import stacks
from test_deployed import assert_whole, follow, start


def test_a_new_stack_adopts_an_old_ones_table_bucket_and_vault_key(
    aws, endpoint, moratus, source, mock_parameters, mock_apps, tmp_path_factory
):
    deploy = ["deploy", *source[1], *(f"{name}={value}" for name, value in mock_parameters.items())]
    printed = dict(line.split(": ") for line in moratus(*deploy, "--stack=old").splitlines())
    headers = {"Authorization": f"Bearer {printed['API key']}"}
    client = httpx.Client(headers=headers, timeout=60, trust_env=False)
    with stacks.running("old", aws, endpoint, tmp_path_factory) as old:
        client.base_url = old.address
        client.put("/v1/apps/mail", json={"url": mock_apps.token, "token": mock_apps.secret})
        run = start(client)
        before = assert_whole(client, run, list(follow(client, run)))

    formation = aws("cloudformation")
    outputs = formation.describe_stacks(StackName="old")["Stacks"][0]["Outputs"]
    outputs = {each["OutputKey"]: each["OutputValue"] for each in outputs}
    # ministack refers to a secret by its name, where AWS gives its ARN.
    secret = aws("secretsmanager").describe_secret(SecretId=outputs["VaultKeySecret"])
    outputs["VaultKeySecret"] = secret["ARN"]
    formation.delete_stack(StackName="old")
    formation.get_waiter("stack_delete_complete").wait(StackName="old", WaiterConfig={"Delay": 1})
    kept = [f"Existing{name}={outputs[name]}" for name in ("Table", "Bucket", "VaultKeySecret")]
    deploy.append("--stack=new")
    assert "ExistingTable" in moratus(*deploy, *kept, "ExistingTable=misspelt", succeeds=False)
    assert "API key" not in moratus(*deploy, *kept)

    made = formation.describe_stack_resources(StackName="new")["StackResources"]
    assert not {"Table", "Bucket", "VaultKeySecret"} & {each["LogicalResourceId"] for each in made}
    with stacks.running("new", aws, endpoint, tmp_path_factory) as new:
        client.base_url = new.address
        assert client.get(f"/v1/runs/{run}").json() == before
        [file] = before["files"]
        url = client.get(f"/v1/files/{file['id']}").json()["url"]
        assert len(httpx.get(url, trust_env=False).content) == file["size"]
        assert {app["status"] for app in client.get("/v1/apps").json()["items"]} == {"connected"}
        another = start(client)
        assert_whole(client, another, list(follow(client, another)))
