import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import selector
from selector.core.documents import unpacked
from selector.learners.text.learning import Corpus, Labelled, learn_text
from selector.learners.text.terms import words
from selector.tables.texts import Texts
from tests.support import ROOT, command, command_json, drawn, make_rows, plan_for, run, savings_on

ALPHABETS = {
    "latin": ("abcdefghijklmnop", " "),
    "cyrillic": ("абвгдежзиклмнопр", " "),
    "arabic": ("ابتثجحخدذرزسشصضط", " "),
    "devanagari": (["का", "कि", "की", "कु", "गा", "गे", "मा", "मि", "मु", "रो", "रा", "ने", "नि", "सा", "से", "तु"], " "),
    "chinese": ("的一是不了人我在有他这中大来上国", ""),
    "thai": ("กขคงจชดตทนบปพมยร", ""),
}


def remarks(size, seed, script="latin", classes=2):
    """One word of each remark tells its class, and nothing else does. Gives the rows and those words."""
    letters, space = ALPHABETS[script]
    vocabulary = np.unique(["".join(each) for each in np.random.default_rng(0).choice(list(letters), (90, 4))])
    rng, telling, plain = np.random.default_rng(seed), vocabulary[:classes], vocabulary[classes:]
    truth = rng.integers(classes, size=size)
    notes = [space.join(rng.permutation([telling[label], *rng.choice(plain, 6)])) for label in truth]
    names = np.array(["good", "bad", "ugly"])
    noisy = np.where(rng.random(size) < 0.1, rng.integers(classes, size=size), truth)
    return pd.DataFrame({"note": notes, "size": rng.normal(size=size).round(3), "y": names[noisy]}), telling


@pytest.mark.parametrize("script", ALPHABETS)
def test_any_script_is_learnt(script):
    result = run(remarks(500, 1, script)[0])
    assert result.results["data"]["features"]["note"] == "text"
    assert savings_on(result, remarks(1000, 2, script)[0]) > 0.45  # knowing the word saves 0.7
    assert result.results["explanation"]["importances"][0]["feature"] == "note"


def test_many_classes_and_their_telling_words():
    rows, telling = remarks(600, 1, classes=3)
    result = run(rows, costs={"default": 1})
    assert result.results["estimate"]["cost"] < 0.13
    found = result.results["explanation"]["words"]
    assert {(each["word"], each["class"]) for each in found} == set(zip(telling, ["good", "bad", "ugly"], strict=True))
    first, holds = found[0], rows.note.str.contains(found[0]["word"])
    assert (first["rows"], first["share"]) == (holds.sum(), pytest.approx((rows.y[holds] == first["class"]).mean()))
    assert all(word in result.report(format) for word in telling for format in ("html", "md"))


def test_scores_are_linear_in_scikit_learns_tf_idf():
    rows, fresh = remarks(300, 1)[0], remarks(50, 2)[0].note.tolist()
    everything, truth = np.arange(300), (rows.y == "bad").to_numpy().astype(int)
    training = Labelled(everything, truth, everything, np.ones(300), ["good", "bad"])
    scores = learn_text(Corpus.of(Texts(everything, tuple(rows.note))), training)[0].scores[0]
    reference = TfidfVectorizer(analyzer=words, min_df=3).fit(rows.note)
    table = unpacked(scores.table, "<f4").reshape(len(scores.terms), -1)
    assert scores.terms == tuple(reference.get_feature_names_out())
    expected = reference.transform(fresh) @ table[:, 1:] + scores.biases
    assert np.column_stack(list(scores.of(fresh).values())) == pytest.approx(expected, abs=1e-5)


def test_nothing_is_learnt_from_a_folds_own_rows():
    rows = remarks(300, 1)[0]
    train, truth = np.arange(200), (rows.y == "bad").to_numpy().astype(int)
    training = Labelled(train, truth[:200], train, np.ones(200), ["good", "bad"])
    notes = [tuple(rows.note), (*rows.note[:200], *["something else altogether"] * 100)]
    first, second = (learn_text(Corpus.of(Texts(np.arange(300), each)), training)[0] for each in notes)
    assert first == second


def test_text_beside_other_columns_adds_to_them():
    def table(seed):
        rows = remarks(1200, seed)[0]
        return rows.assign(y=drawn(np.random.default_rng(seed), 3 * (rows.y == "bad") + 1.5 * rows["size"] - 3))

    both, *single = (run(table(1), data={"drop": drop}) for drop in ([], ["note"], ["size"]))
    assert savings_on(both, table(2)) > 0.05 + max(savings_on(each, table(2)) for each in single)


