import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest
from conftest import DEMO, QUICK

import cldkt


def test_a_refusal_has_the_programs_message(df):
    with pytest.raises(cldkt.Error, match=r"^train has no flag --epoch; did you mean --epochs\?$"):
        cldkt.train(df, epoch=1)
    with pytest.raises(cldkt.Error, match=r'^DataFrame: row 1, column "correct"'):
        cldkt.inspect(df.assign(correct="maybe"))
    with pytest.raises(cldkt.Error, match="--help"):
        cldkt.inspect("--help")
    with pytest.raises(TypeError, match="not list"):
        cldkt.inspect([df])
    with pytest.raises(TypeError, match="json is only for the command line"):
        cldkt.inspect(df, json=False)
    with pytest.raises(ValueError, match="several columns named 'correct'"):
        cldkt.inspect(df.rename(columns={"item_id": "correct"}))


def test_notes_are_warnings_at_the_callers_line(model, df):
    df.loc[df.index[:3], "item_id"] = -7
    df.loc[df.index[-1], "user_id"] = None
    with pytest.warns(cldkt.Note) as notes:
        model.predict(df)
    text = "\n".join(str(note.message) for note in notes)
    assert "the model does not know 1 of" in text
    assert "left out 1 row with no learner" in text
    assert {note.filename for note in notes} == {__file__}


def test_progress_is_one_line_in_a_notebook(df, capsys, monkeypatch):
    cldkt.train(df, **QUICK)
    assert capsys.readouterr() == ("", "")
    monkeypatch.setitem(sys.modules, "ipykernel", sys)
    cldkt.train(df, **QUICK | {"epochs": 2, "progress": True})
    last = capsys.readouterr().err.split("\n")[-2]
    assert [state[:7] for state in last.split("\r")] == ["epoch 1", "epoch 2"]


@contextmanager
def endless_training(scratch, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(scratch))
    code = f"cldkt.train(pandas.read_csv({str(DEMO)!r}), epochs=9999, patience=9999, out='run')"
    command = [sys.executable, "-c", "import cldkt, pandas;" + code]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed_interrupts) as python:
        try:
            assert any(line.startswith("epoch 2") for line in python.stderr)
            yield python
        finally:
            python.kill()


def heed_interrupts():
    """Undo a shell's ignoring of them in a background job."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_an_interrupt_stops_the_run_cleanly(scratch, monkeypatch):
    with endless_training(scratch, monkeypatch) as python:
        python.send_signal(signal.SIGINT)
        assert python.stderr.read().endswith("KeyboardInterrupt\n")
    with pytest.warns(cldkt.Note, match="interrupted"):
        cldkt.load("run").predict(DEMO)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux opens a file that has no name")
def test_a_killed_python_leaves_no_data(scratch, monkeypatch):
    with endless_training(scratch, monkeypatch):
        pass
    (folder,) = scratch.iterdir()
    (link,) = folder.iterdir()
    assert link.is_symlink()
    link.unlink()
    folder.rmdir()
