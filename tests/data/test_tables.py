"""Tables as people and programs save them read back whole, or are refused by name."""

import csv
import gzip
import tempfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shiftbound import InputError
from shiftbound.data.inputs.dates import in_order
from shiftbound.data.inputs.numbers import read_numbers
from shiftbound.data.inputs.schema import Schema
from shiftbound.data.inputs.table import Table
from shiftbound.data.inputs.tables import read_table

CELLS = st.text("ab1é€ ,;|'\"\\\n#", max_size=8).map(
    lambda text: f"x{text}".strip()
) | st.sampled_from(["'tis", "kids'", '"never', '12"', "C:\\dir, x\\", '"', "a\nb"])
FRAME = pd.DataFrame({"n": range(12), "word": ["Zürich €", "b"] * 6, "label": [0, 1] * 6})


def read(tmp_path, content, name="t.csv"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(tmp_path / name)


def cells(table):
    return table.frame.astype("str").to_numpy().tolist()


@given(
    rows=st.lists(st.tuples(CELLS, CELLS), min_size=10, max_size=14),
    sep=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
    lineterminator=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    decimal=st.sampled_from(".,"),
    index=st.booleans(),
    suffix=st.sampled_from([".csv", ".csv.gz", ".txt"]),
)
def test_any_dialect_of_pandas_reads_back_whole(rows, suffix, **dialect):
    frame = pd.DataFrame(rows, columns=["first", "last"])
    frame.insert(1, "amount", np.arange(len(rows)) + 0.25)
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(Path(folder, "t" + suffix), **dialect)
        table = read_table(Path(folder, "t" + suffix))
    assert table.frame[["first", "last"]].to_numpy().tolist() == [[*row] for row in rows]
    assert read_numbers(table.frame.amount).values.tolist() == frame.amount.tolist()
    assert "unnamed_0" not in Schema.of(table).features


@pytest.mark.parametrize(
    "dialect",
    [
        {"quoting": csv.QUOTE_NONE, "escapechar": "\\"},
        {"doublequote": False, "escapechar": "\\"},
        {"quotechar": "'"},
        {"quotechar": "'", "quoting": csv.QUOTE_ALL},
    ],
)
def test_other_quotes_and_escapes(tmp_path, dialect):
    frame = FRAME.assign(word=['a, "b", c', "d"] * 6)
    assert cells(read(tmp_path, frame.to_csv(index=False, **dialect))) == cells(Table("", frame))


def test_a_cell_whose_lines_have_a_rows_commas_stays_one_cell(tmp_path):
    frame = pd.DataFrame(
        {"a": "x", "text": ["1st, 2nd, 3rd\nand, so", "plain"] * 6, "b": 1, "c": 2}
    )
    assert cells(read(tmp_path, frame.to_csv(index=False))) == cells(Table("", frame))


@pytest.mark.parametrize("sep", "\t,")
@pytest.mark.parametrize("closing", ['12"', "never closed"])
def test_a_stray_quote_swallows_no_row(tmp_path, sep, closing):
    words = ["a", '"never', "b", "c", closing, "d"]
    lines = [sep.join(["n", "word", "x", "y"])] + [sep.join(["1", w, "2", "3"]) for w in words]
    assert read(tmp_path, "\n".join(lines)).frame.word.tolist() == words


@pytest.mark.parametrize(
    "text",
    [
        "Orders,2024\n\n{csv}",
        "sep=,\n{csv}\n,,\n",
        "# exported, today\n{csv}",
        "{head}\n{rows}{head}\n",
        "# {csv}",
    ],
)
def test_titles_blank_rows_and_repeated_headers(tmp_path, text):
    written = FRAME.to_csv(index=False)
    head, _, rows = written.partition("\n")
    table = read(tmp_path, text.format(csv=written, head=head, rows=rows))
    assert ([*table.frame], cells(table)) == ([*FRAME], cells(Table("", FRAME)))


def test_the_files_of_r_and_numpy_and_one_column(tmp_path):
    assert cells(read(tmp_path, '"x" "y"\n"1" 0.5 2\n"2" 0.7 3\n'))[0] == ["1", "0.5", "2"]
    assert cells(read(tmp_path, '"x"\t"y"\n"1"\t0.5\t2\n"2"\t0.7\t3\n'))[1] == ["2", "0.7", "3"]
    assert [*read(tmp_path, "# x y\n1.0 2.0\n3.0 4.0\n").frame] == ["x", "y"]
    assert cells(read(tmp_path, "probability\n0,25\n0,5\n1\n")) == [["0,25"], ["0,5"], ["1"]]
    assert cells(read(tmp_path, "prediction\nsweet apple\nsour apple\n"))[1] == ["sour apple"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "\n \n,,\n", "is empty"),
        ("t.csv", "a,b\n", "no rows below its header"),
        ("t.csv", "a,b\n1,2\n1,2\n1,2\n1,2\n1,2,3\n", "line 6: the row has more cells"),
        ("t.csv", "a,b\n1,2,3\n1,2,3\n1,2,3\n", "line 2: the row has more cells"),
        ("t.csv", 'a,b,c\n1,2,3\n1,"2\n1,2,3\n', "line 3: a quote opens a cell"),
        ("t.csv", "a,a\n1,2\n", "two columns called 'a'"),
        ("t.csv", b"a\0b\0", "is not text"),
        ("t.csv.gz", gzip.compress(b"a,b\n" * 999, mtime=0)[:-12], "Cannot read"),
        ("t.jsonl", '{"a": 1}\n{"a": ', "line 2 is not one JSON object"),
        ("t.parquet", "a,b", "Cannot read"),
        ("t.xlsx", "a,b", "Cannot read"),
        ("t.sav", "a,b", "not a kind of file"),
    ],
)
def test_a_bad_file_is_named(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message) as raised:
        read(tmp_path, content, name)
    assert name in str(raised.value)


