"""Small documents, made to order."""

import io
import zlib

from openpyxl import Workbook
from PIL import Image, ImageDraw, ImageFont
from pptx import Presentation
from pptx.util import Inches


def pdf(*pages, stream_filter=b"", trailer=b""):
    """Each page is a list of lines, or the bytes of its content stream."""
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"",
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    for page in pages:
        lines = page if isinstance(page, bytes) else b" ".join(b"(%s) '" % line.encode("cp1252") for line in page)
        content = page if isinstance(page, bytes) else b"BT /F 12 Tf 16 TL 20 440 Td %s ET" % lines
        objects.append(b"<</Length %d%s>>\nstream\n%s\nendstream" % (len(content), stream_filter, content))
        objects.append(
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 640 480]/Resources<</Font<</F 3 0 R>>>>/Contents %d 0 R>>"
            % len(objects)
        )
    kids = b" ".join(b"%d 0 R" % number for number in range(5, len(objects) + 1, 2))
    objects[1] = b"<</Type/Pages/Count %d/Kids[%s]>>" % (len(pages), kids)
    body, table = bytearray(b"%PDF-1.4\n"), [b"0000000000 65535 f \n"]
    for number, content in enumerate(objects, 1):
        table.append(b"%010d 00000 n \n" % len(body))
        body += b"%d 0 obj\n%s\nendobj\n" % (number, content)
    end = b"trailer\n<</Size %d/Root 1 0 R%s>>\nstartxref\n%d\n%%%%EOF" % (len(table), trailer, len(body))
    return bytes(body) + b"xref\n0 %d\n" % len(table) + b"".join(table) + end


def encrypted_pdf():
    key = b"<%s>" % (b"ab" * 32)
    return pdf(["Secret"], trailer=b"/ID[<01><01>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O%s/U%s>>" % (key, key))


def pdf_bomb(filling, mebibytes):
    """One page whose content unpacks to this much."""
    packer, block = zlib.compressobj(), filling * ((1 << 20) // len(filling))
    first, further = (packer.compress(block) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    return pdf(first + further * mebibytes + packer.flush(), stream_filter=b"/Filter/FlateDecode")


def picture(*lines, kind="JPEG"):
    image = Image.new("RGB", (900, 300), "white")
    ImageDraw.Draw(image).multiline_text((40, 40), "\n".join(lines), "black", ImageFont.load_default(36), spacing=20)
    return _saved(image, kind)


def pptx(title, *, runs=(), cell="", notes=""):
    deck = Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = title
    box = [Inches(1)] * 4
    paragraph = slide.shapes.add_group_shape().shapes.add_textbox(*box).text_frame.paragraphs[0]
    for text in runs:
        paragraph.add_run().text = text
    slide.shapes.add_table(1, 1, *box).table.cell(0, 0).text = cell
    slide.notes_slide.notes_text_frame.text = notes
    return _saved(deck)


def xlsx(*sheets):
    book = Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    return _saved(book)


def _saved(thing, *arguments):
    thing.save(file := io.BytesIO(), *arguments)
    return file.getvalue()
