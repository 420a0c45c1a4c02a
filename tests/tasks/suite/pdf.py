import re

from support import samples
from support.pdf import pdf_of
from tasks.task import Task


class PdfTask(Task):
    def set_up(self):
        pages = [f"Invoice, page {number}" for number in range(1, 10)]
        pages[6] = f"Amount due: {self.number}"
        (self.folder / "invoice.pdf").write_bytes(pdf_of(pages))
        self.start("title:invoice.pdf", samples.PDF_VIEWER, self.folder / "invoice.pdf", showing="document")


class LookUpAnAmount(PdfTask):
    instruction = "Find the amount due in the open invoice, and save just that number in the open answer.txt."

    def set_up(self):
        super().set_up()
        self.open_note()

    def solve(self, agent):
        text = (viewer := agent.look("title:invoice.pdf")).read()
        for _ in range(8):
            if "Amount due" in text or "Scroll to them" not in text:
                break
            viewer.keys("n")  # The next page.
            text = viewer.read()
        agent.answer(re.search(r"Amount due: (\d+)", text)[1])

    def judge(self):
        assert self.note.read_text().strip() == self.number


class SaveACopy(PdfTask):
    instruction = "Save a copy of the open invoice as paid.pdf, in the same folder."

    def solve(self, agent):
        agent.look("title:invoice.pdf").keys("Ctrl+S")
        dialog = agent.dialog("title:Save As")
        if 'textbox "File Name"' in dialog.tree:  # Nautilus's, which takes no path.
            dialog.set('textbox "File Name"', "paid.pdf")
        else:
            field = 'combobox "Name:"' if 'combobox "Name:"' in dialog.tree else 'textbox ~"Name"'
            dialog.set(field, str(self.folder / "paid.pdf"))
        dialog.click('button "Save"')

    def judge(self):
        assert (self.folder / "paid.pdf").read_bytes() == (self.folder / "invoice.pdf").read_bytes()