def test_only_folders_below_a_parquet_path_are_columns(tmp_path):
    (folder := tmp_path / "label=new").mkdir()
    FRAME.to_parquet(folder / "one.parquet")
    FRAME.to_parquet(folder / "parts", partition_cols=["label"])
    (folder / "parts" / "_SUCCESS").touch()
    for name in ("one.parquet", "parts"):
        found = read_table(folder / name).frame.sort_values("n")
        assert found.label.tolist() == FRAME.label.tolist()


@pytest.mark.parametrize("name", [None, "customer"])
def test_a_saved_index_is_no_feature(tmp_path, name):
    FRAME[["word"]].set_axis(pd.Index([3, 1, 3] * 4, name=name)).to_parquet(tmp_path / "t.parquet")
    assert Schema.of(read_table(tmp_path / "t.parquet")).features == ["word"]


@pytest.mark.parametrize("suffix", ["parquet", "jsonl", "csv"])
def test_a_list_column_is_an_embedding(tmp_path, suffix):
    frame, path = (
        pd.DataFrame({"e": [[0.5, 1.5], None, [2.5, 3.5]], "y": 1}),
        tmp_path / f"t.{suffix}",
    )
    if suffix == "jsonl":
        frame.to_json(path, orient="records", lines=True)
    else:
        getattr(frame, f"to_{suffix}")(path, index=False)
    found = read_table(path).frame[["e_0", "e_1"]]
    np.testing.assert_array_equal(found, [[0.5, 1.5], [np.nan] * 2, [2.5, 3.5]])


def test_a_workbooks_visible_sheet_and_its_uncomputed_formulas(tmp_path):
    book = openpyxl.Workbook()
    hidden, cover, data = book.active, book.create_sheet("cover"), book.create_sheet("data")
    cover["A1"] = "Orders"
    for sheet, count in ((hidden, 30), (data, 12)):
        sheet.append(["X", "Label"])
        for row in range(count):
            sheet.append([row, "=A2>1" if row == 3 else 1])
    hidden.sheet_state, book.active = "hidden", 2
    book.save(tmp_path / "t.xlsx")
    table = read_table(tmp_path / "t.xlsx")
    assert (len(table.needed("x")), "read the sheet 'data'" in table.notes[0]) == (12, True)
    with pytest.raises(InputError, match="column 'label': the formula in cell B5 has no stored"):
        table.needed("label")


