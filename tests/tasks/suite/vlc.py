import wave

from tasks.task import Task


class VlcTask(Task):
    def set_up(self):
        songs = [self.folder / f"{name}.wav" for name in ("dawn", "dusk")]
        for song in songs:
            with wave.open(str(song), "wb") as file:
                file.setparams((1, 1, 8000, 0, "NONE", ""))
                file.writeframes(bytes(80_000))
        self.settings = self.hidden / ".vlcrc"
        self.settings.write_text("[qt]\nqt-privacy-ask=0\n")
        command = "vlc", f"--config={self.settings}", "--no-playlist-autostart", *songs
        self.start("app:vlc", *command, showing='"Media"')


class SaveThePlaylist(VlcTask):
    instruction = "Save VLC's playlist as {folder}/evening.xspf."

    def solve(self, agent):
        agent.look("app:vlc").menu("Media > Save Playlist to File")
        agent.dialog("title:Save playlist").type(f"{self.folder}/evening.xspf\n")

    def judge(self):
        assert "dusk.wav" in (self.folder / "evening.xspf").read_text()


class ChangeAPreference(VlcTask):
    instruction = "In VLC's preferences, turn on “Allow only one instance”, and save them."

    def solve(self, agent):
        agent.look("app:vlc").menu("Tools > Preferences")
        (dialog := agent.dialog("title:Preferences"))("element check", ref='checkbox "Allow only one instance"')
        dialog.click('button "Save"')

    def judge(self):
        assert "\none-instance=1" in self.settings.read_text()
