"""Archives, workbooks, Parquet and ARFF; the limits; and files that are damaged or not tables."""

import bz2
import datetime
import gzip
import io
import lzma
import pickle
import random
import tempfile
import zipfile
from decimal import Decimal
from pathlib import Path

import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st

from imbcore.data.reading import limits, read_table
from imbcore.data.reading.files import read_like, table_of_frame
from imbcore.data.table import ReadOptions
from imbcore.errors import ImbcoreError

FRAME = pd.DataFrame({"n": [1, 2, 3], "x": [1.234, 2.5, None], "y": ["NA", "b", "b"]})
CSV = b"n,x,y\n1,1.234,NA\n2,2.5,b\n3,,b\n"
ROWS = [["n", "x", "y"], [1, 1.234, "NA"], [2, 2.5, "b"], [3, None, "b"]]
ARFF = b"""% a comment
@RELATION demo
@attribute n integer
@attribute 'x' real
@attribute y {b,NA}
@data
1,1.234,'NA'
% another
2, 2.5, "b"
{0 3, 1 ?}
"""
KEEL = b"""@relation demo
@attribute n integer [1, 3]
@attribute x real[1.0,2.5]
@attribute y{NA, b}
@inputs n, x
@outputs y
@data
1, 1.234, NA
2, 2.5, b
3, <null>, b
"""


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def xlsx(**sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


def xls(rows):
    book, buffer = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("data")
    for at, row in enumerate(rows):
        for position, cell in enumerate(row):
            sheet.write(at, position, cell)
    book.save(buffer)
    return buffer.getvalue()


def ods(rows, repeats=1):
    def cell(value):
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'
        typed = f' office:value-type="float" office:value="{value}"' if value is not None else ""
        return f"<table:table-cell{typed}/>"

    start = f'<table:table-row table:number-rows-repeated="{repeats}">'
    body = "".join(f"{start}{''.join(map(cell, row))}</table:table-row>" for row in rows)
    sheet = f'<office:spreadsheet><table:table table:name="data">{body}</table:table></office:spreadsheet>'
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f"<office:document-content><office:body>{sheet}</office:body></office:document-content>",
        }
    )


def written(write, frame, **options):
    with tempfile.TemporaryDirectory() as folder:
        write(frame, path := str(Path(folder, "table")), **options)
        return Path(path).read_bytes()


STATISTICAL = {
    "old stata": written(pd.DataFrame.to_stata, FRAME, write_index=False, version=114),
    "stata": written(pd.DataFrame.to_stata, FRAME, write_index=False, version=118),
    "spss": written(pyreadstat.write_sav, FRAME),
    "compressed spss": written(pyreadstat.write_sav, FRAME, compress=True),
    "sas transport 5": written(pyreadstat.write_xport, FRAME, file_format_version=5),
    "sas transport 8": written(pyreadstat.write_xport, FRAME),
}
FORMATS = {
    "csv": CSV,
    "gzip": gzip.compress(CSV, mtime=0),
    "bzip2": bz2.compress(CSV),
    "quick bzip2": bz2.compress(CSV, 1),
    "xz": lzma.compress(CSV),
    "zip": zipped({"README.txt": b"about " * 50, "__MACOSX/._a.csv": b"\0" * 99, "a.csv": CSV}),
    "xlsx": xlsx(data=ROWS),
    "zipped xlsx": zipped({"a.xlsx": xlsx(data=ROWS)}),
    "xls": xls(ROWS),
    "parquet": FRAME.to_parquet(),
    "arff": ARFF,
    "keel": KEEL,
    "ods": ods(ROWS),
    "orange": b"n\tx\ty\nc\tcontinuous\td\n\t\tclass\n" + CSV[6:].replace(b",", b"\t"),
}


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_gives_the_same_table_under_any_name(form):
    pd.testing.assert_frame_equal(read_table(FORMATS[form], "table.txt").frame, FRAME)


@pytest.mark.parametrize("form", STATISTICAL)
def test_stata_spss_and_sas_files_are_read_within_the_limits(monkeypatch, form):
    pd.testing.assert_frame_equal(read_table(STATISTICAL[form]).frame, FRAME, check_dtype=False)
    with pytest.raises(ImbcoreError, match=r"(Stata|SPSS|SAS transport) file cannot be opened"):
        read_table(STATISTICAL[form][:300])
    monkeypatch.setattr(limits, "MAX_ROWS", 2)
    with pytest.raises(ImbcoreError, match="limit"):
        read_table(STATISTICAL[form])


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_value_labels_make_a_category_but_not_of_a_measurement(write):
    frame = pd.DataFrame({"ward": [1, 2, 3] * 10, "age": [*range(20, 48), 99, 99]})
    labels = {"ward": {1: "East", 2: "West"}, "age": {99: "refused"}}
    table = read_table(written(write, frame, variable_value_labels=labels))
    assert (table.kinds, table.frame.ward[:3].tolist()) == ({"ward": "category"}, ["East", "West", "3"])
    assert table.frame.age.dropna().tolist() == list(range(20, 48))


