"""The tests of `tests/checks/release`: an installed `moratus` runs the demo, far from its source."""

import subprocess
import tarfile
from pathlib import Path

import docx

ROOT = Path(__file__).resolve().parents[2]


def run_demo(moratus, settings, folder):
    home = folder / "home"
    home.mkdir()
    ask = [moratus, "ask", "Araştırıp kısa bir Word özeti hazırlar mısın?"]
    subprocess.run(ask, env=settings | {"HOME": str(home)}, cwd=home, check=True, timeout=120)
    assert docx.Document(home / "EV pazarı özeti.docx").paragraphs[0].style.name == "Title"


def test_cargo_installs_it_from_a_git_url(binaries, mock_settings, tmp_path):
    install = [
        "cargo",
        "install",
        "--locked",
        "--git",
        ROOT.as_uri(),
        "--root",
        tmp_path,
        "moratus",
    ]
    machine = subprocess.check_output(["rustc", "--print", "host-tuple"], text=True).strip()
    built = ["--target", machine, "--target-dir", binaries.parent]
    subprocess.run(install + built, cwd=tmp_path, check=True)
    run_demo(tmp_path / "bin/moratus", mock_settings, tmp_path)


def test_the_release_archive_holds_all_that_it_needs(mock_settings, tmp_path):
    archive = subprocess.check_output([ROOT / "infra/package", tmp_path])
    with tarfile.open(archive.decode().strip()) as files:
        files.extractall(tmp_path / "unpacked", filter="data")
    [folder] = (tmp_path / "unpacked").iterdir()
    assert (folder / "LICENSE").exists() and (folder / "docs/api.md").exists()
    run_demo(folder / "moratus", mock_settings, tmp_path)
