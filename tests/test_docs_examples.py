"""The instructions in the examples' comments."""

import re

from tests.support.program import EXAMPLES, ROOT
from tests.support.reader import Reader


class Examples(Reader):
    def test_each_runs_as_its_comment_says(self):
        for path in sorted(EXAMPLES.rglob("*.expr")):
            commands = "".join(re.findall(r"^#     (.*\n)", path.read_text(), re.MULTILINE))
            self.assertIn(str(path.relative_to(ROOT)), commands)
            self.follow(f"```sh\n{commands}```\n", path.name)
