"""Delimited text: the mess that people's files hold, and what is truly ambiguous."""

import numpy as np
import pandas as pd
import pytest

from imbcore.data.reading import read_table
from imbcore.data.table import ReadOptions
from imbcore.errors import ImbcoreError

HEADER = "age,city,score,y\n"
BODY = "31,Oslo,0.5,no\n45,Rome,1.25,yes\n28,Oslo,-3.5,no\n52,Rome,7.75,no\n39,Oslo,2.5,yes\n60,Rome,4.5,no\n"
CLEAN = {
    "age": [31, 45, 28, 52, 39, 60],
    "city": ["Oslo", "Rome"] * 3,
    "score": [0.5, 1.25, -3.5, 7.75, 2.5, 4.5],
    "y": ["no", "yes", "no", "no", "yes", "no"],
}
TEXT = HEADER + BODY


def read(text, **options):
    return read_table(text.encode(), options=ReadOptions(**options))


def cells(frame):
    return frame.astype(object).where(frame.notna(), None).to_dict("list")


def column(values, **options):
    rows = "".join(f"{value}\t{'ab'[row % 2]}\n" for row, value in enumerate(values))
    return cells(read("x\ty\n" + rows, **options).frame)["x"]


def indexed(header, separator=","):
    return header + "".join(f"{row}{separator}{line}\n" for row, line in enumerate(BODY.splitlines(), 1))


