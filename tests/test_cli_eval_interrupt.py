"""Ctrl-C during `scree eval --points`."""

import signal

import numpy as np

from tests.support.program import ProgramTest, read_terminal

ENDLESS = "var x; minimize sum(sin(x*i) for i in 1..1e6)"


class Interruption(ProgramTest):
    def test_the_old_output_stays_and_no_draft_does(self):
        np.save(self.folder / "p.npy", np.ones((10**6, 1)))
        (self.folder / "out.npy").write_text("old")
        flags = ["--points", "p.npy", "-o", "out.npy"]
        process, terminal = self.start_on_terminal("eval", "-e", ENDLESS, *flags)
        self.assertIn(" rows", read_terminal(terminal, until=b" rows"))
        process.send_signal(signal.SIGINT)
        self.assertIn("interrupted", read_terminal(terminal))
        self.assertEqual(self.finish(process, code=130).stdout, "")
        self.assertEqual(self.files(), ["out.npy", "p.npy"])
        self.assertEqual((self.folder / "out.npy").read_text(), "old")
