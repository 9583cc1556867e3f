"""Drives the text engine as the mediator does, and holds its answers to the protocol's rules."""

import re

from protocol.events import Segment
from protocol.messages import Adapt, Done, Finish, Open, Polish, Results


class Stream:
    def __init__(self, engine, source="en", *, number=0, terms=(), **options):
        self.engine, self.source, self.number = engine, source, number
        self.finals, self.drafts, self.done = [], {}, False
        self.following, self.finished = options.get("first_segment", 0), options.get("offset", 0)
        self.reports = []  # Each `finished`, with how many finals there were by then.
        self.order(Open(stream=number, media="spoken", source=source, targets=[source], **options))
        if terms:
            self.order(Adapt(stream=number, language=source, terms=list(terms)))

    def order(self, *orders):
        while self.engine.turn(orders, self.take):
            orders = ()

    def polish(self, *segments, finished=None):
        self.order(Polish(stream=self.number, segments=list(segments), finished=finished))

    def say(self, committed, draft="", *, final=False, lang=None):
        """Returns the segment as it is shown."""
        lang = lang or self.source
        segment = Segment(
            lang=lang, segment=self.following, committed=committed, draft=draft, final=final, start=0, end=0
        )
        self.polish(segment, finished=self.finished if final else None)
        shown = self.finals[-1] if final else self.drafts[lang]
        return shown.committed, shown.draft

    def finish(self):
        self.order(Finish(stream=self.number))
        assert self.done
        assert not any(draft.text for draft in self.drafts.values())
        return [segment.text for segment in self.finals]

    def take(self, reply):
        assert not self.done
        if isinstance(reply, Done):
            self.done = True
            return
        assert isinstance(reply, Results), reply
        for segment in Results.model_validate_json(reply.model_dump_json()).segments:
            assert not segment.times
            earlier = self.drafts.pop(segment.lang, None)
            if earlier and earlier.committed:
                assert re.match(rf"{re.escape(earlier.committed)}(?!\w)", segment.committed)
            if segment.lang == self.source or not segment.final:
                assert segment.segment == self.following
            if segment.final:
                assert reply.finished is not None
                self.finals.append(segment)
                self.following += segment.lang == self.source
            else:
                self.drafts[segment.lang] = segment
        if reply.finished is not None:
            assert reply.finished >= self.finished
            self.finished = reply.finished
            self.reports.append((reply.finished, len(self.finals)))