SAME_TABLE = {
    "semicolons and decimal commas": TEXT.replace(",", ";").replace(".", ","),
    "spaces and decimal commas": TEXT.replace(",", " ").replace(".", ","),
    "runs of spaces": TEXT.replace(",", "   "),
    "spaces around values": TEXT.replace(",", " , "),
    "bare carriage returns": TEXT.replace("\n", "\r"),
    "a sep line": "sep=:\n" + TEXT.replace(",", ":"),
    "a header behind a hash": "# " + TEXT,
    "a hash before a spaced header": "# " + TEXT.replace(",", " "),
}
MENDED_TABLE = {
    "a title": "Survey of 2024, final\n\n" + TEXT,
    "a padded title": "Survey,,,\n,,,\n" + TEXT,
    "metadata": "Account:,1234\nFrom,2024-01-01,to,2024-02-01\n\n" + TEXT,
    "long metadata": "".join(f"key {n},{n}\n" for n in range(5)) + TEXT,
    "comments": "# made by me, today\n# rows: 6\n" + TEXT.replace("52,", "# checked, twice\n52,"),
    "codes over the names": "X1,X2,X3,Y\n" + TEXT,
    "groups over the names": "person,,result,\n" + TEXT,
    "units": HEADER + "years,,kg,\n" + BODY,
    "dashes for units": HEADER + "-,-,-,-\n" + BODY,
    "empty rows": TEXT.replace("52,", "\n,,,\n  \n52,"),
    "empty columns": "".join(f",{line.replace(',', ',,', 1)}\n" for line in TEXT.splitlines()),
    "trailing separators": HEADER + BODY.replace("\n", ",\n"),
    "a totals row": TEXT + "Total,,13,\n",
    "an unlabelled totals row": TEXT + "255,,13,\n",
    "a footer": TEXT + "\nSource: the survey, 2024\n(6 rows)\n",
    "a repeated header": TEXT.replace("52,", HEADER + "52,"),
    "a pandas index": indexed("," + HEADER),
    "a pandas index saved twice": indexed("Unnamed: 0," + HEADER),
    "R's row names": indexed('"age" "city" "score" "y"\n').replace(",", " "),
    "a Markdown table": "".join(
        f"| {line.replace(',', ' | ')} |\n" for line in (HEADER + "---,---,---,---\n" + BODY).splitlines()
    ),
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_other_spellings_give_the_same_table(form):
    pd.testing.assert_frame_equal(read(SAME_TABLE[form]).frame, pd.DataFrame(CLEAN))


@pytest.mark.parametrize("form", MENDED_TABLE)
def test_ordinary_mess_gives_the_same_table_and_a_note(form):
    table = read(MENDED_TABLE[form])
    pd.testing.assert_frame_equal(table.frame, pd.DataFrame(CLEAN))
    assert any(note.startswith("Left out") for note in table.notes)


def test_a_clean_file_has_no_notes_and_says_what_was_decided():
    table = read(TEXT)
    assert (table.notes, table.source, table.options) == ((), TEXT.encode(), ReadOptions())
    assert table.decided == ReadOptions(separator=",", decimal=".", header_row=1, encoding="utf-8")


@pytest.mark.parametrize(
    "text",
    [
        BODY,
        "low,red,ok\nhigh,red,ok\nlow,blue,bad\nhigh,blue,ok\n" * 3,
        "rare,red,ok\n" + "low,red,ok\nhigh,blue,bad\n" * 6,
        "ham\tsee you soon\nspam\twin now, today\nham\tok\nham\tyes, fine\nspam\tcall us\nham\tbye\n",
        "1,2,3\n2,2,1\n1,3,3\n3,2,1\n1,1,2\n2,2,3\n",
        "?,?,?,1\n1,2,3,0\n4,5,6,1\n7,8,9,0\n",
        "5,,,\n1,2,3,0\n4,5,6,1\n7,8,9,0\n",
    ],
)
def test_a_file_without_a_header_keeps_its_first_row(text):
    table = read(text)
    assert (len(table.frame), table.frame.columns[0]) == (text.count("\n"), "column 1")
    assert table.decided.header_row == 0


@pytest.mark.parametrize(
    "header", ["land,2019,2020,2021", "land,0,1,2", "land,1/22/20,1/23/20,1/24/20", "land,400,410,420"]
)
def test_numbers_and_dates_can_be_names(header):
    frame = read(header + "\nPeru,5.5,17,8\nChad,6.5,11,9\nFiji,7.5,15,3\nOman,2.5,19,7\n").frame
    assert list(frame.columns) == header.split(",")


@pytest.mark.parametrize(
    ("text", "last_row"),
    [
        ('18.0  8  130.0\t"ford torino"\n15.0  6  165.0\t"amc rebel sst"\n', [15, 6, 165, "amc rebel sst"]),
        ("Lee, Ann\t1\nRoy, Tom\t0\n", ["Roy, Tom", 0]),
        ("a|b,1,2\nc|d,3,4\n", ["c|d", 3, 4]),
        ("1,5;2,5\n3,5;4,5\n", [3.5, 4.5]),
        ("film,y\nAlien,0\nHeat,1\nUp,1\nTotal Recall,1\n", ["Total Recall", 1]),
    ],
)
def test_lookalikes_of_separators_and_totals_stay_in_their_cells(text, last_row):
    assert read(text).frame.iloc[-1].tolist() == last_row


def test_names_over_categories_are_a_header():
    frame = read("size,colour,class\n" + "low,red,ok\nhigh,blue,bad\n" * 4).frame
    assert (list(frame.columns), len(frame)) == (["size", "colour", "class"], 8)


def test_repeated_and_blank_names_become_unique():
    assert list(read("a,a,a (2),,b\n1,2,3,4,5\n6,7,8,9,0\n").frame) == ["a", "a (3)", "a (2)", "column 4", "b"]


def test_a_heading_tells_repeated_names_apart():
    frame = read("left,,right,\nx,y,x,y\n1,2,3,4\n5,6,7,8\n9,1,2,3\n").frame
    assert list(frame) == ["left x", "left y", "right x", "right y"]


def test_options_override_the_reader():
    data = "x:y\n1:2\né:b\n1,5:3\n".encode("cp850")
    table = read_table(data, options=ReadOptions(":", ",", 3, "cp850"))
    assert cells(table.frame) == {"é": [1.5], "b": [3]}
    assert read(TEXT, header_row=0).frame.iloc[0, 1] == "city"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_usual_encodings_need_no_option(encoding):
    frame = read_table(TEXT.replace("Oslo", "Tromsø").encode(encoding)).frame
    assert (frame.columns[0], frame.city[0]) == ("age", "Tromsø")


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (["1,234.5", "12", "1,000,000"], [1234.5, 12, 1e6]),
        (["1.234,5", "12", "1.000"], [1234.5, 12, 1000]),
        (["1 234,5", "1\u00a0000", "7"], [1234.5, 1000, 7]),
        (["$1,200", "-$5", "($7)"], [1200, -5, -7]),
        (["12,5 €", "3 €", "4,25 €"], [12.5, 3, 4.25]),
        (["12%", "7.5%", "0%"], [12, 7.5, 0]),
        (["4-", "+5", "(6)"], [-4, 5, -6]),
        (["36 months", "60 months", "36 months"], [36, 60, 36]),
        (["1,230", "950", "4,567"], [1230, 950, 4567]),
        (["'1'", "'-1'", "'1'"], [1, -1, 1]),
        (["1", "?", "N/A", "#DIV/0!", "None", "", "-inf", "2"], [1, *[None] * 6, 2]),
        (["1", "0", "oops", "1"], [1, 0, None, 1]),
        (["0.1234567890123456789", "9007199254740993.0", "1e-320"], [0.1234567890123456789, 2.0**53, 1e-320]),
        (["9007199254740993", "1", "2"], [2**53 + 1, 1, 2]),
        (["TRUE", "false", "True"], [True, False, True]),
        (["NA", "None", "null", "?", "", "#REF!", "na"], ["NA", "None", "null", None, None, None, "na"]),
    ],
)
def test_cells_read_as_their_values(written, expected):
    assert column(written) == expected


