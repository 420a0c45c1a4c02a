"""`document` in Writer and Impress, judged by the file that is saved."""

import shutil
from pathlib import Path

import docx
import pptx
import pytest
from pptx.util import Cm

from agentic_desktop.conformance.stage import refused, until
from agentic_desktop.model.errors import Code
from support import office

OFFER = Path(__file__).parents[2] / "support/documents/offer.odt"


def test_writers_reading_is_whole_and_its_changes_are_tracked(stage, folder):
    document = stage.agent.document
    with office.opened(stage, Path(shutil.copy(OFFER, folder))) as window:
        read = document.read(window=window, numbered=True)
        assert (read.via, read.incomplete) == ("api", None)
        assert {
            "# I. [1] Offer für Zürich",
            "[3] Pay in [deleted: thirty][inserted: ten] days [comment by Sales: Too soon?]",
            "See [the terms](https://example.org/terms)",
            "1. [6] Delivery",
            "- [10] 你好 😀",
            "[2] 10^(3) units at ~~40~~ 25[^1]",
            "| Item |  | Price |",
            "| Bolt | M4<br>M5 | 2.50 |",
            "[frame] Sign here",
            "![Our logo]",
            "[^1]: Without tax",
            "[header] Confidential",
        } - set(read.text.splitlines()) == set()
        with refused(Code.NOT_FOUND):
            document.replace(match="thirty", text="ten", window=window)
        assert "tracked" in document.replace(match="Bolt", text="Nut", window=window, require_verified=True).note
        document.delete(cell="C1", match="Price", window=window, require_verified=True)
        document.insert(text="Point", style="List Bullet", window=window, require_verified=True)
        document.insert(rows=[["a", "b"]], window=window, require_verified=True)
        text = document.read(window=window, numbered=True).text
        assert "| Item |  | [deleted: Price] |\n| --- | --- | --- |\n| [deleted: Bolt][inserted: Nut] |" in text
        assert ("- [13] " in text, "- [14]" in text) == (True, False)
        for place in ({"paragraph": 6}, {"table": 1, "cell": "A2"}, {"table": 2}, {"paragraph": 13}):
            document.delete(**place, window=window, require_verified=True)
        text = document.read(window=window).text
        assert ("[deleted: Delivery" in text, "[deleted: 2.50]" in text, "Point" in text) == (True, True, False)
        stage.agent.tasks.end()
        with refused(Code.AMBIGUOUS):
            stage.agent.apps.close("libreoffice")


def test_writers_edits_are_saved_and_undone_one_by_one(stage, folder):
    made, path, document = docx.Document(), folder / "offer.docx", stage.agent.document
    made.add_heading("Offer")
    made.add_paragraph("From ").add_run("Acme").bold = True
    made.add_paragraph("Drop me")
    made.add_paragraph("Acme delivers by Friday.")
    made.add_table(1, 2).cell(0, 0).text = "Lamp"
    made.save(path)
    with office.opened(stage, path) as window:
        before, given = document.read(window=window).text, {"window": window, "require_verified": True}
        stage.agent.windows.focus(stage.window)
        with refused(Code.AMBIGUOUS):
            document.replace(match="Acme", text="x", **given)
        document.replace(match="Acme", text="Søren & Co", all=True, **given)
        document.delete(paragraph=3, **given)
        document.format(match="by Friday", italic=True, **given)
        document.insert(text='teh "first" 1/2\n🙂', paragraph=1, **given)
        document.insert(text="Terms", paragraph=4, before=True, style="heading 2", **given)
        document.replace(cell="B1", text="49.90", **given)
        document.insert(rows=[["Desk", 310]], table=1, **given)
        document.format(cell="A1:B1", underline=True, **given)
        document.save(window=window)
        saved = docx.Document(path)
        cells = [cell for row in saved.tables[0].rows for cell in row.cells]
        assert [cell.text for cell in cells if cell.paragraphs[0].runs[0].underline] == ["Lamp", "49.90"]
        assert [(each.style.name, each.text) for each in saved.paragraphs if "Heading" in each.style.name] == [
            ("Heading 1", "Offer"),
            ("Heading 2", "Terms"),
        ]
        texts = ["Offer", 'teh "first" 1/2', "🙂", "Terms", "From Søren & Co", "Søren & Co delivers by Friday."]
        assert [each.text for each in saved.paragraphs if each.text] == texts
        runs = [run for each in saved.paragraphs for run in each.runs]
        assert [[run.text for run in runs if getattr(run, look)] for look in ("bold", "italic")] == [
            ["Søren & Co"],
            ["by Friday"],
        ]
        assert [[cell.text for cell in row.cells] for row in saved.tables[0].rows] == [
            ["Lamp", "49.90"],
            ["Desk", "310"],
        ]
        office.undo(stage.agent, window, 8)
        until(lambda: document.read(window=window).text == before, "the first text")


