"""What cells mean, in training and in new rows."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator

import selector
from selector import InputError
from selector.data.split_column import read_times
from selector.tables.inference import infer_features
from selector.tables.new_rows import Oddities, read_features
from selector.tables.table import Spelling, Table
from tests.support import drawn, make_rows, plan_for, run

RNG = np.random.default_rng(0)
DISTINCT = RNG.choice(np.arange(10_000, 90_000), 300, replace=False)


def table_of(cells, name="x", separator=",", **spelling):
    return Table(
        pd.DataFrame({name: cells}), np.arange(len(cells)) + 2, "t.csv", "line", separator, Spelling(**spelling)
    )


def trained(cells, name="x", **options):
    return infer_features(table_of(cells, name, **options), [name], {}, set())


def as_new(cells, training, **options):
    return read_features(table_of(cells, **options), trained(training)[0].columns, Oddities()).numbers[:, 0].tolist()


@pytest.mark.parametrize(
    ("name", "values", "is_id"),
    [
        ("credit_index", DISTINCT, False),
        ("Price Index", DISTINCT, False),
        ("amount", np.sort(DISTINCT), False),
        ("index", DISTINCT, True),
        ("row_index", DISTINCT, True),
        ("patient_index", RNG.permutation(300), True),
        ("InvoiceNo", np.sort(DISTINCT), True),
        ("customer", np.sort(DISTINCT), True),
    ],
)
def test_measurements_are_told_from_ids(name, values, is_id):
    assert trained(values, name)[1] == ({name: "id_like"} if is_id else {})


def test_rising_numbers_in_a_file_sorted_by_class_are_ids():
    rows = make_rows(300).sort_values("y").assign(specimen=np.sort(DISTINCT))
    assert plan_for(rows).dataset.left_out == {"specimen": "id_like"}


@pytest.mark.parametrize(
    ("cells", "seconds"),
    [
        (["00:00:30", "13:05:09", "23:59:59.5"], [30, 47_109, 86_399.5]),
        (["12:15 AM", "9:05 am", "12:15 PM", "1:00:30 p.m."], [900, 32_700, 44_100, 46_830]),
        (["9:30", "17:45"], [34_200, 63_900]),
        (["48:10", "59:30", "1:02:03"], [2890, 3570, 3723]),
        (["1:23", "1:23.5", "2:01.25"], [83, 83.5, 121.25]),
        (["3:20", "2:45", "1:02:03", "5:00:00"], [200, 165, 3723, 18_000]),
        (["14h05", "14:05:09+01:00", "4.02:32:32"], [50_700, 50_709, 354_752]),
        (["45m", "1h 30m", "10 hours and 5 minutes"], [2700, 5400, 36_300]),
        (["-1 days +23:00:00", "2 days, 0:00:01", "-0:30:00", "3 days"], [-3600, 172_801, -1800, 259_200]),
        (["PT1H30M", "P1DT5S", "90 min", "2h 5m", "1.5 hours", "2 weeks"], [5400, 86_405, 5400, 7500, 5400, 1_209_600]),
    ],
)
def test_times_and_durations_become_seconds(cells, seconds):
    assert trained(cells)[0].numbers[:, 0].tolist() == seconds
    assert [as_new([cell], cells)[0] for cell in cells] == seconds


@pytest.mark.parametrize("cells", [["20s", "30s", "40s"], ["5m", "10m"], ["1:40", "1:80", "1:160"], ["P1", "P2"]])
def test_what_only_resembles_a_duration_is_a_category(cells):
    assert trained(cells)[0].columns[0].kind == "category"


def test_a_bare_number_for_a_duration_is_read_only_if_its_unit_is_clear():
    training = pd.to_timedelta(np.arange(600, 80_000, 700), "s")
    assert as_new([5400, 0.0625, 0], training) == [5400, 5400, 0]
    with pytest.raises(InputError, match="does not say what it counts"):
        as_new([5_400_000], training)


class WantsDurations(BaseEstimator):
    def fit(self, rows, truth):
        return self

    def decision_function(self, rows):
        return rows.waited.dt.total_seconds().to_numpy()


def test_a_model_that_takes_the_dataframe_gets_durations_back():
    rows = make_rows(200)
    rows = rows.assign(waited=pd.to_timedelta((rows.a * 900).round() + 9000, "s"))
    model = run(rows, candidates={"own": {"model": WantsDurations(), "preprocess": False}}).model
    np.testing.assert_array_equal(model.predict_proba(rows.astype({"waited": str})), model.predict_proba(rows))


@pytest.mark.parametrize(
    ("cell", "moment"),
    [
        ("2024-01-31 10:15:00+05:30", "2024-01-31 04:45"),
        ("2024-01-31 10:15:00.123456789 -0800", "2024-01-31 18:15:00.123457"),
        ("Wed Jan 31 10:15:00 PST 2024", "2024-01-31 18:15"),
        ("31.01.2024 10.15", "2024-01-31 10:15"),
        ("2024-01-31T10:15:00+01:00[Europe/Paris]", "2024-01-31 09:15"),
        ("31st of January 2024, 12:05 am", "2024-01-31 00:05"),
        ("2024-Jan-31", "2024-01-31"),
        ("Dec-11", "2011-12-01"),
        ("03/2024", "2024-03-01"),
        ("2024M03", "2024-03-01"),
        ("1650-06-01", "1650-06-01"),
        ("15-Mar-21 02.05.09.000000 PM", "2021-03-15 14:05:09"),
        ("15.03.2021, 14:05 Uhr", "2021-03-15 14:05"),
        ("03/15/2021 02 PM", "2021-03-15 14:00"),
    ],
)
def test_less_common_timestamps(cell, moment):
    days = (np.datetime64(moment, "us") - np.datetime64(0, "us")) / np.timedelta64(1, "D")
    assert trained([cell, "2020-02-02"])[0].numbers[0, 0] == pytest.approx(days, abs=1e-10)


def test_never_is_no_date():
    features, _, notices = trained(["2020-01-01", "9999-12-31", "0001-01-01 00:00:00", "0000-00-00", "2021-01-01"])
    assert (np.isnan(features.numbers[:, 0]).tolist(), notices) == ([False, True, True, True, False], [])


@pytest.mark.parametrize("spell", [str, lambda month: month.lstrip("0"), float])
def test_months_with_a_point_run_in_order_of_time(spell):
    months = pd.period_range("2019-06", periods=30, freq="M")
    times = read_times(table_of([spell(month) for month in months.strftime("%m.%Y")]), "x")
    assert times.tolist() == (months.to_timestamp() - pd.Timestamp(0)).days.tolist()


DAYS = pd.date_range("2023-01-01", periods=400)


@pytest.mark.parametrize("cell", [45_292.5, "45292.5", "45292,5", 1_704_110_400, 1_704_110_400_000, 20_240_101_120_000])
def test_dates_that_arrive_as_numbers(cell):
    assert as_new([cell], DAYS) == [19_723.5]  # noon on the first day of 2024


def test_days_counted_from_another_year_are_not_taken_for_serial_dates():
    with pytest.raises(InputError, match="in training this column held a date"):
        as_new(list(range(19_700, 19_720)), DAYS)


def test_new_dates_keep_trainings_order_or_are_asked_about():
    training = DAYS.strftime("%d/%m/%Y")
    assert as_new(["02/01/2024"], training) == [19_724]
    with pytest.raises(InputError, match=r"line 3.*--dates month_first"):
        as_new(["02/01/2024", "12/25/2024"], training)
    assert as_new(["02/01/2024", "12/25/2024"], training, dates="month_first")[0] == 19_754


def test_batches_of_one_file_share_the_order_of_its_dates():
    columns, first = trained(DAYS)[0].columns, table_of(["25/12/2024"])
    read_features(first, columns, Oddities())
    later = Table(table_of(["02/01/2024"]).frame, np.array([9]), date_orders=first.date_orders)
    assert read_features(later, columns, Oddities()).numbers[0, 0] == 19_724


@pytest.mark.parametrize("training", [DISTINCT, DISTINCT - 10_000, [f"{n:,}.50" for n in DISTINCT]])
def test_thousands_in_a_new_file_are_not_read_as_decimals(training):
    with pytest.raises(InputError, match=r"could be 53 or 53000.*decimal"):
        as_new(["53.000"], training)
    assert as_new(["53.000"], training, decimal=",") == [53_000]


def test_three_decimals_are_not_asked_about_where_they_fit():
    assert as_new(["53.000", "41.125"], np.arange(18, 80).repeat(3)) == [53, 41.125]
    assert as_new(["53.125"], DISTINCT / 7 - 1400) == [53.125]


def test_remarks_among_numbers_are_told_from_codes():
    numbers = (DISTINCT / 100).astype(str).astype(object)
    remarks, codes = numbers.copy(), numbers.copy()
    remarks[::6] = [f"see {word}" for word in "abcdefghij"] * 5
    codes[::6] = [f"V{n}" for n in range(10)] * 5
    features, _, notices = trained(remarks)
    assert (features.columns[0].kind, np.isnan(features.numbers).sum(), notices[0].code) == (
        "number",
        50,
        "stray_values",
    )
    assert trained(codes)[0].columns[0].kind == "category"


@pytest.mark.parametrize("form", ["{} EUR", "USD {}", "R$ {}", "{}kg", "{}°C", "{} km/h", "{} ₽", '="{}"'])
def test_a_unit_that_all_numbers_share_is_set_aside(form):
    cells = [form.format(number / 4) for number in DISTINCT]
    assert trained(cells)[0].numbers[:, 0].tolist() == (DISTINCT / 4).tolist()
    assert as_new([form.format(12.5), "7"], cells) == [12.5, 7]
    assert np.isnan(as_new(["12.5 lb"], cells)).all()


def test_bounds_and_other_spellings_of_numbers():
    cells = [*map(str, range(1, 20)), "20+", "<1", "05", "$ - "] * 6
    assert trained(cells[:21] * 9 + cells[:23])[0].numbers[-4:, 0].tolist() == [20, 1, 5, 0]
    assert trained([f"S{number % 40}" for number in DISTINCT])[0].columns[0].kind == "category"
    assert trained([*map(str, DISTINCT / 100), *["not measured"] * 500])[0].columns[0].kind == "number"


def test_a_cell_that_is_stored_as_a_number_is_not_read_again():
    cells = np.array([1.234, 4.125, "2,5", 3.871] * 20, object)
    assert trained(cells)[0].numbers[:4, 0].tolist() == [1.234, 4.125, 2.5, 3.871]


def test_a_stated_type_that_fits_no_cell_is_an_error():
    with pytest.raises(InputError, match="no cell there is a number"):
        infer_features(table_of(["north", "south"] * 20), ["x"], {"x": "number"}, set())


@pytest.mark.parametrize("spelling", ["%y/%m/%d", "%d/%m/%y"])
def test_short_years_may_come_first(spelling):
    expected = (DAYS - pd.Timestamp(0)).days.tolist()
    assert trained(DAYS.strftime(spelling))[0].numbers[:, 0].tolist() == expected
    assert as_new(DAYS.strftime(spelling), DAYS) == expected


def genotypes(log_odds):
    rng = np.random.default_rng(1)
    which = rng.integers(3, size=900)
    return make_rows(900).assign(gene=np.array(["AA", "Aa", "aa"])[which], y=drawn(rng, np.array(log_odds)[which]))


def test_spellings_that_behave_differently_stay_apart_in_new_rows_too():
    rows = genotypes([-3, -2, 1])
    chances = run(rows).model.predict_proba(rows[:1].iloc[[0, 0, 0]].assign(gene=["AA", "Aa", "aa"]))[:, 1]
    assert chances[0] < chances[1] < 0.25 < 0.6 < chances[2]


def test_other_spellings_are_merged_with_a_note_unless_the_type_says_not():
    rows = genotypes([0, 0, 0])
    rows.loc[::4, "gene"] = "BB"
    assert any("count as one" in note and "'Aa'" in note for note in run(rows).results["notes"])
    gene = plan_for(rows, data={"types": {"gene": "exact"}}).dataset.features.categories[-1]
    assert sorted(gene.levels) == ["AA", "Aa", "aa", "bb"]


MANY = {"costs": {"default": 1}}


def classes_of(labels, rows=None, data=None, **changes):
    rows = make_rows(len(labels)) if rows is None else rows
    return plan_for(rows.assign(y=labels), data=data, **changes).dataset.classes.names


def test_classes_that_differ_by_case():
    labels = ["AA", "aa", "aa", "BB"] * 60
    assert classes_of(["AA", "Aa", "aa"] * 60, **MANY) == ("AA", "Aa", "aa")
    assert classes_of(labels, costs={"default": 1, "actual": {"AA": {"predicted": {"aa": 5}}}}) == ("AA", "aa", "BB")
    assert classes_of(labels, data={"labels": {"AA": "AA", "aa": "aa"}}, **MANY) == ("AA", "aa", "BB")
    rows = make_rows(600, classes=3)
    assert classes_of(rows.y.map({"c0": "AA", "c1": "BB", "c2": "aa"}), rows, **MANY) == ("AA", "aa", "BB")
    assert classes_of(labels, data={"positive": "BB"}, **MANY) == ("aa", "BB")


def test_arrays_and_the_estimator_keep_such_classes_apart():
    labels = np.array(["AA", "Aa", "aa"] * 30)
    assert selector.confusion_metrics(labels, np.roll(labels, 1), {"default": 1})["cost"] == 1
    fitted = selector.CostSelector(candidates=["logistic"]).fit(np.eye(3)[[0, 1, 2] * 30], labels)
    assert fitted.predict(np.eye(3)).tolist() == ["AA", "Aa", "aa"]


def test_na_beside_two_labels_is_no_label_unless_it_is_named():
    assert classes_of(["good", "bad", "good", "NA"] * 40) == ("good", "bad")
    assert classes_of(["EU", "AS", "NA"] * 40, **MANY) == ("AS", "EU", "NA")
    with pytest.raises(InputError, match="needs two classes"):
        classes_of(["none", "minor", "bad"] * 40)


def test_labels_with_a_trailing_mark_can_be_merged(tmp_path):
    rows = make_rows(200)
    marked = rows.assign(y=np.where(rows.index % 2, rows.y + ".", rows.y))
    with pytest.raises(InputError, match=r"data\.labels.*'bad\.': 'bad'"):
        run(marked)
    run(marked, tmp_path, data={"labels": {"bad.": "bad", "GOOD.": "good"}})
    merged, clean = selector.load(tmp_path), run(rows)
    assert merged.results["estimate"] == clean.results["estimate"]
    assert merged.evaluate(marked)["confusion"] == clean.evaluate(rows)["confusion"]