def test_libsvm_features_are_named_by_index_and_zero_where_unwritten():
    table = read_table(b"# made by hand\n-1\n+1 1:0.5 3:2 # first\n-1 2:1e-1\n")
    expected = {"feature 1": [0, 0.5, 0], "feature 2": [0, 0, 0.1], "feature 3": [0, 2, 0], "label": [-1, 1, -1]}
    assert (table.frame.to_dict("list"), table.target) == (expected, "label")
    names = list(expected)[:3]
    assert read_like(b"1 2:7\n", table.decided, names)[names].iloc[0].tolist() == [0, 7, 0]


def test_arff_follows_its_declarations():
    table = read_table(
        b"""@relation r % a comment
        @attribute ward {1,2,3} % another
        @attribute dx {250.1,250.10}
        @attribute zip string
        @attribute dose numeric
        @attribute seen date "yy-MM-dd 'at' h:mm a"
        @attribute note string
        @data
        3,250.10,10115,007,'24-01-02 at 7:30 PM','50% off' % checked
        {2 '20095', 3 120, 5 'a}, b'}, {2}
        """
    )
    assert table.kinds == {"ward": "category", "dx": "category"}
    assert table.frame.iloc[0].tolist() == [3, "250.10", "10115", 7, pd.Timestamp(2024, 1, 2, 19, 30), "50% off"]
    assert table.frame.iloc[1].tolist() == [1, "250.1", "20095", 120, pd.NaT, "a}, b"]


def test_keel_and_orange_declare_the_target_and_what_to_ignore():
    keel = read_table(KEEL.replace(b"@inputs n, x\n@outputs y", b"@inputs y\n@outputs n"))
    assert (keel.target, keel.kinds) == ("n", {"x": "ignored", "y": "category"})
    orange = read_table(b"y\tward\tname\tx\nno yes\td\tstring\tc\nclass\t\tmeta\t\nno\t1\tAl\t2\nyes\t2\tBo\t3\n")
    assert (orange.target, orange.kinds) == ("y", {"y": "category", "ward": "category", "name": "ignored"})
    assert orange.frame.to_numpy().tolist() == [["no", 1, "Al", 2], ["yes", 2, "Bo", 3]]
    assert len(read_table(b"cap,stem\nc,d\nc,m\ns,w\nt,w\n").frame) == 4


def test_categoricals_stay_categories_and_decimals_keep_their_value():
    frame = pd.DataFrame({"ward": pd.Categorical([1, 2, 3]), "dx": pd.Categorical(["1.1", "1.10", "2"])})
    frame = frame.assign(rate=[Decimal("1.234"), Decimal("2.500"), Decimal("3.000")], typed=["0,5", "1,5", "2"])
    by_comma = read_table(frame.to_parquet(), options=ReadOptions(decimal=","))
    for table in (table_of_frame(frame), read_table(frame.to_parquet()), by_comma):
        assert table.kinds == {"ward": "category", "dx": "category"}
        assert table.frame.to_numpy().tolist() == [[1, "1.1", 1.234, 0.5], [2, "1.10", 2.5, 1.5], [3, "2", 3, 2]]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("042 0042 250", None),
        ("00501 10001 90210", None),
        ("1 01 2 02", None),
        ("01 02 12", [1, 2, 12]),
        ("0 1 0", [0, 1, 0]),
        ("007.5 012.0 100.5", [7.5, 12, 100.5]),
        ("-05 003 010", [-5, 3, 10]),
        ("5 007 1200", [5, 7, 1200]),
        ("19:30 7:15:36 12:30AM 12:30pm", [19.5, 7.26, 0.5, 12.5]),
    ],
)
def test_codes_keep_their_zeros_and_numbers_and_times_do_not(cells, expected):
    table = read_table(("x,y\n" + "".join(f"{cell},a\n" for cell in cells.split())).encode())
    assert table.frame.x.tolist() == (pytest.approx(expected) if expected else cells.split())