def test_impress_edits_slides_notes_and_tables_and_undoes_them(stage, folder):
    deck, path, document = pptx.Presentation(), folder / "talk.pptx", stage.agent.document
    for title, body in ("Plan", "Hire\nBuild"), ("Costs of the Plan", "High"), ("Old", "Gone"):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes[0].text, slide.shapes[1].text, slide.notes_slide.notes_text_frame.text = title, body, "Slowly"
    deck.slides[1].shapes.add_table(1, 2, Cm(2), Cm(10), Cm(10), Cm(2)).table.cell(0, 0).text = "Rent"
    deck.save(path)
    with office.opened(stage, path, 'textbox value="Plan"') as window:
        before, given = document.read(window=window).text, {"window": window, "require_verified": True}
        assert before.startswith("# Slide 1\n\n## Plan\n\n- Hire\n- Build\n\n[notes]\n\nSlowly\n\n# Slide 2")
        stage.agent.windows.focus(stage.window)
        document.replace(match="Plan", text="Goal 🙂", all=True, **given)
        document.insert(text="Sell", slide=1, shape="body", **given)
        document.replace(slide=2, shape="notes", text="Fast", **given)
        document.replace(slide=2, cell="B1", text="900", **given)
        document.format(match="High", bold=True, **given)
        document.delete(slide=3, **given)
        document.insert(text="Next\nAsk", slide=1, **given)
        document.save(window=window)
        slides = pptx.Presentation(path).slides
        assert [[shape.text for shape in slide.shapes if shape.has_text_frame] for slide in slides] == [
            ["Goal 🙂", "Hire\nBuild\nSell"],
            ["Next", "Ask"],
            ["Costs of the Goal 🙂", "High"],
        ]
        _, body, table = slides[2].shapes
        assert body.text_frame.paragraphs[0].runs[0].font.bold
        assert (table.table.cell(0, 1).text, slides[2].notes_slide.notes_text_frame.text) == ("900", "Fast")
        office.undo(stage.agent, window, 7)
        until(lambda: document.read(window=window).text == before, "the first text")


@pytest.mark.parametrize("by", ["api", "keyboard"])
def test_paragraphs_that_are_added_to_a_slide_after_a_reading_are_saved(stage, folder, by):
    deck, path, agent = pptx.Presentation(), folder / "talk.pptx", stage.agent
    deck.slides.add_slide(deck.slide_layouts[1]).shapes[1].text = "Hire"
    deck.save(path)
    with office.opened(stage, path, 'textbox value="Hire"') as window:
        agent.document.replace(slide=1, shape="title", text="Plan", window=window, require_verified=True)
        assert "- Hire" in agent.document.read(window=window).text
        if by == "api":
            agent.document.insert(text="Sell", slide=1, shape="body", window=window)
        else:
            agent.mouse.click(ref='textbox value="Hire"', window=window, focus=True)
            agent.keyboard.shortcut(window=window, keys="Ctrl+End")
            agent.keyboard.type(window=window, text="\nSell")
        agent.document.save(window=window)
        assert [shape.text for shape in pptx.Presentation(path).slides[0].shapes] == ["Plan", "Hire\nSell"]
