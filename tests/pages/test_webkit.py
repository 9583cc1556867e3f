import shutil

import pytest

from tests.display.logged import MARKUP
from tests.pages.scripted import segment
from tests.pages.webkit import webkit
from tests.support.processes import wait_for

pytestmark = pytest.mark.skipif(
    not (shutil.which("WebKitWebDriver") and shutil.which("xvfb-run")), reason="needs webkit2gtk-driver and xvfb"
)


def top(number):
    return f"document.querySelector('[data-segment=\"{number}\"]')?.getBoundingClientRect().top"


def in_view(number):
    return f"{top(number)} > 0 && {top(number)} < scroller.getBoundingClientRect().bottom"


def test_a_student_follows_a_lecture_from_the_courses_link_to_the_rating(registry, display, tmp_path):
    course = registry.course()
    lecture = registry.lecture(title=MARKUP, course=course.id)
    lecture.write(*(segment(n, f"Sentence {n}.", lang=lang) for n in range(200) for lang in ("de", "en")))
    lecture.show_slide(0, 199)
    with webkit(tmp_path) as page:
        page.resize(420, 800)
        page.visit(f"{display}/join/{course.code}?lang=en")
        page.until(in_view(199))
        assert page.evaluate("title.textContent") == MARKUP
        page.until("document.getElementById('slide-picture').naturalWidth")
        page.until("document.querySelector('#find use').getBBox().width")
        lecture.write(segment(200, "Newest", "words"))
        page.until(in_view(200))

        page.click("[data-opens=options-heading]")
        page.click("#beside")
        page.click("#done")
        page.until("document.querySelectorAll('.original').length === 200")
        page.until(in_view(200))

        page.click("#find")
        page.type("#phrase", "ce 100.")
        page.until(f"document.querySelectorAll('mark').length === 2 && {in_view(100)}")
        before = page.evaluate(top(100))
        lecture.write(segment(3, "A much longer line. " * 9))
        page.until("transcript.textContent.includes('longer')")
        assert page.evaluate(top(100)) == pytest.approx(before, abs=1)
        page.click("#return")
        page.until(in_view(200))

        lecture.enter("ended")
        page.until("!ending.hidden && scroller.scrollHeight - scroller.clientHeight - scroller.scrollTop < 2")
        page.click("#quality [value='5']")
        assert wait_for(lecture.ratings) == [{"lang": "en", "quality": 5, "understood": None}]
