import queue

from protocol.events import Segment
from protocol.messages import Open, Results, Translate
from workers.mt.glossary import Glossary
from workers.mt.jobs import Job

T5 = "google-t5/t5-small"


def segment(committed, draft="", *, number=0, final=True, lang="en"):
    return Segment(
        lang=lang, segment=number, committed=committed, draft=draft, final=final, start=number, end=number + 1
    )


def translate(translator, texts, target="de", terms=(), *, source="en", spoken=None):
    glossary = Glossary(terms, spoken or source, source)
    return [
        one.committed
        for one in translator.translate([Job(segment(text, lang=source), target, glossary) for text in texts])
    ]


def speak(translator, text, target="de", terms=(), step=2):
    """The translations of a segment that grows by `step` words at a time. The last is the final."""
    words, glossary, translations = text.split(), Glossary(terms, "en", "en"), []
    drafts = [
        segment(" ".join(words[: max(0, n - 3)]), " ".join(words[max(0, n - 3) : n]), final=False)
        for n in range(step, len(words) + 1, step)
    ]
    for one in [*drafts, segment(text)]:
        memory = translations[-1].memory if translations else None
        translations += translator.translate([Job(one, target, glossary, memory=memory)])
    return translations


class Line:
    """The mediator's end of an engine."""

    def __init__(self, engine):
        self.engine, self._replies = engine, queue.SimpleQueue()

    def send(self, *orders):
        self.engine.turn(orders, self._replies.put)

    def open(self, stream, *targets, source="en"):
        self.send(Open(stream=stream, media="text", source=source, targets=list(targets)))

    def ask(self, stream, text, number=0, *, urgent=True):
        self.send(Translate(stream=stream, segment=segment(text, number=number), urgent=urgent))

    def reply(self):
        return self._replies.get(timeout=300)

    def segments(self, count):
        found = []
        while len(found) < count:
            reply = self.reply()
            assert isinstance(reply, Results), reply
            found += reply.segments
        return found
