"""Decks, papers and glossaries go to a worker to be read: the mediator opens no such file itself."""

import asyncio
from collections.abc import AsyncGenerator, Collection

from mediator.errands import Unavailable, errand
from mediator.ledger import Ledger
from mediator.routing import Provider
from protocol.messages import DocumentTask, Found, Piece

_PIECE_BYTES = 1 << 19
_SLOT_SECONDS, _POLL_SECONDS = 120, 0.1
_PATIENCE_SECONDS = 900  # The worker has its own, shorter limits.


async def read_document(
    ledger: Ledger, workers: Collection[Provider], task: DocumentTask, name: str, data: bytes
) -> AsyncGenerator[Found]:
    with errand(ledger, await _free_reader(workers), "document", task=task, name=name) as job:
        for at in range(0, len(data), _PIECE_BYTES):
            job.stream.send(Piece(stream=job.stream.number, data=data[at : at + _PIECE_BYTES]))
            await asyncio.sleep(0)  # Encoding a large file in one go would hold up every lecture.
        job.stream.finish()
        async for reply in job.replies(_PATIENCE_SECONDS):
            if isinstance(reply, Found):
                yield reply


async def _free_reader(workers: Collection[Provider]) -> Provider:
    for _ in range(round(_SLOT_SECONDS / _POLL_SECONDS)):
        if not (readers := [worker for worker in workers if worker.reads_documents]):
            raise Unavailable("No text worker is connected, so the file cannot be read. Tell the operator.")
        if (reader := min(readers, key=lambda worker: worker.load)).load < 1:
            return reader
        await asyncio.sleep(_POLL_SECONDS)
    raise Unavailable("The server is busy reading other files. Try again in a minute.")
