"""`sheet` in Calc, judged by the file that is saved."""

import datetime
import os
from pathlib import Path

import openpyxl
import psutil
import pytest
from openpyxl.comments import Comment
from openpyxl.worksheet.datavalidation import DataValidation
from pypdf import PdfReader

from agentic_desktop.conformance.stage import failure, refused, until
from agentic_desktop.model.errors import Code
from support import office

ROWS = [["Item", "Count"], ["Pears", 3], ["apples", 5], ["Figs", 2], ["Total", "=SUM(B2:B4)"]]
VALUES = [*ROWS[:4], ["Total", 10]]


@pytest.fixture
def path(folder):
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    book.active["B3"].comment = Comment("Recount", "Ada")
    book.active.add_data_validation(DataValidation("whole", "0", "99", sqref="B2:B4", showErrorMessage=True))
    other = book.create_sheet("Other rates")
    other["A1"], other["B1"] = "B9", "=INDIRECT(A1)"
    other.merge_cells("C1:D1")
    book.create_sheet("Locked").protection.sheet = True
    book.save(folder / "stock.xlsx")
    return folder / "stock.xlsx"


@pytest.fixture
def calc(stage, path):
    with office.opened(stage, path, "table") as window:
        yield window


def test_values_stay_as_given_with_no_focus_and_undo_takes_each_call_back(stage, calc, path):
    agent = stage.agent
    agent.windows.focus(stage.window)
    texts = ["No", "1/2", "007", "=1+1", "'a", "two\nlines"]
    others = [0.1, True, {"date": "2030-12-31"}, {"date": "2030-12-31T09:30:00"}, -5]
    formulas = [{"formula": "=IF(B3>1, \"a,b\", 'Other rates'!A1)"}, {"formula": "=1/0"}]
    written = agent.sheet.write(range="A7", rows=[texts, others, formulas], window=calc, require_verified=True)
    assert "B9 = #DIV/0!" in written.note
    agent.sheet.write(range="B2", rows=[[None], [50]], window=calc, require_verified=True)
    read = agent.sheet.read(range="A7:F9", window=calc).rows
    assert read == [texts, [*others, ""], ["a,b", {"error": "#DIV/0!"}, "", "", "", ""]]
    assert agent.sheet.read(range="B5", window=calc, formulas=True).rows == [[{"formula": "=SUM(B2:B4)"}]]
    assert agent.sheet.read(range="B8", window=calc, shown=True).rows == [["TRUE"]]
    assert agent.table("table", window=calc, range="C7").cells == [["007"]]
    assert stage.titled("stock.xlsx — LibreOffice Calc").focused is False

    agent.document.save(window=calc)
    saved = openpyxl.load_workbook(path).active
    assert [(cell.value, cell.data_type) for cell in saved[7]] == [(text, "s") for text in texts]
    assert (saved["C8"].value, saved["B2"].value) == (datetime.datetime(2030, 12, 31), None)
    assert "Recount" in saved["B3"].comment.text
    office.undo(agent, calc, 2)
    until(lambda: agent.sheet.read(window=calc).rows == VALUES, "the first values")


