"""Tables through a real LaTeX."""

import shutil
import subprocess

import pytest


def compiled(folder, *tables):
    """Whether they compile with booktabs alone. The test is skipped where there is no LaTeX."""
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex")
    lines = [r"\documentclass{article}\usepackage{booktabs}\begin{document}", *tables]
    (folder / "paper.tex").write_text("\n\n".join([*lines, r"\end{document}"]))
    command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", "paper.tex"]
    return subprocess.run(command, cwd=folder, capture_output=True).returncode == 0