def test_names_and_references_change_nothing():
    rows, rng = make_rows(600), np.random.default_rng(0)
    parts = rng.choice([f"{a}{b}" for a in "BDKLMT" for b in ("ana", "olo", "eri", "uks", "ith")], (600, 3))
    named = rows.assign(name=list(map(" ".join, parts)), ref=[f"see file {n * 37} of desk {n % 9}" for n in range(600)])
    plain, result = run(rows), run(named)
    assert result.results["data"]["features"].keys() >= {"name", "ref"}
    assert result.results["estimate"] == plain.results["estimate"]
    assert result.model.predict_proba(rows) == pytest.approx(plain.model.predict_proba(rows))
    assert any("'name', 'ref' tells nothing" in note for note in result.results["notes"])


def test_a_word_of_one_or_two_rows_is_in_no_file(tmp_path):
    rows = remarks(400, 1)[0]
    bad = rows.index[rows.y == "bad"]
    rows.loc[bad[:2], "note"] += " zyzzyva"
    rows.loc[bad[2:5], "note"] += " quixotry"
    run(rows, tmp_path, candidates={}, effort="quick")
    content = b"".join(file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    assert b"quixotry" in content and b"zyz" not in content


def test_new_rows_may_be_blank_long_or_in_another_case(tmp_path):
    rows, telling = remarks(400, 1)
    run(rows, tmp_path)
    model = selector.load(tmp_path).model
    notes = [telling[1], f"  {telling[1].upper()}\n", None, "NA", "never seen before", f"{telling[0]} " * 100_000]
    new = pd.DataFrame({"note": notes, "size": 0.0})
    with pytest.warns(selector.SelectorWarning, match="Blanks"):
        chances = model.predict_proba(new)[:, 1]
    assert chances[0] == chances[1] > 0.5 > chances[5] and chances[2] == chances[3]
    assert model.predict_proba(new.head(1))[0, 1] == pytest.approx(chances[0])
    with pytest.raises(selector.InputError, match="note"):
        model.predict(new[["size"]])


def test_the_type_can_be_stated_either_way():
    rows = remarks(300, 1)[0].assign(tag=["red car", "blue van", "red van"] * 100)
    kinds = {each.name: each.kind for each in plan_for(rows).dataset.features.used}
    assert kinds == {"note": "text", "size": "number", "tag": "category"}
    dataset = plan_for(rows, data={"types": {"note": "category", "tag": "text"}}).dataset
    assert list(dataset.features.texts) == ["tag"] and dataset.left_out == {"note": "id_like"}


def test_near_copies_do_not_flatter_the_promise():
    rng = np.random.default_rng(0)
    notes = [" ".join(f"w{word}" for word in rng.integers(3000, size=12)) for _ in range(200)]
    labels = rng.choice(["good", "bad"], 200).tolist()
    rows = pd.DataFrame(
        {
            "note": [*notes, *(f"Re: {each}" for each in notes), *(f"{each} ref {n}" for n, each in enumerate(notes))],
            "y": labels * 3,
        }
    )
    results = run(rows, costs={"false_negative": 1, "false_positive": 1}).results
    assert results["estimate"]["cost"] > 0.4 and any("400 text(s) are near copies" in each for each in results["notes"])


def test_a_pipeline_of_ones_own_gets_blank_texts_as_empty_ones():
    model = make_pipeline(make_column_transformer((TfidfVectorizer(), "note")), LogisticRegression())
    rows = remarks(200, 1)[0]
    rows.loc[:4, "note"] = None
    assert len(run(rows, candidates={"own": {"model": model, "preprocess": False}}).model.predict(rows)) == 200


def test_the_spam_example(tmp_path):
    results = command_json("run", ROOT / "configs/sms_spam.yaml", "--out", "run", "--set", "effort=quick", cwd=tmp_path)
    assert results["estimate"]["savings"] > 0.8 and "claim" in [
        each["word"] for each in results["explanation"]["words"]
    ]
    (tmp_path / "new.csv").write_text(
        'message\n"You have WON a £900 prize! Call 09061701461 to claim"\nsee you at six\n'
    )
    decided = command("predict", "run", "new.csv", cwd=tmp_path).stdout.splitlines()
    assert [line.partition(",")[0] for line in decided] == ["decision", "spam", "ham"]


def test_text_that_is_learnt_by_workers_gives_the_same_scores(monkeypatch):
    rows = remarks(300, 0)[0]
    alone = run(rows)
    monkeypatch.setattr("selector.fitting.texts.FEWEST_POOLED_TERMS", 0)
    assert run(rows, execution={"workers": 2}).out_of_fold.equals(alone.out_of_fold)
