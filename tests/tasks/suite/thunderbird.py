import re

from support import thunderbird
from tasks.task import Task

WINDOW = "title:Mozilla Thunderbird"


class MailTask(Task):
    def set_up(self):
        self.profile = self.hidden / ".profile"
        inbox = [
            ("Lunch?", "Are you free?"),
            ("Your order", f"It has the number {self.number}."),
            ("Win a prize", "Now!"),
        ]
        self.start(WINDOW, *thunderbird.command(self.profile, inbox), showing='treeitem "Local Folders"')

    def open_message(self, agent, subject):
        (mail := agent.look(WINDOW))("element expand", ref='treeitem "me on localhost"')
        mail.point('treeitem ~"Inbox"')
        mail.point(f'listitem ~"{subject}"')
        return mail


class WriteADraft(MailTask):
    instruction = "Save a draft to jo@example.test with the subject “Café — 3 pm?” and the text “It’s on me 🙂”."

    def solve(self, agent):
        agent.look(WINDOW).click('button "New Message"')
        (draft := agent.dialog("title:Write:")).point('"To" focused')
        draft.type("jo@example.test\n")
        draft.set('textbox "Subject"', "Café — 3 pm?")
        draft.point("document")
        draft.type("It’s on me 🙂")
        draft.keys("Ctrl+S")

    def judge(self):
        drafts = thunderbird.messages(self.profile, "Drafts")
        assert [(each["To"], each["Subject"]) for each in drafts] == [("jo@example.test", "Café — 3 pm?")]
        assert "It’s on me 🙂" in drafts[0].get_content()


class DeleteAMessage(MailTask):
    instruction = "Delete the mail about a prize from my inbox in Thunderbird."

    def solve(self, agent):
        self.open_message(agent, "Win a prize").keys("Delete")

    def judge(self):
        assert [each["Subject"] for each in thunderbird.messages(self.profile, "Trash")] == ["Win a prize"]


class CopyAnOrderNumber(MailTask):
    instruction = "Find my order's number in Thunderbird, and save just that number in the open answer.txt."

    def set_up(self):
        super().set_up()
        self.open_note()

    def solve(self, agent):
        (mail := self.open_message(agent, "Your order"))("wait text", text="has the number")
        agent.answer(re.search(r"has the number (\d+)", mail.read())[1])

    def judge(self):
        assert self.note.read_text().strip() == self.number
