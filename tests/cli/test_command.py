import csv
import json
import os
import stat
import statistics
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from encoders import write_folder

import hbbp
from hbbp._cli import main
from hbbp._demo import HELD_BACK, TRAIN
from hbbp._readers import write_examples

PREDICT = [sys.executable, "-m", "hbbp", "predict", "bot.hbbp"]


@pytest.fixture(autouse=True)
def _in_a_folder_with_a_model(bot, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bot.save("bot.hbbp")


def run(*arguments, code=0, input=None):
    result = CliRunner().invoke(main, list(map(str, arguments)), input, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def test_the_demo_makes_its_folder():
    run("demo", "--write", "new/folder")
    assert hbbp.read_examples("new/folder/intents.csv") == hbbp.read_examples(TRAIN)


def test_the_demo_shows_both_kinds_of_answer():
    output = run("demo").stdout
    assert " block_card " in output
    assert " oos " in output


def test_train_writes_the_model_that_the_library_would():
    assert "250 rows: 10 intents" in run("train", TRAIN, "-o", "new.hbbp").stdout
    assert Path("new.hbbp").read_bytes() == Path("bot.hbbp").read_bytes()


def test_train_joins_files_and_says_what_it_renamed():
    Path("nlu.yml").write_text("nlu:\n- intent: out_of_scope\n  examples: |\n    - sing a song\n")
    result = run("train", TRAIN, "nlu.yml", "-o", "bot.hbbp")
    assert "'out_of_scope' as 'oos'" in result.stderr
    assert hbbp.load("bot.hbbp").example_counts_["oos"] == 1


def test_predict_gives_a_line_for_each_row(bot):
    texts = ["block my card", "", 'a "fern"\tpot', "où est la banque"]
    Path("q.txt").write_text("\n".join(texts), encoding="utf-16")
    expected = "".join(f"{a.label}\t{a.confidence:.3f}\n" for a in map(bot.classify, texts))
    assert run("predict", "bot.hbbp", *texts).stdout == expected
    assert run("predict", "bot.hbbp", "-i", "q.txt").stdout == expected
    assert run("predict", "bot.hbbp", input="\r\n".join(texts)).stdout == expected
    lines = run("predict", "bot.hbbp", "--json", *texts).stdout.splitlines()
    for text, line in zip(texts, lines, strict=True):
        answer = {"text": text, **bot.classify(text)._asdict()}
        assert json.loads(line) == pytest.approx(answer, abs=1e-3)


@pytest.mark.skipif(os.name != "posix", reason="Windows reports a closed pipe as another error")
def test_a_closed_pipe_is_quiet():
    Path("q.txt").write_text("block my card\n" * 200_000)
    with subprocess.Popen(
        [*PREDICT, "-i", "q.txt"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        assert process.stdout.readline().startswith(b"block_card")
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_predict_is_a_prompt_on_a_terminal():
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"block my card\n\x04")
    done = subprocess.run(PREDICT, stdin=terminal, capture_output=True, text=True, timeout=60)
    os.close(keyboard)
    os.close(terminal)
    assert "Type a query" in done.stderr
    assert (done.returncode, done.stdout.split()[0]) == (0, "block_card")


def test_evaluate_tests_a_model_or_cross_validates(bot, held_back):
    tested = json.loads(run("evaluate", "bot.hbbp", HELD_BACK, "--json").stdout)
    assert tested["auroc"] == hbbp.evaluate(bot, *held_back).auroc
    assert "by 3-fold cross-validation" in run("evaluate", TRAIN, "--folds", 3).stdout


def test_evaluate_and_calibrate_take_the_held_out_splits():
    splits = {"train": [["a", "oos"]], "val": [["b", "oos"]] * 2, "test": [["c", "oos"]] * 3}
    Path("all.json").write_text(json.dumps(splits))
    assert "3 OOS rows" in run("evaluate", "bot.hbbp", "all.json").stdout
    assert "2 out-of" in run("calibrate", "bot.hbbp", "all.json", "--oos-recall", 0.5).stdout


def test_the_gates_set_the_exit_code():
    run("evaluate", "bot.hbbp", HELD_BACK, "--min-accuracy", 0.9, "--min-oos-recall", 0.8)
    assert "below 99" in run("evaluate", TRAIN, "--min-accuracy", 0.99, code=1).stderr
    assert "no rows" in run("evaluate", TRAIN, "--min-oos-recall", 0.1, code=1).stderr


def test_calibrate_saves_the_threshold_and_keeps_the_examples():
    run("train", TRAIN, "-o", "bot.hbbp", "--keep-examples")
    run("calibrate", "bot.hbbp", HELD_BACK, "--max-false-rejection", 0.1)
    facts = json.loads(run("info", "bot.hbbp", "--json").stdout)
    assert facts["threshold"] == facts["calibration"]["threshold"] != 0
    assert facts["holds_examples"]


def test_training_rows_are_recognised_without_the_examples():
    assert "trained on" in run("evaluate", "bot.hbbp", TRAIN).stderr
    assert "trained on" not in run("evaluate", "bot.hbbp", HELD_BACK).stderr


def test_train_calibrates_and_never_drops_a_calibration_unasked():
    goal = ["--max-false-rejection", 0.1]
    run("calibrate", "bot.hbbp", HELD_BACK, *goal)
    calibrated = Path("bot.hbbp").read_bytes()
    assert "add --calibrate" in run("train", TRAIN, "-o", "bot.hbbp", code=2).stderr
    assert Path("bot.hbbp").read_bytes() == calibrated
    run("train", TRAIN, "-o", "bot.hbbp", "--force")
    assert hbbp.load("bot.hbbp").calibration_ is None
    for _ in range(2):
        run("train", TRAIN, "-o", "bot.hbbp", "--calibrate", HELD_BACK, *goal)
        assert Path("bot.hbbp").read_bytes() == calibrated


def test_an_updated_model_promises_nothing_and_keeps_its_threshold(model, held_back):
    model.calibrate(*held_back, oos_recall=0.9)
    with pytest.warns(hbbp.DataWarning):
        model.partial_fit(["play a song"], ["music"]).save("bot.hbbp")
    assert json.loads(run("info", "bot.hbbp", "--json").stdout)["calibration"] is None
    assert "oos_recall=0.9, but the model has changed" in run("info", "bot.hbbp").stdout
    run("train", TRAIN, "-o", "bot.hbbp", code=2)


def write_log():
    Path("log.txt").write_text("owls hoot\npenguin recipes\n" * 5)


@pytest.mark.parametrize(
    "command",
    [
        ["discover", "bot.hbbp", "log.txt", "-o", "out"],
        ["discover", "bot.hbbp", "log.txt", "--report", "out"],
        ["evaluate", "bot.hbbp", HELD_BACK, "--report", "out"],
        ["train", TRAIN, "-o", "out"],
        ["calibrate", "bot.hbbp", HELD_BACK, "--oos-recall", 0.8, "-o", "out"],
    ],
)
def test_an_output_replaces_only_an_unedited_one(command):
    if "--report" in command:
        pytest.importorskip("matplotlib")
    write_log()
    run(*command)
    run(*command)
    written = Path("out").read_bytes()
    edited = written.replace(b"owls", b"cats").replace(b"balance", b"balanse")
    for content in (edited, b"<!doctype html><p>my page", b"text,label\nhi,topic_0\n"):
        Path("out").write_bytes(content)
        assert "--force" in run(*command, code=2).stderr
        assert Path("out").read_bytes() == content
    run(*command, "--force")
    assert Path("out").read_bytes()[:100] == written[:100]


def test_an_edit_made_during_the_work_is_kept(monkeypatch):
    def edit_and_discover(*arguments, discover=hbbp.discover, **options):
        Path("out.csv").write_text("mine")
        return discover(*arguments, **options)

    write_log()
    monkeypatch.setattr(hbbp, "discover", edit_and_discover)
    run("discover", "bot.hbbp", "log.txt", "-o", "out.csv", code=2)
    assert Path("out.csv").read_text() == "mine"


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes")
@pytest.mark.parametrize(
    ("source", "command"),
    [
        ("full.hbbp", ["calibrate", "full.hbbp", HELD_BACK, "--oos-recall", 0.8, "-o", "out"]),
        ("rows/a.tsv", ["train", "rows", "--keep-examples", "-o", "out"]),
        ("rows/a.tsv", ["evaluate", "bot.hbbp", "rows/a.tsv", "--report", "out"]),
        ("log.txt", ["discover", "bot.hbbp", "log.txt", "-o", "out"]),
        ("log.txt", ["discover", "bot.hbbp", "log.txt", "--report", "out"]),
    ],
)
def test_an_output_is_as_private_as_what_it_quotes(bot, source, command):
    if "--report" in command:
        pytest.importorskip("matplotlib")
    write_log()
    bot.save("full.hbbp", keep_examples=True)
    Path("rows").mkdir()
    Path("rows").chmod(0o755)
    Path("rows/a.tsv").write_bytes(TRAIN.read_bytes())
    Path(source).chmod(0o600)
    run(*command)
    assert stat.S_IMODE(Path("out").stat().st_mode) == 0o600
    for source_mode in (0o600, 0o640, 0o644):
        Path(source).chmod(source_mode)
        Path("out").chmod(0o644)
        assert ("Set the mode" in run(*command).stderr) == (source_mode != 0o644)
        assert stat.S_IMODE(Path("out").stat().st_mode) == source_mode


@pytest.mark.parametrize(
    ("error", "message"), [(MemoryError, "out of memory"), (KeyError, "fault")]
)
def test_a_failure_is_not_taken_for_a_gate(error, message, monkeypatch):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr(hbbp, "evaluate", fail)
    said = run("evaluate", TRAIN, "--min-accuracy", 0.5, code=3).stderr
    assert message in said
    assert ("Traceback" in said) == (error is KeyError)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.yml", "nlu:\n- intent: x\n  examples: |\n    - block my card\n"),
        ("q.txt", "__label__balance block my card\n"),
        ("q.json", '{"x": ["block my card"]}'),
    ],
)
def test_predict_takes_the_texts_of_an_export(name, content):
    Path(name).write_text(content)
    assert (
        json.loads(run("predict", "bot.hbbp", "-i", name, "--json").stdout)["text"]
        == "block my card"
    )


def test_a_dialogflow_agent_is_read_with_the_files_beside_it():
    Path("mix/old/intents").mkdir(parents=True)
    Path("mix/old/intents/a.json").write_text('{"name": "greet"}')
    Path("mix/old/intents/a_usersays_en.json").write_text('[{"data": [{"text": "hello"}]}]')
    Path("mix/more.csv").write_text("text,label\nbye,leave\n")
    assert "2 rows: 2 intents" in run("train", "mix", "-o", "m").stdout


def test_labels_in_a_file_match_a_models_integers():
    hbbp.IntentClassifier(oos_label=-1).fit(["red apple", "blue sky"], [1, 2]).save("n.hbbp")
    Path("t.csv").write_text("text,label\nan apple,1\nzzz,-1\n")
    run("evaluate", "n.hbbp", "t.csv", "--min-accuracy", 1, "--min-oos-recall", 1)


def test_explain_and_check_name_words_and_places():
    assert "zanzibar (unknown)" in run("explain", "bot.hbbp", "stolen in Zanzibar").stdout
    Path("more.csv").write_text("text,label\nblock my card,balance\n")
    assert "train.tsv, line 52; more.csv, line 2" in run("check", TRAIN, "more.csv").stdout
    found = json.loads(run("check", TRAIN, "more.csv", "--json").stdout)
    assert found["suspects"][0]["place"] == "more.csv, line 2"


def test_removed_intents_are_discovered_and_learnt_again(bank, held_back):
    missing = {"exchange_rate", "reset_pin"}
    rows = list(zip(*bank, strict=True))
    write_examples("known.csv", *zip(*(row for row in rows if row[1] not in missing), strict=True))
    formulas = [f"{sign}forgot my pin password" for sign in "=+-@"]
    truth = dict(rows) | dict.fromkeys(formulas, "reset_pin")
    Path("log.txt").write_text("\n".join([*truth, *held_back[0][40:]]))
    run("train", "known.csv", "-o", "bot.hbbp")
    for _ in range(2):  # an untouched output may be written again
        assert "pin" in run("discover", "bot.hbbp", "log.txt", "-o", "new.csv").stdout

    cells = [row[0] for row in csv.reader(Path("new.csv").read_text("utf-8-sig").splitlines())]
    assert not any(cell.startswith(tuple("=+-@")) for cell in cells)
    with Path("new.csv").open(encoding="utf-8-sig") as file:
        assert {row["nearest_intent"] for row in csv.DictReader(file)} <= set(bank[1]) - missing
    texts, topics = hbbp.read_examples("new.csv")
    assert set(formulas) <= set(texts)
    sheet = Path("new.csv").read_text("utf-8")
    for topic in set(topics):
        own = [truth.get(t, "oos") for t, name in zip(texts, topics, strict=True) if name == topic]
        sheet = sheet.replace(f'"{topic}"', statistics.mode(own))
    Path("new.csv").write_text(sheet, "utf-8")

    asked = [row for row in zip(*held_back, strict=True) if row[1] in missing]
    run("train", "known.csv", "new.csv", "-o", "bot.hbbp")
    assert hbbp.load("bot.hbbp").score(*zip(*asked, strict=True)) >= 0.75
    assert "edited" in run("discover", "bot.hbbp", "log.txt", "-o", "new.csv", code=2).stderr


@pytest.mark.parametrize("topics", [0, 1, 3])
def test_the_discovery_report_draws_a_join_for_each_topic_but_one(topics):
    pytest.importorskip("matplotlib")
    log = ["<script>owls hoot", "penguin recipes", "volcano tours"][:topics] * 5
    run("discover", "bot.hbbp", "-", "--report", "r.html", input="\n".join([*log, "block my card"]))
    page = Path("r.html").read_text("utf-8")
    assert (page.count("<section"), page.count("<path")) == (topics, max(topics - 1, 0))
    assert "<script" not in page


def test_an_encoder_is_trained_with_and_found_again(tmp_path):
    folder = write_folder(tmp_path / "tiny")
    run("train", TRAIN, "-o", "bot.hbbp", "--encoder", folder)
    assert "--encoder" in run("predict", "bot.hbbp", "hi", code=2).stderr
    assert "tiny" in run("info", "bot.hbbp").stdout
    run("calibrate", "bot.hbbp", HELD_BACK, "--oos-recall", 0.8, "--encoder", folder)
    run("evaluate", "bot.hbbp", HELD_BACK, "--min-accuracy", 0.5, "--encoder", folder)
    assert "(encoder)" in run("explain", "bot.hbbp", "wire it", "--encoder", folder).stdout
    assert "5-fold" in run("evaluate", TRAIN, "--encoder", folder).stdout


def test_users_text_cannot_steer_the_terminal():
    label = "[red]\x1b[2J:smile:\u202e"
    rows = [[f"\x1b]0;x\x07 {word}", own] for word in "abc" for own in (label, "[/b]")]
    Path("t.json").write_text(json.dumps(rows))
    for arguments in [
        ["train", "t.json", "-o", "bot.hbbp"],
        ["check", "t.json"],
        ["evaluate", "t.json"],
        ["info", "bot.hbbp"],
        ["explain", "bot.hbbp", "a"],
    ]:
        output = run(*arguments).output
        assert not set(output) & set("\x1b\x07\u202e")
        assert r"[red]\x1b[2J:smile:\u202e" in output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "missing.csv", "-o", "m"], "does not exist"),
        (["train", "bad.csv", "-o", "m"], "bad.csv, line 3: 'ho' has no label"),
        (["train", TRAIN, "-o", "bad.csv"], "is not a model"),
        (["train", TRAIN, "-o", "nowhere/m"], "no folder nowhere"),
        (["train", "odd.csv", "-o", "m"], "--text-column"),
        (["predict", "bad.csv", "hi"], "not an hbbp model"),
        (["predict", "bot.hbbp", "-i", "long.txt"], "row 2 has 1,000,001 characters"),
        (["evaluate", "bot.hbbp"], "file of test rows"),
        (["evaluate", "bad.csv", "--report", "bad.csv"], "is not an HTML page"),
        (["evaluate", TRAIN, "--report", "bot.hbbp"], "is not an HTML page"),
        (["evaluate", TRAIN, "bot.hbbp"], "bot.hbbp is a model"),
        (["calibrate", "bot.hbbp", "new.csv", "--oos-recall", "0.5"], "new.csv, line 2: the model"),
        (["evaluate", TRAIN, "--min-accuracy", "90"], "not in the range"),
        (
            ["calibrate", "bot.hbbp", TRAIN, "--oos-recall", "0.5", "--min-precision", "0.5"],
            "not --min-precision and",
        ),
        (["calibrate", "bot.hbbp", TRAIN, "--oos-recall", "0.9"], "too few rows"),
        (["calibrate", "bot.hbbp", TRAIN, "--max-false-rejection", "0.1"], "trained on"),
        (["train", TRAIN, "-o", "m", "--calibrate", TRAIN, "--oos-recall", "0.9"], "trained on"),
        (
            ["train", TRAIN, "-o", "m", "--calibrate", HELD_BACK, "--min-precision", "0.99"],
            "too few",
        ),
        (["train", TRAIN, "-o", "m", "--threshold", "balance=high"], "not a valid float"),
        (["train", TRAIN, "-o", "m", "--metadata", "7"], "not KEY=VALUE"),
        (["set-threshold", "bot.hbbp"], "Give a THRESHOLD"),
        (["train", TRAIN, "-o", "m", "--oos-recall", "0.9"], "add --calibrate"),
        (["train", TRAIN, "-o", "notes.hbbp"], "is not a model"),
        (["train", TRAIN, "oos.csv", "-o", "m"], "--oos-label='OOS'"),
    ],
)
def test_a_mistake_gets_a_message_and_loses_nothing(arguments, message):
    Path("bad.csv").write_text("text,label\nhi,x\nho,\n")
    Path("odd.csv").write_text("said,meant\nhi,x\n")
    Path("new.csv").write_text("text,label\nhi,x\n")
    Path("oos.csv").write_text("text,label\nhi,OOS\n")
    Path("notes.hbbp").write_text("mine")
    Path("long.txt").write_text("hi\n" + "x" * 1_000_001)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert message in run(*arguments, code=2).stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