@pytest.mark.parametrize(
    "written",
    [
        ["0", "1", "2", "3+"] * 10,
        ["1", "2", "other"] * 10,
        [*map(str, range(200)), "V1", "V2", "V3", "E4", "E5"],
        ["3 days", "3 weeks", "5 days"],
        ["1.2.10", "1.3.11", "2.0.12"],
        ["12345678901234567890123", "12345678901234567890124"],
    ],
)
def test_codes_stay_text(written):
    assert column(written) == written


def test_a_dirty_cell_is_named_in_a_note():
    assert read(TEXT.replace("1.25", "see me")).notes == (
        'In "score", 1 cell that could not be read as a number became missing, such as "see me".',
    )


@pytest.mark.parametrize(
    "written",
    [
        "2024-03-25 15:30",
        "2024/3/25 15:30:00",
        "25/03/2024 15:30",
        "3/25/24 3:30 PM",
        "25.03.2024 15:30",
        "25-Mar-24 15:30",
        "March 25, 2024 3:30pm",
        "25. März 2024 15:30",
        "25 mars 2024 15:30",
        "25 de marzo de 2024 15:30",
        "25-mrt-24 15:30",
        "Mon, 25 Mar 2024 16:30:00 +0100",
        "2024-03-25T15:30:00Z",
    ],
)
def test_dates_in_the_usual_spellings(written):
    moment = pd.Timestamp(2024, 3, 25, 15, 30)
    assert column([written, "?", written]) == [moment, None, moment]


def test_ambiguous_dates_are_refused_until_the_order_is_known():
    with pytest.raises(ImbcoreError, match=r'"x".*"01/02/2024".*date order'):
        column(["01/02/2024", "03/04/2024"])
    assert column(["01/02/2024", "03/04/2024"], day_first=True)[0] == pd.Timestamp(2024, 2, 1)
    table = read("a,b\n01/02/2024,01/13/2024\n03/04/2024,01/14/2024\n")
    assert (table.frame.a[0], table.decided.day_first) == (pd.Timestamp(2024, 1, 2), False)