@pytest.mark.parametrize("margin", [0, 2])
def test_merged_cells_fill_their_range_but_headings_do_not_become_data(margin):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    rows = [["Sales"], ["region", "measures"], [None, "a", "b", "at"]]
    rows += [[["North", None, "South", None][n], n, n + 5, datetime.time(n, 30)] for n in range(4)]
    for row in rows:
        book.active.append([None] * margin + row)
    for top, left, bottom, right in [
        (1, 1, 1, 4),
        (2, 1, 3, 1),
        (2, 2, 2, 4),
        (4, 1, 5, 1),
        (6, 1, 7, 1),
        (5, 2, 5, 3),
    ]:
        book.active.merge_cells(None, top, left + margin, bottom, right + margin)
    book.save(buffer)
    assert read_table(buffer.getvalue()).frame.to_dict("list") == {
        "region": ["North", "North", "South", "South"],
        "a": [0, 1, 2, 3],
        "b": [5, 1, 7, 8],
        "at": [0.5, 1.5, 2.5, 3.5],
    }


def test_a_file_that_is_not_utf8_shows_some_of_its_words():
    text = "city,n\nMálaga,1\nKöln,2\nKöln,3\n"
    assert read_table(text.encode("cp1252")).decoded_words == ("Málaga", "Köln")
    assert read_table(text.encode()).decoded_words == ()
    japanese = read_table("都市,n\n東京①,1\n".encode("cp932"), options=ReadOptions(encoding="cp932"))
    assert japanese.decoded_words == ("都市", "東京①")


def test_the_sheet_with_the_table_is_read_unless_another_is_chosen():
    data = xlsx(about=[["Read me"]], empty=[], data=[[], [None, "Title"], [], *([None, *row] for row in ROWS)])
    table = read_table(data)
    pd.testing.assert_frame_equal(table.frame, FRAME)
    assert (table.sheets, table.decided.sheet) == (("about", "empty", "data"), "data")
    assert table.decided.header_row == 4
    assert read_table(data, options=ReadOptions(sheet="about", header_row=0)).frame.iloc[0, 0] == "Read me"
    with pytest.raises(ImbcoreError, match='Choose one of "about"'):
        read_table(data, options=ReadOptions(sheet="other"))


def test_a_sheets_own_numbers_and_dates_ignore_the_spelling_of_its_text():
    day = datetime.datetime(2024, 1, 2)
    data = xlsx(data=[["a", "b", "c"], [1.234, "0,5", day], [5.678, "1,5", "#N/A"]])
    for options in (ReadOptions(), ReadOptions(decimal=",", day_first=True)):
        frame = read_table(data, options=options).frame
        assert (frame.a.tolist(), frame.b.tolist()) == ([1.234, 5.678], [0.5, 1.5])
        assert frame.c.tolist() == [day, pd.NaT]


def test_a_named_parquet_index_is_a_column():
    pd.testing.assert_frame_equal(read_table(FRAME.set_index("n").to_parquet()).frame, FRAME)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (b"", "no rows"),
        (b"a,b,c\n", "no rows"),
        (pickle.dumps(FRAME), "Save the table as CSV"),
        (b'[{"a": 1}, {"a": 2}]', "Save the table as CSV"),
        (b"<!DOCTYPE html>\n<p>Sign in, please</p>", "Save the table as CSV"),
        (FORMATS["xlsx"][:-40], "damaged"),
        (b"1 2:1 1:3\n", "LIBSVM file is damaged"),
        (b"1 1:1 99999:3\n", "100,000 columns"),
        (ods(ROWS, repeats=1_000_000), "2,000,000 rows"),
        (ARFF.replace(b"integer", b"date QQ"), 'date format "QQ"'),
        (FORMATS["gzip"][:-12], "damaged"),
        (KEEL + b"4, 1\n", "Line 11 does not hold the 3 values"),
        ("no such folder/table.csv", "Cannot open"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "bytes",
)
def test_unreadable_files_name_the_cause(source, message):
    with pytest.raises(ImbcoreError, match=message):
        read_table(source)


@pytest.mark.parametrize(
    "options", [{"separator": ";;"}, {"decimal": "x"}, {"header_row": -1}, {"header_row": 99}, {"encoding": "hex"}]
)
def test_impossible_options_are_refused(options):
    with pytest.raises(ImbcoreError, match=next(iter(options)).replace("_", " ")):
        read_table(CSV, options=ReadOptions(**options))


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize(("limit", "value"), [("MAX_ROWS", 2), ("MAX_COLUMNS", 2), ("MAX_FILE_BYTES", 20)])
def test_limits_hold_for_every_format(monkeypatch, form, limit, value):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(ImbcoreError, match="limit"):
        read_table(FORMATS[form])


