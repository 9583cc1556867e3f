"""The lecturers' HTTP interface. A key reaches only its own lecturer's lectures and courses."""

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.middleware.base import RequestResponseEndpoint
from starlette.requests import ClientDisconnect

from mediator.admission import WrongKey
from mediator.api import courses, lectures, material
from mediator.api.access import TooLarge, admit
from mediator.errands import Unavailable
from mediator.hub import Hub
from mediator.slides import Slides
from protocol.errors import NotFound, SimulectError
from protocol.log import LogError
from protocol.messages import first_fault

_STATUS: dict[type[Exception], int] = {WrongKey: 401, NotFound: 404, TooLarge: 413, Unavailable: 503, LogError: 503}


def lecturer_api(hub: Hub) -> FastAPI:
    api = FastAPI(openapi_url=None)
    api.state.hub, api.state.slides = hub, Slides(hub)
    for module in lectures, material, courses:
        api.include_router(module.router)

    @api.middleware("http")
    async def guard(request: Request, answer: RequestResponseEndpoint) -> Response:
        """The key and the size are checked before any of the body is read."""
        try:
            await admit(request, hub)
            response = await answer(request)
        except SimulectError as error:
            response = JSONResponse({"detail": str(error)}, _STATUS.get(type(error), 422))
        except ClientDisconnect:
            response = Response(status_code=400)
        response.headers.update({"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"})
        return response

    @api.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> Response:
        return JSONResponse({"detail": f"The request is malformed ({first_fault(error)})."}, 422)

    return api
