"""Every block of the README and of docs/. ctest runs each page as a test of its own."""

from tests.support.markdown import PAGES
from tests.support.program import ROOT
from tests.support.reader import Reader

NEEDS_AN_INSTALL = ["sh"]  # test_install.py runs these


class Pages(Reader):
    def follow_page(self, path, **how):
        self.follow(path.read_text(), path.relative_to(ROOT), **how)

    def test_c_library(self):
        self.follow_page(ROOT / "docs" / "c-library.md", passes_over=NEEDS_AN_INSTALL)

    def test_install(self):
        self.follow_page(ROOT / "docs" / "install.md", passes_over=NEEDS_AN_INSTALL)

    def test_math(self):
        self.follow_page(ROOT / "docs" / "math.md")
        table = "kernels/math/coefficients.cl"
        self.assertEqual((self.folder / table).read_text(), (ROOT / table).read_text())

    def test_data(self):
        self.fashion_test_images = 10_000  # the page shows that shape
        self.follow_page(ROOT / "docs" / "data.md")


for path in PAGES:
    name = "test_" + path.stem.lower().replace("-", "_")
    if not hasattr(Pages, name):
        setattr(Pages, name, lambda self, path=path: self.follow_page(path))
