"""A network between a browser and a server, which a test can cut."""

import select
import socket
import threading
from contextlib import suppress
from urllib.parse import urlsplit


class Relay:
    def __init__(self, server_url):
        self._server = ("127.0.0.1", urlsplit(server_url).port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self._peers, self._frozen = {}, []
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._passable = True
        self._thread = threading.Thread(target=self._run)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._closed.set()
        self._thread.join()
        for one in [self._listener, *self._peers, *self._frozen]:
            one.close()

    def freeze(self):
        """The present connections stay open and carry nothing, as after a phone's sleep. New ones work."""
        with self._lock:
            self._frozen += self._peers
            self._peers.clear()

    def cut(self):
        self._passable = False
        self.freeze()
        for one in self._frozen:
            with suppress(OSError):
                one.shutdown(socket.SHUT_RDWR)

    def mend(self):
        self._passable = True

    def _run(self):
        while not self._closed.is_set():
            with self._lock:
                watched = [self._listener, *self._peers]
            for ready in select.select(watched, [], [], 0.05)[0]:
                with self._lock:
                    if ready is self._listener:
                        self._accept()
                    elif ready in self._peers:
                        self._forward(ready)

    def _accept(self):
        near, _ = self._listener.accept()
        if not self._passable:
            near.close()
            return
        far = socket.create_connection(self._server)
        self._peers |= {near: far, far: near}

    def _forward(self, source):
        with suppress(OSError):
            if data := source.recv(1 << 16):
                self._peers[source].sendall(data)
                return
        self._peers.pop(self._peers[source]).close()
        self._peers.pop(source).close()
