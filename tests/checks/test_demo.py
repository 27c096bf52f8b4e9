import subprocess

import docx
import word

QUESTION = "Türkiye'deki elektrikli araç pazarını araştırıp kısa bir Word özeti hazırlar mısın?"


def test_the_demo_s_file_is_valid_and_renders_every_turkish_letter(
    binaries, mock_settings, tmp_path
):
    ask = [binaries / "moratus", "ask", "--data", tmp_path / "data", "--out", tmp_path, QUESTION]
    subprocess.run(ask, env=mock_settings, check=True, timeout=120)
    file = tmp_path / "EV pazarı özeti.docx"

    word.validate(file)
    text = word.rendered_text(file)
    assert set("çğıöşüÇĞİÖŞÜ") <= set(text)
    assert "İstanbul, İzmir ve Iğdır" in text
    assert "Elektrikli araç haberi 4" in text
    assert text.count("\f") == 1
    styles = [paragraph.style.name for paragraph in docx.Document(file).paragraphs]
    assert styles[0] == "Title" and {"Heading 2", "List Bullet", "List Number"} <= set(styles)