@pytest.mark.parametrize("form", ["gzip", "bzip2", "xz", "zip", "xlsx", "parquet"])
def test_files_that_unpack_too_large_are_refused(monkeypatch, form):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 20)
    with pytest.raises(ImbcoreError, match="unpacks past"):
        read_table(FORMATS[form])


def test_the_stated_limits_are_the_real_ones():
    with pytest.raises(ImbcoreError, match="2,000,000 rows"):
        read_table(b"1,2\n" * 2_100_000)
    with pytest.raises(ImbcoreError, match="2,001 columns"):
        read_table((b"1," * 2_000 + b"1\n") * 3)


def test_a_stray_cell_in_a_sheets_far_corner_is_refused_before_loading():
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active["XFD1048576"] = "a", 1
    book.save(buffer)
    with pytest.raises(ImbcoreError, match="16,384 columns"):
        read_table(buffer.getvalue())


def test_damaged_files_give_a_tidy_table_or_a_message():
    rng = random.Random(0)
    pieces = [b'"', b",", b";", b"\n", b"\r", b"\t", b" ", b"'", b"\0", b"\xff", b"#", b"1/2/24", b"1,000", b"{"]
    for _ in range(400):
        data = bytearray(rng.choice([CSV * 3, CSV * 3, ARFF, *FORMATS.values()]))
        for _ in range(rng.randint(1, 6)):
            at = rng.randrange(len(data) + 1)
            data[at : at + rng.choice([0, 1, 1, 5])] = rng.choice(pieces)
        try:
            frame = read_table(bytes(data)).frame
        except ImbcoreError:
            continue
        assert frame.columns.is_unique
        assert all(name.strip() for name in frame.columns)
        assert set(frame.dtypes.astype(str)) <= {"int64", "float64", "str", "bool", "datetime64[us]"}


NAMES = ["**a**", "<b>x</b>", "$y$", "[z](u)", "größe", "net, total", "a;b", 'the "id"', "rate %", "V1"]
WORDS = ["red", "None", "São Paulo", "a, b", 'say "hi" now', "x;y", "it's", "two\nlines", "p|q"]
CELLS = [
    st.integers(-(10**9), 10**9),
    st.floats(-1e12, 1e12).filter(lambda value: value != round(value, 3)),
    st.sampled_from(WORDS).map("the {}".format),
    st.booleans(),
    st.dates(datetime.date(1950, 1, 1), datetime.date(2050, 1, 1)).map(pd.Timestamp),
]


@st.composite
def frames(draw):
    rows = draw(st.integers(4, 12))
    names = draw(st.lists(st.sampled_from(NAMES), min_size=2, max_size=5, unique=True))
    kinds = [draw(st.sampled_from(CELLS[:2])), *(draw(st.sampled_from(CELLS)) for _ in names[1:])]
    columns = [draw(st.lists(kind, min_size=rows, max_size=rows)) for kind in kinds]
    frame = pd.DataFrame(dict(zip(names, columns, strict=True)))
    return frame.astype(dict.fromkeys(frame.select_dtypes("datetime"), "datetime64[us]"))


@settings(max_examples=100)
@given(
    frames(),
    st.sampled_from([",", ";", "\t", "|", " "]),
    st.sampled_from(".,"),
    st.sampled_from(["", "Quarterly report\n\n", "# exported today\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from([bytes, gzip.compress, lambda data: zipped({"t.csv": data})]),
    st.sampled_from(["%Y-%m-%d", "%d %b %Y", "%B %d, %Y"]),
    st.booleans(),
)
def test_a_table_written_as_text_reads_back_equal(frame, sep, decimal, title, encoding, pack, dates, index):
    text = frame.to_csv(sep=sep, decimal=decimal, date_format=dates, index=index and sep != " ")
    result = read_table(pack((title + text).encode(encoding))).frame
    pd.testing.assert_frame_equal(result, frame, check_exact=True)


@settings(max_examples=20)
@given(frames())
def test_a_table_written_as_parquet_or_a_workbook_reads_back_equal(frame):
    pd.testing.assert_frame_equal(read_table(frame.to_parquet()).frame, frame, check_exact=True)
    book = xlsx(data=[list(frame), *frame.astype(object).to_numpy().tolist()])
    # The workbook's writer keeps 16 digits.
    pd.testing.assert_frame_equal(read_table(book).frame, frame, rtol=1e-14, check_dtype=False)
