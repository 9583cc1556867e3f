import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def imported(name):
    path = next(path for folder in ("display/pages", "protocol/assets") if (path := ROOT / folder / name).exists())
    direct = re.findall(r'^import .*"\./(.+)";$', path.read_text("utf-8"), re.MULTILINE)
    return {*direct, *(one for module in direct for one in imported(module))}


def test_the_students_page_asks_for_all_its_modules_at_once():
    page = (ROOT / "display/pages/lecture.html").read_text("utf-8")
    assert set(re.findall(r'rel="modulepreload" href="\.\./(.+)"', page)) == imported("lecture.js")