def test_rows_sheets_sorting_formats_a_chart_and_copies(stage, trusted, calc, path):
    sheet = trusted.sheet
    assert "totals" in sheet.sort(by="item", window=calc, require_verified=True).note
    sheet.insert(range="2:3", window=calc, require_verified=True)
    sheet.delete(range="2", window=calc, require_verified=True)
    for lines in ("A:B", "1048576"):
        sheet.insert(range=lines, window=calc, require_verified=True)
        sheet.delete(range=lines, window=calc, require_verified=True)
    sheet.format(range="B:B", number_format="0.00", bold=True, background="yellow", window=calc, require_verified=True)
    sheet.chart(range="A1:B5", type="pie", title="Stock", window=calc, require_verified=True)
    sheet.insert(sheet="New", window=calc, require_verified=True)
    sheet.rename(name="März", sheet="new", window=calc, require_verified=True)
    sheet.delete(sheet="Other rates", window=calc, require_verified=True)
    copy, before = path.with_name("copy.xlsx"), path.read_bytes()
    assert trusted.document.save(path=str(copy), window=calc).copy
    book = openpyxl.load_workbook(copy)
    assert [row[0] for row in book["Sheet"].values] == ["Item", None, "apples", "Figs", "Pears", "Total"]
    cell, (chart,) = book["Sheet"]["B3"], book["Sheet"]._charts
    assert (cell.value, cell.number_format, cell.font.b, cell.fill.fgColor.rgb) == (5, "0.00", True, "FFFFFF00")
    assert (book.sheetnames, chart.tagname, path.read_bytes()) == (["Sheet", "Locked", "März"], "pieChart", before)

    with refused(Code.INVALID):
        trusted.document.save(path=str(copy), window=calc)
    outside = Path(stage.rig.environ["HOME"], f"outside-{os.getpid()}.pdf")
    saving = stage.meanwhile(lambda: trusted.document.save(path=str(outside), window=calc))
    stage.human.answer(allow=False)
    assert (failure(saving).code, outside.exists()) == (Code.DENIED, False)
    stage.allowed(lambda: trusted.document.save(path=str(outside), window=calc))
    assert "apples" in PdfReader(outside).pages[0].extract_text()
    office.undo(trusted, calc, 12)
    until(lambda: sheet.read(sheet="Sheet", window=calc).rows == VALUES, "the first values")


def test_what_a_person_or_an_agent_may_not_write_changes_nothing(stage, calc):
    def write(code, place, *cells):
        with refused(code):
            stage.agent.sheet.write(range=place, rows=[list(cells)], window=calc)

    write(Code.INVALID, "A2", "Plums", 500)
    write(Code.INVALID, "'Other rates'!D1", "hidden")
    write(Code.DENIED, "Locked!A1", 1)
    write(Code.DENIED, "'Other rates'!A1", "'file:///etc/passwd'#$Sheet1.A1")
    write(Code.DENIED, "A2", "Plums", {"formula": '=WEBSERVICE("http://127.0.0.1:9/")'})
    write(Code.INVALID, "A2", {"formula": "=MyMacro()"})
    write(Code.NOT_FOUND, "Nowhere!A1", 1)
    with refused(Code.DENIED):
        stage.agent.sheet.delete(range="A:A", sheet="Other rates", window=calc)
    assert stage.client("watcher").sheet.read(window=calc).rows == VALUES
    with refused(Code.DENIED):
        stage.client("watcher").sheet.write(range="A1", rows=[[1]], window=calc)
    stage.agent.menu.choose("Sheet > Rename Sheet", window=calc)
    stage.agent.wait.window("title:Rename Sheet")
    write(Code.BUSY, "A2", "Plums")


@pytest.mark.parametrize("end", ["disable", "crash"])
def test_t9_nobody_else_can_connect_and_the_pipe_closes(stage, calc, end):
    def pipes():
        sockets = process.net_connections("unix")
        return {each.laddr for each in sockets if "OSL_PIPE" in each.laddr and "SingleOfficeIPC" not in each.laddr}

    process = psutil.Process(stage.titled("stock.xlsx — LibreOffice Calc").pid)
    assert not pipes()
    stage.agent.sheet.read(window=calc)
    until(lambda: not pipes(), "an idle pipe to close")
    (address,) = until(lambda: stage.agent.sheet.read(window=calc) and pipes(), "the pipe")
    assert not Path(address).exists()
    stage.agent.disable() if end == "disable" else stage.rig.crash_layer()
    until(lambda: not pipes(), "the pipe to close")
    stage.rig.start_layer()
    stage.enable()
    assert stage.agent.sheet.read(window="title:stock.xlsx").rows == VALUES
    stage.agent.document.save(window="title:stock.xlsx")
    stage.agent.windows.close("title:stock.xlsx")
    until(lambda: not process.is_running(), "LibreOffice to quit")
