import pytest

from xnav.cli.main import main


@pytest.fixture
def xnav(root, capsys):
    """Run a command in the test file's own `root`, check its status, and return what it printed."""

    def run(*arguments, status=0):
        assert main(arguments) == status
        captured = capsys.readouterr()
        run.errors = captured.err.splitlines()
        return captured.out

    return run
