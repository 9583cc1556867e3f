import shutil

import pytest

from lab import pages


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
async def test_the_benchmark_sees_the_newest_words_painted_and_the_page_is_under_60_kilobytes(monkeypatch):
    monkeypatch.setattr(pages, "SLOWDOWN", 1)
    figures = await pages.measure(visits=1, updates=2)
    assert 20_000 < figures.compressed_bytes < 60_000
    assert (len(figures.start_milliseconds), len(figures.update_milliseconds)) == (1, 2)
