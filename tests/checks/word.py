"""Judges a Word file with tools that share no code with its writer."""

import shutil
import subprocess
import tempfile
from pathlib import Path

TIMEOUT_SECONDS = 180


def validate(path: Path | str) -> None:
    """Raises AssertionError with the findings unless both validators accept the file.

    Microsoft's checks the schema; openxml-audit also finds undefined styles and numbering.
    """
    results = [_run(tool, path) for tool in ("ooxml-validator", "openxml-audit")]
    findings = [_report(result) for result in results if result.returncode != 0]
    if findings:
        raise AssertionError("\n".join([f"{path} is not valid", *findings]))


def rendered_text(path: Path | str) -> str:
    """The text of the pages as LibreOffice lays them out, with a form feed after each page."""
    source = Path(path).resolve()
    with tempfile.TemporaryDirectory() as folder:
        # With a shared profile, the job goes to any LibreOffice that is already running.
        profile = f"-env:UserInstallation={Path(folder, 'profile').as_uri()}"
        office = _run(
            "soffice", profile, "--headless", "--convert-to", "pdf", "--outdir", folder, source
        )
        pdf = Path(folder, f"{source.stem}.pdf")
        # LibreOffice exits with 0 even when it could not open the file.
        if not pdf.exists():
            raise AssertionError(f"{path} did not render\n{_report(office)}")
        text = _run("pdftotext", "-layout", "-enc", "UTF-8", pdf, "-")
    if text.returncode != 0:
        raise AssertionError(_report(text))
    return text.stdout


def converted(paths: list[Path], format: str, folder: Path) -> list[Path]:
    """As LibreOffice saves them, in a folder within `folder`."""
    if not paths:
        return []
    profile, saved = f"-env:UserInstallation={(folder / 'profile').as_uri()}", folder / format
    command = ["soffice", profile, "--headless", "--convert-to", format, "--outdir", str(saved)]
    subprocess.run([*command, *paths], check=True, capture_output=True, timeout=900)
    return [saved / f"{path.stem}.{format}" for path in paths]


def _run(tool: str, *arguments: Path | str) -> subprocess.CompletedProcess[str]:
    program = shutil.which(tool)
    if program is None:
        raise FileNotFoundError(f"{tool} is not on PATH")
    return subprocess.run(
        [program, *arguments],
        capture_output=True,
        encoding="utf-8",
        timeout=TIMEOUT_SECONDS,
        check=False,
    )


def _report(result: subprocess.CompletedProcess[str]) -> str:
    tool = Path(result.args[0]).name
    return f"{tool} exited with {result.returncode}:\n{result.stdout}{result.stderr}"
