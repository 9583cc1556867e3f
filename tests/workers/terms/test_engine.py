import io
import queue
import re
import time

import psutil
import pytest
from PIL import Image

from protocol.messages import MAX_MESSAGE_BYTES, Cancel, Done, Failed, Finish, Found, Open, Piece
from protocol.settings import Settings
from protocol.terms import MOST_DOCUMENT_BYTES
from tests.workers.terms.documents import encrypted_pdf, pdf, pdf_bomb
from workers.terms.engine import load_document_engine

PATIENCE = 300


@pytest.fixture
def engine():
    yield (engine := load_document_engine(Settings()))
    engine.reset()


def opening(name, task="terms", stream=1):
    return Open(stream=stream, media="document", source="en", targets=[], task=task, name=name)


def send(engine, data, name, task="terms"):
    replies = queue.SimpleQueue()
    pieces = [Piece(stream=1, data=data[start : start + (1 << 19)]) for start in range(0, len(data), 1 << 19)]
    assert not engine.turn([opening(name, task), *pieces, Finish(stream=1)], replies.put)
    return replies


def read(engine, data, name, task="terms"):
    """What was found, and the last message."""
    replies, found = send(engine, data, name, task), []
    while isinstance(reply := replies.get(timeout=PATIENCE), Found):
        assert len(reply.model_dump_json().encode()) < MAX_MESSAGE_BYTES
        found.append(reply)
    return found, reply


def children():
    return [child for child in psutil.Process().children() if "workers.terms.child" in " ".join(_command(child))]


def _command(process):
    try:
        return process.cmdline()
    except psutil.NoSuchProcess:
        return []


def test_a_deck_of_a_thousand_pages_is_read_to_its_end(engine):
    pages = [[f"Some words, {'and more ' * (number % 7)}", f"Page {number}"] for number in range(999)]
    found, last = read(engine, pdf(*pages, ["At last, PyTorch"]), "deck.pdf")
    assert ([term.text for part in found for term in part.terms], last) == (["PyTorch"], Done(stream=1))


def test_a_long_glossary_comes_in_batches(engine):
    rows = [f"term {number},Begriff {number}" for number in range(20_000)]
    found, last = read(engine, "\n".join(["term,de", *rows]).encode(), "g.csv", "glossary")
    assert [f"{term.text},{term.translations['de']}" for part in found for term in part.terms] == rows
    assert last == Done(stream=1)


def test_pages_come_in_order_as_pictures(engine):
    found, last = read(engine, pdf(b"0 0 640 480 re f", ["White"]), "deck.pdf", "pages")
    pictures = [Image.open(io.BytesIO(page)) for part in found for page in part.pages]
    seen = [(picture.format, picture.size, picture.getpixel((900, 900))) for picture in pictures]
    assert seen == [("JPEG", (1280, 960), (0, 0, 0)), ("JPEG", (1280, 960), (255, 255, 255))]
    assert last == Done(stream=1)


@pytest.mark.parametrize(
    ("make", "task", "cause"),
    [
        (encrypted_pdf, "terms", "is encrypted"),
        (lambda: b"Only words", "pages", "is not a PDF"),
        (lambda: b"", "terms", "is empty"),
        (lambda: bytes(MOST_DOCUMENT_BYTES + 1), "terms", "is larger than 100 MiB"),
        (lambda: pdf_bomb(b" ", 3000), "terms", "(needs more than 1 GiB|takes too long)"),
        (lambda: pdf_bomb(b"0 0 m 640 480 l 640 0 l 0 480 l f\n", 8), "pages", "takes too long"),
    ],
)
def test_a_bad_document_fails_with_its_cause(engine, make, task, cause):
    found, last = read(engine, make(), "bad\n.pdf", task)
    assert (found, type(last)) == ([], Failed)
    assert re.match(f"bad.pdf .*{cause}", last.reason)
    assert not children()


def test_cancelling_ends_the_child_and_the_replies(engine):
    replies = send(engine, pdf(*[["A page"]] * 2000), "deck.pdf", "pages")
    replies.get(timeout=PATIENCE)
    (child,) = children()
    engine.turn([Cancel(stream=1)], replies.put)
    sent = replies.qsize()
    while children():
        time.sleep(0.01)
    assert read(engine, b"PyTorch", "x.txt")[1] == Done(stream=1)
    assert (replies.qsize(), child.is_running()) == (sent, False)


def test_a_document_past_the_slots_is_refused(engine):
    replies = []
    engine.turn([opening("x.txt", stream=number) for number in range(engine.slots + 1)], replies.append)
    assert [(type(reply), reply.stream) for reply in replies] == [(Failed, engine.slots)]
