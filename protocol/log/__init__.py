"""The lecture log: written by the mediator and read by displays. SQLite serves one machine, and Redis many."""

from protocol.log.base import Filed, LectureLog, LogError, Row, Stored

__all__ = ["Filed", "LectureLog", "LogError", "Row", "Stored"]
