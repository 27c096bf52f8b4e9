import os
import shutil
import subprocess
from pathlib import Path

import pytest


@pytest.mark.parametrize("script", ["node_sdk.mjs", "vercel_sdk.mjs"])
def test_its_own_tests_pass(api, tmp_path, script):
    shutil.copy(Path(__file__).with_name(script), tmp_path)
    (tmp_path / "node_modules").symlink_to(os.environ["OPENAI_PACKAGES"])
    done = subprocess.run(
        [os.environ["MCP_NODE"], script],
        cwd=tmp_path,
        env={"OPENAI_BASE_URL": api.url, "OPENAI_API_KEY": api.key},
        capture_output=True,
        text=True,
        timeout=180,
        check=False,
    )
    assert done.returncode == 0 and "# fail 0" in done.stdout, done.stdout + done.stderr
