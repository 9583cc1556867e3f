"""The display's web interface."""

from pathlib import Path

from fastapi import FastAPI, Request, Response, WebSocket
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse
from starlette.datastructures import MutableHeaders
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from display.archive import archive_routes
from display.audience import Audience
from display.course_routes import course_routes
from display.courses import Courses
from display.search import Search
from display.viewers import serve_viewer
from protocol.codes import normal_code
from protocol.errors import NotFound, SimulectError
from protocol.languages import parse_language
from protocol.log import LectureLog, LogError
from protocol.messages import JOIN_PATH, VIEWER_PATH
from protocol.settings import Settings
from protocol.throttle import Throttle
from protocol.web import PAGE_HEADERS, Pages

_WRONG_CODES_A_MINUTE = 300  # From one address. A hall of students mistypes far fewer.


def add_display(app: FastAPI, audience: Audience, log: LectureLog, settings: Settings) -> None:
    """This takes every path that is left, so add it last."""
    courses, throttle = Courses(log), Throttle(_WRONG_CODES_A_MINUTE)
    parse_language("en")  # Its tables load now, not while the first viewer waits.

    @app.websocket(VIEWER_PATH)
    async def viewer(socket: WebSocket) -> None:
        await serve_viewer(socket, audience, courses, throttle)

    app.router.add_websocket_route("/{path:path}", WebSocket.close)  # Pages would answer with a traceback.
    app.mount("/", GZipMiddleware(_guarded(_site(courses, log, settings), throttle), compresslevel=6))


def _site(courses: Courses, log: LectureLog, settings: Settings) -> FastAPI:
    site, pages = FastAPI(openapi_url=None), Pages(Path(__file__).with_name("pages"))
    site.add_exception_handler(ClientDisconnect, _refuse)
    site.add_exception_handler(SimulectError, _refuse)
    site.add_exception_handler(RequestValidationError, _refuse)

    @site.get("/operator.json")
    async def operator() -> dict[str, str | None]:
        return {"privacy_url": settings.privacy_url}

    @site.api_route(JOIN_PATH + "/{code}", methods=["GET", "HEAD"])
    async def page(request: Request, code: str, view: str = "") -> Response:
        is_course = await courses.linked(code) is not None
        name = "screen" if view in ("projector", "overlay") else "course" if is_course else "lecture"
        # One address may come to serve another page, which a browser's question about its copy would not notice.
        return await pages.get_response(f"{name}.html", {**request.scope, "headers": []})

    @site.get(JOIN_PATH + "/{code}/")
    async def page_with_slash(request: Request, code: str) -> Response:
        return RedirectResponse(f"../{normal_code(code)}?{request.url.query}".rstrip("?"))

    site.include_router(archive_routes(log, settings.data), prefix=JOIN_PATH + "/{code}")
    site.include_router(course_routes(courses, Search(log)), prefix=JOIN_PATH + "/{code}")
    site.mount("/", pages)
    return site


async def _refuse(_: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        return JSONResponse({"detail": f"Check {fault['loc'][-1]}: {fault['msg']}."}, 422)
    if isinstance(error, LogError):  # Its own words name the operator's files.
        return JSONResponse({"detail": "The server cannot use its lecture log. Try again later."}, 503)
    return JSONResponse({"detail": str(error)}, 404 if isinstance(error, NotFound) else 422)


def _guarded(app: ASGIApp, throttle: Throttle) -> ASGIApp:
    """Guessing codes is slowed. Only the pages' own files may be cached: all else may be erased at any moment."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        code, _, beneath = scope["path"].removeprefix(f"{JOIN_PATH}/").partition("/")
        attempt = await throttle.attempt(Request(scope), normal_code(code)) if code else None

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                if attempt and beneath and message["status"] == 200:
                    attempt.was_right()
                elif attempt:  # The page itself is served for any code, so it counts until the code has proved right.
                    attempt.was_wrong()
                for name, value in (PAGE_HEADERS | {"Cache-Control": "no-store", "X-Robots-Tag": "noindex"}).items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        await app(scope, receive, send_guarded)

    return guarded