@pytest.mark.parametrize(
    ("texts", "decimal", "expected"),
    [
        (["$1,234.50", "($3.00)", "-$2", "NA"], None, [1234.5, -3, -2, np.nan]),
        (["1.234,50 €", "3,00 €", "1.000 €"], None, [1234.5, 3, 1000]),
        (["12%", "0.5 %", "#DIV/0!"], None, [0.12, 0.005, np.nan]),
        (["1\u202f234,5", "\u22127", "8-"], None, [1234.5, -7, -8]),
        (["1'234.5", "1e3", "TRUE", "false"], None, [1234.5, 1000, 1, 0]),
        (["1,234", "0,5"], None, [1.234, 0.5]),
        (["1,234", "5"], ",", [1.234, 5]),
        (["1.234", "5"], ",", [1234, 5]),
        (["1.25", "5"], ",", [1.25, 5]),
        (["1,234", "5"], ".", [1234, 5]),
    ],
)
def test_numbers_as_people_write_them(texts, decimal, expected):
    found = read_numbers(pd.Series(texts), decimal)
    np.testing.assert_allclose(found.values, expected)
    assert not (found.unread.any() or found.ambiguous)


def test_a_comma_that_could_be_either_is_reported():
    table = Table.of("t.csv", pd.DataFrame({"a": ["1,234", "950"] * 6}), typed=False)
    frame, (note,) = Schema.of(table).settle(table)
    assert (frame.a[0], "'1,234' was taken to separate thousands" in note) == (1234, True)


RNG = np.random.default_rng(0)
DAYS = pd.date_range("2024-01-25", periods=60)


@pytest.mark.parametrize(
    ("values", "typed", "kind"),
    [
        (["1", "2", "5+"] * 20, False, "category"),
        ([*map(str, RNG.integers(200, 900, 58)), "V53", "V53"], False, "category"),
        ([*map(str, RNG.normal(size=58)), "12 kg", "error"], False, "number"),
        (["250", "428"] * 30, False, "number"),
        (["250", "428"] * 30, True, "category"),
        (["02134", "10001"] * 30, False, "category"),
        (pd.Categorical([1, 2] * 30), True, "category"),
        (["$1.50", "$2"] * 30, True, "number"),
        (pd.array([True, None] * 30), True, "number"),
        (pd.to_timedelta([1, 2] * 30, "h"), True, "number"),
        (["NA", None] * 30, False, "empty"),
        ([f"word {n} again" for n in range(60)], False, "text"),
        (DAYS, True, "time"),
        (DAYS.date, True, "time"),
        (DAYS.tz_localize("UTC"), True, "time"),
        (DAYS.to_period("W"), True, "time"),
        (pd.Categorical(DAYS), True, "time"),
        (DAYS.strftime("%d %b %Y"), True, "time"),
        (DAYS.strftime("%m/%d/%y %H:%M"), False, "time"),
        (DAYS.strftime("%Y%m%d").astype(int), True, "time"),
        (1.7e9 + RNG.random(60) * 1e6, True, "time"),
        (1_700_000_000_000 + RNG.integers(10**9, size=60), True, "time"),
        (RNG.permutation(60) + 1000, True, "identifier"),
        ([f"A{n:05}" for n in range(60)], True, "identifier"),
        (RNG.permutation(100_000)[:60], True, "number"),
    ],
)
def test_each_column_gets_its_kind(values, typed, kind):
    assert Schema.of(Table.of("t", pd.DataFrame({"c": values}), typed)).kinds == {"c": kind}


def test_a_target_follows_the_sources_kinds():
    source = Table.of("s", pd.DataFrame({"code": ["1", "V5"] * 6}))
    target = Table.of("t", pd.DataFrame({"code": [1.0, np.nan] * 6}))
    schema = Schema.of(source)
    assert schema.settle(target)[0].code[0] == schema.settle(source)[0].code[0]


@pytest.mark.parametrize(
    "ordered",
    [
        ["30/01/2024", "31/01/2024", "01/02/2024"],
        ["12/30/2023", "01/02/2024", "01/03/2024"],
        ["9 Jan 2024", "10 Jan 2024", "1 Feb 2024"],
        ["Dec-23", "Jan-24", "Feb-24"],
        ["Q4 2023", "Q1 2024"],
        ["January", "February", "April"],
        ["week 2", "week 10"],
        ["-1", "0.25", "0.5"],
    ],
)
def test_groups_sort_as_what_they_are(ordered):
    assert in_order(ordered[::-1]) == (ordered, None)


def test_dates_that_read_both_ways_get_a_note():
    days = ["11/01/2024", "12/01/2024", "01/02/2024"]
    assert in_order(days[::-1])[0] == days
    assert "day or the month first" in in_order(days)[1]