def test_an_ambiguous_mark_is_refused_until_it_is_known():
    with pytest.raises(ImbcoreError, match=r'"x".*"1,234".*decimal mark'):
        column(["1,234", "5,678"])
    assert column(["1,234", "5,678"], decimal=",") == [1.234, 5.678]
    assert read("a;b\n1,234;0.5\n5,678;1.5\n").frame.a.tolist() == [1234, 5678]
    assert read("a;b\n1.234;0,5\n5.678;1,5\n").frame.a.tolist() == [1234, 5678]
    assert read("a,b\n1.234,1\n5.678,2\n").frame.a.tolist() == [1.234, 5.678]


@pytest.mark.parametrize("before", [2, 300])
@pytest.mark.parametrize(
    ("separator", "written", "expected"),
    [
        (",", ['"two\nlines, ""quoted"""', "plain"], ['two\nlines, "quoted"', "plain"]),
        (",", ['"simply quoted"', 'a 5" nail'], ["simply quoted", 'a 5" nail']),
        (",", ['"he said \\"no, never\\" twice"'], ['he said "no, never" twice']),
        (",", ["one, two, and three"], ["one, two, and three"]),
        ("\t", ['"never closed', "next", '"so" he said'], ['"never closed', "next", '"so" he said']),
        ("\t", ['"opens', "between", 'closes"'], ['"opens', "between", 'closes"']),
    ],
)
def test_text_survives_its_quotes_and_separators(separator, written, expected, before):
    filler = [f"the message of row {row}" for row in range(before * 4)]
    rows = "".join(f"{text}{separator}{row % 2}\n" for row, text in enumerate(filler + written + filler))
    frame = read(f"text{separator}y\n{rows}").frame
    assert frame.text.tolist() == filler + expected + filler
    assert frame.y.tolist() == [row % 2 for row in range(len(frame))]


def test_rows_of_the_wrong_length_are_noted():
    table = read(TEXT + "1,Oslo,2,no,9\n" + "20,Rome\n" + BODY)
    assert table.frame.age.tolist() == [*CLEAN["age"], 20, *CLEAN["age"]]
    assert "line 8" in table.notes[0]
    assert "1 short row" in table.notes[1]


@pytest.mark.parametrize("last", ["70,,,", "70,Total,1.5,no", "70,,1.5,average", "70,Rome,1.5,"])
def test_a_last_row_of_data_is_not_a_footer(last):
    assert read(f"{TEXT}{last}\n").frame.age.tolist() == [*CLEAN["age"], 70]


def test_a_long_file_reads_exactly_and_can_be_edited():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(3000, 3)), columns=list("abc"))
    result = read(frame.to_csv(index=False)).frame
    pd.testing.assert_frame_equal(result, frame, check_exact=True)
    result.iloc[0, 0] = 5.0
    assert result.a[0] == 5


@pytest.mark.parametrize(
    ("name", "shape", "target", "counts"),
    [
        ("framingham.csv", (4240, 16), "TenYearCHD", [3596, 644]),
        ("spam.csv", (5572, 2), "v1", [4825, 747]),
        ("oil-spill.csv", (937, 50), "column 50", [896, 41]),
        ("mammography.csv", (11183, 7), "column 7", [10923, 260]),
        ("pima-indians-diabetes.csv", (768, 9), "column 9", [500, 268]),
        ("bank.csv", (4521, 17), "y", [4000, 521]),
        ("WA_Fn-UseC_-Telco-Customer-Churn.csv", (7043, 21), "Churn", [5174, 1869]),
        ("ai4i2020.csv", (10000, 14), "Machine failure", [9661, 339]),
        ("Bankloan.csv", (500, 9), "Incumprimento", [371, 129]),
        ("ecoli.data", (336, 9), "column 9", [143, 77, 52, 35, 20, 5, 2, 2]),
        ("PC1.arff", (1107, 41), "Defective", [1031, 76]),
        ("default of credit card clients.xlsx", (30000, 25), "default payment next month", [23364, 6636]),
    ],
)
def test_real_files_read_to_their_published_counts(real_file, name, shape, target, counts):
    table = read_table(real_file(name))
    assert (table.name, table.frame.shape) == (name, shape)
    assert table.frame[target].value_counts().tolist() == counts
