"""The lecturer's page, the recorder and the terminal viewer."""

from pathlib import Path

LECTURER_PAGES = Path(__file__).with_name("lecturer")
